/* Records name the address space in which things happen, under both engines. */
#include "sim/tests/rig.h"

enum { MAX_SPACES = 16 };

/* The address spaces of one kind of record, in order and without repeats. */
struct spaces {
    size_t count;
    uint64_t numbers[MAX_SPACES];
};

struct seen {
    struct spaces instructions;
    struct spaces traps;
    struct spaces pmu_records;
    uint64_t sequence_count;
};

static void note(struct spaces *spaces, struct pmusim_origin origin)
{
    assert_int_equal(origin.cpu, 0);
    if (spaces->count == 0 || spaces->numbers[spaces->count - 1] != origin.address_space) {
        assert_true(spaces->count < MAX_SPACES);
        spaces->numbers[spaces->count++] = origin.address_space;
    }
}

static void on_instruction(void *context, const struct pmusim_instruction *instruction)
{
    note(&((struct seen *)context)->instructions, instruction->origin);
}

static void on_sequence(void *context, const struct pmusim_sequence *sequence)
{
    ((struct seen *)context)->sequence_count++;
    for (size_t i = 0; i < sequence->count; i++) {
        on_instruction(context, &sequence->instructions[i]);
    }
    on_instruction(context, sequence->last);
}

static void on_trap(void *context, const struct pmusim_trap *trap)
{
    note(&((struct seen *)context)->traps, trap->origin);
}

static void on_pmu(void *context, const struct pmusim_pmu_record *record)
{
    note(&((struct seen *)context)->pmu_records, record->origin);
}

/* The guest stores in `spaces` what its two address spaces are called, and uses the first, the
 * second and the first again. Before that it runs in others. */
static void assert_ends_with_guests_spaces(struct pmusim *machine, const struct spaces *spaces)
{
    uint64_t expected[2];
    assert_true(
        pmusim_read_virtual(machine, address_of(machine, "spaces"), expected, sizeof expected));
    for (size_t i = 0; pmusim_is_big_endian(machine) && i < 2; i++) {
        expected[i] = __builtin_bswap64(expected[i]);
    }
    assert_int_not_equal(expected[0], expected[1]);
    assert_true(spaces->count >= 3);
    for (size_t i = 0; i < 3; i++) {
        assert_int_equal(spaces->numbers[spaces->count - 3 + i], expected[i % 2]);
    }
    assert_int_equal(pmusim_current_origin(machine).address_space, expected[0]);
}

static struct seen observe(const struct pmusim_options *options, enum pmusim_engine engine)
{
    struct pmusim *machine = create(options, engine);
    struct seen seen = {0};
    const struct pmusim_observer observer = {.context = &seen,
                                             .instruction = on_instruction,
                                             .sequence = on_sequence,
                                             .signal = UINT32_MAX,
                                             .trap = on_trap,
                                             .pmu = on_pmu};
    assert_true(pmusim_observe(machine, &observer, &(struct pmusim_error){0}));
    assert_int_equal(pmusim_run(machine, PMUSIM_NO_LIMIT).stop, PMUSIM_STOP_GUEST);
    assert_int_equal(pmusim_cpu_count(machine), 1);
    assert_ends_with_guests_spaces(machine, &seen.instructions);
    assert_ends_with_guests_spaces(machine, &seen.traps);
    assert_ends_with_guests_spaces(machine, &seen.pmu_records);
    pmusim_destroy(machine);
    return seen;
}

static uint64_t all_sequences;

static void check_origins(const struct pmusim_options *options)
{
    struct seen fast = observe(options, PMUSIM_ENGINE_FAST);
    struct seen step = observe(options, PMUSIM_ENGINE_STEP);
    assert_memory_equal(&fast.instructions, &step.instructions, sizeof fast.instructions);
    assert_int_equal(fast.instructions.numbers[0], 0);
    all_sequences += fast.sequence_count;
}

static void code_that_two_spaces_share_is_reported_in_each(void **state)
{
    (void)state;
    on_every_machine("replay/*/spaces", check_origins);
    assert_int_not_equal(all_sequences, 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(code_that_two_spaces_share_is_reported_in_each),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
