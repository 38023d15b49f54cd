#include "tools/dev/random/outcome.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

static const struct {
    const char *name;
    const char *details[HAPPENING_DETAILS];
} kinds[] = {
    [HAPPENING_TRAP] = {"trap",
                        {"kind", "vector", "from_pmu", "events", "level", "pc", "sp", "handler",
                         "handler_sp", "stack_hash"}},
    [HAPPENING_PMU] = {"PMU record", {"action", "counter", "address", "value"}},
    [HAPPENING_HALT] = {"halt", {NULL}},
    [HAPPENING_CONSOLE] = {"console output", {"byte"}},
};

static void note(struct outcome *outcome, struct happening happening)
{
    if (outcome->happening_count == outcome->happening_room) {
        size_t room = 2 * outcome->happening_room + 256;
        struct happening *larger = reallocarray(outcome->happenings, room, sizeof *larger);
        if (larger == NULL) {
            outcome->out_of_memory = true;
            return;
        }
        outcome->happenings = larger;
        outcome->happening_room = room;
    }
    struct pmusim_stats stats;
    pmusim_stats(outcome->machine, &stats);
    happening.instructions =
        pmusim_total(&stats.totals, PMUSIM_EVENT_BIT(PMUSIM_INSTRUCTIONS), PMUSIM_ALL_LEVELS);
    happening.cycles =
        pmusim_total(&stats.totals, PMUSIM_EVENT_BIT(PMUSIM_CYCLES), PMUSIM_ALL_LEVELS);
    outcome->happenings[outcome->happening_count++] = happening;
}

/* Shows a wrong frame at once, and even if the guest never looks at it. */
static uint64_t hash_stack(const struct outcome *outcome, uint64_t address)
{
    uint64_t words[4] = {0};
    pmusim_read_virtual(outcome->machine, address, words, sizeof words);
    return ((words[3] * 31 + words[2]) * 31 + words[1]) * 31 + words[0];
}

static void on_trap(void *context, const struct pmusim_trap *trap)
{
    uint64_t stack = hash_stack(context, trap->handler_stack_pointer);
    note(context,
         (struct happening){HAPPENING_TRAP,
                            .details = {trap->kind, trap->vector, trap->from_pmu, trap->events,
                                        trap->level, trap->pc, trap->stack_pointer,
                                        trap->handler_pc, trap->handler_stack_pointer, stack}});
}

static void on_pmu(void *context, const struct pmusim_pmu_record *record)
{
    if (record->action == PMUSIM_PMU_BRANCH_CAPTURED) {
        return; /* only a run that is verified hears of these */
    }
    note(context, (struct happening){HAPPENING_PMU, .details = {record->action, record->counter,
                                                                record->address, record->value}});
}

static void on_halt(void *context)
{
    note(context, (struct happening){.kind = HAPPENING_HALT});
}

static void on_output(void *context, uint8_t byte)
{
    note(context, (struct happening){HAPPENING_CONSOLE, .details = {byte}});
}

struct pmusim_observer outcome_observer(struct outcome *outcome)
{
    return (struct pmusim_observer){outcome, .trap = on_trap, .pmu = on_pmu, .halt = on_halt};
}

struct pmusim_console outcome_console(struct outcome *outcome)
{
    return (struct pmusim_console){outcome, .write = on_output};
}

void outcome_begin(struct outcome *outcome, const struct backend *backend, struct pmusim *machine)
{
    outcome->backend = backend;
    outcome->machine = machine;
    outcome->happening_count = 0;
}

bool outcome_end(struct outcome *outcome, const struct pmusim_result *result,
                 struct pmusim_error *error)
{
    const struct backend *backend = outcome->backend;
    outcome->stop = result->stop;
    outcome->exit_code = result->exit_code;
    pmusim_stats(outcome->machine, &outcome->stats);

    FILE *text = fmemopen(outcome->registers, sizeof outcome->registers, "w");
    if (text != NULL) {
        fprintf(text, "%s\n", result->report);
        pmusim_print_registers(outcome->machine, text);
        fclose(text);
    }
    if (outcome->memory == NULL) {
        outcome->memory = malloc(backend->size);
    }
    if (text == NULL || outcome->memory == NULL || outcome->out_of_memory) {
        return pmusim_fail(error, "out of memory");
    }
    return pmusim_read_physical(outcome->machine, backend->physical, outcome->memory,
                                backend->size) ||
           pmusim_fail(error, "there is no RAM at 0x%" PRIx32, backend->physical);
}

void outcome_free(struct outcome *outcome)
{
    free(outcome->happenings);
    free(outcome->memory);
    *outcome = (struct outcome){0};
}

struct line {
    char text[400];
};

static struct line describe_happening(const struct outcome *outcome, size_t index)
{
    struct line line = {"the end of the run"};
    if (index < outcome->happening_count) {
        const struct happening *happening = &outcome->happenings[index];
        const char *const *names = kinds[happening->kind].details;
        snprintf(line.text, sizeof line.text,
                 "%s after %" PRIu64 " instructions and %" PRIu64 " cycles",
                 kinds[happening->kind].name, happening->instructions, happening->cycles);
        for (size_t i = 0; i < HAPPENING_DETAILS && names[i] != NULL; i++) {
            size_t used = strlen(line.text);
            snprintf(line.text + used, sizeof line.text - used, " %s=0x%" PRIx64, names[i],
                     happening->details[i]);
        }
    }
    return line;
}

static bool is_same_happening(const struct happening *one, const struct happening *other)
{
    return one->kind == other->kind && one->instructions == other->instructions &&
           one->cycles == other->cycles &&
           memcmp(one->details, other->details, sizeof one->details) == 0;
}

static bool happenings_agree(const struct outcome *expected, const struct outcome *found,
                             struct pmusim_error *difference)
{
    size_t i = 0;
    while (i < expected->happening_count && i < found->happening_count &&
           is_same_happening(&expected->happenings[i], &found->happenings[i])) {
        i++;
    }
    return (i == expected->happening_count && i == found->happening_count) ||
           pmusim_fail(difference, "record %zu\n  expected %s\n  found    %s", i,
                       describe_happening(expected, i).text, describe_happening(found, i).text);
}

static bool numbers_agree(const char *name, uint64_t expected, uint64_t found,
                          struct pmusim_error *difference)
{
    return expected == found || pmusim_fail(difference, "%s: expected %" PRIu64 ", found %" PRIu64,
                                            name, expected, found);
}

static bool stats_agree(const struct pmusim_stats *expected, const struct pmusim_stats *found,
                        struct pmusim_error *difference)
{
    for (enum pmusim_event event = 0; event < PMUSIM_EVENT_END; event++) {
        for (uint32_t level = 0; level < PMUSIM_LEVEL_COUNT; level++) {
            uint64_t wanted = expected->totals.count[event][level];
            uint64_t given = found->totals.count[event][level];
            if (wanted != given) {
                char name[80];
                snprintf(name, sizeof name, "%s at level %" PRIu32, pmusim_event_name(event),
                         level);
                return numbers_agree(name, wanted, given, difference);
            }
        }
    }
    return numbers_agree("halted cycles", expected->halted_cycles, found->halted_cycles,
                         difference) &&
           numbers_agree("overflows", expected->overflows, found->overflows, difference) &&
           numbers_agree("PMU interrupts", expected->pmu_interrupts, found->pmu_interrupts,
                         difference);
}

static bool registers_agree(const char *expected, const char *found,
                            struct pmusim_error *difference)
{
    size_t line = 0;
    for (size_t i = 0; expected[i] == found[i]; i++) {
        if (expected[i] == '\0') {
            return true;
        }
        line = expected[i] == '\n' ? i + 1 : line;
    }
    return pmusim_fail(difference, "the final registers\n  expected %.*s\n  found    %.*s",
                       (int)strcspn(expected + line, "\n"), expected + line,
                       (int)strcspn(found + line, "\n"), found + line);
}

static bool memories_agree(const struct outcome *expected, const struct outcome *found,
                           struct pmusim_error *difference)
{
    if (memcmp(expected->memory, found->memory, expected->backend->size) == 0) {
        return true;
    }
    uint32_t offset = 0;
    while (expected->memory[offset] == found->memory[offset]) {
        offset++;
    }
    return pmusim_fail(difference, "the final byte at 0x%" PRIx32 ": expected 0x%02x, found 0x%02x",
                       expected->backend->address + offset, expected->memory[offset],
                       found->memory[offset]);
}

bool outcomes_agree(const struct outcome *expected, const struct outcome *found,
                    struct pmusim_error *difference)
{
    return happenings_agree(expected, found, difference) &&
           stats_agree(&expected->stats, &found->stats, difference) &&
           numbers_agree("the reason for stopping", expected->stop, found->stop, difference) &&
           numbers_agree("the exit code", expected->exit_code, found->exit_code, difference) &&
           registers_agree(expected->registers, found->registers, difference) &&
           memories_agree(expected, found, difference);
}
