/* Overflows that the guest never learns of: the interrupt is dropped or merged, the flag is cleared
 * unserved, or nobody reads a counter that does not interrupt.
 *
 * A handler often serves overflows besides the one that it was entered for. It shows that by
 * reloading the counter, so the verdict on an overflow without an interrupt waits for the reload.
 */
#include "sim/lint/rules.h"

#include <inttypes.h>

static void report_dropped(struct lint *lint, uint32_t counter, struct lint_place place,
                           const struct lint_blame *blame)
{
    struct lint_report report = {PMUSIM_LINT_OVERFLOW_LOST, counter, place, .blame = *blame};
    struct wording cause = phrase_of_cause(&blame->link);
    if (counter == LINT_NO_COUNTER) {
        lint_report(lint, &report, "an interrupt from the PMU is lost: %s", cause.text);
    } else {
        lint_report(lint, &report, "overflow of counter %" PRIu32 " lost: %s", counter, cause.text);
    }
}

/* Closes the counter's last overflow, and reports it if it was in doubt. */
static void settle(struct lint *lint, uint32_t counter)
{
    struct overflow_counter *state = &lint->overflows.counters[counter];
    if (state->stage == OVERFLOW_DROPPED) {
        report_dropped(lint, counter, state->place, &state->blame);
    } else if (state->stage == OVERFLOW_FLAG_CLEARED) {
        lint_report(lint,
                    &(struct lint_report){PMUSIM_LINT_FLAG_UNSERVED, counter, state->place,
                                          .remedy = "keep the flags out of a read-modify-write"},
                    "overflow of counter %" PRIu32
                    " lost: a write to %s cleared its flag before it was served",
                    counter, state->clearer);
    }
    state->stage = OVERFLOW_SETTLED;
}

static void overflow(struct lint *lint, const struct pmusim_pmu_record *record)
{
    struct overflow_counter *state = &lint->overflows.counters[record->counter];
    settle(lint, record->counter);
    state->place = lint_here(lint);
    if (record->settings->interrupts) {
        state->stage = OVERFLOW_UNSERVED;
        return;
    }
    if (state->wrapped_unread) {
        lint_report(
            lint,
            &(struct lint_report){PMUSIM_LINT_WRAPPED_UNREAD, record->counter, state->place,
                                  .remedy = "read it more often, or count its overflow interrupts"},
            "counter %" PRIu32 " wrapped twice without being read, so 2^%u counts are lost",
            record->counter, record->settings->width);
    }
    state->wrapped_unread = true;
}

/* Whether a handler is due or at work, for some counter other than this one. */
static bool another_is_being_served(const struct lint *lint, uint32_t counter)
{
    const struct overflows *overflows = &lint->overflows;
    bool recent = lint_now(lint) - overflows->handler_start < LINT_HANDLER;
    return ((overflows->requesting | (recent ? overflows->handled : 0)) & ~lint_bit(counter)) != 0;
}

static void dropped(struct lint *lint, const struct pmusim_pmu_record *record)
{
    struct lint_blame blame =
        blame_broken(lint, record->counter != LINT_NO_COUNTER ? record->counter : 0,
                     PMUSIM_STAGE_ACCEPT, PMUSIM_STAGE_ACCEPT);
    if (record->counter == LINT_NO_COUNTER) {
        report_dropped(lint, record->counter, lint_here(lint), &blame);
        return;
    }
    struct overflow_counter *state = &lint->overflows.counters[record->counter];
    state->stage = OVERFLOW_DROPPED;
    state->blame = blame;
    if (!another_is_being_served(lint, record->counter)) {
        settle(lint, record->counter);
    }
}

/* One interrupt can serve an overflow of each counter, but not two of the same. */
static void requested(struct lint *lint, const struct pmusim_pmu_record *record)
{
    struct overflows *overflows = &lint->overflows;
    if (record->counter == LINT_NO_COUNTER) {
        return;
    }
    if (record->action == PMUSIM_PMU_INTERRUPT_MERGED &&
        (overflows->requesting & lint_bit(record->counter)) != 0) {
        struct lint_blame blame = lint_pending_blocker(lint);
        bool is_masked = blame.link.stage == PMUSIM_STAGE_CPU || blame.link.name == NULL;
        lint_report(
            lint,
            &(struct lint_report){
                PMUSIM_LINT_OVERFLOW_LOST, record->counter,
                overflows->counters[record->counter].place, .blame = blame,
                .remedy = is_masked ? "keep interrupts enabled, or use a longer period" : NULL},
            "overflow of counter %" PRIu32
            " lost: the interrupt for its previous overflow has still not been taken: %s",
            record->counter, phrase_of_cause(&blame.link).text);
    }
    overflows->requesting |= lint_bit(record->counter);
}

/* A handler's first write to the flags acknowledges all that it found there. */
static bool is_acknowledgement(struct lint *lint)
{
    struct overflows *overflows = &lint->overflows;
    if (overflows->handled != 0 && !overflows->handler_has_cleared) {
        overflows->handler_has_cleared = true;
        overflows->handler_write = lint->writes;
    }
    return overflows->handler_has_cleared && overflows->handler_write == lint->writes;
}

static void flag_cleared(struct lint *lint, const struct pmusim_pmu_record *record)
{
    struct overflow_counter *state = &lint->overflows.counters[record->counter];
    state->wrapped_unread = false;
    lint->overflows.requesting &= ~lint_bit(record->counter);
    /* If the interrupt had no chance to be taken, that is the finding. */
    const struct pending *pending = &lint->pending;
    bool was_stuck = pending->suspicion.is_held &&
                     (pending->is_long_overdue ||
                      pending->suspicion.report.blame.link.stage != PMUSIM_STAGE_CPU);
    if (is_acknowledgement(lint) || was_stuck) {
        state->stage = OVERFLOW_SETTLED;
    } else if (state->stage == OVERFLOW_UNSERVED) {
        state->stage = record->settings->interrupts ? OVERFLOW_FLAG_CLEARED : OVERFLOW_SETTLED;
        state->place = lint_here(lint);
        state->clearer = lint->history.last.name;
        state->write = lint->writes;
    }
}

static void written(struct lint *lint, const struct pmusim_pmu_record *record)
{
    struct overflow_counter *state = &lint->overflows.counters[record->counter];
    state->wrapped_unread = false;
    if (state->stage == OVERFLOW_SETTLED || record->value == 0) {
        return;
    }
    if (lint_now(lint) - state->place.instruction < LINT_HANDLER) {
        state->stage = OVERFLOW_SETTLED;
    }
    settle(lint, record->counter);
}

/* Clearing a flag together with its interrupt enable is how a driver resets the PMU. */
static void set_up(struct lint *lint, const struct pmusim_pmu_record *record)
{
    struct overflow_counter *state = &lint->overflows.counters[record->counter];
    if (state->stage == OVERFLOW_FLAG_CLEARED && !record->settings->interrupts) {
        if (state->write == lint->writes) {
            state->stage = OVERFLOW_SETTLED;
        }
        settle(lint, record->counter);
    }
}

void lint_overflows_record(struct lint *lint, const struct pmusim_pmu_record *record)
{
    switch (record->action) {
    case PMUSIM_PMU_OVERFLOW:
        overflow(lint, record);
        break;
    case PMUSIM_PMU_INTERRUPT_DROPPED:
        dropped(lint, record);
        break;
    case PMUSIM_PMU_INTERRUPT_RAISED:
    case PMUSIM_PMU_INTERRUPT_MERGED:
        requested(lint, record);
        break;
    case PMUSIM_PMU_FLAG_CLEARED:
        flag_cleared(lint, record);
        break;
    case PMUSIM_PMU_COUNTER_WRITE:
        written(lint, record);
        break;
    case PMUSIM_PMU_COUNTER_SET_UP:
        set_up(lint, record);
        break;
    case PMUSIM_PMU_COUNTER_READ:
        lint->overflows.counters[record->counter].wrapped_unread = false;
        break;
    default:
        break;
    }
}

void lint_overflows_interrupt(struct lint *lint)
{
    struct overflows *overflows = &lint->overflows;
    overflows->handled = overflows->requesting;
    overflows->requesting = 0;
    overflows->handler_start = lint_now(lint);
    overflows->handler_has_cleared = false;
    for (uint32_t counter = 0; counter < PMUSIM_MAX_COUNTERS; counter++) {
        if (overflows->counters[counter].stage == OVERFLOW_UNSERVED) {
            overflows->counters[counter].stage = OVERFLOW_SETTLED;
            overflows->handled |= lint_bit(counter);
        }
    }
}

void lint_overflows_finish(struct lint *lint)
{
    for (uint32_t counter = 0; counter < PMUSIM_MAX_COUNTERS; counter++) {
        settle(lint, counter);
    }
}
