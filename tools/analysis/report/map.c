#include "tools/analysis/report/map.h"

#include "tools/support/text.h"

#include <stdlib.h>

struct map_slot {
    uint64_t first;
    uint64_t second;
    void *value;
};

static struct map_slot *slot_for(const struct map *map, uint64_t first, uint64_t second)
{
    const uint64_t spread = 0x9e3779b97f4a7c15;
    size_t index = (size_t)((first * spread + second) * spread >> 32);
    for (;; index++) {
        struct map_slot *slot = &map->slots[index & (map->size - 1)];
        if (slot->value == NULL || (slot->first == first && slot->second == second)) {
            return slot;
        }
    }
}

static void grow(struct map *map)
{
    struct map old = *map;
    map->size = old.size != 0 ? 2 * old.size : 256;
    map->slots = must(calloc(map->size, sizeof map->slots[0]));
    for (size_t i = 0; i < old.size; i++) {
        if (old.slots[i].value != NULL) {
            *slot_for(map, old.slots[i].first, old.slots[i].second) = old.slots[i];
        }
    }
    free(old.slots);
}

void **map_place(struct map *map, uint64_t first, uint64_t second)
{
    if (2 * map->used >= map->size) {
        grow(map);
    }
    struct map_slot *slot = slot_for(map, first, second);
    map->used += slot->value == NULL;
    slot->first = first;
    slot->second = second;
    return &slot->value;
}

void map_free(struct map *map)
{
    free(map->slots);
}
