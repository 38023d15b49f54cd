#include "common/map.h"

#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <xxhash.h>

enum { FIRST_SIZE = 256, HUGE_PAGE_BYTES = 2 << 20 };

static struct map_slot pair_key(uint64_t first, uint64_t second)
{
    return (struct map_slot){.first = first, .second = second};
}

static struct map_slot name_key(const char *name)
{
    return (struct map_slot){.first = XXH3_64bits(name, strlen(name)), .name = name};
}

/* Returns the key's slot, or the free one that it would take. The map must have slots. */
static inline struct map_slot *find(const struct map *map, struct map_slot key, bool is_named)
{
    const uint64_t golden_ratio = 0x9e3779b97f4a7c15;
    uint64_t hash = is_named ? key.first : (key.first * golden_ratio + key.second) * golden_ratio;
    for (size_t index = (size_t)(hash >> 32);; index++) {
        struct map_slot *slot = &map->slots[index & (map->size - 1)];
        if (slot->value == NULL ||
            (slot->first == key.first &&
             (is_named ? strcmp(slot->name, key.name) == 0 : slot->second == key.second))) {
            return slot;
        }
    }
}

/* Nearly every look-up in a large map would miss the host's TLB. */
static void use_huge_pages(void *slots, size_t size)
{
    if (size >= 2 * HUGE_PAGE_BYTES) {
        size_t skipped = -(uintptr_t)slots % HUGE_PAGE_BYTES;
        madvise((char *)slots + skipped, size - skipped, MADV_HUGEPAGE);
    }
}

static bool grow(struct map *map, bool is_named)
{
    struct map larger = {.size = map->size != 0 ? 2 * map->size : FIRST_SIZE, .used = map->used};
    larger.slots = calloc(larger.size, sizeof larger.slots[0]);
    if (larger.slots == NULL) {
        return false;
    }
    use_huge_pages(larger.slots, larger.size * sizeof larger.slots[0]);
    for (size_t i = 0; i < map->size; i++) {
        if (map->slots[i].value != NULL) {
            *find(&larger, map->slots[i], is_named) = map->slots[i];
        }
    }
    free(map->slots);
    *map = larger;
    return true;
}

/* The map is kept at most half full, so that probes are short. */
static inline void **place(struct map *map, struct map_slot key, bool is_named)
{
    if (2 * map->used >= map->size && !grow(map, is_named)) {
        return NULL;
    }
    struct map_slot *slot = find(map, key, is_named);
    if (slot->value == NULL) {
        *slot = key;
        map->used++;
    }
    return &slot->value;
}

void *map_get(const struct map *map, uint64_t first, uint64_t second)
{
    return map->size != 0 ? find(map, pair_key(first, second), false)->value : NULL;
}

void *map_get_named(const struct map *map, const char *name)
{
    return map->size != 0 ? find(map, name_key(name), true)->value : NULL;
}

void **map_place(struct map *map, uint64_t first, uint64_t second)
{
    return place(map, pair_key(first, second), false);
}

void **map_place_named(struct map *map, const char *name)
{
    return place(map, name_key(name), true);
}

void map_free(struct map *map)
{
    free(map->slots);
}

void map_free_with_values(struct map *map)
{
    for (size_t i = 0; i < map->size; i++) {
        free(map->slots[i].value);
    }
    map_free(map);
}
