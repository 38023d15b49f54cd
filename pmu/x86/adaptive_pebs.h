/* Ice Lake's PEBS record, format 4: a basic group, and those that PEBS_DATA_CFG asks for. */
#ifndef PMU_X86_ADAPTIVE_PEBS_H
#define PMU_X86_ADAPTIVE_PEBS_H

#include "pmu/x86/architectural.h"

/* The bits of PEBS_DATA_CFG. */
enum {
    PEBS_MEMORY = 1 << 0,
    PEBS_REGISTERS = 1 << 1,
    PEBS_XMM = 1 << 2,
    PEBS_BRANCHES = 1 << 3,
    PEBS_BRANCH_COUNT_SHIFT = 24, /* less one */
};

/* Writes one record of the latest instruction for these counters, which it does not reload. */
void adaptive_pebs_write(struct pmu *pmu, uint32_t counters, uint32_t groups);

#endif
