/* Counts more events than there are counters, and samples them without an overflow interrupt.
 *
 * At each tick of the timer the counters are read and handed to the next events. An event's total
 * is estimated from the share of the time in which it had a counter. What was counted since the
 * last tick is charged to the interrupted PC, so a profile is right for code that runs for several
 * ticks at a time. It uses every counter, and the timer. */
#ifndef PROFILERS_MULTIPLEXER_H
#define PROFILERS_MULTIPLEXER_H

#include "profilers/histogram.h"
#include "runtime/counter.h"

enum { MULTIPLEXER_MIN_TICK = 200 };

struct multiplexed_event {
    enum counter_event event;
    enum counter_levels levels;
    struct histogram *histogram; /* gets a sample for each `period` events; or NULL */
    uint32_t period;

    /* The results, which are set by the time that multiplexer_stop returns. */
    uint64_t count;
    uint64_t time_running; /* the nanoseconds in which it had a counter */
    uint64_t samples;
};

struct multiplexer_config {
    struct multiplexed_event *events; /* in use until multiplexer_stop */
    uint32_t event_count;

    /* Nanoseconds, drawn evenly from `tick - jitter` to `tick + jitter`. */
    uint32_t tick;
    uint32_t jitter;
    uint32_t seed;
};

/* Returns NULL, or what is wrong with `config`. Ticks come only while interrupts are unmasked. */
const char *multiplexer_start(const struct multiplexer_config *config);

/* Call with interrupts masked. Returns the nanoseconds for which counters have run. */
uint64_t multiplexer_stop(void);

/* The count, scaled up to all of that time. It is 0 for an event that never had a turn. */
uint64_t multiplexer_estimate(const struct multiplexed_event *event, uint64_t time_enabled);

#endif
