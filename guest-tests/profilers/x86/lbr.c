#include "profilers/x86/lbr.h"

static const struct stack {
    uint32_t depth;
    uint32_t top;
    uint32_t from;
    uint32_t to; /* 0 if it is the high word of `from` */
} stacks[] = {
    [CHIP_PENTIUM_M] = {8, 0x1C9, 0x40, 0},
    [CHIP_NETBURST] = {4, 0x1DA, 0x1DB, 0},
    [CHIP_CORE_2] = {4, 0x1C9, 0x40, 0x60},
};

uint32_t lbr_depth(void)
{
    return stacks[x86_chip()].depth;
}

void lbr_start(void)
{
    change_msr(MSR_DEBUGCTL, DEBUGCTL_LBR | (x86_chip() == CHIP_CORE_2 ? DEBUGCTL_FREEZE_LBR : 0),
               true);
}

uint32_t lbr_read(struct pmusim_branch_record branches[LBR_MAX_DEPTH])
{
    const struct stack *stack = &stacks[x86_chip()];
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
