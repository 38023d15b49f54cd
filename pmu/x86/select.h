/* The event select of the P6 family, which Core 2 keeps. */
#ifndef PMU_X86_SELECT_H
#define PMU_X86_SELECT_H

#include "common/links.h"
#include "pmu/core/model.h"

enum {
    SELECT_EVENT = 0xFFFF, /* with its unit mask */
    SELECT_USR = 1 << 16,
    SELECT_OS = 1 << 17,
    SELECT_EDGE = 1 << 18,
    SELECT_INT = 1 << 20,
    SELECT_EN = 1 << 22,
    SELECT_INV = 1 << 23,
    SELECT_CMASK_SHIFT = 24,
};

#define SELECT_RESERVED UINT64_C(0xFFFFFFFF00200000)

static inline pmusim_level_set select_levels(bool user, bool kernel)
{
    return (user ? PMUSIM_LEVEL_BIT(PMUSIM_USER) : 0) |
           (kernel ? PMUSIM_LEVEL_BIT(PMUSIM_KERNEL) : 0);
}

/* Ignores EN, since on some chips one counter's EN bit runs both counters. */
struct pmu_setup select_decode(uint32_t select);

/* Unless `enabled`, disables a counter that would otherwise run. */
void select_require(struct pmu_setup *setup, bool enabled);

/* The links of an event select at `address`, apart from EN. */
void select_links(uint64_t select, uint64_t address, struct pmusim_chain *chain);

/* The `write` of a counter's MSR, which takes 32 bits and extends their sign. */
void select_write_counter(struct pmu *pmu, uint32_t counter, uint64_t value);

#endif
