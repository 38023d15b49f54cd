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

#endif
