/* Chosen: the ring filters go by where a branch arrives, and the records are writable on every chip
 * that has a stack of them. */
#include "pmu/x86/lbr.h"

#include "pmu/x86/select.h"

/* The bits of LBR_SELECT. Those for the kinds of branch are in the order of their enumeration. */
enum {
    SKIP_KERNEL = 1 << 0,
    SKIP_USER = 1 << 1,
    SKIP_KINDS_SHIFT = 2,
    SKIP_KINDS = 0x7F,
    CALL_STACK = 1 << 9,
    CALL_STACK_SELECT = 0x3C4,
};

static struct lbr *lbr_of(struct pmu *pmu)
{
    return pmu_model_state(pmu);
}

static void apply(struct pmu *pmu)
{
    struct lbr *lbr = lbr_of(pmu);
    struct pmusim_capture filter = {
        .recorder = PMUSIM_RECORDER_REGISTERS,
        .levels = select_levels(lbr->is_enabled && (lbr->select & SKIP_USER) == 0,
                                lbr->is_enabled && (lbr->select & SKIP_KERNEL) == 0),
        .skipped_kinds = lbr->select >> SKIP_KINDS_SHIFT & SKIP_KINDS,
    };
    if ((filter.skipped_kinds >> PMUSIM_BRANCH_DIRECT_CALL & 1) != 0 ||
        (lbr->select & CALL_STACK) != 0) {
        filter.skipped_kinds |= 1U << PMUSIM_BRANCH_CALL_OF_NEXT;
    }
    if (filter.levels == lbr->levels && filter.skipped_kinds == lbr->skipped_kinds) {
        return;
    }
    if (lbr->levels == 0) {
        lbr->last_cycles =
            pmusim_event_total(pmu_host(pmu)->totals, PMUSIM_CYCLES, PMUSIM_ALL_LEVELS);
    }
    lbr->levels = filter.levels;
    lbr->skipped_kinds = filter.skipped_kinds;
    pmu_record(
        pmu, &(struct pmusim_pmu_record){.action = PMUSIM_PMU_RECORDER_SET_UP, .capture = &filter});
}

void lbr_enable(struct pmu *pmu, bool is_enabled)
{
    lbr_of(pmu)->is_enabled = is_enabled;
    apply(pmu);
}

void lbr_branch(struct pmu *pmu, struct lbr *lbr, const struct pmusim_branch *branch)
{
    if ((lbr->skipped_kinds >> branch->kind & 1) != 0) {
        return;
    }
    if (branch->is_trap) {
        lbr->before_trap = lbr->stack[lbr->top];
    }
    if (branch->kind == PMUSIM_BRANCH_RETURN && (lbr->select & CALL_STACK) != 0) {
        lbr->stack[lbr->top] = (struct last_branch){0};
        lbr->top = lbr_slot(lbr, 1);
    } else {
        uint64_t cycles = branch->cycles - lbr->last_cycles;
        lbr->last_cycles = branch->cycles;
        lbr->top = (lbr->top + 1) & lbr->top_mask;
        lbr->stack[lbr->top] =
            (struct last_branch){branch->from, branch->to,
                                 (branch->mispredicted ? LBR_INFO_MISPREDICTED : 0) |
                                     (cycles < LBR_INFO_CYCLES ? cycles : LBR_INFO_CYCLES)};
    }
    if (pmu_host(pmu)->follows_branches) {
        struct pmusim_capture capture = {
            .recorder = PMUSIM_RECORDER_REGISTERS, .from = branch->from, .to = branch->to};
        pmu_record(pmu, &(struct pmusim_pmu_record){.action = PMUSIM_PMU_BRANCH_CAPTURED,
                                                    .capture = &capture});
    }
}

uint64_t lbr_read_from(struct pmu *pmu, uint32_t slot)
{
    return lbr_of(pmu)->stack[slot].from;
}

void lbr_write_from(struct pmu *pmu, uint32_t slot, uint64_t value)
{
    lbr_of(pmu)->stack[slot].from = value;
}

uint64_t lbr_read_to(struct pmu *pmu, uint32_t slot)
{
    return lbr_of(pmu)->stack[slot].to;
}

void lbr_write_to(struct pmu *pmu, uint32_t slot, uint64_t value)
{
    lbr_of(pmu)->stack[slot].to = value;
}

uint64_t lbr_read_packed(struct pmu *pmu, uint32_t slot)
{
    return lbr_read_to(pmu, slot) << 32 | lbr_read_from(pmu, slot);
}

void lbr_write_packed(struct pmu *pmu, uint32_t slot, uint64_t value)
{
    lbr_of(pmu)->stack[slot] = (struct last_branch){(uint32_t)value, value >> 32, 0};
}

uint64_t lbr_read_top(struct pmu *pmu, uint32_t index)
{
    (void)index;
    return lbr_of(pmu)->top;
}

void lbr_write_top(struct pmu *pmu, uint32_t index, uint64_t value)
{
    (void)index;
    struct lbr *lbr = lbr_of(pmu);
    lbr->top = (uint32_t)value & lbr->top_mask;
}

uint64_t lbr_read_before_trap(struct pmu *pmu, uint32_t is_target)
{
    const struct last_branch *branch = &lbr_of(pmu)->before_trap;
    return is_target ? branch->to : branch->from;
}

uint64_t lbr_read_info(struct pmu *pmu, uint32_t slot)
{
    return lbr_of(pmu)->stack[slot].info;
}

void lbr_write_info(struct pmu *pmu, uint32_t slot, uint64_t value)
{
    lbr_of(pmu)->stack[slot].info = value;
}

uint64_t lbr_read_select(struct pmu *pmu, uint32_t index)
{
    (void)index;
    return lbr_of(pmu)->select;
}

void lbr_write_select(struct pmu *pmu, uint32_t index, uint64_t value)
{
    (void)index;
    if ((value & CALL_STACK) != 0 &&
        (value & ~(uint64_t)(SKIP_KERNEL | SKIP_USER)) != CALL_STACK_SELECT) {
        pmusim_warn(pmu_log(pmu), PMUSIM_WARNING_GUEST,
                    "LBR_SELECT asks for a call stack without a filter that keeps just calls and "
                    "returns; write 0x3C4, 0x3C5 or 0x3C6");
    }
    lbr_of(pmu)->select = (uint32_t)value;
    apply(pmu);
}
