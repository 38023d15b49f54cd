#include "cpu/interpreter/follower.h"

static struct pmusim_site site_of(const struct native_instruction *instruction, uint32_t pc)
{
    pmusim_event_set events =
        instruction->events & STRETCH_EVENTS & ~PMUSIM_EVENT_BIT(PMUSIM_RETURNS);
    return (struct pmusim_site){pc, events | PMUSIM_EVENT_BIT(PMUSIM_CYCLES), instruction->loads,
                                instruction->stores};
}

static struct passage passage_of(const struct native_instruction *last, uint32_t pc)
{
    bool is_told = last->flow == PMUSIM_FLOW_JUMP ? (last->branch_kind & BRANCH_INDIRECT) != 0
                                                  : last->flow != PMUSIM_FLOW_TRAP;
    return (struct passage){.return_pc = pc + last->size,
                            .flow = is_told ? last->flow : PMUSIM_FLOW_NONE};
}

void native_passage_describe(struct native *native, struct native_block *block)
{
    struct pmusim_follower *follower = native->core.passages.follower;
    struct pmusim_site sites[NATIVE_MAX_BLOCK_INSTRUCTIONS];
    for (uint32_t i = 0, pc = block->pc; i < block->count; pc += block->instructions[i++].size) {
        sites[i] = site_of(&block->instructions[i], pc);
    }
    const struct native_instruction *last = &block->instructions[block->count - 1];
    pmusim_event_set if_taken =
        PMUSIM_EVENT_BIT(PMUSIM_TAKEN_BRANCHES) | (last->events & PMUSIM_EVENT_BIT(PMUSIM_RETURNS));
    const struct pmusim_stretch_shape shape = {sites, block->count, native->state.level,
                                               last->flow != PMUSIM_FLOW_NONE ? if_taken : 0};
    block->passage = passage_of(last, block->last_pc);
    block->passage.stretch = follower->make(follower, &shape);
}

void native_passage_cut(struct native *native, const struct native_block *block)
{
    const struct native_instruction *instruction = block->instructions;
    for (uint32_t pc = block->pc; pc != native->state.pc; pc += instruction++->size) {
        struct pmusim_site site = site_of(instruction, pc);
        passages_tell_site(&native->core.passages, &site, native->state.level, 1);
    }
}

void native_passage_step(struct native *native, const struct native_instruction *instruction,
                         bool taken)
{
    passages_tell_gain(&native->core.passages, native->record.pc, native->record.level);
    const struct passage passage = passage_of(instruction, (uint32_t)native->record.pc);
    if (taken && passage.flow != PMUSIM_FLOW_NONE) {
        passages_transfer(&native->core.passages, &passage, &native->tank, 0, native->state.pc,
                          native->isa->stack_pointer(native));
    }
}
