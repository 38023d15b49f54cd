/* Adds events to a core's totals, and notices when they use up a limit of the budget. */
#ifndef CPU_CORE_COUNTING_H
#define CPU_CORE_COUNTING_H

#include "pmusim/observer.h"

struct counting {
    struct pmusim_totals *totals;
    pmusim_event_set cycle_events;       /* what every cycle counts as */
    pmusim_attributes wanted_attributes; /* those that the wanted subevents depend on */
    bool spent;
    uint64_t slack; /* no limit is used up unless some event happens more often than this */
    struct pmusim_budget budget;       /* what was left of it at the last counting_check_limits, */
    uint64_t marks[PMUSIM_MAX_LIMITS]; /* and each limit's total then */
};

void counting_start(struct counting *counting, const struct pmusim_budget *budget,
                    pmusim_event_set cycle_events);

/* Adds a limit of the core's own to the budget. */
void counting_limit(struct counting *counting, pmusim_event_set events, uint64_t remaining);

/* Brings the limits up to date with the totals. */
void counting_check_limits(struct counting *counting);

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

/* Totals have been raised, none by more than `most`. */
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

/* Counts one instruction: its `events` and their subevents, its accesses and its cycle. Unlike
 * counting_add, it has no branch that depends on the instruction unless an on-demand event or a
 * subevent is wanted, which makes it much faster. */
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
    pmusim_event_set others =
        events & counting->budget.wanted & -PMUSIM_EVENT_BIT(PMUSIM_EXCEPTIONS);
    for (; others != 0; others &= others - 1) {
        count[__builtin_ctzll(others)][level]++;
    }
    if (__builtin_expect((attributes & counting->wanted_attributes) != 0, 0)) {
        counting_add_subevents(counting, level, events | PMUSIM_EVENT_BIT(PMUSIM_INSTRUCTIONS),
                               attributes, 1);
    }
    counting_use(counting, 1 | loads | stores);
}

#endif
