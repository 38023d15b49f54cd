/* Finds what an event counts under its unit mask, which is in bits 15:8 of its code. */
#ifndef PMU_X86_MASKS_H
#define PMU_X86_MASKS_H

#include "pmu/core/model.h"

/* Room for a row that no table has. */
struct event_sum {
    struct pmu_event row;
    int8_t weights[PMUSIM_EVENT_END]; /* of each event in the sum */
    enum pmusim_event terms[PMUSIM_EVENT_END + 2];
};

static inline uint32_t event_number(uint32_t code)
{
    return code & ~UINT32_C(0xFF00);
}

/* Starts an empty sum that is otherwise like this row. */
void sum_start(struct event_sum *sum, const struct pmu_event *like);
void sum_add(struct event_sum *sum, const struct pmu_event *row);

/* Returns the row for the weights, or pmu_unmodelled_mask if an event would count twice. */
const struct pmu_event *sum_finish(struct event_sum *sum);

/* Returns the row with this code, or else:
 *
 * - for an event number in `additive`, which 0 ends, the sum of the rows of the mask's bits. A bit
 *   that has none is for something that never happens here;
 * - for an event that has only a row without a mask, that row;
 * - pmu_unmodelled_mask or pmu_unknown_event. */
const struct pmu_event *masks_find(const struct pmu_model *table, uint32_t code,
                                   const uint32_t *additive, struct event_sum *sum);

#endif
