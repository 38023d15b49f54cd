#include "cpu/unicorn/passage.h"

enum { MAX_BLOCK_INSTRUCTIONS = 512 }; /* Unicorn's */

static struct pmusim_site site_of(const struct block *block, const struct instruction *instruction)
{
    bool is_plain = has_fixed_accesses(instruction);
    pmusim_event_set events =
        instruction->events & (is_plain ? STRETCH_EVENTS : STRETCH_EVENTS & EVENTS_WHEN_SKIPPED);
    return (struct pmusim_site){
        block->pc + instruction->offset,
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

void passage_describe(struct engine *engine, struct block *block)
{
    struct pmusim_follower *follower = engine->core.passages.follower;
    struct pmusim_site sites[MAX_BLOCK_INSTRUCTIONS];
    for (uint32_t i = 0; i < block->count; i++) {
        sites[i] = site_of(block, &block->instructions[i]);
    }
    const struct instruction *last = &block->instructions[block->count - 1];
    struct pmusim_stretch_shape shape = {
        .sites = sites, .count = block->count, .level = block->level};
    if (last->traits & TRAIT_HOST) { /* it is only shown */
        follower->make(follower, &(struct pmusim_stretch_shape){.sites = &sites[--shape.count],
                                                                .count = 1,
                                                                .level = block->level});
    } else if (block->branch != NULL) {
        shape.if_taken = PMUSIM_EVENT_BIT(PMUSIM_TAKEN_BRANCHES);
        block->passage.flow = flow_of(last, block->branch_kind);
        block->passage.return_pc = block->branch_pc + branch_span(block->branch);
        block->passage.has_pushed = block->branch->stores != 0;
    }
    block->passage.stretch = shape.count != 0 ? follower->make(follower, &shape) : NULL;
}

void passage_cut(struct engine *engine, const struct block *block, uint32_t index)
{
    for (uint32_t i = 0; i < index; i++) {
        struct pmusim_site site = site_of(block, &block->instructions[i]);
        passages_tell_site(&engine->core.passages, &site, block->level, 1);
    }
}

void passage_extra(struct engine *engine, const struct block *block,
                   const struct instruction *instruction, int64_t times)
{
    const struct pmusim_site site = {block->pc + instruction->offset,
                                     instruction->events & ~EVENTS_WHEN_SKIPPED, instruction->loads,
                                     instruction->stores};
    passages_tell_site(&engine->core.passages, &site, block->level, times);
}

void passage_step(struct engine *engine, const struct delayed_branch *branch, uint32_t span,
                  uint64_t next_pc)
{
    const struct instruction *instruction = engine->instruction;
    passages_tell_gain(&engine->core.passages, engine_instruction_pc(engine), engine->block->level);
    const struct passage passage = {
        .return_pc = branch->pc + span,
        .flow = flow_of(instruction, branch->kind),
        .has_pushed = instruction->stores != 0 && span == instruction->size,
    };
    bool is_branch = (instruction->events & PMUSIM_EVENT_BIT(PMUSIM_BRANCHES)) != 0;
    if (passage.flow != PMUSIM_FLOW_NONE &&
        (branch->is_taken || (passage.flow == PMUSIM_FLOW_TRAP_RETURN && !is_branch))) {
        passages_transfer(&engine->core.passages, &passage, &engine->tank, 0, next_pc,
                          engine->isa->stack_pointer(engine));
    }
}
