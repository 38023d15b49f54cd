/* Shorthand for the rows of a table of struct pmu_event. */
#ifndef PMU_CORE_EVENT_TABLE_H
#define PMU_CORE_EVENT_TABLE_H

#include "pmu/core/model.h"

#define OF(event) PMUSIM_EVENT_BIT(PMUSIM_##event)
#define EXACT(events) (events), NULL, PMUSIM_EXACT
#define MODELLED(events) (events), NULL, PMUSIM_MODELLED
#define NEVER EXACT(0) /* it cannot happen on this machine */
#define NOT_MODELLED 0, NULL, PMUSIM_NOT_MODELLED

/* For a sum that has subevents, as in EXACT_WITH(OF(RETURNS), PMUSIM_INDIRECT_BRANCHES). `events`
 * may be 0. Events of either sort that follow PMU_MINUS are subtracted. */
#define SUBEVENT_LIST(...)            \
    (const enum pmusim_event[])       \
    {                                 \
        __VA_ARGS__, PMUSIM_EVENT_END \
    }
#define EXACT_WITH(events, ...) (events), SUBEVENT_LIST(__VA_ARGS__), PMUSIM_EXACT
#define MODELLED_WITH(events, ...) (events), SUBEVENT_LIST(__VA_ARGS__), PMUSIM_MODELLED

/* The counters that can count it. */
#define ONLY(counter) (1U << (counter))
#define ANY 0

#endif
