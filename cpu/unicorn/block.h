/* A block: instructions that run one after another, and their translation into host code.
 *
 * A block lies within one page, unless it is a single instruction that straddles two. */
#ifndef CPU_UNICORN_BLOCK_H
#define CPU_UNICORN_BLOCK_H

#include "cpu/core/following.h"
#include "cpu/unicorn/instruction.h"

enum { PAGE_BYTES = 4096, MAX_BLOCK_INSTRUCTIONS = 128 };

enum block_kind {
    BLOCK_WHOLE,  /* counts itself against the budget, and jumps on to other blocks */
    BLOCK_PREFIX, /* the start of a whole one, for when the budget ends inside that */
    BLOCK_STEP,   /* one instruction, which the engine counts in C */
};

/* What the generated code does besides counting, as a bit set. */
enum block_mode {
    MODE_PREDICTS = 1U << 0,         /* It trains the branch predictor. */
    MODE_REPORTS_BRANCHES = 1U << 1, /* It passes taken branches to the PMU, for LBR and BTS. */
    MODE_MODELS_MEMORY = 1U << 2,    /* It feeds the cache and TLB models. */
    MODE_FOLLOWED = 1U << 3,         /* It counts its runs for the profiler. */
    MODE_OBSERVED = 1U << 4,         /* It reports its instructions to an observer. */
};

/* All that a translation depends on, apart from the instructions' bytes. */
struct block_key {
    uint64_t pc;      /* linear */
    uint64_t segment; /* the base of x86's code segment */
    uint32_t flags;   /* Unicorn's own */
    uint8_t level;
    uint8_t mode;
    uint8_t owner; /* 0 if every CPU may run it; or else 1 more than the only one that may */
    bool is_user;  /* to the MMU */
    bool is_step;  /* it was looked up to be stepped */
};

/* A direct jump out of a block. It leads to its stub until it is linked to the block there. */
struct link {
    uint8_t *jump; /* NULL if the translator found that it is never reached */
    const void *stub;
    struct link *next; /* of those that lead to the same block */
    bool leaves_page;
};

/* A load or store in a block's generated code. In MODE_MODELS_MEMORY, site N writes its address to
 * `site_words[N]` of struct target_tables, for the test at the end of the block. */
struct access_site {
    uint8_t instruction;
    uint8_t size; /* If 0, the word instead says whether the instruction's condition held. */
    bool is_store;
};

struct engine;
struct reporter_plan;

struct block {
    struct block_key key;
    const uint8_t *bytes; /* in the guest's RAM */
    uint64_t physical;
    const uint8_t *second_page; /* where its one instruction goes on, or NULL */
    struct block *next;         /* in its hash bucket */
    struct block *successor;    /* the one that was looked up after it last time; or NULL */
    enum block_kind kind;
    bool is_dropped;
    uint32_t number; /* from 1, in the order of translation */

    /* A block has up to three entries. An indirect jump enters at `code`, which checks that the PC
     * is the block's own. A direct jump from another page enters at `far_entry`, which checks that
     * the block's page is still mapped. A jump within the page enters at `entry`. */
    const uint8_t *code;
    const void *far_entry; /* NULL until the block has been reached from another page */
    const uint8_t *entry;
    uint64_t page_tags[2];  /* the tlb_code_tag of each of its pages */
    const void **jump_slot; /* where indirect jumps look for it, or NULL */
    struct link links[2];
    struct link *incoming;

    uint32_t size;
    uint32_t count;
    struct instruction *instructions;
    const struct instruction *branch; /* that ends it, or whose delay slot does; or NULL */
    struct lanes cost;                /* as if every condition held */

    struct block **prefixes; /* by their length less 1; or NULL */

    struct engine *engine; /* that translated it, which is its owner if it has a mode */
    struct followed_block followed;
    uint32_t site_count;
    struct access_site *sites;
    struct reporter_plan *records;
};

/* How much of a range lies in its first page. */
static inline uint32_t size_in_page(uint64_t address, uint64_t size)
{
    uint32_t room = PAGE_BYTES - (uint32_t)(address % PAGE_BYTES);
    return size < room ? (uint32_t)size : room;
}

static inline bool block_has_key(const struct block *block, const struct block_key *key)
{
    const struct block_key *own = &block->key;
    return own->pc == key->pc && own->flags == key->flags && own->segment == key->segment &&
           own->level == key->level && own->mode == key->mode && own->owner == key->owner &&
           own->is_step == key->is_step;
}

static inline uint64_t block_pc_of(const struct block *block, const struct instruction *instruction)
{
    return block->key.pc + instruction->offset;
}

static inline const struct instruction *block_last(const struct block *block)
{
    return &block->instructions[block->count - 1];
}

/* The cost of the instructions from `first` up to `end`. */
static inline struct lanes block_cost(const struct block *block, uint32_t first, uint32_t end)
{
    struct lanes cost = {{0, 0}};
    for (const struct instruction *next = &block->instructions[first];
         next < &block->instructions[end]; next++) {
        lanes_add_instruction(&cost, block->key.level, next->events, next->loads, next->stores);
    }
    return cost;
}

#endif
