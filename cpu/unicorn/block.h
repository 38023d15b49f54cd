/* Summaries of translated blocks.
 *
 * A summary belongs to one of Unicorn's translations, whose hooks carry its address. Unicorn keys
 * translations by physical page and CPU mode, and drops them when their code is overwritten, so a
 * summary is never looked up and never stale. */
#ifndef CPU_UNICORN_BLOCK_H
#define CPU_UNICORN_BLOCK_H

#include "cpu/passages.h"

#include <stddef.h>

enum instruction_trait {
    TRAIT_HOST = 1U << 0,        /* the core executes it, in place of Unicorn */
    TRAIT_REPEATS = 1U << 1,     /* its accesses are those of one iteration */
    TRAIT_CONDITIONAL = 1U << 2, /* a branch that may fall through */
    TRAIT_AMBIGUOUS = 1U << 3,   /* a conditional branch to the next instruction */
    TRAIT_MASKING = 1U << 4,     /* may mask or unmask interrupts */
    TRAIT_PREPARE = 1U << 5,     /* when stepped, the core wants to see the state before it */
    TRAIT_MAINTAINS = 1U << 6,   /* acts on the caches */
    TRAIT_REMAPS = 1U << 7,      /* flushes the TLB; it ends its block */
    TRAIT_HOOKED = 1U << 8,      /* Unicorn gets it right only after a code hook */
    TRAIT_FETCHED = 1U << 9, /* the cache model has seen its bytes with the instruction before */
    TRAIT_PREDICATED = 1U << 10, /* it has only EVENTS_WHEN_SKIPPED unless its condition holds */
    TRAIT_DELAYED = 1U << 11,    /* a branch that takes effect after the next instruction */
    TRAIT_RESUMES = 1U << 12,    /* returns from a trap */
    TRAIT_BULK = 1U << 13,       /* it repeats, and the core can do many iterations at once */
};

#define EVENTS_WHEN_SKIPPED                                                         \
    (PMUSIM_EVENT_BIT(PMUSIM_INSTRUCTIONS) | PMUSIM_EVENT_BIT(PMUSIM_CYCLES) |      \
     PMUSIM_EVENT_BIT(PMUSIM_BRANCHES) | PMUSIM_EVENT_BIT(PMUSIM_DIRECT_BRANCHES) | \
     PMUSIM_EVENT_BIT(PMUSIM_INTEGER_INSTRUCTIONS))

struct instruction {
    pmusim_event_set events; /* those that happen once; a branch's is not marked as taken */
    uint16_t offset;         /* in its block */
    uint16_t traits;
    uint8_t size;
    uint8_t loads;
    uint8_t stores;
    uint8_t operation;   /* in the core's own numbering */
    uint8_t branch_kind; /* the predictor's BRANCH_* */
    uint8_t condition;   /* in the core's own terms */
};

#define NO_FALLTHROUGH UINT64_MAX

struct engine;
struct predictor_entry;
struct sighting;

struct block {
    /* What the block hook reads. */
    _Alignas(64) struct fuel cost;
    struct engine *engine;
    uint64_t fallthrough; /* where its conditional branch goes if not taken */

    /* The branch that ends it, or whose delay slot does. */
    const struct instruction *branch; /* or NULL */
    uint64_t branch_pc;
    struct predictor_entry *prediction; /* its place in the table, if it is conditional */
    uint8_t branch_kind;                /* BRANCH_UNPREDICTED if there is none */

    struct passage passage;

    uint64_t pc;
    uint32_t pages[2]; /* the physical addresses of its first page, and of its last */
    uint32_t size;
    uint32_t count; /* decoding stops at an instruction with TRAIT_HOST */
    enum pmusim_level level;
    bool must_step;    /* whatever the budget is; the cost is then FUEL_NEVER */
    bool is_restart;   /* Unicorn's retry of a store into the block that was running */
    bool is_fragile;   /* Unicorn gets it right only with help at each instruction */
    bool lacks_hooks;  /* it has to be translated again, with its `hooked` range */
    bool is_guarded;   /* see memory_guard_block */
    uint64_t physical; /* of a guarded block */
    struct address_range {
        uint64_t first, last;
    } hooked; /* the instructions of a whole translation that have the code hook */
    struct instruction *instructions;
    struct sighting *sightings; /* the witness's own notes, or NULL */
};

enum { MAX_BLOCKS = 1 << 20 };

/* Blocks lie side by side, in the order of their translation, each at the start of a cache line. */
struct block_list {
    struct block *blocks; /* address space for MAX_BLOCKS */
    size_t count;
    size_t instruction_count;
};

/* Sets the block's cost and what follows from it. Events that fuel has no lane for are counted
 * by stepping, and only while they are `wanted`. */
void block_price(struct block *block, pmusim_event_set wanted);

/* The instructions that need a code hook even in a whole translation. None if `first` > `last`. */
struct address_range block_hooks_needed(const struct block *block);

/* The cost of the instructions from `first` to the end, without one that has TRAIT_HOST, and with
 * those that have TRAIT_PREDICATED skipped. */
struct fuel block_cost_from(const struct block *block, uint32_t first);

/* Whether its accesses are in that cost. */
static inline bool has_fixed_accesses(const struct instruction *instruction)
{
    return (instruction->traits & (TRAIT_PREDICATED | TRAIT_BULK)) == 0;
}

/* What one with TRAIT_PREDICATED costs besides, if its condition holds. */
static inline struct fuel block_predicated_cost(const struct instruction *instruction)
{
    struct fuel cost = {{0, 0}};
    fuel_add(&cost, FUEL_CALLS, (instruction->events >> PMUSIM_CALLS) & 1);
    fuel_add(&cost, FUEL_RETURNS, (instruction->events >> PMUSIM_RETURNS) & 1);
    fuel_add(&cost, FUEL_LOADS, instruction->loads);
    fuel_add(&cost, FUEL_STORES, instruction->stores);
    return cost;
}

/* The bytes from a branch to where it goes if it is not taken, and where a call comes back. */
static inline uint32_t branch_span(const struct instruction *branch)
{
    return (branch->traits & TRAIT_DELAYED) ? 2U * branch->size : branch->size;
}

/* The instruction that starts at `pc`, or NULL. */
const struct instruction *block_instruction_at(const struct block *block, uint64_t pc);

/* A zeroed block, which joins the list with block_list_add. NULL if there is no room. */
struct block *block_list_make(struct block_list *list);
void block_list_add(struct block_list *list, const struct block *block);
void block_list_free(struct block_list *list);
void block_list_clear(struct block_list *list);

#endif
