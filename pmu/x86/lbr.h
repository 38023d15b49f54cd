/* The last branch records: a ring of registers that holds the latest taken branches. See
 * docs/machines/debug-store.md. */
#ifndef PMU_X86_LBR_H
#define PMU_X86_LBR_H

#include "pmu/core/model.h"

enum { LBR_MAX_DEPTH = 32, LBR_INFO_CYCLES = 0xFFFF };
#define LBR_INFO_MISPREDICTED (UINT64_C(1) << 63)

struct last_branch {
    uint64_t from;
    uint64_t to;
    uint64_t info; /* as Intel's LBR_INFO */
};

/* The first member of a model's state. */
struct lbr {
    uint32_t top;
    uint32_t top_mask;
    bool has_info; /* the guest can read it, so the predictor has to run */
    bool is_enabled;
    uint32_t select; /* LBR_SELECT */

    /* What follows from those two, as in struct pmusim_capture. */
    pmusim_level_set levels;
    uint32_t skipped_kinds;

    uint64_t last_cycles; /* of the latest record, or of when recording began */
    struct last_branch stack[LBR_MAX_DEPTH];
    struct last_branch before_trap;
};

void lbr_enable(struct pmu *pmu, bool is_enabled);

/* Takes a branch that has arrived at one of `levels`. */
void lbr_branch(struct pmu *pmu, struct lbr *lbr, const struct pmusim_branch *branch);

/* The newest record has the age 0. */
static inline uint32_t lbr_slot(const struct lbr *lbr, uint32_t age)
{
    return (lbr->top - age) & lbr->top_mask;
}

/* The `read` and `write` functions of a struct pmu_register. */
uint64_t lbr_read_from(struct pmu *pmu, uint32_t slot);
void lbr_write_from(struct pmu *pmu, uint32_t slot, uint64_t value);
uint64_t lbr_read_to(struct pmu *pmu, uint32_t slot);
void lbr_write_to(struct pmu *pmu, uint32_t slot, uint64_t value);
uint64_t lbr_read_info(struct pmu *pmu, uint32_t slot);
void lbr_write_info(struct pmu *pmu, uint32_t slot, uint64_t value);
uint64_t lbr_read_packed(struct pmu *pmu, uint32_t slot);
void lbr_write_packed(struct pmu *pmu, uint32_t slot, uint64_t value);
uint64_t lbr_read_top(struct pmu *pmu, uint32_t index);
void lbr_write_top(struct pmu *pmu, uint32_t index, uint64_t value);
uint64_t lbr_read_select(struct pmu *pmu, uint32_t index);
void lbr_write_select(struct pmu *pmu, uint32_t index, uint64_t value);
uint64_t lbr_read_before_trap(struct pmu *pmu, uint32_t is_target);

/* clang-format off */
#define BRANCH_REGISTERS(from, to, slot)                                                           \
    {MSR, (from) + (slot), "LASTBRANCH_" #slot "_FROM_IP", slot, lbr_read_from, lbr_write_from,    \
     0, 0},                                                                                        \
    {MSR, (to) + (slot), "LASTBRANCH_" #slot "_TO_IP", slot, lbr_read_to, lbr_write_to, 0, 0}
#define PACKED_BRANCH_REGISTER(first, slot)                                                        \
    {MSR, (first) + (slot), "LASTBRANCH_" #slot, slot, lbr_read_packed, lbr_write_packed, 0, 0}
/* Software finds a stack's depth by the fault past its end, so --ignore-msrs must not hide that. */
#define END_OF_STACK_REGISTER(address) {MSR, address, "end of the LBR stack", 0, NULL, NULL, 0, 0}
#define TOP_OF_STACK_REGISTER(address)                                                             \
    {MSR, address, "LASTBRANCH_TOS", 0, lbr_read_top, lbr_write_top, 0, 0}
#define LAST_EXCEPTION_REGISTERS(first)                                                            \
    {MSR, first, "LastIntFromIP", false, lbr_read_before_trap, NULL, 0, 0},                        \
    {MSR, (first) + 1, "LastIntToIP", true, lbr_read_before_trap, NULL, 0, 0}
/* clang-format on */

#endif
