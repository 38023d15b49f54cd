#include "cpu/unicorn/block.h"

#include "cpu/timing/timing.h"

#include <stdlib.h>

struct fuel block_cost_from(const struct block *block, uint32_t first)
{
    struct fuel cost = {{0, 0}};
    for (uint32_t i = first; i < block->count && !(block->instructions[i].traits & TRAIT_HOST);
         i++) {
        const struct instruction *instruction = &block->instructions[i];
        if (!has_fixed_accesses(instruction)) {
            fuel_add_instruction(&cost, block->level, instruction->events & EVENTS_WHEN_SKIPPED, 0,
                                 0);
        } else {
            fuel_add_instruction(&cost, block->level, instruction->events, instruction->loads,
                                 instruction->stores);
        }
        fuel_add(&cost, FUEL_MASK_CHANGES, (instruction->traits & TRAIT_MASKING) != 0);
    }
    return cost;
}

struct address_range block_hooks_needed(const struct block *block)
{
    struct address_range range = {UINT64_MAX, 0};
    for (uint32_t i = 0; i < block->count; i++) {
        const struct instruction *instruction = &block->instructions[i];
        /* The block hook serves a first instruction that is the core's. */
        bool is_host = (instruction->traits & TRAIT_HOST) != 0;
        if ((is_host && i != 0) || (instruction->traits & (TRAIT_HOOKED | TRAIT_BULK)) ||
            (!is_host && (instruction->traits & TRAIT_PREDICATED))) {
            range.last = block->pc + instruction->offset;
            range.first = range.last < range.first ? range.last : range.first;
        }
    }
    return range;
}

void block_price(struct block *block, pmusim_event_set wanted)
{
    block->must_step = block->is_restart || block->is_guarded || block->is_fragile;
    for (uint32_t i = 0; i < block->count; i++) {
        const struct instruction *instruction = &block->instructions[i];
        if ((instruction->traits & (TRAIT_AMBIGUOUS | TRAIT_REMAPS)) != 0 ||
            (instruction->traits & (TRAIT_REPEATS | TRAIT_BULK)) == TRAIT_REPEATS ||
            (instruction->events & wanted & PMUSIM_ON_DEMAND_EVENTS) != 0) {
            block->must_step = true;
        }
    }
    bool never_fits =
        block->must_step || block->lacks_hooks || (block->instructions->traits & TRAIT_HOST) != 0;
    block->cost = never_fits ? FUEL_NEVER : block_cost_from(block, 0);

    const struct instruction *last = &block->instructions[block->count - 1];
    last -= block->count > 1 && (last[-1].traits & TRAIT_DELAYED);
    bool ends_in_branch = (last->events & PMUSIM_EVENT_BIT(PMUSIM_BRANCHES)) != 0;
    block->branch = ends_in_branch ? last : NULL;
    block->branch_pc = block->pc + last->offset;
    block->branch_kind = ends_in_branch ? last->branch_kind : BRANCH_UNPREDICTED;
    bool conditional = (last->traits & TRAIT_CONDITIONAL) != 0;
    block->fallthrough = conditional ? block->pc + block->size : NO_FALLTHROUGH;
}

const struct instruction *block_instruction_at(const struct block *block, uint64_t pc)
{
    for (uint32_t i = 0; i < block->count; i++) {
        if (block->pc + block->instructions[i].offset == pc) {
            return &block->instructions[i];
        }
    }
    return NULL;
}

void block_list_add(struct block_list *list, struct block *block)
{
    block->older = list->newest;
    list->newest = block;
    list->instruction_count += block->count;
}

void block_list_clear(struct block_list *list)
{
    while (list->newest != NULL) {
        struct block *block = list->newest;
        list->newest = block->older;
        free(block->instructions);
        free(block->sightings);
        free(block);
    }
    list->instruction_count = 0;
}
