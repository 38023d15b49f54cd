/* An interrupt that is requested and never taken, or that is taken and never reaches the driver.
 *
 * A guest may well disable interrupts and end with a last one pending. It is a mistake if the guest
 * went on as though it were still being sampled. */
#include "sim/lint/rules.h"

#include <inttypes.h>

enum { LONGEST_WAIT = 100000 }; /* instructions, whatever the period */

static uint64_t counted_events(const struct lint *lint, uint32_t counter)
{
    const struct pmusim_counter_settings *settings = &lint->settings[counter];
    uint64_t sum = pmusim_total(lint->totals, settings->events, settings->levels);
    PMUSIM_FOR_SUBEVENTS (event, &settings->subevents) {
        sum += pmusim_event_total(lint->totals, event, settings->levels);
    }
    return sum;
}

/* The links beyond the PMU are the same for every counter. */
static uint32_t chain_of(uint32_t counter)
{
    return counter != LINT_NO_COUNTER ? counter : 0;
}

/* A guest that takes its driver down closes links too. So one that was broken at the request and
 * still is comes first, and the CPU, which a guest masks all the time, comes last. */
struct lint_blame lint_pending_blocker(const struct lint *lint)
{
    static const enum pmusim_stage stages[] = {PMUSIM_STAGE_DELIVER, PMUSIM_STAGE_ACKNOWLEDGE,
                                               PMUSIM_STAGE_CPU};
    const struct lint_blame *first = &lint->pending.blocker;
    struct lint_blame found = {0};
    for (size_t i = 0; i < sizeof stages / sizeof stages[0]; i++) {
        struct lint_blame now =
            blame_broken(lint, chain_of(lint->pending.counter), stages[i], stages[i]);
        if (is_same_link(&now.link, &first->link)) {
            return *first;
        }
        found = found.link.name == NULL ? now : found;
    }
    return found.link.name != NULL ? found : *first;
}

/* Looks at how long the guest has gone on, when it stops sampling or the run ends. */
static void check_overdue(struct lint *lint)
{
    struct pending *pending = &lint->pending;
    uint64_t wait = lint_now(lint) - pending->place.instruction;
    bool stuck = pending->has_halted && pending->halt_instruction == lint_now(lint);
    bool missed_a_sample = false;
    if (pending->suspicion.is_held || (!stuck && wait < LINT_DRIVER_CALL)) {
        return;
    }
    if (pending->counter != LINT_NO_COUNTER) {
        const struct pmusim_counter_settings *settings = &lint->settings[pending->counter];
        if (!lint_is_running(settings) || !(settings->interrupts || pending->is_self_masked)) {
            return;
        }
        uint64_t events = counted_events(lint, pending->counter) - pending->events_at_start;
        uint64_t counts = settings->divider > 1 ? events / settings->divider : events;
        uint64_t period = lint->periods[pending->counter];
        missed_a_sample = period != 0 && counts >= period;
    }
    if (!stuck && !missed_a_sample && wait < LONGEST_WAIT) {
        return;
    }
    struct lint_report report = {PMUSIM_LINT_NEVER_TAKEN, pending->counter, pending->place,
                                 .blame = lint_pending_blocker(lint)};

    /* A kernel whose sampling works may spend its last short period with interrupts disabled. */
    if (!stuck && report.blame.link.stage == PMUSIM_STAGE_CPU && lint->history.interrupts > 1 &&
        wait < LINT_HANDLER) {
        return;
    }
    struct wording cause = phrase_of_cause(&report.blame.link);
    pending->is_long_overdue = missed_a_sample && wait >= LINT_HANDLER;
    if (pending->counter == LINT_NO_COUNTER) {
        lint_suspect(&pending->suspicion, &report,
                     "an interrupt from the PMU stays pending and is never taken: %s", cause.text);
    } else {
        lint_suspect(&pending->suspicion, &report,
                     "the overflow interrupt of counter %" PRIu32
                     " stays pending and is never taken: %s",
                     pending->counter, cause.text);
    }
}

static void raised(struct lint *lint, uint32_t counter)
{
    struct pending *pending = &lint->pending;
    const struct lint_view *view = &lint->all->view;
    pending->active = true;
    pending->has_halted = false;
    pending->is_self_masked = counter != LINT_NO_COUNTER && !lint->settings[counter].interrupts;
    pending->counter = counter;
    pending->place = lint_here(lint);
    pending->events_at_start = counter != LINT_NO_COUNTER ? counted_events(lint, counter) : 0;
    pending->blocker.link.name = NULL;
    if (view->interrupt_due != NULL && !view->interrupt_due(view->context)) {
        pending->blocker = lint_pending_blocker(lint);
    }
    pending->new_vector = pending->requests++ == 0 ? pending->place : pending->new_vector;
}

void lint_pending_record(struct lint *lint, const struct pmusim_pmu_record *record)
{
    struct pending *pending = &lint->pending;
    bool is_its_counter = record->settings != NULL && record->counter == pending->counter;
    if (!pending->active) {
        if (record->action == PMUSIM_PMU_INTERRUPT_RAISED) {
            raised(lint, record->counter);
        }
    } else if (record->action == PMUSIM_PMU_LINE_LOWERED ||
               (is_its_counter && record->action == PMUSIM_PMU_FLAG_CLEARED)) {
        check_overdue(lint);
        pending->active = false;
    } else if (is_its_counter && record->action == PMUSIM_PMU_COUNTER_SET_UP) {
        check_overdue(lint);
        pending->is_self_masked |= lint_now(lint) == pending->place.instruction;
    }

    /* The guest polls. */
    if (is_its_counter && record->action == PMUSIM_PMU_COUNTER_WRITE &&
        lint_is_near(record->settings, record->value) && lint_is_running(record->settings) &&
        !pending->active) {
        pending->suspicion.is_held = false;
    }
}

/* An interrupt that comes shows that the way is open, unless it is the only one, and comes long
 * after the guest has stopped sampling. */
void lint_pending_interrupt(struct lint *lint, uint32_t vector)
{
    struct pending *pending = &lint->pending;
    if (lint->history.interrupts == 0 || vector != pending->vector) {
        pending->vector = vector;
        pending->new_vector = pending->place;
    }
    pending->suspicion.is_held &= lint->history.interrupts == 0 && pending->is_long_overdue &&
                                  pending->counter != LINT_NO_COUNTER &&
                                  !lint_is_sampling(&lint->settings[pending->counter]);
    pending->active = false;
}

void lint_pending_halt(struct lint *lint)
{
    lint->pending.has_halted = true;
    lint->pending.halt_instruction = lint_now(lint);
}

/* A clause to end a finding with, for a handler that may not be the driver's. */
struct wording lint_absent_handler(const struct lint *lint, uint32_t counter)
{
    struct wording clause = {""};
    struct lint_blame vector = blame_stage(lint, chain_of(counter), PMUSIM_STAGE_VECTOR);
    if (vector.link.name != NULL) {
        snprintf(clause.text, sizeof clause.text,
                 ", and the handler that %s chooses never touches the PMU", vector.link.name);
    }
    return clause;
}

/* The first interrupt through a vector has led to the guest's end, and no handler has touched the
 * PMU on the way. */
static bool check_handler(struct lint *lint)
{
    const struct pending *pending = &lint->pending;
    const struct lint_view *view = &lint->all->view;
    bool was_passed_on = lint->history.interrupts != 0 ||
                         (pending->requests != 0 && pending->blocker.link.name == NULL);
    uint64_t start = pending->new_vector.instruction;
    if (!was_passed_on || view->has_failed == NULL || !view->has_failed(view->context) ||
        lint->history.last_access > start || lint_now(lint) - start >= LINT_HANDLER) {
        return false;
    }
    struct lint_blame blame = blame_stage(lint, chain_of(pending->counter), PMUSIM_STAGE_VECTOR);
    if (blame.link.name != NULL) {
        lint_report(
            lint,
            &(struct lint_report){PMUSIM_LINT_HANDLER_FAILS, pending->counter, pending->new_vector,
                                  .blame = blame,
                                  .remedy = "install the driver's handler for that vector"},
            "the guest fails on the PMU's interrupt, before any handler has touched the PMU: %s",
            phrase_of_state(&blame.link).text);
    }
    return blame.link.name != NULL;
}

void lint_pending_finish(struct lint *lint)
{
    if (lint->pending.active) {
        check_overdue(lint);
    }
    if (!check_handler(lint)) {
        lint_confirm(lint, &lint->pending.suspicion);
    }
}
