/* Zen 4's events. A code has the low byte of the event number in bits 7:0, the unit mask in bits
 * 15:8, and the rest of the number in bits 19:16. */
#ifndef PMU_X86_ZEN4_EVENTS_H
#define PMU_X86_ZEN4_EVENTS_H

#include "pmu/x86/masks.h"

/* Has only events. */
extern const struct pmu_model zen4_events;

/* Finds the row for the settings' event code. It may be made in `sum`. */
void zen4_choose_event(struct pmu_setup *setup, struct event_sum *sum);

#endif
