#include "cpu/interpreter/follower.h"

static struct pmusim_site site_of(const struct interpreter_instruction *instruction, uint32_t pc)
{
    pmusim_event_set events =
        instruction->events & FOLLOWED_EVENTS & ~PMUSIM_EVENT_BIT(PMUSIM_RETURNS);
    return (struct pmusim_site){pc, events | PMUSIM_EVENT_BIT(PMUSIM_CYCLES), instruction->loads,
                                instruction->stores};
}

static struct followed_block followed_of(const struct interpreter_instruction *last, uint32_t pc)
{
    bool is_transfer = last->flow == PMUSIM_FLOW_JUMP ? (last->branch_kind & BRANCH_INDIRECT) != 0
                                                      : last->flow != PMUSIM_FLOW_TRAP;
    return (struct followed_block){.return_pc = pc + last->size,
                                   .flow = is_transfer ? last->flow : PMUSIM_FLOW_NONE};
}

void interpreter_follower_describe(struct interpreter *interpreter, struct interpreter_block *block)
{
    struct pmusim_follower *follower = interpreter->core.following.follower;
    struct pmusim_site sites[INTERPRETER_MAX_BLOCK_INSTRUCTIONS];
    for (uint32_t i = 0, pc = block->pc; i < block->count; pc += block->instructions[i++].size) {
        sites[i] = site_of(&block->instructions[i], pc);
    }
    const struct interpreter_instruction *last = &block->instructions[block->count - 1];
    pmusim_event_set if_taken =
        PMUSIM_EVENT_BIT(PMUSIM_TAKEN_BRANCHES) | (last->events & PMUSIM_EVENT_BIT(PMUSIM_RETURNS));
    const struct pmusim_stretch_shape shape = {sites, block->count, interpreter->state.level,
                                               last->flow != PMUSIM_FLOW_NONE ? if_taken : 0};
    block->followed = followed_of(last, block->last_pc);
    block->followed.counts = follower->make(follower, &shape);
}

void interpreter_follower_cut(struct interpreter *interpreter,
                              const struct interpreter_block *block)
{
    const struct interpreter_instruction *instruction = block->instructions;
    for (uint32_t pc = block->pc; pc != interpreter->state.pc; pc += instruction++->size) {
        struct pmusim_site site = site_of(instruction, pc);
        following_tell_site(&interpreter->core.following, &site, interpreter->state.level, 1);
    }
}

void interpreter_follower_step(struct interpreter *interpreter,
                               const struct interpreter_instruction *instruction, bool taken)
{
    following_tell_gain(&interpreter->core.following, interpreter->record.pc,
                        interpreter->record.level);
    const struct followed_block followed =
        followed_of(instruction, (uint32_t)interpreter->record.pc);
    if (taken && instruction->flow != PMUSIM_FLOW_NONE) {
        following_leave(&interpreter->core.following, &followed, &interpreter->block_budget, false,
                        interpreter->state.pc, interpreter->isa->stack_pointer(interpreter));
    }
}
