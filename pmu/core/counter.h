/* One counter, as a view on a core's totals. It knows nothing of registers or interrupts. */
#ifndef PMU_CORE_COUNTER_H
#define PMU_CORE_COUNTER_H

#include "pmusim/observer.h"

/* How the settings are turned into a count. */
enum counter_method {
    COUNTER_STOPPED,    /* no event can change its value */
    COUNTER_SUM,        /* the total of `source` */
    COUNTER_COMPLEMENT, /* the cycles without `source`, which comes at most once in a cycle */
    COUNTER_PER_CYCLE,  /* no total gives it, so it has to see every instruction and trap */
};

struct counter {
    struct pmusim_counter_settings settings;
    enum counter_method method;
    pmusim_event_set source;
    struct pmusim_subevents source_subevents;
    bool is_plain; /* a COUNTER_SUM of basic events, with nothing excluded */
    uint64_t value;
    uint64_t undivided; /* events that the divider holds toward the next count */

    /* The totals that `value` accounts for. Only COUNTER_PER_CYCLE uses the cycles. */
    uint64_t seen;
    uint64_t seen_own_cycles;
    uint64_t seen_cycles;
    bool condition_held; /* in the last cycle seen */
};

struct counter_progress {
    uint64_t counts;
    uint64_t overflows;
    /* The counts since the last overflow. It is valid only if `overflows` is not 0. */
    uint64_t counts_since_overflow;
};

/* The caller first catches up under the old settings. The width is from 2 to 64 bits. */
void counter_configure(struct counter *counter, const struct pmusim_counter_settings *settings,
                       const struct pmusim_totals *totals);

/* Takes as many bits of `value` as the counter has. */
void counter_load(struct counter *counter, uint64_t value);

/* Adds what the totals have gained since the counter last saw them, and reports any overflows. */
struct counter_progress counter_catch_up(struct counter *counter,
                                         const struct pmusim_totals *totals);

bool counter_top_bit(const struct counter *counter);

/* The counts until it next overflows or wraps. Where that is 2^64, the result is one less. */
uint64_t counter_headroom(const struct counter *counter);

/* Adds a limit that is reached no later than `counts` more counts. Not for COUNTER_STOPPED. */
void counter_budget(const struct counter *counter, uint64_t counts, struct pmusim_budget *budget);

#endif
