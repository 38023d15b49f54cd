/* NetBurst's events. The same event select means something else in each unit's ESCRs. */
#ifndef PMU_X86_NETBURST_EVENTS_H
#define PMU_X86_NETBURST_EVENTS_H

#include "pmu/x86/masks.h"

/* A unit goes by the low byte of the MSR of its first ESCR. The second follows. */
enum netburst_unit {
    UNIT_BSU = 0xA0,
    UNIT_FSB = 0xA2,
    UNIT_FIRM = 0xA4,
    UNIT_FLAME = 0xA6,
    UNIT_DAC = 0xA8,
    UNIT_MOB = 0xAA,
    UNIT_PMH = 0xAC,
    UNIT_SAAT = 0xAE,
    UNIT_U2L = 0xB0,
    UNIT_BPU = 0xB2,
    UNIT_IS = 0xB4,
    UNIT_ITLB = 0xB6,
    UNIT_CRU_0 = 0xB8,
    UNIT_IQ = 0xBA,
    UNIT_RAT = 0xBC,
    UNIT_SSU = 0xBE,
    UNIT_MS = 0xC0,
    UNIT_TBPU = 0xC2,
    UNIT_TC = 0xC4,
    UNIT_IX = 0xC8,
    UNIT_ALF = 0xCA,
    UNIT_CRU_2 = 0xCC,
    UNIT_CRU_4 = 0xE0,
};

#define NETBURST_CODE(unit, select, mask) \
    ((uint32_t)(mask) << 16 | (uint32_t)(unit) << 8 | (select))

/* The event in a RAT ESCR that tags loads and stores. */
enum { NETBURST_UOPS_TYPE = 0x02 };

/* What other registers have tagged, for the events that count tagged micro-operations. */
struct netburst_tags {
    uint32_t uop_types;   /* the mask of uops_type */
    uint32_t pebs_enable; /* MSR 0x3F1 */
    uint32_t matrix_vert; /* MSR 0x3F2 */
};

/* Has only events. */
extern const struct pmu_model netburst_events;

/* Finds the row for the settings' event code. It may be made in `sum`. */
void netburst_choose_event(struct pmu_setup *setup, const struct netburst_tags *tags,
                           struct event_sum *sum);

#endif
