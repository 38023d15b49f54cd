/* A counter that runs only while the guest is at a privilege level that it leaves out.
 *
 * That is an everyday thing for a while, as when a kernel starts a task's counter and then switches
 * away again. So it is a finding only if no counter ever meets its levels with that event. */
#include "sim/lint/rules.h"

#include "common/number.h"

#include <inttypes.h>

/* A tool may start a counter for a tiny part of a long run, only to see whether it exists. */
enum { LONGEST_PROBE = 100000 };

static uint64_t key_of(const struct pmusim_counter_settings *settings)
{
    return (uint64_t)settings->levels << 32 | settings->event_code;
}

/* A counter whose thread filter shuts out the running thread is enabled, but has no level. */
static bool has_levels(const struct pmusim_counter_settings *settings)
{
    return lint_is_running(settings) && settings->levels != 0;
}

static bool has_met(const struct pmusim_lint *all, uint64_t key)
{
    bool found = all->met_count == LINT_MOST_MET;
    for (size_t i = 0; i < all->met_count; i++) {
        found |= all->met[i] == key;
    }
    return found;
}

/* Judges what the counter has done with its present event and levels. */
static void judge(struct lint *lint, uint32_t counter)
{
    struct level_counter *state = &lint->levels[counter];
    const struct pmusim_counter_settings *settings = &lint->settings[counter];
    struct pmusim_lint *all = lint->all;
    uint64_t key = key_of(settings);
    if (state->has_met) {
        return;
    }
    if (history_ran_at_levels(lint, counter) != state->ran_at_levels) {
        state->has_met = true;
        if (!has_met(all, key)) {
            all->met[all->met_count++] = key;
        }
        return;
    }
    uint64_t ran = history_ran(lint, counter) - state->ran;
    bool has_a_better = state->suspicion.is_held && state->suspected_ran >= ran &&
                        !has_met(all, state->suspicion.report.subject);
    if (ran < LINT_DRIVER_CALL || has_a_better) {
        return;
    }
    state->suspected_ran = ran;
    const struct lint_blame blame = state->blame;
    lint_suspect(&state->suspicion,
                 &(struct lint_report){PMUSIM_LINT_WRONG_LEVEL, counter,
                                       lint_site(&blame, state->place), .subject = key,
                                       .blame = blame,
                                       .remedy = "select the level at which the work runs"},
                 "counter %" PRIu32 " counts nothing: %s selects only %s, and all %s instructions "
                 "ran at another privilege level",
                 counter, blame.link.name != NULL ? blame.link.name : "it",
                 phrase_of_levels(settings->levels).text, grouped(ran).text);
}

void lint_levels_record(struct lint *lint, const struct pmusim_pmu_record *record)
{
    if (record->action != PMUSIM_PMU_COUNTER_SET_UP) {
        return;
    }
    struct level_counter *state = &lint->levels[record->counter];
    if (has_levels(&lint->settings[record->counter]) && state->key != 0) {
        judge(lint, record->counter);
    }
    if (has_levels(record->settings) && key_of(record->settings) != state->key) {
        state->key = key_of(record->settings);
        state->has_met = has_met(lint->all, state->key);
        state->ran = history_ran(lint, record->counter);
        state->ran_at_levels = history_ran_at_levels(lint, record->counter);
        state->place = lint_here(lint);
        if (!state->has_met) {
            state->blame = blame_stage(lint, record->counter, PMUSIM_STAGE_LEVEL);
        }
    }
}

void lint_levels_end(struct lint *lint)
{
    FOR_COUNTERS (counter, lint->history.running & lint->history.touched) {
        if (has_levels(&lint->settings[counter]) && lint->levels[counter].key != 0) {
            judge(lint, counter);
        }
    }
}

void lint_levels_finish(struct lint *lint)
{
    FOR_COUNTERS (counter, lint->history.touched) {
        struct lint_suspicion *suspicion = &lint->levels[counter].suspicion;
        uint64_t ran = lint->levels[counter].suspected_ran;
        bool is_a_probe = ran < LONGEST_PROBE && ran < (lint_now(lint) - lint->history.start) / 100;
        if (!is_a_probe && !has_met(lint->all, suspicion->report.subject)) {
            lint_confirm(lint, suspicion);
        }
    }
}
