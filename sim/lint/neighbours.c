/* A measurement that is spoilt while the guest programs another counter.
 *
 * Zeroing a counter and changing its event are both everyday things. They are reported only if
 * counts that were never read are at stake, and a neighbour's programming is what brings it about.
 * A counter that is preloaded to interrupt is left out, since its counts are not meant to be read.
 */
#include "sim/lint/rules.h"

#include <inttypes.h>

static void report_zeroed(struct lint *lint, uint32_t counter)
{
    lint_report(lint,
                &(struct lint_report){PMUSIM_LINT_NEIGHBOUR_WRITE, counter, lint_here(lint),
                                      .remedy = "leave a running counter alone, or read it first"},
                "running counter %" PRIu32
                " is zeroed unread by a write to %s, while counter %" PRIu32 " is being programmed",
                counter, lint->history.last.name, lint->neighbours.last_programmed);
}

static void report_redirected(struct lint *lint, uint32_t counter, uint32_t event_code)
{
    lint_report(lint,
                &(struct lint_report){PMUSIM_LINT_NEIGHBOUR_WRITE, counter, lint_here(lint),
                                      .remedy = "keep the other counters' fields as they are"},
                "running counter %" PRIu32 " is changed from event 0x%02" PRIX32 " to 0x%02" PRIX32
                " by the write to %s that programs counter %" PRIu32,
                counter, lint->neighbours.counters[counter].old_event_code, event_code,
                lint->history.last.name, lint->neighbours.last_programmed);
}

/* A write's effects come one by one and in no fixed order, so this runs after each. */
static void check_write(struct lint *lint, const struct pmusim_pmu_record *record)
{
    struct neighbours *neighbours = &lint->neighbours;
    if (neighbours->programmed == 0) {
        return;
    }
    for (uint32_t counter = 0; counter < PMUSIM_MAX_COUNTERS; counter++) {
        struct neighbour_counter *state = &neighbours->counters[counter];
        uint32_t bit = lint_bit(counter);
        if ((neighbours->programmed & bit) != 0) {
            continue;
        }
        if ((neighbours->zeroed & bit) != 0) {
            report_zeroed(lint, counter);
        }
        if ((neighbours->redirected & bit) != 0) {
            const struct pmusim_counter_settings *settings =
                counter == record->counter ? record->settings : &lint->settings[counter];
            report_redirected(lint, counter, settings->event_code);
        }
        if (state->paused_unread || (neighbours->resumed & bit) != 0) {
            state->interrupted = true;
        }
    }
    neighbours->zeroed = 0;
    neighbours->redirected = 0;
}

static void start_afresh(struct neighbour_counter *state, bool running, uint64_t now)
{
    *state = (struct neighbour_counter){.unread = running,
                                        .start = now,
                                        .last_read = state->last_read,
                                        .is_preloaded = state->is_preloaded,
                                        .old_event_code = state->old_event_code};
}

/* Whether the counter's own fields are set, whatever any shared enable or power bit says. */
static bool is_in_use(const struct pmusim_counter_settings *settings)
{
    return settings->idle != PMUSIM_IDLE_UNPROGRAMMED && settings->levels != 0;
}

static void set_up(struct lint *lint, const struct pmusim_pmu_record *record)
{
    struct neighbours *neighbours = &lint->neighbours;
    struct neighbour_counter *state = &neighbours->counters[record->counter];
    const struct pmusim_counter_settings *before = &lint->settings[record->counter];
    const struct pmusim_counter_settings *after = record->settings;
    uint32_t bit = lint_bit(record->counter);
    uint64_t now = lint_now(lint);

    if (!is_in_use(before) || !is_in_use(after)) {
        if (is_in_use(after)) {
            neighbours->programmed |= bit;
            neighbours->last_programmed = record->counter;
        }
        start_afresh(state, lint_is_running(after), now);
    } else if (after->event_code != before->event_code) {
        bool just_read = state->last_read != 0 && now - state->last_read < LINT_DRIVER_CALL;
        if (state->unread && !just_read && !(before->interrupts && state->is_preloaded)) {
            neighbours->redirected |= bit;
        }
        state->old_event_code = before->event_code;
        start_afresh(state, lint_is_running(after), now);
    } else if (lint_is_running(before) && !lint_is_running(after)) {
        state->paused_unread = state->unread && now - state->start >= LINT_DRIVER_CALL;
    } else if (state->paused_unread && lint_is_running(after)) {
        neighbours->resumed |= bit;
        state->paused_unread = false;
        state->resumed = now;
    } else if (lint_is_running(after) && !lint_is_running(before) && !state->unread) {
        start_afresh(state, true, now);
    }
}

static void written(struct lint *lint, const struct pmusim_pmu_record *record)
{
    struct neighbour_counter *state = &lint->neighbours.counters[record->counter];
    bool running = lint_is_running(record->settings);
    uint64_t now = lint_now(lint);
    bool samples = record->settings->interrupts && state->is_preloaded;
    state->is_preloaded = record->value != 0;
    if (record->value == 0 && running && !samples && state->unread) {
        if (state->interrupted && now - state->resumed < LINT_DRIVER_CALL) {
            report_zeroed(lint, record->counter);
        } else if (now - state->start >= LINT_DRIVER_CALL) {
            lint->neighbours.zeroed |= lint_bit(record->counter);
        }
    }
    start_afresh(state, running, now);
}

void lint_neighbours_record(struct lint *lint, const struct pmusim_pmu_record *record)
{
    struct neighbours *neighbours = &lint->neighbours;
    switch (record->action) {
    case PMUSIM_PMU_REGISTER_WRITE:
    case PMUSIM_PMU_OVERFLOW: /* what follows is the chip's own doing */
        neighbours->programmed = 0;
        neighbours->resumed = 0;
        neighbours->zeroed = 0;
        neighbours->redirected = 0;
        break;
    case PMUSIM_PMU_COUNTER_SET_UP:
        set_up(lint, record);
        check_write(lint, record);
        break;
    case PMUSIM_PMU_COUNTER_WRITE:
        written(lint, record);
        check_write(lint, record);
        break;
    case PMUSIM_PMU_COUNTER_READ:
        neighbours->counters[record->counter] = (struct neighbour_counter){
            .last_read = lint_now(lint),
            .is_preloaded = neighbours->counters[record->counter].is_preloaded};
        break;
    default:
        break;
    }
}
