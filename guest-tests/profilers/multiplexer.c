#include "profilers/multiplexer.h"

#include "runtime/machine.h"
#include "runtime/random.h"

#include <stddef.h>

static struct {
    struct multiplexer_config config;
    volatile bool running;
    uint32_t random;
    uint32_t counters; /* in use */
    uint32_t first;    /* the event that counter 0 has */
    uint64_t turn_began;
    uint64_t time_enabled;
} multiplexer;

static struct multiplexed_event *event_on(uint32_t counter)
{
    const struct multiplexer_config *config = &multiplexer.config;
    return &config->events[(multiplexer.first + counter) % config->event_count];
}

static void begin_turn(void)
{
    const struct multiplexer_config *config = &multiplexer.config;
    for (uint32_t counter = 0; counter < multiplexer.counters; counter++) {
        const struct multiplexed_event *event = event_on(counter);
        counter_configure(counter, event->event, event->levels, OVERFLOW_SILENT);
    }
    uint32_t tick =
        config->tick - config->jitter + random_next(&multiplexer.random) % (2 * config->jitter + 1);
    multiplexer.turn_began = machine_time();
    counters_start();
    timer_start(tick);
}

static void end_turn(void)
{
    timer_stop();
    counters_stop();
    uint64_t time = machine_time() - multiplexer.turn_began;
    multiplexer.time_enabled += time;
    for (uint32_t counter = 0; counter < multiplexer.counters; counter++) {
        event_on(counter)->count += (uint64_t)counter_read(counter);
        event_on(counter)->time_running += time;
    }
}

static void take_samples(struct multiplexed_event *event, uintptr_t pc)
{
    while (event->histogram != NULL && (event->samples + 1) * event->period <= event->count) {
        histogram_add(event->histogram, pc);
        event->samples++;
    }
}

static void handle_tick(struct trap *trap)
{
    if (!multiplexer.running) {
        return;
    }
    end_turn();
    for (uint32_t counter = 0; counter < multiplexer.counters; counter++) {
        take_samples(event_on(counter), trap->pc);
    }
    multiplexer.first = (multiplexer.first + multiplexer.counters) % multiplexer.config.event_count;
    begin_turn();
}

static const char *check(const struct multiplexer_config *config)
{
    if (multiplexer.running) {
        return "the multiplexer is already running";
    }
    if (config->event_count == 0) {
        return "there are no events";
    }
    if (config->tick > COUNTER_MAX_PERIOD || config->tick < config->jitter ||
        config->tick - config->jitter < MULTIPLEXER_MIN_TICK) {
        return "tick less jitter must be from MULTIPLEXER_MIN_TICK to COUNTER_MAX_PERIOD";
    }
    for (uint32_t i = 0; i < config->event_count; i++) {
        const struct multiplexed_event *event = &config->events[i];
        if (!counter_has_event(event->event) || (event->levels & COUNT_BOTH) == 0) {
            return "each event must be one that the chip has, with a privilege level";
        }
        if (event->histogram != NULL && event->period == 0) {
            return "an event that has a histogram needs a period";
        }
    }
    return NULL;
}

const char *multiplexer_start(const struct multiplexer_config *config)
{
    const char *problem = check(config);
    if (problem != NULL) {
        return problem;
    }
    for (uint32_t i = 0; i < config->event_count; i++) {
        config->events[i].count = 0;
        config->events[i].time_running = 0;
        config->events[i].samples = 0;
    }
    multiplexer.config = *config;
    multiplexer.random = config->seed != 0 ? config->seed : UINT32_MAX;
    multiplexer.counters =
        config->event_count < COUNTER_COUNT ? config->event_count : COUNTER_COUNT;
    multiplexer.first = 0;
    multiplexer.time_enabled = 0;
    multiplexer.running = true;
    trap_set_handler(TRAP_TIMER, handle_tick);
    begin_turn();
    return NULL;
}

uint64_t multiplexer_stop(void)
{
    if (multiplexer.running) {
        end_turn();
        multiplexer.running = false;
        interrupts_poll();
        for (uint32_t counter = 0; counter < multiplexer.counters; counter++) {
            counter_release(counter);
        }
    }
    return multiplexer.time_enabled;
}

uint64_t multiplexer_estimate(const struct multiplexed_event *event, uint64_t time_enabled)
{
    /* The times give up their low bits, so that the products below fit. */
    uint64_t running = event->time_running;
    for (; time_enabled > UINT32_MAX; time_enabled >>= 1) {
        running >>= 1;
    }
    if (running == 0) {
        return 0;
    }
    return event->count / running * time_enabled + event->count % running * time_enabled / running;
}
