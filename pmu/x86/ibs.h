/* AMD's instruction-based sampling. One unit samples instruction fetches and one operations. Each
 * has a counter of its own, and stops when it has filled its registers with a sample. */
#ifndef PMU_X86_IBS_H
#define PMU_X86_IBS_H

#include "pmu/core/model.h"

enum ibs_unit { IBS_FETCH, IBS_OP, IBS_UNITS };

/* The units' counters follow Zen 4's six. */
enum { IBS_FIRST_COUNTER = 6 };

/* In the order of their MSRs. */
enum ibs_register {
    IBS_FETCH_CONTROL,
    IBS_FETCH_ADDRESS,
    IBS_FETCH_PHYSICAL,
    IBS_OP_CONTROL,
    IBS_OP_RIP,
    IBS_OP_DATA,
    IBS_OP_DATA2,
    IBS_OP_DATA3,
    IBS_DATA_ADDRESS,
    IBS_DATA_PHYSICAL,
    IBS_CONTROL,
    IBS_BRANCH_TARGET,
    IBS_FETCH_EXTENDED,
    IBS_REGISTERS,
};

#define IBS_MSR(name) (0xC0011030U + IBS_##name)

struct ibs {
    uint64_t registers[IBS_REGISTERS]; /* without the current counts */
    uint32_t random;
};

void ibs_reset(struct pmu *pmu, struct ibs *ibs);
uint64_t ibs_read(struct pmu *pmu, const struct ibs *ibs, enum ibs_register number);
void ibs_write(struct pmu *pmu, struct ibs *ibs, enum ibs_register number, uint64_t value);

void ibs_overflow(struct pmu *pmu, struct ibs *ibs, enum ibs_unit unit);
void ibs_budget(const struct ibs *ibs, struct pmusim_budget *budget);
void ibs_links(const struct ibs *ibs, enum ibs_unit unit, struct pmusim_chain *chain);

#endif
