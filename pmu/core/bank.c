/* A chip's counters together: their settings, overflows, flags and interrupt line. */
#include "pmu/core/instance.h"

#include <string.h>

static uint32_t bit(uint32_t counter)
{
    return UINT32_C(1) << counter;
}

static uint32_t lowest(uint32_t counters)
{
    return (uint32_t)__builtin_ctz(counters);
}

static void assign(uint32_t *counters, uint32_t counter, bool member)
{
    *counters = member ? *counters | bit(counter) : *counters & ~bit(counter);
}

static void record_counter(const struct pmu *pmu, enum pmusim_pmu_action action, uint32_t counter)
{
    pmu_record(pmu, &(struct pmusim_pmu_record){
                        .action = action,
                        .counter = counter,
                        .value = pmu->state.counters[counter].value,
                        .settings = &pmu->state.counters[counter].settings,
                    });
}

void pmu_set_up(struct pmu *pmu, uint32_t counter, const struct pmu_setup *setup)
{
    struct pmu_state *state = &pmu->state;
    struct counter *target = &state->counters[counter];
    struct pmu_setup resolved = *setup;
    if (resolved.settings.width == 0) {
        resolved.settings.width = pmu->model->counter_width;
    }
    const struct pmu_event *event = pmu_resolve_event(pmu->model, counter, &resolved);
    state->selected |= event != NULL && !setup->is_tentative ? pmu_modelled_events(event) : 0;

    /* The settings have no padding; clang-tidy objects to this line if they gain any. */
    if (memcmp(&resolved.settings, &target->settings, sizeof target->settings) == 0) {
        return;
    }
    const char *name = event != NULL ? event->name : NULL;
    strncpy(state->event_names[counter], name != NULL ? name : "",
            sizeof state->event_names[0] - 1);
    counter_configure(target, &resolved.settings, pmu->host->totals);
    assign(&state->running, counter, target->method != COUNTER_STOPPED);
    assign(&state->interrupting, counter, target->settings.interrupts);

    struct pmusim_pmu_record record = {
        .action = PMUSIM_PMU_COUNTER_SET_UP,
        .counter = counter,
        .value = target->value,
        .settings = &target->settings,
        .name = name,
    };
    pmu_explain_idle(pmu, &record);
    pmu_record(pmu, &record);
    pmu_warn_of_event(pmu, counter, &target->settings, event);
}

const struct pmusim_counter_settings *pmu_settings(const struct pmu *pmu, uint32_t counter)
{
    return &pmu->state.counters[counter].settings;
}

uint64_t pmu_counter_value(const struct pmu *pmu, uint32_t counter)
{
    return pmu->state.counters[counter].value;
}

uint64_t pmu_read_counter(struct pmu *pmu, uint32_t counter)
{
    record_counter(pmu, PMUSIM_PMU_COUNTER_READ, counter);
    return pmu->state.counters[counter].value;
}

void pmu_write_counter(struct pmu *pmu, uint32_t counter, uint64_t value)
{
    struct pmu_state *state = &pmu->state;
    struct counter *target = &state->counters[counter];
    counter_load(target, value);
    state->late_interrupts &= ~bit(counter);
    state->awaited &= ~bit(counter);
    record_counter(pmu, PMUSIM_PMU_COUNTER_WRITE, counter);

    if (target->settings.top_bit_is_flag) {
        if (counter_top_bit(target)) {
            state->flags |= bit(counter);
        } else {
            pmu_clear_flags(pmu, bit(counter));
        }
    }
}

uint32_t pmu_flags(const struct pmu *pmu)
{
    return pmu->state.flags;
}

void pmu_set_flags(struct pmu *pmu, uint32_t counters)
{
    pmu->state.flags |= counters;
}

void pmu_clear_flags(struct pmu *pmu, uint32_t counters)
{
    for (uint32_t rest = counters & pmu->state.flags; rest != 0; rest &= rest - 1) {
        pmu->state.flags &= ~bit(lowest(rest));
        record_counter(pmu, PMUSIM_PMU_FLAG_CLEARED, lowest(rest));
    }
}

void pmu_await_count(struct pmu *pmu, uint32_t counter)
{
    pmu->state.awaited |= bit(counter);
    record_counter(pmu, PMUSIM_PMU_SAMPLE_ARMED, counter);
}

void pmu_sample_overflow(struct pmu *pmu, uint32_t counter)
{
    pmu_record(pmu, &(struct pmusim_pmu_record){.action = PMUSIM_PMU_SAMPLE_ARMED,
                                                .counter = counter,
                                                .settings = &pmu->state.counters[counter].settings,
                                                .capture = &(struct pmusim_capture){0}});
}

void pmu_end_wait(struct pmu *pmu, uint32_t counter)
{
    if ((pmu->state.awaited & bit(counter)) != 0) {
        pmu->state.awaited &= ~bit(counter);
        record_counter(pmu, PMUSIM_PMU_SAMPLE_DISARMED, counter);
    }
}

bool pmu_line_is_raised(const struct pmu *pmu)
{
    return pmu->state.line;
}

void pmu_set_line(struct pmu *pmu, bool is_raised)
{
    if (is_raised != pmu->state.line) {
        pmu->state.line = is_raised;
        pmu_record(pmu, &(struct pmusim_pmu_record){.action = is_raised ? PMUSIM_PMU_LINE_RAISED
                                                                        : PMUSIM_PMU_LINE_LOWERED});
        pmu->host->set_line(pmu->host->context, is_raised);
    }
}

bool pmu_wants_service(const struct pmu *pmu)
{
    return pmu->state.line || (pmu->state.flags & pmu->state.interrupting) != 0;
}

void pmu_update_line(struct pmu *pmu)
{
    if (pmu->model->signal == PMU_SIGNAL_LEVEL) {
        pmu_set_line(pmu, (pmu->state.flags & pmu->state.interrupting) != 0);
    }
}

bool pmu_holds_line(const struct pmu *pmu)
{
    return pmu->model->signal != PMU_SIGNAL_PULSE;
}

bool pmu_is_extended(const struct pmu *pmu, size_t counter)
{
    return (pmu->model->extended_counters >> counter & 1) != 0;
}

static void request(struct pmu *pmu, uint32_t counter)
{
    if ((pmu->state.interrupting & bit(counter)) == 0) {
        return;
    }
    if (pmu_is_extended(pmu, counter)) {
        pmu->host->raise_extended(pmu->host->context);
    } else {
        pmu->state.line = pmu_holds_line(pmu);
        pmu->host->set_line(pmu->host->context, true);
    }
}

static void overflow(struct pmu *pmu, uint32_t counter)
{
    struct pmu_state *state = &pmu->state;
    const struct pmusim_counter_settings *settings = &state->counters[counter].settings;
    if (settings->has_flag) {
        state->flags |= bit(counter);
    }
    record_counter(pmu, PMUSIM_PMU_OVERFLOW, counter);
    if (settings->interrupts_late) {
        assign(&state->late_interrupts, counter, settings->interrupts);
    } else {
        request(pmu, counter);
    }
    if (pmu->model->overflow != NULL) {
        pmu->model->overflow(pmu, counter);
    }
}

/* Does whatever was waiting for the counter's first count after an overflow. */
static void follow_overflow(struct pmu *pmu, uint32_t counter)
{
    struct pmu_state *state = &pmu->state;
    if ((state->late_interrupts & bit(counter)) != 0) {
        state->late_interrupts &= ~bit(counter);
        request(pmu, counter);
    }
    if ((state->awaited & bit(counter)) != 0) {
        state->awaited &= ~bit(counter);
        pmu->model->awaited_count(pmu, counter);
    }
}

static void act(struct pmu *pmu, uint32_t counter, const struct counter_progress *progress)
{
    for (uint64_t i = 0; i < progress->overflows; i++) {
        follow_overflow(pmu, counter);
        overflow(pmu, counter);
    }
    if (progress->overflows == 0 || progress->counts_since_overflow != 0) {
        follow_overflow(pmu, counter);
    }
    const struct counter *target = &pmu->state.counters[counter];
    if (target->settings.top_bit_is_flag) {
        assign(&pmu->state.flags, counter, counter_top_bit(target));
    }
}

void pmu_increment_counter(struct pmu *pmu, uint32_t counter)
{
    struct counter *target = &pmu->state.counters[counter];
    struct counter_progress progress = {.counts = 1, .overflows = counter_headroom(target) == 1};
    counter_load(target, target->value + 1);
    record_counter(pmu, PMUSIM_PMU_COUNTER_INCREMENT, counter);
    act(pmu, counter, &progress);
}

void pmu_advance(struct pmu *pmu)
{
    struct pmu_state *state = &pmu->state;
    struct counter_progress progress[PMUSIM_MAX_COUNTERS];
    uint32_t moved = 0;

    /* All counters catch up before any acts, since one's overflow may stop or start another. */
    for (uint32_t rest = state->running; rest != 0; rest &= rest - 1) {
        uint32_t counter = lowest(rest);
        progress[counter] = counter_catch_up(&state->counters[counter], pmu->host->totals);
        assign(&moved, counter, progress[counter].counts != 0);
    }
    for (; moved != 0; moved &= moved - 1) {
        act(pmu, lowest(moved), &progress[lowest(moved)]);
    }
    if (pmu->model->advance != NULL) {
        pmu->model->advance(pmu);
    }
    pmu_update_line(pmu);
}

void pmu_budget(const struct pmu *pmu, struct pmusim_budget *budget)
{
    const struct pmu_state *state = &pmu->state;
    uint32_t waiting = state->late_interrupts | state->awaited;
    budget->wanted |= state->selected;
    for (uint32_t rest = state->running; rest != 0; rest &= rest - 1) {
        const struct counter *counter = &state->counters[lowest(rest)];
        bool next_count_matters = (waiting & bit(lowest(rest))) != 0;
        counter_budget(counter, next_count_matters ? 1 : counter_headroom(counter), budget);
    }
    if (pmu->model->budget != NULL) {
        pmu->model->budget(pmu->model_state, budget);
    }
}
