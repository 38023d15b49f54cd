/* Core 2's events, and what their unit masks mean. */
#ifndef PMU_X86_CORE2_EVENTS_H
#define PMU_X86_CORE2_EVENTS_H

#include "pmu/x86/masks.h"

/* Linux's name for what the third fixed counter counts. */
enum { CORE2_REFERENCE_CYCLES = 0x300 };

/* Has only events. */
extern const struct pmu_model core2_events;

/* Finds the row for the settings' event code. It may be made in `sum`. */
void core2_choose_event(struct pmu_setup *setup, struct event_sum *sum);

#endif
