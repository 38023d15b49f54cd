/* Overflows that nothing attends to: a preloaded counter overflows with its interrupt off and is
 * not polled, or a handler leaves the overflow flag set. */
#include "sim/lint/rules.h"

#include <inttypes.h>
#include <string.h>

enum { READ_MODIFY_WRITE = 32 }; /* instructions from its read to its write */

static void learn_registers(struct lint *lint, uint32_t counter)
{
    struct flag_counter *state = &lint->flags[counter];
    struct lint_blame flag = blame_stage(lint, counter, PMUSIM_STAGE_FLAG);
    struct lint_blame enable = blame_stage(lint, counter, PMUSIM_STAGE_INTERRUPT);
    state->status = flag.link.alias != NULL ? flag.link.alias : flag.link.name;
    state->status_is_control = state->status != NULL && enable.link.name != NULL &&
                               strcmp(state->status, enable.link.name) == 0;
}

static void acquit(struct flag_counter *state)
{
    state->silent.is_held = false;
    state->is_polled = true;
}

/* Under a level, a flag that stays set keeps interrupting. Under pulses it misleads only a handler
 * that asks which counter has overflowed. */
static void suspect_flag(struct lint *lint, uint32_t counter)
{
    struct flag_counter *state = &lint->flags[counter];
    if (state->stays.is_held || !(lint->holds_line || state->is_status_read)) {
        return;
    }
    struct lint_blame blame = blame_broken(lint, counter, PMUSIM_STAGE_FLAG, PMUSIM_STAGE_FLAG);
    if (blame.link.name != NULL) {
        lint_suspect(
            &state->stays,
            &(struct lint_report){PMUSIM_LINT_FLAG_STAYS, counter, state->reload, .blame = blame},
            "counter %" PRIu32 " is reloaded, but its overflow flag is never cleared (%s)", counter,
            phrase_of_flag(&blame.link).text);
    }
}

static void overflow(struct lint *lint, const struct pmusim_pmu_record *record)
{
    uint32_t counter = record->counter;
    struct flag_counter *state = &lint->flags[counter];
    if (lint->history.counters[counter].overflows == 0) {
        learn_registers(lint, counter);
    }
    if (state->is_set && state->is_reloaded && record->settings->interrupts) {
        suspect_flag(lint, counter);
    }
    state->is_set = record->settings->has_flag;
    state->is_reloaded = false;
    if (!record->settings->interrupts && lint_is_preloaded(lint, counter) && !state->is_polled &&
        !state->silent.is_held) {
        struct lint_blame blame =
            blame_broken(lint, counter, PMUSIM_STAGE_INTERRUPT, PMUSIM_STAGE_INTERRUPT);
        state->is_awaited =
            !lint->all->has_enabled_interrupts && lint_route_was_opened(lint, counter);
        lint_suspect(&state->silent,
                     &(struct lint_report){PMUSIM_LINT_INTERRUPT_OFF, counter, lint_here(lint),
                                           .blame = blame},
                     "counter %" PRIu32 " overflowed with its interrupt off, and is not polled: %s",
                     counter, phrase_of_cause(&blame.link).text);
        lint->last_silent = counter;
    }
}

/* One look after the end is no poll, if the guest has set the controller up for this interrupt. */
static void looked_at(struct lint *lint, uint32_t counter)
{
    struct flag_counter *state = &lint->flags[counter];
    if (state->silent.is_held &&
        (!state->is_awaited || lint_is_running(&lint->settings[counter]))) {
        acquit(state);
    }
}

/* A read of a register that has both flags and enables is a poll, unless a write follows it. */
static void settle_reads(struct lint *lint, const char *written)
{
    FOR_COUNTERS (counter, lint->unsettled_reads) {
        const struct flag_counter *state = &lint->flags[counter];
        if (written == NULL || strcmp(written, state->status) != 0 ||
            lint_now(lint) - lint->history.last_access > READ_MODIFY_WRITE) {
            looked_at(lint, counter);
        }
    }
    lint->unsettled_reads = 0;
}

static void register_read(struct lint *lint, const char *name)
{
    settle_reads(lint, NULL);
    FOR_COUNTERS (counter, lint->history.touched) {
        struct flag_counter *state = &lint->flags[counter];
        if ((state->is_status_read && !state->silent.is_held) || state->status == NULL ||
            strcmp(name, state->status) != 0) {
            continue;
        }
        if (state->status_is_control) {
            lint->unsettled_reads |= lint_bit(counter);
        } else {
            state->is_status_read = true;
            looked_at(lint, counter);
        }
    }
}

static void set_up(struct lint *lint, const struct pmusim_pmu_record *record)
{
    lint->all->has_enabled_interrupts |= record->settings->interrupts;
    if (record->settings->interrupts) {
        lint->flags[record->counter].silent.is_held = false;
    }

    /* The overflow has started another counter, which was what it was for. */
    if (lint->history.last.name == NULL && lint_is_running(record->settings) &&
        lint->last_silent != LINT_NO_COUNTER) {
        acquit(&lint->flags[lint->last_silent]);
    }
}

static void loaded(struct lint *lint, const struct pmusim_pmu_record *record)
{
    struct flag_counter *state = &lint->flags[record->counter];
    if (lint_is_near(record->settings, record->value)) {
        state->is_reloaded = lint->history.counters[record->counter].samples != 0;
        state->reload = state->is_set ? lint_here(lint) : state->reload;
    }
}

void lint_flags_record(struct lint *lint, const struct pmusim_pmu_record *record)
{
    switch (record->action) {
    case PMUSIM_PMU_REGISTER_READ:
        register_read(lint, record->name);
        break;
    case PMUSIM_PMU_REGISTER_WRITE:
        settle_reads(lint, record->name);
        lint->last_silent = LINT_NO_COUNTER;
        break;
    case PMUSIM_PMU_COUNTER_SET_UP:
        set_up(lint, record);
        break;
    case PMUSIM_PMU_COUNTER_WRITE:
        loaded(lint, record);
        break;
    case PMUSIM_PMU_COUNTER_READ:
        looked_at(lint, record->counter);
        break;
    case PMUSIM_PMU_OVERFLOW:
        overflow(lint, record);
        break;
    case PMUSIM_PMU_SAMPLE_ARMED: /* the chip takes the sample by itself */
        acquit(&lint->flags[record->counter]);
        break;
    case PMUSIM_PMU_FLAG_CLEARED:
        lint->flags[record->counter].is_set = false;
        lint->flags[record->counter].cleared++;
        break;
    default:
        break;
    }
}

void lint_flags_finish(struct lint *lint)
{
    settle_reads(lint, NULL);
    FOR_COUNTERS (counter, lint->history.touched & ~lint->explained) {
        struct flag_counter *state = &lint->flags[counter];

        /* A guest may end in its handler, but a test of a driver on the host does not. */
        if (!lint->all->view.has_core && state->is_set && state->is_reloaded) {
            suspect_flag(lint, counter);
        }
        lint_confirm(lint, &state->silent);
        if (state->cleared == 0) {
            lint_confirm(lint, &state->stays);
        }
    }
}
