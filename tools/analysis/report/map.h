/* A hash table from a pair of numbers to a pointer. */
#ifndef TOOLS_ANALYSIS_REPORT_MAP_H
#define TOOLS_ANALYSIS_REPORT_MAP_H

#include <stddef.h>
#include <stdint.h>

/* It starts as {0}. */
struct map {
    struct map_slot *slots;
    size_t size;
    size_t used;
};

/* The place of a key's value, good until the next call. If that holds NULL, the caller sets it. */
void **map_place(struct map *map, uint64_t first, uint64_t second);

void map_free(struct map *map);

#endif
