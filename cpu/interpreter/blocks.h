/* Decoding, and the cache of decoded blocks. A block lies within one page, and belongs to it. */
#ifndef CPU_INTERPRETER_BLOCKS_H
#define CPU_INTERPRETER_BLOCKS_H

#include "cpu/core/following.h"
#include "cpu/interpreter/op.h"
#include "cpu/interpreter/pages.h"
#include "pmusim/bus.h"

struct native_block {
    uint64_t key; /* its address, and the `context` in which it was last found to be mapped */
    struct fuel cost;
    uint32_t pc;
    uint32_t last_pc;
    uint32_t count;
    uint8_t mode;
    bool must_step;
    struct native_mapping mapping;
    struct passage passage;
    struct native_instruction *instructions;
    struct native_block *next_in_page;
    struct op ops[]; /* the last one leaves for the address after the block */
};

enum { BLOCK_SLOTS = 1 << 17 };

struct code_page;

struct blocks {
    uint64_t context; /* in bits 32 to 62: the mode, and a count of changes to the mappings */
    pmusim_event_set priced_for;
    uint64_t drops; /* how often blocks have been freed */
    uint64_t op_count;
    struct code_page **pages[PMUSIM_MAX_BANKS];
    struct code_page *newest_page;
    struct native_block *no_block;
    struct native_block *recent[BLOCK_SLOTS];
};

static inline uint32_t block_slot(uint64_t pc)
{
    return (uint32_t)pc / 2 % BLOCK_SLOTS;
}

bool blocks_open(struct native *native);
void blocks_close(struct native *native);

/* Decodes one instruction and completes its description. It needs more bytes than it was given if
 * its size says so. */
void blocks_decode(struct native *native, uint32_t pc, const uint8_t *bytes, uint32_t available,
                   struct native_decoded *decoded);

/* The op that leaves a block at its end. */
struct op blocks_exit_to(uint32_t pc);

/* The block at `pc`. NULL if that instruction cannot be fetched or crosses a page. */
struct native_block *blocks_find(struct native *native, uint32_t pc);

/* The cost of the instructions from the one at `pc` to the end. */
struct fuel blocks_cost_from(const struct native *native, const struct native_block *block,
                             uint32_t pc);

/* Makes every block check its mapping and its price before it next runs. */
void blocks_doubt(struct native *native);
void blocks_set_mode(struct native *native);

bool blocks_page_has_code(struct native *native, uint32_t physical);
bool blocks_cover(struct native *native, uint32_t physical, uint32_t size);
void blocks_drop_page(struct native *native, uint32_t physical);
void blocks_drop_all(struct native *native);

#endif
