/* An interrupt that is requested and never taken.
 *
 * A guest may well disable interrupts and end with a last one pending. It is a mistake if the guest
 * went on as though it were still being sampled. */
#include "tools/analysis/lint/rules.h"

#include <inttypes.h>

enum { LONGEST_WAIT = 100000 }; /* instructions, whatever the period */

static uint64_t counted_events(const struct lint *lint, uint32_t counter)
{
    const struct pmusim_counter_settings *settings = &lint->settings[counter];
    uint64_t sum = 0;
    for (pmusim_event_set rest = settings->events; rest != 0; rest &= rest - 1) {
        sum += lint->view.total(lint->view.context, (enum pmusim_event)__builtin_ctzll(rest),
                                settings->levels);
    }
    PMUSIM_FOR_SUBEVENTS (event, &settings->subevents) {
        sum += lint->view.total(lint->view.context, event, settings->levels);
    }
    return sum;
}

/* Looks at how long the guest has gone on, when it stops sampling or the run ends. */
static void check_overdue(struct lint *lint)
{
    struct pending *pending = &lint->pending;
    uint64_t wait = lint_now(lint) - pending->place.instruction;
    bool missed_a_sample = false;
    if (pending->counter != LINT_NO_COUNTER) {
        const struct pmusim_counter_settings *settings = &lint->settings[pending->counter];
        if (!lint_is_sampling(settings)) {
            return;
        }
        uint64_t events = counted_events(lint, pending->counter) - pending->events_at_start;
        uint64_t counts = settings->divider > 1 ? events / settings->divider : events;
        uint64_t period = lint->periods[pending->counter];
        missed_a_sample = period != 0 && counts >= period;
    }
    bool stuck = pending->has_halted && pending->halt_instruction == lint_now(lint);
    if (stuck || wait >= (missed_a_sample ? LINT_DRIVER_CALL : LONGEST_WAIT)) {
        pending->overdue = true;
    }
}

void lint_pending_record(struct lint *lint, const struct pmusim_pmu_record *record)
{
    struct pending *pending = &lint->pending;
    if (record->action == PMUSIM_PMU_INTERRUPT_RAISED && !pending->active) {
        *pending =
            (struct pending){.active = true, .counter = record->counter, .place = lint_here(lint)};
        if (record->counter != LINT_NO_COUNTER) {
            pending->events_at_start = counted_events(lint, record->counter);
        }
    } else if (record->action == PMUSIM_PMU_LINE_LOWERED) {
        pending->active = false;
    } else if (pending->active && record->counter == pending->counter) {
        if (record->action == PMUSIM_PMU_FLAG_CLEARED) {
            pending->active = false;
        } else if (record->action == PMUSIM_PMU_COUNTER_SET_UP) {
            check_overdue(lint);
        }
    }
}

void lint_pending_interrupt(struct lint *lint)
{
    lint->pending.active = false;
}

void lint_pending_halt(struct lint *lint)
{
    lint->pending.has_halted = true;
    lint->pending.halt_instruction = lint_now(lint);
}

void lint_pending_finish(struct lint *lint)
{
    struct pending *pending = &lint->pending;
    if (!pending->active) {
        return;
    }
    check_overdue(lint);
    if (!pending->overdue) {
        return;
    }
    struct lint_report report = {
        LINT_NEVER_TAKEN, pending->place, pending->counter,
        "enable interrupts, and have every handler acknowledge its own at the controller"};
    if (pending->counter == LINT_NO_COUNTER) {
        lint_report(lint, &report, "an interrupt from the PMU stays pending and is never taken");
    } else {
        lint_report(lint, &report,
                    "the overflow interrupt of counter %" PRIu32
                    " stays pending and is never taken",
                    pending->counter);
    }
}
