/* A hash map whose values are pointers. The keys of one map are either pairs of numbers or names.
 *
 * The profiler looks up a key at many of the guest's calls, so the keys lie in one array, with
 * linear probing. uthash, which follows pointers to its keys, is slower on that path. */
#ifndef COMMON_MAP_H
#define COMMON_MAP_H

#include <stddef.h>
#include <stdint.h>

struct map_slot {
    uint64_t first; /* or the hash of `name` */
    union {
        uint64_t second;
        const char *name;
    };
    void *value; /* NULL in a free slot */
};

/* It starts as {0}. To visit every value, go through the slots. */
struct map {
    struct map_slot *slots;
    size_t size; /* a power of two, or 0 */
    size_t used;
};

/* These return a key's value, or NULL if it has none. */
void *map_get(const struct map *map, uint64_t first, uint64_t second);
void *map_get_named(const struct map *map, const char *name);

/* These return where a key's value is kept, or NULL if memory has run out. If the place holds NULL,
 * the key is new, and the caller must store a value there before the map is used again. A name is
 * not copied, so it has to last as long as the map. */
void **map_place(struct map *map, uint64_t first, uint64_t second);
void **map_place_named(struct map *map, const char *name);

/* The names and the values stay the caller's. */
void map_free(struct map *map);

/* Frees each value too. */
void map_free_with_values(struct map *map);

#endif
