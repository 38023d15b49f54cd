/* DEBUGCTL and what it controls on every chip: the last branch records, stepping by branches
 * and the branch trace store. See docs/machines/debug-store.md. */
#ifndef PMU_X86_DEBUG_H
#define PMU_X86_DEBUG_H

#include "pmu/x86/debug_store.h"
#include "pmu/x86/lbr.h"

enum {
    DEBUGCTL_LBR = 1 << 0,
    DEBUGCTL_BTF = 1 << 1,
    DEBUGCTL_FREEZE_LBR = 1 << 11,
    DEBUGCTL_FREEZE_COUNTERS = 1 << 12,
};

/* The bits of a global status that an interrupt sets under those two, on Ice Lake and Zen 4. */
#define GLOBAL_LBR_FROZEN (UINT64_C(1) << 58)
#define GLOBAL_COUNTERS_FROZEN (UINT64_C(1) << 59)

static inline uint64_t debug_frozen_bits(uint32_t control)
{
    return ((control & DEBUGCTL_FREEZE_LBR) != 0 ? GLOBAL_LBR_FROZEN : 0) |
           ((control & DEBUGCTL_FREEZE_COUNTERS) != 0 ? GLOBAL_COUNTERS_FROZEN : 0);
}

/* A model's `variant`. Bits are those of DEBUGCTL, and 0 where the chip lacks one. */
struct debug_chip {
    uint32_t stack_depth; /* a power of two, up to LBR_MAX_DEPTH */
    uint32_t store_bits;  /* TR and BTS */
    uint32_t stop_bit;    /* BTINT */
    uint32_t skip_kernel_bit;
    uint32_t skip_user_bit;
    uint32_t field_size; /* in the Debug Store */
    bool marks_predicted;
    bool has_branch_info; /* in the last branch records */
    bool has_pebs;
    void (*buffer_interrupt)(struct pmu *pmu); /* what else happens at a threshold; may be NULL */
};

/* The first member of a model's state. */
struct debug {
    struct lbr lbr;
    uint32_t control;
    pmusim_level_set stored_levels;
    bool is_frozen;        /* the last branch records are, by a bit of the global status */
    bool has_extension_on; /* AMD's other enable for them */
    uint64_t misc_enable;
    struct debug_store store;
};

void debug_reset(struct pmu *pmu);
void debug_freeze_lbr(struct pmu *pmu, bool is_frozen);

/* The hooks of a struct pmu_model. */
void debug_budget(const void *model_state, struct pmusim_budget *budget);
bool debug_branch(struct pmu *pmu, void *model_state, const struct pmusim_branch *branch);
void debug_advance(struct pmu *pmu);
void debug_trap(struct pmu *pmu);

#define DEBUG_HOOKS                                                           \
    .budget = debug_budget, .branch = debug_branch, .advance = debug_advance, \
    .debug_trap = debug_trap

/* The `read` and `write` functions of a struct pmu_register. */
uint64_t debug_read_control(struct pmu *pmu, uint32_t index);
void debug_write_control(struct pmu *pmu, uint32_t index, uint64_t value);
uint64_t debug_read_extension(struct pmu *pmu, uint32_t enable_bit);
void debug_write_extension(struct pmu *pmu, uint32_t enable_bit, uint64_t value);
uint64_t debug_read_misc_enable(struct pmu *pmu, uint32_t index);
void debug_write_misc_enable(struct pmu *pmu, uint32_t index, uint64_t value);
uint64_t debug_read_area(struct pmu *pmu, uint32_t index);
void debug_write_area(struct pmu *pmu, uint32_t index, uint64_t value);

/* clang-format off */
#define DEBUGCTL_REGISTER(bits)                                                                    \
    {MSR, 0x1D9, "DebugCtl", 0, debug_read_control, debug_write_control, ~(uint64_t)(bits), 0}
#define DEBUG_STORE_REGISTERS                                                                      \
    {MSR, 0x1A0, "MISC_ENABLE", 0, debug_read_misc_enable, debug_write_misc_enable, 0, 0},         \
    {MSR, 0x600, "DS_AREA", 0, debug_read_area, debug_write_area, 0, 0}
/* clang-format on */

#endif
