/* Usage: working_sets matrix-int|matrix-double|hash-table
 *
 * Linux programs whose data is spread over many pages. Each prints a sum of its results. */
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { SIDE = 512, TABLE_BYTES = 256 << 20 };

struct slot {
    uint64_t key; /* 0 if it is empty */
    uint64_t value;
};

enum { SLOTS = TABLE_BYTES / sizeof(struct slot), KEYS = SLOTS / 2 };

/* Different numbers give different results, and only 0 gives 0. */
static uint64_t mix(uint64_t number)
{
    number *= UINT64_C(0x9e3779b97f4a7c15);
    return number ^ number >> 32;
}

/* Multiplies a matrix by itself in the textbook's order, so the inner loop walks down a column. */
#define DEFINE_SQUARE(name, type)                                   \
    static type name(void)                                          \
    {                                                               \
        static type matrix[SIDE][SIDE];                             \
        static type square[SIDE][SIDE];                             \
        for (uint32_t i = 0; i < SIDE * SIDE; i++) {                \
            matrix[i / SIDE][i % SIDE] = (type)(mix(i) % 1000) / 7; \
        }                                                           \
        for (uint32_t row = 0; row < SIDE; row++) {                 \
            for (uint32_t column = 0; column < SIDE; column++) {    \
                type sum = 0;                                       \
                for (uint32_t i = 0; i < SIDE; i++) {               \
                    sum += matrix[row][i] * matrix[i][column];      \
                }                                                   \
                square[row][column] = sum;                          \
            }                                                       \
        }                                                           \
        type total = 0;                                             \
        for (uint32_t i = 0; i < SIDE * SIDE; i++) {                \
            total += square[i / SIDE][i % SIDE];                    \
        }                                                           \
        return total;                                               \
    }

DEFINE_SQUARE(square_integers, uint64_t)
DEFINE_SQUARE(square_doubles, double)

/* Returns the key's slot, or the empty one where it belongs. */
static struct slot *find(uint64_t key)
{
    static struct slot table[SLOTS];
    uint64_t index = mix(key) % SLOTS;
    while (table[index].key != key && table[index].key != 0) {
        index = (index + 1) % SLOTS;
    }
    return &table[index];
}

/* Fills half of the table, and then looks up as many keys, of which half are absent. */
static uint64_t use_hash_table(void)
{
    for (uint64_t i = 1; i <= KEYS; i++) {
        *find(mix(i)) = (struct slot){mix(i), i};
    }
    uint64_t total = 0;
    for (uint64_t i = 1; i <= KEYS; i++) {
        total += find(mix(2 * i))->value;
    }
    return total;
}

int main(int argc, char **argv)
{
    const char *name = argc == 2 ? argv[1] : "";
    if (strcmp(name, "matrix-int") == 0) {
        printf("%" PRIu64 "\n", square_integers());
    } else if (strcmp(name, "matrix-double") == 0) {
        printf("%a\n", square_doubles());
    } else if (strcmp(name, "hash-table") == 0) {
        printf("%" PRIu64 "\n", use_hash_table());
    } else {
        fputs("usage: working_sets matrix-int|matrix-double|hash-table\n", stderr);
        return EXIT_FAILURE;
    }
    return EXIT_SUCCESS;
}
