/* Adds events to a core's totals, and notices when they use up a limit of the budget. */
#ifndef CPU_METER_H
#define CPU_METER_H

#include "pmusim/events.h"

struct meter {
    struct pmusim_totals *totals;
    struct pmusim_budget budget;   /* what is left of it */
    pmusim_event_set cycle_events; /* what every cycle counts as */
    bool spent;
};

void meter_start(struct meter *meter, const struct pmusim_budget *budget,
                 pmusim_event_set cycle_events);

/* How many members of `events` a limit counts at this level. */
static inline uint64_t meter_weight(const struct pmusim_limit *limit, enum pmusim_level level,
                                    pmusim_event_set events)
{
    uint64_t weight = 0;
    if (limit->levels & PMUSIM_LEVEL_BIT(level)) {
        for (events &= limit->events; events != 0; events &= events - 1) {
            weight++;
        }
    }
    return weight;
}

/* Each of `events` has happened `amount` more times. */
void meter_add(struct meter *meter, enum pmusim_level level, pmusim_event_set events,
               uint64_t amount);

static inline void meter_use(struct meter *meter, struct pmusim_limit *limit, uint64_t used)
{
    if (__builtin_expect(used < limit->remaining, 1)) {
        limit->remaining -= used;
    } else {
        limit->remaining = 0;
        meter->spent = true;
    }
}

/* Counts one instruction: its `events`, its accesses and its cycle. This equals three calls of
 * meter_add, but has no branch that depends on the instruction, which makes it much faster. */
static inline void meter_retire(struct meter *meter, enum pmusim_level level,
                                pmusim_event_set events, uint64_t loads, uint64_t stores)
{
    uint64_t(*count)[PMUSIM_LEVEL_COUNT] = meter->totals->count;
    events |= meter->cycle_events;
    count[PMUSIM_INSTRUCTIONS][level]++;
    count[PMUSIM_CYCLES][level]++;
    count[PMUSIM_BRANCHES][level] += (events >> PMUSIM_BRANCHES) & 1;
    count[PMUSIM_TAKEN_BRANCHES][level] += (events >> PMUSIM_TAKEN_BRANCHES) & 1;
    count[PMUSIM_CALLS][level] += (events >> PMUSIM_CALLS) & 1;
    count[PMUSIM_RETURNS][level] += (events >> PMUSIM_RETURNS) & 1;
    count[PMUSIM_LOADS][level] += loads;
    count[PMUSIM_STORES][level] += stores;
    pmusim_event_set others = events & meter->budget.wanted & -PMUSIM_EVENT_BIT(PMUSIM_EXCEPTIONS);
    for (; others != 0; others &= others - 1) {
        count[__builtin_ctzll(others)][level]++;
    }

    for (uint32_t i = 0; i < meter->budget.limit_count; i++) {
        struct pmusim_limit *limit = &meter->budget.limits[i];
        pmusim_event_set hits = events & limit->events;
        uint64_t used = (hits != 0) + loads * ((limit->events >> PMUSIM_LOADS) & 1) +
                        stores * ((limit->events >> PMUSIM_STORES) & 1);
        while ((hits &= hits - 1) != 0) {
            used++;
        }
        meter_use(meter, limit, used * ((limit->levels >> level) & 1));
    }
}

#endif
