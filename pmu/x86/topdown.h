/* Ice Lake's PERF_METRICS: the shares of the slots of fixed counter 3 that went to retiring, to bad
 * speculation, to the front end and to the back end. */
#ifndef PMU_X86_TOPDOWN_H
#define PMU_X86_TOPDOWN_H

#include "pmu/core/model.h"

/* Each share has a counter that the guest cannot see. These follow the counter of the slots. */
enum { TOPDOWN_SHARES = 4 };

/* The two registers as they were at the last write to either. */
struct topdown {
    uint64_t slots;
    uint32_t metrics;
};

/* In each of these, `slots` is the number of that counter. */
void topdown_set_up(struct pmu *pmu, uint32_t slots, bool is_enabled);
uint32_t topdown_read(struct pmu *pmu, const struct topdown *topdown, uint32_t slots);

/* Says that the slots which the counter now holds were shared as `metrics` has it. */
void topdown_write(struct pmu *pmu, struct topdown *topdown, uint32_t slots, uint32_t metrics);

#endif
