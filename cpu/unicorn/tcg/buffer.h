/* Unicorn's buffer, in three parts: the code that usually runs, the code that rarely does, and the
 * constants and tables that both use. */
#ifndef CPU_UNICORN_TCG_BUFFER_H
#define CPU_UNICORN_TCG_BUFFER_H

#include "cpu/unicorn/tcg/frontend.h"

enum {
    BUFFER_PART_BYTES = 64 << 20, /* of address space; pages are touched as they are used */
    BUFFER_DATA_BYTES = 4 * BUFFER_PART_BYTES,

    /* Linux aligns a mapping of whole huge pages, so that every run touches as many of them. */
    BUFFER_BYTES = 2 * BUFFER_PART_BYTES + BUFFER_DATA_BYTES + (2 << 20),
    JUMP_TABLE_SIZE = 1 << 16,
    MAX_JUMP_TABLES = 448, /* several for each CPU that has translations of its own */
    KNOWN_COSTS = 4096,
};

struct buffer {
    TCGContext *tcg;
    uint8_t *start;
    uint8_t *hot;
    uint8_t *data;

    /* An indirect jump changes nothing of a block's key but the PC, so each other part of it has a
     * table. A slot holds the code of a block, or else the exit. */
    struct jump_table {
        struct block_key key;
        const void **slots;
    } jump_tables[MAX_JUMP_TABLES];
    uint32_t jump_table_count;

    const struct lanes *costs[KNOWN_COSTS]; /* by their hash, so that blocks share them */
};

#define buffer_empty PER_TARGET(buffer_empty)
#define buffer_has_room PER_TARGET(buffer_has_room)
#define buffer_keep PER_TARGET(buffer_keep)
#define buffer_cost PER_TARGET(buffer_cost)
#define buffer_jump_table PER_TARGET(buffer_jump_table)

/* Discards all code and tables. The caller must have set `tcg` and `start`. */
void buffer_empty(struct buffer *buffer);
bool buffer_has_room(const struct buffer *buffer);

/* Returns a copy that lasts as long as the code, and is aligned for a vector load. */
const void *buffer_keep(struct buffer *buffer, const void *bytes, size_t size);

const struct lanes *buffer_cost(struct buffer *buffer, struct lanes cost);
const void **buffer_jump_table(struct buffer *buffer, const struct block_key *key);

#endif
