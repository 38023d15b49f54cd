/* DEBUGCTL and what it controls on every Intel chip: the last branch records, stepping by branches
 * and the branch trace store. See docs/machines/debug-store.md. */
#ifndef PMU_X86_DEBUG_H
#define PMU_X86_DEBUG_H

#include "pmu/x86/debug_store.h"

enum { DEBUGCTL_LBR = 1 << 0, DEBUGCTL_BTF = 1 << 1, DEBUG_MAX_DEPTH = 32 };

/* A model's `variant`. Bits are those of DEBUGCTL, and 0 where the chip lacks one. */
struct debug_chip {
    uint32_t stack_depth; /* a power of two, up to DEBUG_MAX_DEPTH */
    uint32_t store_bits;  /* TR and BTS */
    uint32_t stop_bit;    /* BTINT */
    uint32_t skip_kernel_bit;
    uint32_t skip_user_bit;
    uint32_t field_size; /* in the Debug Store */
    bool marks_predicted;
    bool has_pebs;
    void (*buffer_interrupt)(struct pmu *pmu); /* what else happens at a threshold; may be NULL */
};

struct last_branch {
    uint64_t from;
    uint64_t to;
};

/* The first member of a model's state. */
struct debug {
    uint32_t control;
    pmusim_level_set stored_levels;
    uint32_t top;
    uint32_t top_mask;
    struct last_branch stack[DEBUG_MAX_DEPTH];
    struct last_branch before_trap;
    uint64_t misc_enable;
    struct debug_store store;
};

void debug_reset(struct pmu *pmu);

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
uint64_t debug_read_from(struct pmu *pmu, uint32_t slot);
void debug_write_from(struct pmu *pmu, uint32_t slot, uint64_t value);
uint64_t debug_read_to(struct pmu *pmu, uint32_t slot);
void debug_write_to(struct pmu *pmu, uint32_t slot, uint64_t value);
uint64_t debug_read_packed(struct pmu *pmu, uint32_t slot);
void debug_write_packed(struct pmu *pmu, uint32_t slot, uint64_t value);
uint64_t debug_read_top(struct pmu *pmu, uint32_t index);
void debug_write_top(struct pmu *pmu, uint32_t index, uint64_t value);
uint64_t debug_read_before_trap(struct pmu *pmu, uint32_t is_target);
uint64_t debug_read_misc_enable(struct pmu *pmu, uint32_t index);
void debug_write_misc_enable(struct pmu *pmu, uint32_t index, uint64_t value);
uint64_t debug_read_area(struct pmu *pmu, uint32_t index);
void debug_write_area(struct pmu *pmu, uint32_t index, uint64_t value);

/* clang-format off */
#define DEBUGCTL_REGISTER(bits)                                                                    \
    {MSR, 0x1D9, "DebugCtl", 0, debug_read_control, debug_write_control, ~(uint64_t)(bits), 0}
#define PACKED_BRANCH_REGISTER(first, slot)                                                        \
    {MSR, (first) + (slot), "LASTBRANCH_" #slot, slot, debug_read_packed, debug_write_packed, 0, 0}
/* Software finds a stack's depth by the fault past its end, so --ignore-msrs must not hide that. */
#define END_OF_STACK_REGISTER(address) {MSR, address, "end of the LBR stack", 0, NULL, NULL, 0, 0}
#define TOP_OF_STACK_REGISTER(address)                                                             \
    {MSR, address, "LASTBRANCH_TOS", 0, debug_read_top, debug_write_top, 0, 0}
#define LAST_EXCEPTION_REGISTERS(first)                                                            \
    {MSR, first, "LastIntFromIP", false, debug_read_before_trap, NULL, 0, 0},                      \
    {MSR, (first) + 1, "LastIntToIP", true, debug_read_before_trap, NULL, 0, 0}
#define DEBUG_STORE_REGISTERS                                                                      \
    {MSR, 0x1A0, "MISC_ENABLE", 0, debug_read_misc_enable, debug_write_misc_enable, 0, 0},         \
    {MSR, 0x600, "DS_AREA", 0, debug_read_area, debug_write_area, 0, 0}
/* clang-format on */

#endif
