#include "tools/analysis/report/sorting.h"

#include "tools/support/text.h"

#include <stdlib.h>

enum { DIGIT_BITS = 11, DIGITS = 1 << DIGIT_BITS };

struct keyed {
    uint64_t key;
    void *item;
};

static void sort_by_digit(const struct keyed *from, struct keyed *to, size_t count, uint32_t shift)
{
    size_t starts[DIGITS + 1] = {0};
    for (size_t i = 0; i < count; i++) {
        starts[(from[i].key >> shift) % DIGITS + 1]++;
    }
    for (size_t digit = 1; digit < DIGITS; digit++) {
        starts[digit] += starts[digit - 1];
    }
    for (size_t i = 0; i < count; i++) {
        to[starts[(from[i].key >> shift) % DIGITS]++] = from[i];
    }
}

void sort_by_key(void *pointers, size_t count, uint64_t (*key_of)(const void *item))
{
    void **items = pointers;
    struct keyed *both = must(calloc(2 * count + 1, sizeof *both));
    struct keyed *sorted = both;
    uint64_t differing = 0;
    for (size_t i = 0; i < count; i++) {
        sorted[i] = (struct keyed){key_of(items[i]), items[i]};
        differing |= sorted[i].key ^ sorted[0].key;
    }
    while (differing != 0) {
        uint32_t shift = (uint32_t)__builtin_ctzll(differing);
        struct keyed *other = sorted == both ? both + count : both;
        sort_by_digit(sorted, other, count, shift);
        sorted = other;
        differing &= ~((uint64_t)(DIGITS - 1) << shift);
    }
    for (size_t i = 0; i < count; i++) {
        items[i] = sorted[i].item;
    }
    free(both);
}
