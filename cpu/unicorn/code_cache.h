/* The blocks that have been translated, and the links between them. All the CPUs of a machine share
 * them. */
#ifndef CPU_UNICORN_CODE_CACHE_H
#define CPU_UNICORN_CODE_CACHE_H

#include "cpu/unicorn/target.h"

#include <string.h>

enum { CODE_CACHE_BUCKET_BITS = 17 };

enum { MOST_CHECKED_PCS = 32 };

struct code_cache {
    struct target *target;
    struct block **buckets;
    struct block **numbered; /* by their numbers, which is also by the address of their code */
    uint32_t count;
    uint8_t *arena; /* holds the blocks and all that they point to */
    size_t arena_used;
    bool is_full;
    struct block *last_found; /* or NULL */

    /* See translate_check_at. Emptying the cache keeps these. */
    uint64_t checked_pcs[MOST_CHECKED_PCS];
    uint32_t checked_count;
};

bool code_cache_open(struct code_cache *cache, struct target *target);
void code_cache_close(struct code_cache *cache);

/* Whether a block of any size can be added. If so, none of the calls that add it can fail. */
static inline bool code_cache_has_room(const struct code_cache *cache)
{
    return !cache->is_full;
}

void code_cache_empty(struct code_cache *cache);

/* Zeroed memory that lasts until the cache is emptied. */
void *code_cache_allocate(struct code_cache *cache, size_t size);

/* Makes a block known by its number, which is one more than `count`, and by its key. */
void code_cache_add(struct code_cache *cache, struct block *block);

/* Makes the block unreachable by look-ups and jumps. If it is running, it can still finish. */
void code_cache_drop(struct code_cache *cache, struct block *block);

void code_cache_link(struct code_cache *cache, struct link *link, struct block *block);
void code_cache_unlink(struct code_cache *cache, struct block *block);

/* The block whose host code holds this address. */
const struct block *code_cache_block_at(const struct code_cache *cache, uintptr_t host_pc);

static inline struct block **code_cache_bucket(const struct code_cache *cache,
                                               const struct block_key *key, const uint8_t *bytes)
{
    uint64_t hash = (key->pc * 2 + key->is_step + ((uint64_t)key->owner << 32) + (uintptr_t)bytes) *
                    0x9e3779b97f4a7c15;
    return &cache->buckets[hash >> (64 - CODE_CACHE_BUCKET_BITS)];
}

static inline struct block *code_cache_find(const struct code_cache *cache,
                                            const struct block_key *key, const uint8_t *bytes)
{
    struct block *block = *code_cache_bucket(cache, key, bytes);
    while (block != NULL && (block->bytes != bytes || !block_has_key(block, key))) {
        block = block->next;
    }
    return block;
}

#endif
