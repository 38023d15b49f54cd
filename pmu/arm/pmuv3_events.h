/* The events of PMUv3 chips. */
#ifndef PMU_ARM_PMUV3_EVENTS_H
#define PMU_ARM_PMUV3_EVENTS_H

#include "pmu/core/model.h"

enum { SW_INCR = 0x00, CPU_CYCLES = 0x11, CHAIN = 0x1E };

/* Each of these models has only events, and is the `parent` of a chip's. */
extern const struct pmu_model cortex_a53_events;
extern const struct pmu_model neoverse_n1_events;

#endif
