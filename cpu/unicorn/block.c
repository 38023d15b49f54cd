#include "cpu/unicorn/block.h"

#include "cpu/timing/timing.h"

#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

enum { SMALL_GUEST_BYTES = 256 << 10 }; /* of blocks, which are not worth a huge page */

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

struct block *block_list_make(struct block_list *list)
{
    if (list->blocks == NULL) {
        size_t size = MAX_BLOCKS * sizeof(struct block);
        uint8_t *space = mmap(NULL, size, PROT_READ | PROT_WRITE,
                              MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
        if (space == MAP_FAILED) {
            return NULL;
        }
        madvise(space + SMALL_GUEST_BYTES, size - SMALL_GUEST_BYTES, MADV_HUGEPAGE);
        list->blocks = (struct block *)space;
    }
    return list->count < MAX_BLOCKS ? memset(&list->blocks[list->count], 0, sizeof(struct block))
                                    : NULL;
}

void block_list_add(struct block_list *list, const struct block *block)
{
    list->count++;
    list->instruction_count += block->count;
}

void block_list_clear(struct block_list *list)
{
    for (; list->count != 0; list->count--) {
        free(list->blocks[list->count - 1].instructions);
        free(list->blocks[list->count - 1].sightings);
    }
    list->instruction_count = 0;
}

void block_list_free(struct block_list *list)
{
    block_list_clear(list);
    if (list->blocks != NULL) {
        munmap(list->blocks, MAX_BLOCKS * sizeof(struct block));
    }
}
