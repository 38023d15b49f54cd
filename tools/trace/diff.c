/* pmusim trace diff */
#include "common/number.h"
#include "pmusim/debug.h"
#include "tools/support/text.h"
#include "tools/trace/commands.h"
#include "tools/trace/print.h"
#include "tools/trace/replay.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum { SIDES = 2, COARSE_STRIDE = 1024 };

static const char marks[SIDES] = {'-', '+'};

/* The set-up. */

static bool diff_setups(const struct trace *const traces[SIDES])
{
    struct strings lines[SIDES] = {describe_setup(traces[0]), describe_setup(traces[1])};
    bool differ = false;
    for (size_t side = 0; side < SIDES; side++) {
        for (size_t i = 0; i < lines[side].count; i++) {
            if (!strings_contain(&lines[1 - side], lines[side].items[i])) {
                fputs(differ ? "" : "The set-ups differ:\n", stdout);
                printf("%c %s\n", marks[side], lines[side].items[i]);
                differ = true;
            }
        }
    }
    strings_free(&lines[0]);
    strings_free(&lines[1]);
    return differ;
}

/* The two runs, side by side. */

struct pair {
    struct replay replays[SIDES];
    struct pmusim *machines[SIDES]; /* NULL if this version cannot make it */
};

static void pair_create(struct pair *pair, const struct trace *const traces[SIDES])
{
    for (size_t side = 0; side < SIDES; side++) {
        replay_create(&pair->replays[side], traces[side], &(struct pmusim_options){0}, false,
                      &(struct pmusim_error){0});
        pair->machines[side] = pair->replays[side].history.machine;
    }
}

static void pair_destroy(struct pair *pair)
{
    replay_destroy(&pair->replays[0]);
    replay_destroy(&pair->replays[1]);
}

/* Runs both to a step. Returns the number of registers that then differ, and may print them. */
static uint32_t compare_at(struct pair *pair, uint64_t steps, bool prints)
{
    pmusim_run(pair->machines[0], steps);
    pmusim_run(pair->machines[1], steps);
    uint32_t count = 0;
    struct pmusim_register found[SIDES];
    for (size_t i = 0; pmusim_read_register(pair->machines[0], i, &found[0]) &&
                       pmusim_read_register(pair->machines[1], i, &found[1]);
         i++) {
        bool differs = memcmp(found[0].value, found[1].value, sizeof found[0].value) != 0;
        count += differs;
        for (size_t side = 0; prints && differs && side < SIDES; side++) {
            printf("%c %s = 0x%.0" PRIx64 "%0*" PRIx64 "\n", marks[side], found[side].name,
                   found[side].value[1], found[side].value[1] != 0 ? 16 : 1, found[side].value[0]);
        }
    }
    return count;
}

/* Returns the first multiple of `stride` after `from` at which they differ, or else `to`. */
static uint64_t search(struct pair *pair, uint64_t from, uint64_t to, uint64_t stride)
{
    while (from < to && compare_at(pair, from, false) == 0) {
        from += stride;
    }
    return from < to ? from : to;
}

/* Records are far apart, so this replays both to find the instruction. */
static void print_first_differing_step(struct pair *pair, const struct trace *const traces[SIDES],
                                       uint64_t from, uint64_t to)
{
    uint64_t steps = search(pair, from, to, COARSE_STRIDE);
    pair_destroy(pair);
    pair_create(pair, traces);
    steps = search(pair, steps - from > COARSE_STRIDE ? steps - COARSE_STRIDE : from, steps, 1);
    if (compare_at(pair, steps, false) == 0) {
        return;
    }
    char place[512] = "the start";
    if (steps != 0) {
        pmusim_describe_address(pair->machines[0], pmusim_last_pc(pair->machines[0]), place,
                                sizeof place);
    }
    char *printable = text_printable(place, strlen(place));
    printf("On replay, the registers first differ at step %s, after %s:\n", grouped(steps).text,
           printable);
    free(printable);
    compare_at(pair, steps, true);
}

static void print_difference(const struct trace *const traces[SIDES],
                             const struct trace_record *const records[SIDES], uint64_t agreed)
{
    struct pair pair;
    pair_create(&pair, traces);
    uint64_t steps = UINT64_MAX;
    for (size_t side = 0; side < SIDES; side++) {
        steps =
            records[side] != NULL && records[side]->steps < steps ? records[side]->steps : steps;
    }
    printf("The histories first differ at step %s", grouped(steps).text);
    if (records[0] != NULL && records[1] != NULL && records[0]->kind == records[1]->kind) {
        printf(", in ");
        print_differing_fields(records[0], records[1], stdout);
    }
    printf(":\n");
    for (size_t side = 0; side < SIDES; side++) {
        printf("%c", marks[side]);
        if (records[side] != NULL) {
            print_record(records[side], pair.machines[side], stdout);
        } else {
            printf(" (the trace is cut short)\n");
        }
    }
    if (pair.machines[0] != NULL && pair.machines[1] != NULL &&
        pmusim_elf_machine(pair.machines[0]) == pmusim_elf_machine(pair.machines[1])) {
        print_first_differing_step(&pair, traces, agreed < steps ? agreed : steps, steps);
    }
    pair_destroy(&pair);
}

/* The two may come from versions that record different kinds. */
static const struct trace_record *next_of_kinds(struct trace_reader *reader, uint64_t kinds)
{
    const struct trace_record *record = reader_next(reader);
    while (record != NULL && (kinds & TRACE_KIND_BIT(record->kind)) == 0) {
        record = reader_next(reader);
    }
    return record;
}

static bool diff_histories(const struct trace *const traces[SIDES])
{
    struct trace_reader readers[SIDES] = {trace_history(traces[0]), trace_history(traces[1])};
    const struct trace_record *records[SIDES];
    uint64_t kinds = traces[0]->kinds & traces[1]->kinds;
    uint64_t agreed = traces[0]->start;
    for (;;) {
        records[0] = next_of_kinds(&readers[0], kinds);
        records[1] = next_of_kinds(&readers[1], kinds);
        if (records[0] == NULL || records[1] == NULL ||
            !trace_records_agree(records[0], records[1])) {
            break;
        }
        agreed = records[0]->kind == TRACE_CHECKPOINT ? records[0]->steps : agreed;
    }
    bool differ = records[0] != NULL || records[1] != NULL;
    if (differ) {
        print_difference(traces, records, agreed);
    }
    reader_close(&readers[0]);
    reader_close(&readers[1]);
    return differ;
}

int diff_traces(const struct trace *first, const struct trace *second)
{
    const struct trace *const traces[SIDES] = {first, second};
    bool setups_differ = diff_setups(traces);
    if (diff_histories(traces)) {
        return 1;
    }
    printf("The %s are the same, over %s steps.\n", setups_differ ? "histories" : "traces",
           grouped(first->last.steps - first->start).text);
    return setups_differ;
}
