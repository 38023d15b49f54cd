#include "tools/analysis/report/tallies.h"

#include <assert.h>
#include <stdlib.h>
#include <sys/mman.h>

enum {
    TALLY_COUNT = 2 * PMUSIM_ROW_LENGTH,
    ARRAY_BYTES = TALLY_COUNT * sizeof(struct pmusim_tally),
    SPARE_ROWS = 16,
};

static_assert((uint64_t)ROW_STRIDE * ROW_STRIDE_INVERSE % PMUSIM_ROW_LENGTH == 1,
              "a row's place gives its number");

void tallies_open(struct tallies *tallies, tally_taker *take, void *context)
{
    void *array =
        mmap(NULL, ARRAY_BYTES, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    *tallies = (struct tallies){
        .array = must(array != MAP_FAILED ? array : NULL),
        .used = must(malloc(TALLY_COUNT * sizeof tallies->used[0])),
        .owners = must(malloc(PMUSIM_ROW_LENGTH * sizeof tallies->owners[0])),
        .take = take,
        .context = context,
    };
    madvise(array, ARRAY_BYTES, MADV_HUGEPAGE);
}

void tallies_free(struct tallies *tallies)
{
    munmap(tallies->array, ARRAY_BYTES);
    free(tallies->used);
    free(tallies->owners);
    map_free(&tallies->rows);
}

struct pmusim_tally *tallies_row(struct tallies *tallies, struct row_owner owner)
{
    size_t number = tallies->rows.used;
    void **place =
        must(map_place(&tallies->rows, (uintptr_t)owner.caller, (uintptr_t)owner.context));
    if (*place == NULL) {
        tallies->owners[number] = owner;
        *place = &tallies->array[number * ROW_STRIDE % PMUSIM_ROW_LENGTH];
    }
    return *place;
}

static void take(struct tallies *tallies, const struct pmusim_tally *tally)
{
    tallies->take(tallies->context, tally->edge,
                  tallies_owner(tallies, tally - tally->edge % PMUSIM_ROW_LENGTH), tally->runs);
}

struct pmusim_tally *tallies_claim(struct tallies *tallies, struct pmusim_tally *row, uint32_t edge)
{
    struct pmusim_tally *tally = &row[edge % PMUSIM_ROW_LENGTH];
    if (tally->edge == edge) {
        return tally;
    }
    if (tally->edge != 0) {
        take(tallies, tally);
    } else {
        tallies->used[tallies->used_count++] = (uint32_t)(tally - tallies->array);
    }
    *tally = (struct pmusim_tally){.edge = edge, .frame_size = UINT32_MAX};
    return tally;
}

void tallies_empty(struct tallies *tallies)
{
    for (size_t i = 0; i < tallies->used_count; i++) {
        struct pmusim_tally *tally = &tallies->array[tallies->used[i]];
        take(tallies, tally);
        tally->edge = 0;
    }
    tallies->used_count = 0;
}

bool tallies_lack_rows(const struct tallies *tallies)
{
    return tallies->rows.used + SPARE_ROWS > PMUSIM_ROW_LENGTH;
}

void tallies_start_over(struct tallies *tallies)
{
    tallies_empty(tallies);
    map_free(&tallies->rows);
    tallies->rows = (struct map){0};
}
