/* Decoding, and the cache of decoded blocks. A block lies within one page, and belongs to it. */
#ifndef CPU_INTERPRETER_BLOCKS_H
#define CPU_INTERPRETER_BLOCKS_H

#include "cpu/core/following.h"
#include "cpu/interpreter/op.h"
#include "cpu/interpreter/pages.h"
#include "pmusim/bus.h"

struct interpreter_block {
    uint64_t key; /* its address, and the `context` in which it was last found to be mapped */
    struct lanes cost;
    uint32_t pc;
    uint32_t last_pc;
    uint32_t count;
    uint8_t mode;
    bool must_step;
    struct interpreter_mapping mapping;
    struct followed_block followed;
    struct interpreter_instruction *instructions;
    struct interpreter_block *next_in_page;
    struct op ops[]; /* the last one leaves for the address after the block */
};

enum { BLOCK_SLOTS = 1 << 17 };

struct code_page;

struct blocks {
    uint64_t context; /* in bits 32 to 62: the mode, and a count of changes to the mappings */

    /* A block is stepped if an instruction in it has one of these events, or is not what the block
     * budget assumes in one of these attributes. */
    pmusim_event_set stepped_events;
    pmusim_attributes stepped_attributes;

    uint64_t drops; /* how often blocks have been freed */
    uint64_t op_count;
    struct code_page **pages[PMUSIM_MAX_BANKS];
    struct code_page *newest_page;
    struct interpreter_block *no_block;
    struct interpreter_block *recent[BLOCK_SLOTS];
};

static inline uint32_t block_slot(uint64_t pc)
{
    return (uint32_t)pc / 2 % BLOCK_SLOTS;
}

bool blocks_open(struct interpreter *interpreter);
void blocks_close(struct interpreter *interpreter);

/* Decodes one instruction and completes its description. It needs more bytes than it was given if
 * its size says so. */
void blocks_decode(struct interpreter *interpreter, uint32_t pc, const uint8_t *bytes,
                   uint32_t available, struct interpreter_decoded *decoded);

/* The op that leaves a block at its end. */
struct op blocks_exit_to(uint32_t pc);

/* The block at `pc`. NULL if that instruction cannot be fetched or crosses a page. */
struct interpreter_block *blocks_find(struct interpreter *interpreter, uint32_t pc);

/* The cost of the instructions from the one at `pc` to the end. */
struct lanes blocks_cost_from(const struct interpreter *interpreter,
                              const struct interpreter_block *block, uint32_t pc);

/* Makes blocks_find check each block's mapping and work out its cost again before it next runs. */
void blocks_invalidate_keys(struct interpreter *interpreter);
void blocks_set_mode(struct interpreter *interpreter);

bool blocks_page_has_code(struct interpreter *interpreter, uint32_t physical);
bool blocks_cover(struct interpreter *interpreter, uint32_t physical, uint32_t size);
void blocks_drop_page(struct interpreter *interpreter, uint32_t physical);
void blocks_drop_all(struct interpreter *interpreter);

#endif
