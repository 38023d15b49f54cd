#include "cpu/timing/cache.h"

#include <string.h>

void cache_shape(struct cache *cache, const struct cache_config *config)
{
    *cache = (struct cache){0};
    if (config->bytes == 0) {
        return;
    }
    uint32_t sets = config->bytes / config->line_bytes / config->ways;
    cache->ways = config->ways;
    cache->line_shift = (uint32_t)__builtin_ctz(config->line_bytes);
    cache->bank_sets = config->has_two_banks ? sets : 0;
    cache->slot_count = (sets + cache->bank_sets) * config->ways;

    uint32_t bits = config->set_bits != 0 ? config->set_bits >> cache->line_shift : sets - 1;
    cache->low_mask = bits & ~(bits + 1);
    cache->high_mask = bits & ~cache->low_mask;
    if (cache->high_mask != 0) {
        cache->high_shift =
            (uint32_t)(__builtin_ctz(cache->high_mask) - __builtin_popcount(cache->low_mask));
    }
}

uint64_t cache_fill(const struct cache *cache, uint64_t *set, uint64_t slot)
{
    uint64_t victim = set[cache->ways - 1];
    memmove(set + 1, set, (cache->ways - 1) * sizeof *set);
    set[0] = slot;
    return victim;
}

uint64_t cache_remove(const struct cache *cache, uint64_t address)
{
    uint64_t removed = 0;
    for (uint32_t bank = 0; bank < 2; bank++) {
        uint64_t *set = cache_set(cache, address, bank != 0);
        if (cache_touch(cache, set, cache_slot_for(cache, address))) {
            removed |= set[0];
            memmove(set, set + 1, (cache->ways - 1) * sizeof *set);
            set[cache->ways - 1] = 0;
        }
    }
    return removed;
}

void cache_clear(const struct cache *cache)
{
    memset(cache->slots, 0, cache->slot_count * sizeof *cache->slots);
}
