#include "tools/dev/random/trial.h"

#include <inttypes.h>

void trial_open(struct trial *trial)
{
    *trial = (struct trial){
        .step = {.engine = PMUSIM_ENGINE_STEP, .verifies = true},
        .fast = {.engine = PMUSIM_ENGINE_FAST},
        .verified_fast = {.engine = PMUSIM_ENGINE_FAST, .verifies = true},
    };
}

void trial_close(struct trial *trial)
{
    runner_close(&trial->step);
    runner_close(&trial->fast);
    runner_close(&trial->verified_fast);
}

static void add_coverage(struct coverage *coverage, const struct outcome *outcome)
{
    const struct pmusim_totals *totals = &outcome->stats.totals;
    coverage->guests++;
    coverage->finished += outcome->stop == PMUSIM_STOP_GUEST && outcome->exit_code == 0;
    coverage->instructions +=
        pmusim_total(totals, PMUSIM_EVENT_BIT(PMUSIM_INSTRUCTIONS), PMUSIM_ALL_LEVELS);
    coverage->user_instructions += totals->count[PMUSIM_INSTRUCTIONS][PMUSIM_USER];
    coverage->exceptions +=
        pmusim_total(totals, PMUSIM_EVENT_BIT(PMUSIM_EXCEPTIONS), PMUSIM_ALL_LEVELS);
    coverage->interrupts +=
        pmusim_total(totals, PMUSIM_EVENT_BIT(PMUSIM_INTERRUPTS), PMUSIM_ALL_LEVELS);
    coverage->overflows += outcome->stats.overflows;
    coverage->pmu_interrupts += outcome->stats.pmu_interrupts;
}

static enum verdict run_and_check(const struct trial *trial, struct runner *runner,
                                  const struct guest *guest, struct pmusim_error *message)
{
    if (!runner_run(runner, guest, message)) {
        return VERDICT_ERROR;
    }
    const char *engine = runner->engine == PMUSIM_ENGINE_FAST ? "fast" : "step";
    if (runner->verifies && verifier_results(runner->verifier)->failed) {
        const struct verify_finding *failure = &verifier_results(runner->verifier)->failure;
        pmusim_fail(message,
                    "the verifier rejects the %s engine at instruction %" PRIu64
                    ", %s: %s\n  expected %s\n  found    %s",
                    engine, failure->instruction, failure->where, failure->what, failure->expected,
                    failure->found);
        return VERDICT_DIFFERENT;
    }
    struct pmusim_error difference;
    if (runner == &trial->step ||
        outcomes_agree(&trial->step.outcome, &runner->outcome, &difference)) {
        return VERDICT_SAME;
    }
    pmusim_fail(message, "the %s engine%s differs from the step engine in %s", engine,
                runner->verifies ? " under the verifier" : "", difference.message);
    return VERDICT_DIFFERENT;
}

enum verdict trial_run(struct trial *trial, const struct guest *guest, struct pmusim_error *message)
{
    enum verdict verdict = run_and_check(trial, &trial->step, guest, message);
    add_coverage(&trial->coverage, &trial->step.outcome);
    if (verdict == VERDICT_SAME) {
        verdict = run_and_check(trial, &trial->fast, guest, message);
    }
    if (verdict == VERDICT_SAME && guest->has_third_run) {
        verdict = run_and_check(trial, &trial->verified_fast, guest, message);
    }
    return verdict;
}
