#include "tools/dev/random/runner.h"

#include "guest-tests/claims/pmusim-claims.h"

#include <errno.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

/* A machine keeps its observers for good, and each run has a new verifier. */

static void pass_instruction(void *context, const struct pmusim_instruction *instruction)
{
    const struct pmusim_observer *observer = context;
    observer->instruction(observer->context, instruction);
}

static void pass_sequence(void *context, const struct pmusim_sequence *sequence)
{
    const struct pmusim_observer *observer = context;
    observer->sequence(observer->context, sequence);
}

static void pass_trap(void *context, const struct pmusim_trap *trap)
{
    const struct pmusim_observer *observer = context;
    observer->trap(observer->context, trap);
}

static void pass_pmu(void *context, const struct pmusim_pmu_record *record)
{
    const struct pmusim_observer *observer = context;
    observer->pmu(observer->context, record);
}

static void pass_halt(void *context)
{
    const struct pmusim_observer *observer = context;
    observer->halt(observer->context);
}

static struct pmusim *create_machine(struct runner *runner, const struct guest *guest,
                                     struct pmusim_error *error)
{
    int file = memfd_create("guest", MFD_CLOEXEC);
    if (file < 0) {
        pmusim_fail(error, "cannot make a file for the guest: %s", strerror(errno));
        return NULL;
    }
    char path[64];
    snprintf(path, sizeof path, "/proc/self/fd/%d", file);
    const struct pmusim_options options = {
        .guest = path,
        .machine = guest->target->machine,
        .engine = runner->engine,
        .detailed_timing = guest->setting.detailed_timing,
        .memory = guest->target->backend->memory,
        .skid_min = guest->setting.skid_min,
        .skid_max = guest->setting.skid_max,
        .seed = guest->setting.seed,
        .console = outcome_console(&runner->outcome),
    };
    struct pmusim *machine =
        guest_write(guest, file, error) ? pmusim_create(&options, error) : NULL;
    close(file);
    return machine;
}

static bool open_machine(struct runner *runner, const struct guest *guest,
                         struct pmusim_error *error)
{
    const struct pmusim_observer recorder = outcome_observer(&runner->outcome);
    const struct pmusim_observer relay = {
        &runner->to_verifier,      .instruction = pass_instruction,
        .sequence = pass_sequence, .signal = PMUSIM_BELL,
        .trap = pass_trap,         .pmu = pass_pmu,
        .halt = pass_halt};
    runner_close(runner);
    runner->machine = create_machine(runner, guest, error);
    if (runner->machine == NULL || !pmusim_observe(runner->machine, &recorder, error) ||
        (runner->verifies && !pmusim_observe(runner->machine, &relay, error))) {
        return false;
    }
    runner->at_reset = pmusim_snapshot(runner->machine, error);
    runner->target = guest->target;
    runner->setting = guest->setting;
    return runner->at_reset != NULL;
}

static bool suits(const struct runner *runner, const struct guest *guest)
{
    const struct setting *has = &runner->setting;
    const struct setting *needs = &guest->setting;
    return runner->at_reset != NULL && runner->target == guest->target &&
           has->skid_min == needs->skid_min && has->skid_max == needs->skid_max &&
           has->seed == needs->seed && has->detailed_timing == needs->detailed_timing;
}

static bool load(struct runner *runner, const struct guest *guest, struct pmusim_error *error)
{
    const struct backend *backend = guest->target->backend;
    if (!suits(runner, guest)) {
        return open_machine(runner, guest, error);
    }
    return pmusim_restore(runner->machine, runner->at_reset, error) &&
           (pmusim_write_virtual(runner->machine, backend->address, guest->image, backend->size) ||
            pmusim_fail(error, "the machine will not have the guest written to its memory"));
}

static bool start_verifier(struct runner *runner, struct pmusim_error *error)
{
    const struct verify_options options = {.skid_min = runner->setting.skid_min,
                                           .skid_max = runner->setting.skid_max};
    verifier_destroy(runner->verifier);
    runner->verifier = verifier_create(runner->machine, &options, error);
    if (runner->verifier != NULL) {
        runner->to_verifier = verifier_observer(runner->verifier);
    }
    return runner->verifier != NULL;
}

bool runner_load(struct runner *runner, const struct guest *guest, struct pmusim_error *error)
{
    if (!load(runner, guest, error) || (runner->verifies && !start_verifier(runner, error))) {
        return false;
    }
    outcome_begin(&runner->outcome, guest->target->backend, runner->machine);
    return true;
}

bool runner_run(struct runner *runner, const struct guest *guest, struct pmusim_error *error)
{
    if (!runner_load(runner, guest, error)) {
        return false;
    }
    if (runner->engine == PMUSIM_ENGINE_FAST && !runner->verifies) {
        pmusim_run(runner->machine, guest->pause);
    }
    struct pmusim_result result = pmusim_run(runner->machine, guest->limit);
    if (runner->verifies && !verifier_finish(runner->verifier)) {
        /* Its request to stop may be left over, and would cut the next run short. */
        runner->target = NULL;
    }
    return outcome_end(&runner->outcome, &result, error);
}

void runner_close(struct runner *runner)
{
    verifier_destroy(runner->verifier);
    pmusim_snapshot_free(runner->at_reset);
    pmusim_destroy(runner->machine);
    outcome_free(&runner->outcome);
    *runner = (struct runner){.engine = runner->engine, .verifies = runner->verifies};
}
