/* Performance counters, as every back end provides them. For kernel mode only. */
#ifndef RUNTIME_COUNTER_H
#define RUNTIME_COUNTER_H

#include "runtime/trap.h"

/* Every machine has at least this many. */
enum { COUNTER_COUNT = 2 };

enum counter_event {
    COUNT_INSTRUCTIONS,
    COUNT_CYCLES,
    COUNT_BRANCHES,
    COUNT_TAKEN_BRANCHES,
    COUNT_DATA_REFERENCES, /* loads and stores */
    COUNT_INTERRUPTS,
    COUNT_MISPREDICTS, /* from here on, events are modelled and not exact */
    COUNT_CACHE_MISSES,
    COUNTER_EVENT_COUNT,
};

extern const char *const counter_event_names[COUNTER_EVENT_COUNT];

static inline bool counter_event_is_exact(enum counter_event event)
{
    return event < COUNT_MISPREDICTS;
}

enum counter_levels {
    COUNT_USER = 1,
    COUNT_KERNEL = 2,
    COUNT_BOTH = COUNT_USER | COUNT_KERNEL,
};

/* Counters share one interrupt, whose kind is the one configured last. */
enum counter_interrupt {
    OVERFLOW_SILENT,
    OVERFLOW_MASKABLE,
    OVERFLOW_NON_MASKABLE,
};

#define COUNTER_MAX_PERIOD 0x7FFFFFFFU

/* False on an emulator whose counters are dead. It uses counter 0, so ask first. */
bool counters_work(void);

bool counter_has_event(enum counter_event event);

/* Panics if it has not. */
void counter_require(enum counter_event event);

/* The fewest events after which a counter can interrupt. */
uint32_t counter_least_period(void);

/* Without levels, a counter counts in every mode, whatever it is configured for. */
bool counter_has_levels(void);

/* Without an NMI, OVERFLOW_NON_MASKABLE acts as OVERFLOW_MASKABLE. */
bool counter_has_nmi(void);

/* The chip's own number for a counter, as it was last configured. The verifier goes by these. */
uint32_t counter_chip_number(uint32_t index);

/* Sets up a counter and zeroes it. Call these two while the counters are stopped. */
void counter_configure(uint32_t index, enum counter_event event, enum counter_levels levels,
                       enum counter_interrupt interrupt);
void counter_release(uint32_t index);

/* All configured counters start and stop together. */
void counters_start(void);
void counters_stop(void);

/* Values are signed: a counter overflows when it passes from -1 to 0. They have 40 bits on x86 and
 * at most 32 elsewhere, so there a count turns negative after 2^31 events. */
int64_t counter_read(uint32_t index);
void counter_write(uint32_t index, int32_t value);

/* Makes a counter overflow on its `period`th event from now, and call the handler once. */
void counter_arm(uint32_t index, uint32_t period);

/* `excess` is what the counter has counted since it overflowed. It keeps running. */
typedef void overflow_handler(uint32_t index, uint32_t excess, struct trap *trap);

void counter_on_overflow(uint32_t index, overflow_handler *handler);

#endif
