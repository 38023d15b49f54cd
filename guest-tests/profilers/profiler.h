/* A sampling profiler, driven by the timer or by a counter's overflows. */
#ifndef PROFILERS_PROFILER_H
#define PROFILERS_PROFILER_H

#include "profilers/histogram.h"
#include "runtime/counter.h"

enum {
    PROFILER_MAX_DEPTH = 64,

    /* The handler's own return counts toward a period that includes kernel mode, and must not use
     * it up. A period of user-mode events may be as short as 1. */
    PROFILER_MIN_KERNEL_PERIOD = 200,
};

enum profiler_source {
    PROFILER_COUNTER,     /* with a maskable interrupt, so masked code is never sampled */
    PROFILER_COUNTER_NMI, /* with a non-maskable one */
    PROFILER_TIMER,
};

struct profiler_sample {
    uintptr_t pc;            /* of the instruction that was about to run */
    const uintptr_t *frames; /* `pc`, then the return addresses; valid during the callback */
    uint32_t depth;
    uint32_t period; /* the one that has just ended */
    const struct trap *trap;
};

struct profiler_config {
    enum profiler_source source;
    uint32_t counter; /* these three do not apply to the timer */
    enum counter_event event;
    enum counter_levels levels;

    /* Events or nanoseconds from the end of one sample to the next. Each period is drawn evenly
     * from `period - jitter` to `period + jitter`, which keeps it out of step with loops. */
    uint32_t period;
    uint32_t jitter;
    uint32_t seed;

    uint32_t depth;              /* the most frames in a backtrace; 0 for none */
    struct histogram *histogram; /* or NULL */

    /* Called in the interrupt handler, unless it is NULL. */
    void (*on_sample)(const struct profiler_sample *sample, void *context);
    void *context;
};

/* Returns NULL, or what is wrong with `config`. With a counter as the source, these start and stop
 * every configured counter. They leave the interrupt mask as it is. */
const char *profiler_start(const struct profiler_config *config);

/* Takes any sample that is still pending, and returns the number of samples since the start. */
uint64_t profiler_stop(void);

#endif
