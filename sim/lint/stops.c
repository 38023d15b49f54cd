/* A counter that has run, and is then stopped by mistake: right after its start, as by a write that
 * was meant to enable another counter, or for a handler that does not start it again.
 *
 * A driver that stops a counter on purpose goes on to read it, or to start it again. */
#include "sim/lint/rules.h"

#include "common/number.h"

#include <inttypes.h>

static void begin(struct lint *lint, uint32_t counter, enum stop_kind kind)
{
    lint->stops.counters[counter].kind = kind;
    lint->stops.counters[counter].place = lint_here(lint);
    lint->stops.watched |= lint_bit(counter);
}

static void suspect(struct lint *lint, uint32_t counter)
{
    struct stop_counter *state = &lint->stops.counters[counter];
    struct lint_blame blame = blame_broken(lint, counter, PMUSIM_STAGE_EVENT, PMUSIM_STAGE_ENABLE);
    struct lint_report report = {PMUSIM_LINT_LEFT_STOPPED, counter, state->place, .blame = blame};
    if (state->kind == STOP_AT_START) {
        lint_suspect(&state->suspicion, &report,
                     "counter %" PRIu32 " is stopped only %s instructions after its start: %s",
                     counter, grouped(history_ran(lint, counter)).text,
                     phrase_of_cause(&blame.link).text);
    } else {
        report.remedy = "the handler must start it again";
        lint_suspect(&state->suspicion, &report, "counter %" PRIu32 " stays stopped after %s: %s",
                     counter,
                     state->kind == STOP_BY_CHIP ? "its overflow has frozen it" : "its reload",
                     phrase_of_cause(&blame.link).text);
    }
}

/* Called before anything changes, so the chain is as it was while the guest went on. */
static void look(struct lint *lint)
{
    FOR_COUNTERS (counter, lint->stops.watched) {
        const struct stop_counter *state = &lint->stops.counters[counter];
        uint64_t patience = lint_is_preloaded(lint, counter) ? LINT_WORK : LINT_HANDLER;
        if (lint_now(lint) - state->place.instruction >= patience) {
            lint->stops.watched &= ~lint_bit(counter);
            suspect(lint, counter);
        }
    }
}

static void set_up(struct lint *lint, const struct pmusim_pmu_record *record)
{
    uint32_t counter = record->counter;
    const struct pmusim_counter_settings *before = &lint->settings[counter];
    enum pmusim_idle idle = record->settings->idle;
    if (lint_is_running(record->settings)) {
        lint->stops.watched &= ~lint_bit(counter);
        lint->stops.counters[counter].suspicion.is_held = false;
    } else if (idle != PMUSIM_IDLE_DISABLED && idle != PMUSIM_IDLE_NO_POWER) {
        lint->stops.watched &= ~lint_bit(counter);
    } else if (lint_is_running(before)) {
        const struct counter_history *history = &lint->history.counters[counter];
        if (lint->history.last.name == NULL && before->interrupts) {
            begin(lint, counter, STOP_BY_CHIP);
        } else if (history_ran(lint, counter) < LINT_DRIVER_CALL && history->overflows == 0 &&
                   (lint->history.touched & lint_bit(counter)) != 0) {
            begin(lint, counter, STOP_AT_START);
            lint->stops.counters[counter].is_wanted =
                lint_is_preloaded(lint, counter) && before->interrupts;
        }
    }
}

static void loaded(struct lint *lint, const struct pmusim_pmu_record *record)
{
    const struct history *history = &lint->history;
    bool is_in_handler = history->counters[record->counter].samples != 0 &&
                         (history->interrupted & lint_bit(record->counter)) != 0 &&
                         lint_now(lint) - history->last_interrupt < LINT_HANDLER;
    if (is_in_handler && !lint_is_running(record->settings) &&
        record->settings->idle != PMUSIM_IDLE_UNPROGRAMMED &&
        lint_is_near(record->settings, record->value)) {
        begin(lint, record->counter, STOP_IN_HANDLER);
    }
}

/* A read of one counter shows that a measurement is over for all that were stopped with it. */
static void was_read(struct lint *lint, uint32_t counter)
{
    look(lint);
    lint->stops.counters[counter].is_wanted = true;
    lint->stops.watched &= ~lint_bit(counter);
    FOR_COUNTERS (other, lint->stops.watched) {
        if (lint->stops.counters[other].kind == STOP_AT_START) {
            lint->stops.watched &= ~lint_bit(other);
        }
    }
}

void lint_stops_record(struct lint *lint, const struct pmusim_pmu_record *record)
{
    switch (record->action) {
    case PMUSIM_PMU_REGISTER_WRITE:
        look(lint);
        break;
    case PMUSIM_PMU_COUNTER_SET_UP:
        set_up(lint, record);
        break;
    case PMUSIM_PMU_COUNTER_WRITE:
        loaded(lint, record);
        break;
    case PMUSIM_PMU_COUNTER_READ:
        was_read(lint, record->counter);
        break;
    default:
        break;
    }
}

void lint_stops_finish(struct lint *lint)
{
    look(lint);
    FOR_COUNTERS (counter, lint->history.touched & ~lint->explained) {
        struct stop_counter *state = &lint->stops.counters[counter];
        if (state->kind == STOP_AT_START ? state->is_wanted : !lint_takes_single_shots(lint)) {
            lint_confirm(lint, &state->suspicion);
        }
    }
}
