/* Shorthand for the rows of a table of struct pmu_event. */
#ifndef PMU_CORE_EVENT_TABLE_H
#define PMU_CORE_EVENT_TABLE_H

#include "pmu/core/model.h"

#define OF(event) PMUSIM_EVENT_BIT(PMUSIM_##event)
#define EXACT(events) (events), PMUSIM_EXACT
#define MODELLED(events) (events), PMUSIM_MODELLED
#define NOT_MODELLED 0, PMUSIM_NOT_MODELLED

/* The counters that can count it. */
#define ONLY(counter) (1U << (counter))
#define ANY 0

#endif
