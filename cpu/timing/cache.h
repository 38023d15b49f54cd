/* A set-associative array with least-recently-used replacement: a cache or a TLB. */
#ifndef CPU_TIMING_CACHE_H
#define CPU_TIMING_CACHE_H

#include "cpu/timing/config.h"

#include <stddef.h>

/* A slot holds a line's number above these flags, or 0 if it is empty. The slots of a set are in
 * order of use, the latest first. */
enum { SLOT_VALID = 1, SLOT_DIRTY = 2, SLOT_FLAG_BITS = 2 };

struct cache {
    uint64_t *slots;
    uint32_t slot_count;
    uint32_t ways;
    uint32_t line_shift;

    /* A set's index is made of two runs of bits of the line number. The shift joins them. */
    uint32_t low_mask;
    uint32_t high_mask;
    uint32_t high_shift;

    uint32_t bank_sets; /* the index of bank B's first set */
};

/* Sets the geometry. The caller then points `slots` at `slot_count` zeros. */
void cache_shape(struct cache *cache, const struct cache_config *config);

static inline uint64_t cache_slot_for(const struct cache *cache, uint64_t address)
{
    return address >> cache->line_shift << SLOT_FLAG_BITS | SLOT_VALID;
}

static inline uint64_t cache_address_in(const struct cache *cache, uint64_t slot)
{
    return slot >> SLOT_FLAG_BITS << cache->line_shift;
}

static inline uint64_t *cache_set(const struct cache *cache, uint64_t address, bool bank_b)
{
    uint64_t line = address >> cache->line_shift;
    size_t set = (line & cache->low_mask) | (line & cache->high_mask) >> cache->high_shift;
    return cache->slots + (set + (bank_b ? cache->bank_sets : 0)) * cache->ways;
}

/* Looks for `slot`, ignoring its dirty bit. If it is there, it moves to the front. */
static inline bool cache_touch(const struct cache *cache, uint64_t *set, uint64_t slot)
{
    for (uint32_t way = 0; way < cache->ways; way++) {
        if ((set[way] | SLOT_DIRTY) == (slot | SLOT_DIRTY)) {
            uint64_t carried = set[way] | slot;
            for (uint32_t i = 0; i <= way; i++) {
                uint64_t displaced = set[i];
                set[i] = carried;
                carried = displaced;
            }
            return true;
        }
    }
    return false;
}

/* Where the set holds the line of `slot`, or NULL. This does not count as a use. */
static inline uint64_t *cache_find(const struct cache *cache, uint64_t *set, uint64_t slot)
{
    for (uint32_t way = 0; way < cache->ways; way++) {
        if ((set[way] | SLOT_DIRTY) == (slot | SLOT_DIRTY)) {
            return &set[way];
        }
    }
    return NULL;
}

/* Puts `slot` at the front, and returns the one that falls out. */
uint64_t cache_fill(const struct cache *cache, uint64_t *set, uint64_t slot);

/* Takes the line that holds `address` out of either bank, and returns its slot, or 0. */
uint64_t cache_remove(const struct cache *cache, uint64_t address);

void cache_clear(const struct cache *cache);

#endif
