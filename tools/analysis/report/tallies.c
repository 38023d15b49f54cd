#include "tools/analysis/report/tallies.h"

#include <assert.h>

enum { TALLY_COUNT = 2 * PMUSIM_ROW_LENGTH, SPARE_ROWS = 16 };

static_assert((uint64_t)ROW_STRIDE * ROW_STRIDE_INVERSE % PMUSIM_ROW_LENGTH == 1,
              "a row's place gives its number");

struct tally_memory {
    struct pmusim_tally array[TALLY_COUNT];
    struct leaf *leaves[TALLY_COUNT];
    uint32_t used[TALLY_COUNT];
    struct row_owner owners[PMUSIM_ROW_LENGTH];
};

void tallies_open(struct tallies *tallies, bool is_large, tally_taker *take, void *context)
{
    *tallies = (struct tallies){.arena.is_large = is_large, .take = take, .context = context};
    struct tally_memory *memory = arena_allocate(&tallies->arena, sizeof *memory);
    tallies->array = memory->array;
    tallies->leaves = memory->leaves;
    tallies->used = memory->used;
    tallies->owners = memory->owners;
}

void tallies_free(struct tallies *tallies)
{
    arena_free(&tallies->arena);
    map_free(&tallies->rows);
    tallies->rows = (struct map){0};
}

static struct pmusim_tally *row_at(const struct tallies *tallies, size_t number)
{
    return &tallies->array[number * ROW_STRIDE % PMUSIM_ROW_LENGTH];
}

static struct pmusim_tally *add_row(struct tallies *tallies, struct row_owner owner)
{
    tallies->owners[tallies->row_count] = owner;
    return row_at(tallies, tallies->row_count++);
}

struct pmusim_tally *tallies_row(struct tallies *tallies, struct row_owner owner)
{
    uint32_t first = owner.caller->first_row;
    if (first >= tallies->row_count || tallies->owners[first].caller != owner.caller) {
        owner.caller->first_row = tallies->row_count;
        return add_row(tallies, owner);
    }
    if (tallies->owners[first].context == owner.context) {
        return row_at(tallies, first);
    }
    void **place =
        must(map_place(&tallies->rows, (uintptr_t)owner.caller, (uintptr_t)owner.context));
    return *place != NULL ? *place : (*place = add_row(tallies, owner));
}

static void take_batch(struct tallies *tallies)
{
    tallies->take(tallies->context, tallies->batch, tallies->batch_count);
    tallies->batch_count = 0;
}

static void take(struct tallies *tallies, size_t place)
{
    const struct pmusim_tally *tally = &tallies->array[place];
    tallies->batch[tallies->batch_count++] =
        (struct tallied){tallies->leaves[place], tally->edge, tally->runs};
    if (tallies->batch_count == TALLY_BATCH) {
        take_batch(tallies);
    }
}

struct pmusim_tally *tallies_claim(struct tallies *tallies, struct pmusim_tally *row, uint32_t edge,
                                   struct leaf *leaf)
{
    struct pmusim_tally *tally = &row[edge % PMUSIM_ROW_LENGTH];
    size_t place = (size_t)(tally - tallies->array);
    if (tally->edge == edge) {
        return tally;
    }
    if (tally->edge != 0) {
        take(tallies, place);
    } else {
        tallies->used[tallies->used_count++] = (uint32_t)place;
    }
    tallies->leaves[place] = leaf;
    *tally = (struct pmusim_tally){.edge = edge, .frame_size = UINT32_MAX};
    return tally;
}

void tallies_empty(struct tallies *tallies)
{
    for (size_t i = 0; i < tallies->used_count; i++) {
        take(tallies, tallies->used[i]);
        tallies->array[tallies->used[i]].edge = 0;
    }
    tallies->used_count = 0;
    take_batch(tallies);
}

bool tallies_lack_rows(const struct tallies *tallies)
{
    return tallies->row_count + SPARE_ROWS > PMUSIM_ROW_LENGTH;
}

void tallies_start_over(struct tallies *tallies)
{
    tallies_empty(tallies);
    map_free(&tallies->rows);
    tallies->rows = (struct map){0};
    tallies->row_count = 0;
}
