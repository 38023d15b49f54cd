/* A counter that is set up on one CPU and read on another, where it has never counted. */
#include "sim/lint/rules.h"

#include <inttypes.h>

/* The first link that the guest has written, as it was while the counter ran. */
static struct lint_blame blame_set_up(const struct lint *lint, uint32_t counter)
{
    struct kept_chain kept = lint->history.counters[counter].kept;
    if (kept.moment < MOMENT_RUNNING) {
        history_keep(lint, counter, MOMENT_RUNNING, &kept);
    }
    for (size_t i = 0; i < kept.chain.count; i++) {
        if (kept.writes[i].name != NULL) {
            return blame_kept(&kept, &kept.chain.links[i]);
        }
    }
    return (struct lint_blame){0};
}

void lint_cpus_record(struct lint *lint, const struct pmusim_pmu_record *record)
{
    if (record->action != PMUSIM_PMU_COUNTER_READ) {
        return;
    }
    uint32_t counter = record->counter;
    const struct counter_history *history = &lint->history.counters[counter];
    struct lint_suspicion *suspicion = &lint->strays[counter];
    if (history->was_programmed || history->load.value != 0 || suspicion->is_held) {
        return;
    }
    for (uint32_t cpu = 0; cpu < lint->all->view.cpu_count; cpu++) {
        const struct lint *other = &lint->all->cpus[cpu];
        if (history_ran(other, counter) != 0) {
            struct lint_blame blame = blame_set_up(other, counter);
            lint_suspect(
                suspicion,
                &(struct lint_report){PMUSIM_LINT_OTHER_CPU, counter, lint_here(lint),
                                      .blame = blame,
                                      .remedy = "each CPU has its own counters, so read it "
                                                "on that CPU or set it up on all"},
                "counter %" PRIu32 " is read on CPU %" PRIu32 ", but was set up on CPU %" PRIu32,
                counter, lint->cpu, cpu);
            return;
        }
    }
}

void lint_cpus_finish(struct lint *lint)
{
    for (uint32_t counter = 0; counter < PMUSIM_MAX_COUNTERS; counter++) {
        if (!lint->history.counters[counter].was_programmed) {
            lint_confirm(lint, &lint->strays[counter]);
        }
    }
}
