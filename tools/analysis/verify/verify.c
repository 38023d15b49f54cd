/* Making a verifier, and its closing checks. */
#include "pmusim/debug.h"
#include "tools/analysis/verify/state.h"

#include <stdlib.h>

/* Some counters run from reset, and no record says so. Every CPU then has the same ones. */
static void learn_running_counters(struct counters *counters, const struct pmusim *machine)
{
    struct pmusim_counter found;
    for (uint32_t i = 0; pmusim_read_counter(machine, i, &found); i++) {
        if (found.settings.idle == PMUSIM_IDLE_NONE) {
            counters_set_up(counters,
                            &(struct pmusim_pmu_record){.counter = i, .settings = &found.settings});
        }
    }
}

static void open_cpu(struct verifier *verifier, uint32_t number, bool fresh)
{
    struct cpu_checks *cpu = &verifier->cpus[number];
    struct findings *findings = &verifier->findings;
    cpu->number = number;
    cpu->findings = cpu->sampling.findings = findings;
    cpu->stack = &verifier->stack;
    cpu->arcs = &verifier->arcs;
    for (uint32_t thread = 0; thread < PMUSIM_MAX_THREADS; thread++) {
        cpu->threads[thread].stack.current.base = verifier->stack.current.base;
    }
    pmusim_cpu_stats(findings->machine, number, &cpu->start);
    cpu->retired = pmusim_event_total(&cpu->start.totals, PMUSIM_INSTRUCTIONS, PMUSIM_ALL_LEVELS);
    cpu->next_pc = pmusim_pc(findings->machine);
    cpu->last =
        (struct moment){cpu->retired, cpu->next_pc, pmusim_current_origin(findings->machine)};
    cpu->last.origin.cpu = number;
    counters_init(&cpu->counters, findings, fresh);
    if (fresh) {
        learn_running_counters(&cpu->counters, findings->machine);
    }
    requests_init(&cpu->requests, findings, fresh);
    captures_init(&cpu->captures, findings, fresh);
}

struct verifier *verifier_create(struct pmusim *machine, const struct verify_options *options,
                                 struct pmusim_error *error)
{
    uint32_t count = pmusim_cpu_count(machine);
    struct verifier *verifier = calloc(1, sizeof *verifier + count * sizeof verifier->cpus[0]);
    if (verifier == NULL) {
        pmusim_fail(error, "out of memory for the verifier");
        return NULL;
    }
    struct pmusim_stats stats;
    pmusim_stats(machine, &stats);
    bool fresh = pmusim_event_total(&stats.totals, PMUSIM_INSTRUCTIONS, PMUSIM_ALL_LEVELS) == 0;
    verifier->findings.machine = machine;
    verifier->findings.options = *options;
    verifier->findings.results.cpu_count = count;
    verifier->running = &verifier->cpus[pmusim_current_origin(machine).cpu];
    shadow_stack_init(&verifier->stack, fresh, sampling_leave_handler,
                      &verifier->running->sampling);
    for (uint32_t number = 0; number < count; number++) {
        open_cpu(verifier, number, fresh);
    }
    return verifier;
}

struct verifier *verifier_attach(struct pmusim *machine, const struct verify_options *options,
                                 struct pmusim_error *error)
{
    struct verifier *verifier = verifier_create(machine, options, error);
    if (verifier == NULL) {
        return NULL;
    }
    struct pmusim_observer observer = verifier_observer(verifier);
    if (!pmusim_observe(machine, &observer, error)) {
        verifier_destroy(verifier);
        return NULL;
    }
    return verifier;
}

static void check_total(struct cpu_checks *cpu, struct phrase noun, uint64_t expected,
                        uint64_t found)
{
    struct subject subject = {.kind = VERIFY_TOTALS, .at = cpu->last};
    if (found == expected) {
        findings_right(cpu->findings, subject);
    } else {
        findings_wrong(cpu->findings, subject,
                       phrase("the machine's total of %s is wrong", noun.text),
                       phrase_number(expected), phrase_number(found));
    }
}

static void check_totals(struct cpu_checks *cpu)
{
    const struct pmusim_stats *start = &cpu->start;
    struct pmusim_stats end;
    pmusim_cpu_stats(cpu->findings->machine, cpu->number, &end);

    for (enum pmusim_event event = 0; event < PMUSIM_FIRST_ON_DEMAND_EVENT; event++) {
        for (uint32_t level = 0; level < PMUSIM_LEVEL_COUNT; level++) {
            uint64_t expected = start->totals.count[event][level] + cpu->totals.count[event][level];
            uint64_t found = end.totals.count[event][level];
            if (expected != 0 || found != 0) {
                check_total(
                    cpu,
                    phrase("%s at %s level", pmusim_event_name(event), pmusim_level_name(level)),
                    expected, found);
            }
        }
    }
    check_total(cpu, phrase("overflows"), start->overflows + cpu->overflows, end.overflows);
    check_total(cpu, phrase("PMU interrupts"), start->pmu_interrupts + cpu->pmu_interrupts,
                end.pmu_interrupts);
}

static void finish_cpu(struct cpu_checks *cpu)
{
    struct verify_results *results = &cpu->findings->results;
    close_batch(cpu);
    for (uint32_t level = 0; level < PMUSIM_LEVEL_COUNT; level++) {
        results->instructions += cpu->totals.count[PMUSIM_INSTRUCTIONS][level];
    }
    counters_check_reported(&cpu->counters);
    captures_check_sampled(&cpu->captures, &cpu->counters, cpu->last);
    captures_finish(&cpu->captures, cpu->last);
    for (uint32_t source = 0; source < SAMPLING_SOURCES; source++) {
        sampling_end(&cpu->sampling, source, cpu->last);
    }
    check_totals(cpu);
}

bool verifier_finish(struct verifier *verifier)
{
    for (uint32_t number = 0; number < verifier->findings.results.cpu_count; number++) {
        finish_cpu(&verifier->cpus[number]);
    }
    return !verifier->findings.results.failed;
}

void verifier_print(const struct verifier *verifier, FILE *out)
{
    findings_print(&verifier->findings.results, out);
}

const struct verify_results *verifier_results(const struct verifier *verifier)
{
    return &verifier->findings.results;
}

void verifier_destroy(struct verifier *verifier)
{
    if (verifier != NULL) {
        for (uint32_t number = 0; number < verifier->findings.results.cpu_count; number++) {
            for (uint32_t thread = 0; thread < PMUSIM_MAX_THREADS; thread++) {
                free(verifier->cpus[number].threads[thread].stack.current.frames);
            }
        }
        shadow_stack_free(&verifier->stack);
        arcs_free(&verifier->arcs);
        free(verifier);
    }
}
