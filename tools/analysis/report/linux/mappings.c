#include "tools/analysis/report/linux/mappings.h"

#include <stdlib.h>
#include <string.h>

/* The index of the first mapping that ends above the address. */
static size_t search(const struct mappings *mappings, uint64_t address)
{
    size_t low = 0;
    for (size_t high = mappings->count; low < high;) {
        size_t middle = low + (high - low) / 2;
        if (mappings->all[middle].end <= address) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    return low;
}

static void insert(struct mappings *mappings, struct mapping mapping)
{
    size_t index = search(mappings, mapping.start);
    mappings->all = must(reallocarray(mappings->all, mappings->count + 1, sizeof mapping));
    memmove(&mappings->all[index + 1], &mappings->all[index],
            (mappings->count++ - index) * sizeof mapping);
    mappings->all[index] = mapping;
}

void mappings_remove(struct mappings *mappings, uint64_t start, uint64_t end)
{
    for (size_t i = search(mappings, start); i < mappings->count && mappings->all[i].start < end;
         i = search(mappings, start)) {
        struct mapping below = mappings->all[i];
        struct mapping above = below;
        memmove(&mappings->all[i], &mappings->all[i + 1], (--mappings->count - i) * sizeof below);
        below.end = start;
        above.start = end;
        if (below.start < below.end) {
            insert(mappings, below);
        }
        if (above.start < above.end) {
            insert(mappings, above);
        }
    }
}

void mappings_add(struct mappings *mappings, struct mapping mapping)
{
    if (mapping.start < mapping.end) {
        mappings_remove(mappings, mapping.start, mapping.end);
        insert(mappings, mapping);
    }
}

struct mapping *mappings_at(const struct mappings *mappings, uint64_t address)
{
    size_t index = search(mappings, address);
    return index < mappings->count && mappings->all[index].start <= address ? &mappings->all[index]
                                                                            : NULL;
}

struct mappings mappings_copy(const struct mappings *mappings)
{
    struct mappings copy = {0};
    for (size_t i = 0; i < mappings->count; i++) {
        insert(&copy, mappings->all[i]);
    }
    return copy;
}

void mappings_clear(struct mappings *mappings)
{
    free(mappings->all);
    *mappings = (struct mappings){0};
}
