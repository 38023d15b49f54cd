/* Adds events to a core's totals, and notices when they use up a limit of the budget. */
#ifndef CPU_CORE_COUNTING_H
#define CPU_CORE_COUNTING_H

#include "pmusim/observer.h"

/* The events that counting_retire counts in a loop, and only when they are wanted. */
#define UNLISTED_EVENTS PMUSIM_EVENTS_FROM(PMUSIM_EXCEPTIONS)

#define ACCESS_EVENTS (PMUSIM_EVENT_BIT(PMUSIM_LOADS) | PMUSIM_EVENT_BIT(PMUSIM_STORES))

/* Stands among the attributes for more than one load, or more than one store. */
enum { HAS_SEVERAL_ACCESSES = 1 << 15 };

struct counting {
    struct pmusim_totals *totals;
    pmusim_event_set cycle_events;       /* what every cycle counts as */
    pmusim_attributes wanted_attributes; /* those that the wanted subevents depend on */

    /* An instruction that has none of these has no wanted unlisted event and no wanted subevent. */
    pmusim_event_set slow_events;

    bool spent;     /* some limit is used up */
    uint64_t slack; /* no limit is used up unless some event happens more often than this */

    /* What was left at the last counting_check_limits, and each limit's total then. */
    struct pmusim_budget budget;
    uint64_t marks[PMUSIM_MAX_LIMITS];
};

void counting_start(struct counting *counting, const struct pmusim_budget *budget,
                    pmusim_event_set cycle_events);

/* Adds a limit of the core's own to the budget. */
void counting_limit(struct counting *counting, pmusim_event_set events, uint64_t remaining);

/* Brings the limits up to date with the totals. */
void counting_check_limits(struct counting *counting);

/* How many cycles can pass at this level before the one that uses up a limit. */
uint64_t counting_spare_cycles(struct counting *counting, enum pmusim_level level);

/* How many terms of a limit's sum at this level are members of `events` or subevents of them. */
static inline uint64_t counting_weight(const struct pmusim_limit *limit, enum pmusim_level level,
                                       pmusim_event_set events)
{
    uint64_t weight = 0;
    if (limit->levels & PMUSIM_LEVEL_BIT(level)) {
        PMUSIM_FOR_SUBEVENTS (event, &limit->subevents) {
            weight += events >> pmusim_subevent(event)->parent & 1;
        }
        for (events &= limit->events; events != 0; events &= events - 1) {
            weight++;
        }
    }
    return weight;
}

/* Call this after raising totals, none of them by more than `most`. It sets `spent` when due. */
static inline void counting_use(struct counting *counting, uint64_t most)
{
    if (__builtin_expect(most <= counting->slack, 1)) {
        counting->slack -= most;
    } else {
        counting_check_limits(counting);
    }
}

/* Each of `events` has happened `amount` more times. */
static inline void counting_add(struct counting *counting, enum pmusim_level level,
                                pmusim_event_set events, uint64_t amount)
{
    for (; events != 0; events &= events - 1) {
        counting->totals->count[__builtin_ctzll(events)][level] += amount;
    }
    counting_use(counting, amount);
}

/* Adds `amount` to each wanted subevent that these events and attributes count as. The caller then
 * counts the events themselves, which checks the limits for both. */
void counting_add_subevents(struct counting *counting, enum pmusim_level level,
                            pmusim_event_set events, pmusim_attributes attributes, uint64_t amount);

/* Counts the entry to a handler. */
static inline void counting_trap(struct counting *counting, const struct pmusim_trap *trap)
{
    if ((trap->attributes & counting->wanted_attributes) != 0) {
        counting_add_subevents(counting, trap->level, trap->events, trap->attributes, 1);
    }
    counting_add(counting, trap->level, trap->events, 1);
}

static inline pmusim_event_set access_events(uint64_t loads, uint64_t stores)
{
    return (loads != 0 ? PMUSIM_EVENT_BIT(PMUSIM_LOADS) : 0) |
           (stores != 0 ? PMUSIM_EVENT_BIT(PMUSIM_STORES) : 0);
}

/* Counts one instruction: its `events` and their subevents, its accesses and its cycle. If its
 * accesses were counted earlier, `events` has their access_events. Unlike counting_add, it has no
 * branch that depends on the instruction unless an on-demand event or a subevent is wanted, which
 * makes it much faster. */
static inline void counting_retire(struct counting *counting, enum pmusim_level level,
                                   pmusim_event_set events, pmusim_attributes attributes,
                                   uint64_t loads, uint64_t stores)
{
    uint64_t(*count)[PMUSIM_LEVEL_COUNT] = counting->totals->count;
    events |= counting->cycle_events;
    count[PMUSIM_INSTRUCTIONS][level]++;
    count[PMUSIM_CYCLES][level]++;
    count[PMUSIM_BRANCHES][level] += (events >> PMUSIM_BRANCHES) & 1;
    count[PMUSIM_TAKEN_BRANCHES][level] += (events >> PMUSIM_TAKEN_BRANCHES) & 1;
    count[PMUSIM_CALLS][level] += (events >> PMUSIM_CALLS) & 1;
    count[PMUSIM_RETURNS][level] += (events >> PMUSIM_RETURNS) & 1;
    count[PMUSIM_LOADS][level] += loads;
    count[PMUSIM_STORES][level] += stores;
    if ((events & counting->slow_events) != 0) {
        pmusim_event_set others = events & counting->budget.wanted & UNLISTED_EVENTS;
        for (; others != 0; others &= others - 1) {
            count[__builtin_ctzll(others)][level]++;
        }
        if (counting->wanted_attributes != 0) {
            counting_add_subevents(counting, level,
                                   events | PMUSIM_EVENT_BIT(PMUSIM_INSTRUCTIONS) |
                                       access_events(loads, stores),
                                   attributes, 1);
        }
    }
    counting_use(counting, 1 | loads | stores);
}

#endif
