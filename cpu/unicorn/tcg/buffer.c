#include "cpu/unicorn/tcg/buffer.h"

enum { MOST_BYTES_FOR_A_BLOCK = 2 << 20 };

void buffer_empty(struct buffer *buffer)
{
    *buffer = (struct buffer){.tcg = buffer->tcg, .start = buffer->start, .hot = buffer->start};
    buffer->tcg->cold_ptr = (tcg_insn_unit *)(buffer->start + BUFFER_PART_BYTES);
    buffer->data = buffer->start + 2 * BUFFER_PART_BYTES;
}

bool buffer_has_room(const struct buffer *buffer)
{
    const uint8_t *end = buffer->start + BUFFER_PART_BYTES - MOST_BYTES_FOR_A_BLOCK;
    return buffer->hot < end && (uint8_t *)buffer->tcg->cold_ptr < end + BUFFER_PART_BYTES &&
           buffer->data < end + BUFFER_PART_BYTES + BUFFER_DATA_BYTES &&
           buffer->jump_table_count < MAX_JUMP_TABLES;
}

static void *take(struct buffer *buffer, size_t size)
{
    buffer->data += size;
    return buffer->data - size;
}

const void *buffer_keep(struct buffer *buffer, const void *bytes, size_t size)
{
    return memcpy(take(buffer, ROUND_UP(size, sizeof(struct lanes))), bytes, size);
}

const struct lanes *buffer_cost(struct buffer *buffer, struct lanes cost)
{
    uint64_t hash = (cost.words[0] + 5 * cost.words[1]) * 0x9e3779b97f4a7c15;
    const struct lanes **known = &buffer->costs[(hash >> 48) % KNOWN_COSTS];
    if (*known == NULL || memcmp(*known, &cost, sizeof cost) != 0) {
        *known = buffer_keep(buffer, &cost, sizeof cost);
    }
    return *known;
}

const void **buffer_jump_table(struct buffer *buffer, const struct block_key *key)
{
    uint32_t flags = key->flags & ~(uint32_t)FRONTEND_JUMP_FLAGS;
    struct jump_table *table = buffer->jump_tables;
    for (; table < buffer->jump_tables + buffer->jump_table_count; table++) {
        if (table->key.flags == flags && table->key.segment == key->segment &&
            table->key.level == key->level && table->key.mode == key->mode &&
            table->key.owner == key->owner) {
            return table->slots;
        }
    }
    buffer->jump_table_count++;
    *table = (struct jump_table){*key, take(buffer, JUMP_TABLE_SIZE * sizeof *table->slots)};
    table->key.flags = flags;
    for (size_t i = 0; i < JUMP_TABLE_SIZE; i++) {
        table->slots[i] = buffer->tcg->code_gen_epilogue;
    }
    return table->slots;
}
