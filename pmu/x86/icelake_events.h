/* Ice Lake's events, and what their unit masks and their extra registers mean. */
#ifndef PMU_X86_ICELAKE_EVENTS_H
#define PMU_X86_ICELAKE_EVENTS_H

#include "pmu/x86/masks.h"

enum {
    ICELAKE_GENERAL_COUNTERS = 8,
    ICELAKE_SLOTS = 5,      /* in a cycle */
    ICELAKE_HIT_CYCLES = 5, /* the latency of a load that hits L1 */
};

struct icelake_extras {
    uint64_t responses[2]; /* OFFCORE_RSP_0 and 1 */
    uint32_t load_latency; /* PEBS_LD_LAT */
};

/* Has only events. */
extern const struct pmu_model icelake_events;

/* Finds the row for the settings' event code. It may be made in `sum`. */
void icelake_choose_event(struct pmu_setup *setup, const struct icelake_extras *extras,
                          struct event_sum *sum);

#endif
