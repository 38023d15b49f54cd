#include "profilers/x86/lbr.h"

static const struct stack {
    uint32_t depth;
    uint32_t top;
    uint32_t from;
    uint32_t to; /* 0 if it is the high word of `from` */
} stacks[] = {
    [CHIP_PENTIUM_M] = {8, 0x1C9, 0x40, 0},         [CHIP_NETBURST] = {4, 0x1DA, 0x1DB, 0},
    [CHIP_CORE_2] = {4, 0x1C9, 0x40, 0x60},         [CHIP_ICE_LAKE] = {32, 0x1C9, 0x680, 0x6C0},
    [CHIP_ZEN_4] = {16, 0, 0xC0010300, 0xC0010301},
};

struct lbr_switch lbr_switch = {MSR_DEBUGCTL, DEBUGCTL_LBR};

uint32_t lbr_depth(void)
{
    return stacks[x86_chip()].depth;
}

void lbr_start(void)
{
    enum x86_chip chip = x86_chip();
    if (chip == CHIP_ZEN_4) {
        lbr_switch = (struct lbr_switch){MSR_AMD_DEBUG_EXTENSION, AMD_DEBUG_EXTENSION_LBR};
    }
    if (chip >= CHIP_CORE_2) {
        change_msr(MSR_DEBUGCTL, DEBUGCTL_FREEZE_LBR, true);
    }
    if (chip >= CHIP_ICE_LAKE) {
        write_msr(chip == CHIP_ZEN_4 ? MSR_AMD_GLOBAL_CLEAR : MSR_GLOBAL_OVF_CTRL,
                  GLOBAL_STATUS_LBR_FROZEN);
    }
    change_msr(lbr_switch.msr, lbr_switch.bit, true);
}

/* Zen 4 has the newest record first, and flags above the addresses. */
static uint32_t read_by_age(const struct stack *stack, struct pmusim_branch_record *branches)
{
    enum { FLAG_BITS = 6, VALID = 63 };
    uint32_t count = 0;
    for (uint32_t age = stack->depth; age-- != 0;) {
        uint64_t to = read_msr(stack->to + 2 * age);
        branches[count].from =
            (uintptr_t)((int64_t)(read_msr(stack->from + 2 * age) << FLAG_BITS) >> FLAG_BITS);
        branches[count].to = (uintptr_t)((int64_t)(to << FLAG_BITS) >> FLAG_BITS);
        count += (uint32_t)(to >> VALID);
    }
    return count;
}

uint32_t lbr_read(struct pmusim_branch_record branches[LBR_MAX_DEPTH])
{
    const struct stack *stack = &stacks[x86_chip()];
    if (stack->top == 0) {
        return read_by_age(stack, branches);
    }
    uint32_t newest = (uint32_t)read_msr(stack->top);
    uint32_t count = 0;
    for (uint32_t i = 1; i <= stack->depth; i++) {
        uint32_t entry = (newest + i) % stack->depth;
        uint64_t from = read_msr(stack->from + entry);
        branches[count].from = stack->to != 0 ? (uintptr_t)from : (uint32_t)from;
        branches[count].to = (uintptr_t)(stack->to != 0 ? read_msr(stack->to + entry) : from >> 32);
        count += from != 0;
    }
    return count;
}
