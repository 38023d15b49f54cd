/* Core 2's events, and what their unit masks mean. */
#ifndef PMU_X86_CORE2_EVENTS_H
#define PMU_X86_CORE2_EVENTS_H

#include "pmu/core/model.h"

/* Linux's name for what the third fixed counter counts. */
enum { CORE2_REFERENCE_CYCLES = 0x300 };

/* Has only events. */
extern const struct pmu_model core2_events;

/* Finds the row for the settings' event code. */
void core2_choose_event(struct pmu_setup *setup);

#endif
