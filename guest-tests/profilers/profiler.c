#include "profilers/profiler.h"

#include "profilers/backtrace.h"
#include "runtime/machine.h"
#include "runtime/random.h"

#include <stddef.h>

static struct {
    struct profiler_config config;
    volatile bool running;
    uint32_t random;
    uint32_t period;
    uint64_t samples;
} profiler;

static uint32_t next_period(void)
{
    const struct profiler_config *config = &profiler.config;
    profiler.period = config->period;
    if (config->jitter != 0) {
        profiler.period +=
            random_next(&profiler.random) % (2 * config->jitter + 1) - config->jitter;
    }
    return profiler.period;
}

static void take_sample(const struct trap *trap)
{
    const struct profiler_config *config = &profiler.config;
    profiler.samples++;
    if (config->histogram != NULL) {
        histogram_add(config->histogram, trap->pc);
    }
    if (config->on_sample == NULL) {
        return;
    }
    struct backtrace_bounds bounds = {
        .code_start = (uintptr_t)text_start,
        .code_end = (uintptr_t)text_end,
        .data_start = (uintptr_t)text_start,
        .data_end = (uintptr_t)image_end,
        .stack_end = machine_stack_end(trap->user),
    };
    uintptr_t frames[PROFILER_MAX_DEPTH];
    struct profiler_sample sample = {
        .pc = trap->pc,
        .frames = frames,
        .depth = backtrace(trap, &bounds, frames, config->depth),
        .period = profiler.period,
        .trap = trap,
    };
    config->on_sample(&sample, config->context);
}

/* Both handlers begin the next period last, so that a slow sample cannot starve the guest. */

static void handle_overflow(uint32_t index, uint32_t excess, struct trap *trap)
{
    (void)excess;
    take_sample(trap);
    if (profiler.running) {
        counter_arm(index, next_period());
    }
}

static void handle_timer(struct trap *trap)
{
    timer_stop();
    take_sample(trap);
    if (profiler.running) {
        timer_start(next_period());
    }
}

static const char *check(const struct profiler_config *config)
{
    bool timer = config->source == PROFILER_TIMER;
    if (profiler.running) {
        return "the profiler is already running";
    }
    if (!timer && (config->counter >= COUNTER_COUNT || !counter_has_event(config->event))) {
        return "there is no such counter or event";
    }
    if (!timer && (config->levels & COUNT_BOTH) == 0) {
        return "levels must include user mode, kernel mode or both";
    }
    if (config->period <= config->jitter) {
        return "period must be greater than jitter, and than 0";
    }
    if (!timer && config->period - config->jitter < counter_least_period()) {
        return "this chip cannot interrupt after so few events";
    }
    if ((uint64_t)config->period + config->jitter > COUNTER_MAX_PERIOD) {
        return "period and jitter add up to more than COUNTER_MAX_PERIOD";
    }
    if ((timer || (config->levels & COUNT_KERNEL) != 0 || !counter_has_levels()) &&
        config->period - config->jitter < PROFILER_MIN_KERNEL_PERIOD) {
        return "a period that includes kernel mode must be at least PROFILER_MIN_KERNEL_PERIOD";
    }
    if (config->depth > PROFILER_MAX_DEPTH) {
        return "depth is more than PROFILER_MAX_DEPTH";
    }
    return NULL;
}

const char *profiler_start(const struct profiler_config *config)
{
    const char *problem = check(config);
    if (problem != NULL) {
        return problem;
    }
    profiler.config = *config;
    profiler.random = config->seed != 0 ? config->seed : UINT32_MAX;
    profiler.samples = 0;
    profiler.running = true;

    if (config->source == PROFILER_TIMER) {
        trap_set_handler(TRAP_TIMER, handle_timer);
        timer_start(next_period());
        return NULL;
    }
    counter_configure(config->counter, config->event, config->levels,
                      config->source == PROFILER_COUNTER ? OVERFLOW_MASKABLE
                                                         : OVERFLOW_NON_MASKABLE);
    counter_on_overflow(config->counter, handle_overflow);
    counter_arm(config->counter, next_period());
    counters_start();
    return NULL;
}

uint64_t profiler_stop(void)
{
    if (!profiler.running) {
        return profiler.samples;
    }
    if (profiler.config.source == PROFILER_TIMER) {
        profiler.running = false;
        timer_stop();
        interrupts_poll();
    } else {
        counters_stop();
        profiler.running = false;
        interrupts_poll();
        counter_release(profiler.config.counter);
    }
    return profiler.samples;
}
