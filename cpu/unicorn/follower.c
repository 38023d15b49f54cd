#include "cpu/unicorn/follower.h"

static struct pmusim_site site_of(const struct block *block, const struct instruction *instruction)
{
    bool is_plain = (instruction->traits & TRAIT_PREDICATED) == 0;
    pmusim_event_set events =
        instruction->events & (is_plain ? FOLLOWED_EVENTS : FOLLOWED_EVENTS & EVENTS_WHEN_SKIPPED);
    return (struct pmusim_site){
        block_pc_of(block, instruction),
        events | PMUSIM_EVENT_BIT(PMUSIM_INSTRUCTIONS) | PMUSIM_EVENT_BIT(PMUSIM_CYCLES),
        is_plain ? instruction->loads : 0, is_plain ? instruction->stores : 0};
}

static uint8_t flow_of(const struct instruction *last, uint32_t kind)
{
    return (last->traits & TRAIT_RESUMES) ? PMUSIM_FLOW_TRAP_RETURN
           : (kind & BRANCH_CALL)         ? PMUSIM_FLOW_CALL
           : (kind & BRANCH_RETURN)       ? PMUSIM_FLOW_RETURN
           : (kind & BRANCH_INDIRECT)     ? PMUSIM_FLOW_JUMP
                                          : PMUSIM_FLOW_NONE;
}

void follower_describe(struct engine *engine, struct block *block)
{
    struct pmusim_follower *follower = engine->core.following.follower;
    struct pmusim_site sites[MAX_BLOCK_INSTRUCTIONS];
    for (uint32_t i = 0; i < block->count; i++) {
        sites[i] = site_of(block, &block->instructions[i]);
    }
    struct pmusim_stretch_shape shape = {
        .sites = sites, .count = block->count, .level = block->key.level};
    const struct instruction *branch = block->branch;
    block->followed = (struct followed_block){0};
    if (branch != NULL) {
        shape.if_taken = PMUSIM_EVENT_BIT(PMUSIM_TAKEN_BRANCHES);
        block->followed.flow = flow_of(block_last(block), branch->branch_kind);
        block->followed.return_pc = block_pc_of(block, branch) + branch_span(branch);
        block->followed.has_pushed = branch->stores != 0;
    }
    block->followed.counts = follower->make(follower, &shape);
}

void follower_cut(struct engine *engine, const struct block *block, uint32_t index)
{
    for (uint32_t i = 0; i < index; i++) {
        struct pmusim_site site = site_of(block, &block->instructions[i]);
        following_tell_site(&engine->core.following, &site, block->key.level, 1);
    }
}

void follower_extra(struct engine *engine, const struct block *block,
                    const struct instruction *instruction, int64_t times)
{
    const struct pmusim_site site = {block_pc_of(block, instruction),
                                     instruction->events & ~EVENTS_WHEN_SKIPPED, instruction->loads,
                                     instruction->stores};
    following_tell_site(&engine->core.following, &site, block->key.level, times);
}

void follower_step(struct engine *engine, const struct delayed_branch *branch, uint32_t span,
                   uint64_t next_pc)
{
    const struct instruction *instruction = engine->instruction;
    following_tell_gain(&engine->core.following, engine_instruction_pc(engine),
                        engine->block->key.level);
    const struct followed_block followed = {
        .return_pc = branch->pc + span,
        .flow = flow_of(instruction, branch->kind),
        .has_pushed = instruction->stores != 0 && span == instruction->size,
    };
    bool is_branch = (instruction->events & PMUSIM_EVENT_BIT(PMUSIM_BRANCHES)) != 0;
    if (branch->is_taken || (followed.flow == PMUSIM_FLOW_TRAP_RETURN && !is_branch)) {
        following_leave(&engine->core.following, &followed, &engine->block_budget, false, next_pc,
                        engine->isa->stack_pointer(engine));
    }
}
