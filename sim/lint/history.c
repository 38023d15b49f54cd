/* Keeps the history up to date. blame.c looks things up in it. */
#include "sim/lint/rules.h"

static uint64_t instructions_at(const struct lint *lint, pmusim_level_set levels)
{
    return pmusim_event_total(lint->totals, lint->clock, levels);
}

uint64_t history_ran(const struct lint *lint, uint32_t counter)
{
    const struct counter_history *history = &lint->history.counters[counter];
    bool runs = lint_is_running(&lint->settings[counter]);
    return history->ran + (runs ? lint_now(lint) - history->started : 0);
}

uint64_t history_ran_at_levels(const struct lint *lint, uint32_t counter)
{
    const struct counter_history *history = &lint->history.counters[counter];
    const struct pmusim_counter_settings *settings = &lint->settings[counter];
    return history->ran_at_levels +
           (lint_is_running(settings)
                ? instructions_at(lint, settings->levels) - history->started_at_levels
                : 0);
}

static void note_write(struct history *history, const struct lint_write *write)
{
    uint16_t *hint = &history->hints[write->address % HISTORY_HINTS];
    size_t index = *hint;
    if (history->registers[index].address != write->address ||
        history->registers[index].name != write->name) {
        index = 0;
        while (index < history->register_count &&
               (history->registers[index].address != write->address ||
                history->registers[index].name != write->name)) {
            index++;
        }
    }
    if (index < HISTORY_REGISTERS) {
        history->register_count += index == history->register_count;
        history->registers[index] = *write;
        *hint = (uint16_t)index;
    }
}

static void keep_chains(struct lint *lint)
{
    FOR_COUNTERS (counter, lint->history.touched) {
        struct counter_history *history = &lint->history.counters[counter];
        const struct pmusim_counter_settings *settings = &lint->settings[counter];
        if (history->overflows == 0 &&
            (settings->idle != PMUSIM_IDLE_UNPROGRAMMED || history->load.value != 0)) {
            history_keep(lint, counter, lint_is_running(settings) ? MOMENT_RUNNING : MOMENT_IDLE,
                         &history->kept);
        }
    }
}

void history_write(struct lint *lint, const struct pmusim_pmu_record *record)
{
    struct history *history = &lint->history;
    keep_chains(lint);
    const struct lint_write write = {record->name, record->address, record->value, lint_here(lint),
                                     false};
    note_write(history, &write);
    history->last_change = write.place.instruction;
    if (record->action == PMUSIM_PMU_REGISTER_WRITE) {
        history->last = write;
        history->last_access = write.place.instruction;
    }
}

static void set_up(struct lint *lint, const struct pmusim_pmu_record *record)
{
    const struct pmusim_counter_settings *settings = record->settings;
    struct counter_history *history = &lint->history.counters[record->counter];
    uint32_t bit = lint_bit(record->counter);
    if (settings->event_code != lint->settings[record->counter].event_code) {
        history->event_write = lint->history.last;
    }
    history->event_name = record->name;
    history->was_programmed |= settings->idle != PMUSIM_IDLE_UNPROGRAMMED;
    history->ran = history_ran(lint, record->counter);
    history->ran_at_levels = history_ran_at_levels(lint, record->counter);
    history->started = lint_now(lint);
    history->started_at_levels = instructions_at(lint, settings->levels);
    lint->settings[record->counter] = *settings;
    lint->history.touched |= bit;
    lint->history.running = (lint->history.running & ~bit) | (lint_is_running(settings) ? bit : 0);
}

static void overflow(struct lint *lint, const struct pmusim_pmu_record *record)
{
    struct counter_history *history = &lint->history.counters[record->counter];
    lint->history.last.name = NULL;
    lint->history.unsampled |= record->settings->interrupts ? lint_bit(record->counter) : 0;

    /* The second overflow shows what the handler leaves behind. Later ones show nothing new. */
    if (++history->overflows <= 2) {
        history_keep(lint, record->counter, MOMENT_OVERFLOW, &history->kept);
    }
}

static void loaded(struct lint *lint, const struct pmusim_pmu_record *record)
{
    struct history *history = &lint->history;
    uint32_t counter = record->counter;
    uint64_t period = lint_distance(record->settings, record->value);
    history->touched |= record->value != 0 ? lint_bit(counter) : 0;
    history->counters[counter].loads++;
    if (history->last.name != NULL) {
        history->counters[counter].load = history->last;
        history->counters[counter].load.is_load =
            (uint32_t)history->last.value == (uint32_t)record->value;
    }
    if (lint_is_near(record->settings, record->value)) {
        bool is_new = !lint_is_preloaded(lint, counter) || period != lint->periods[counter];
        history->rearmings +=
            is_new && history->interrupts != history->armed_after &&
            (counter != history->armed_counter || period != history->armed_period);
        history->armed_counter = counter;
        history->armed_period = period;
        history->armed_after = history->interrupts;
    }
    lint->periods[counter] = period;
}

void history_record(struct lint *lint, const struct pmusim_pmu_record *record)
{
    struct history *history = &lint->history;
    switch (record->action) {
    case PMUSIM_PMU_COUNTER_SET_UP:
        set_up(lint, record);
        break;
    case PMUSIM_PMU_COUNTER_WRITE:
        loaded(lint, record);
        break;
    case PMUSIM_PMU_COUNTER_READ:
        history->touched |= lint_is_running(record->settings) ? lint_bit(record->counter) : 0;
        history->counters[record->counter].reads++;
        break;
    case PMUSIM_PMU_REGISTER_READ:
        history->last_access = lint_now(lint);
        break;
    case PMUSIM_PMU_OVERFLOW:
        overflow(lint, record);
        break;
    case PMUSIM_PMU_LINE_RAISED: /* an overflow whose interrupt was enabled only afterwards */
        FOR_COUNTERS (counter, history->running) {
            const struct counter_history *each = &history->counters[counter];
            bool waits = lint->settings[counter].interrupts && each->samples < each->overflows;
            history->unsampled |= waits ? lint_bit(counter) : 0;
        }
        break;
    case PMUSIM_PMU_INTERRUPT_DROPPED:
        history->unsampled &= record->counter != LINT_NO_COUNTER ? ~lint_bit(record->counter) : ~0U;
        break;
    default:
        break;
    }
}

void history_interrupt(struct lint *lint)
{
    struct history *history = &lint->history;
    FOR_COUNTERS (counter, history->unsampled) {
        history->counters[counter].samples++;
    }
    history->unsampled = 0;
    history->interrupted = history->running;
    history->interrupts++;
    history->last_interrupt = lint_now(lint);
}

/* Some counters run from reset, and any may be running in a snapshot. */
void history_start(struct lint *lint)
{
    const struct lint_view *view = &lint->all->view;
    for (uint32_t counter = 0; counter < PMUSIM_MAX_COUNTERS; counter++) {
        struct pmusim_counter found = {.settings.idle = PMUSIM_IDLE_UNPROGRAMMED};
        lint->settings[counter] = found.settings;
        if (view->counter(view->context, lint->cpu, counter, &found)) {
            set_up(lint,
                   &(struct pmusim_pmu_record){.counter = counter, .settings = &found.settings});
        }
    }
    lint->history.touched = 0;
    lint->history.start = lint->history.last_change = lint_now(lint);
}

void history_finish(struct lint *lint)
{
    keep_chains(lint);
}
