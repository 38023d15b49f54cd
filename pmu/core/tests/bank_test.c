/* What the shared code does for chips other than P6, shown on a made-up one with 32 counters. */
#include "pmu/core/model.h"
#include "pmu/core/tests/rig.h"

enum { FIRST = 0x100, LAST = 0x111, FLAGS = 0x200 };
enum { LAST_COUNTER = 31, RELOAD = 0x40 };

struct chip {
    bool freezes;
    bool precise;
    uint32_t precise_samples;
};

static const struct pmu_event events[] = {
    {1, "BRANCHES", PMUSIM_EVENT_BIT(PMUSIM_BRANCHES), NULL, PMUSIM_EXACT, 0, "Branches"},
};

/* Each counter gets a flag, and counts branches at every level. */
static void program(struct pmu *pmu, uint32_t counter, struct pmusim_counter_settings settings)
{
    settings.event_code = 1;
    settings.levels = PMUSIM_ALL_LEVELS;
    settings.has_flag = true;
    pmu_set_up(pmu, counter, &(struct pmu_setup){.settings = settings});
}

static void stop_all(struct pmu *pmu)
{
    for (uint32_t counter = 0; counter <= LAST_COUNTER; counter++) {
        program(pmu, counter, (struct pmusim_counter_settings){.idle = PMUSIM_IDLE_DISABLED});
    }
}

static void overflow(struct pmu *pmu, uint32_t counter)
{
    const struct chip *chip = pmu_model_state(pmu);
    if (chip->freezes) {
        stop_all(pmu);
    }
    if (chip->precise) {
        pmu_await_count(pmu, counter);
    }
}

static void take_precise_sample(struct pmu *pmu, uint32_t counter)
{
    struct chip *chip = pmu_model_state(pmu);
    chip->precise_samples++;
    pmu_write_counter(pmu, counter, (uint32_t)-RELOAD);
}

static uint64_t read_flags(struct pmu *pmu, uint32_t index)
{
    (void)index;
    return pmu_flags(pmu);
}

static void write_flags(struct pmu *pmu, uint32_t index, uint64_t value)
{
    (void)index;
    pmu_clear_flags(pmu, (uint32_t)value);
}

static const struct pmu_register registers[] = {
    {PMUSIM_SPACE_REGISTER, FIRST, "FIRST", 0, pmu_read_counter, pmu_write_counter, 0, 0},
    {PMUSIM_SPACE_REGISTER, LAST, "LAST", LAST_COUNTER, pmu_read_counter, pmu_write_counter, 0, 0},
    {PMUSIM_SPACE_REGISTER, FLAGS, "FLAGS", 0, read_flags, write_flags, 0, UINT64_C(1) << 63},
};

#define CHIP(kind)                                                                              \
    {                                                                                           \
        .counter_count = LAST_COUNTER + 1, .counter_width = 32, .registers = registers,         \
        .register_count = PMU_LENGTH(registers), .events = events,                              \
        .event_count = PMU_LENGTH(events), .signal = (kind), .state_size = sizeof(struct chip), \
        .reset = stop_all, .overflow = overflow, .awaited_count = take_precise_sample           \
    }

static int with_level(void **state)
{
    static const struct pmu_model model = CHIP(PMU_SIGNAL_LEVEL);
    *state = rig_create(&model);
    return 0;
}

static int with_pulses(void **state)
{
    static const struct pmu_model model = CHIP(PMU_SIGNAL_PULSE);
    *state = rig_create(&model);
    return 0;
}

#define PROGRAM(rig, counter, ...) \
    program((rig)->pmu, counter, (struct pmusim_counter_settings){__VA_ARGS__})

static void branch(struct rig *rig, uint64_t count)
{
    rig_count(rig, PMUSIM_BRANCHES, PMUSIM_SUPERVISOR, count);
}

static uint64_t remaining(const struct rig *rig)
{
    return rig_budget(rig).limits[0].remaining;
}

static void level_holds_until_every_enabled_flag_is_cleared(void **state)
{
    struct rig *rig = *state;
    PROGRAM(rig, 0, .interrupts = true);
    PROGRAM(rig, LAST_COUNTER, .interrupts = true);
    rig_write(rig, FIRST, 0xFFFFFFFF);
    rig_write(rig, LAST, 0xFFFFFFFE);
    branch(rig, 1);
    assert_true(rig->line);
    branch(rig, 1);
    assert_int_equal(rig_read(rig, FLAGS), 1 | 1U << LAST_COUNTER);

    rig_write(rig, FLAGS, 1);
    assert_true(rig->line);
    rig_write(rig, FLAGS, UINT32_MAX);
    assert_false(rig->line);
    assert_int_equal(rig->raises, 2);
    assert_int_equal(rig_records(rig, PMUSIM_PMU_LINE_LOWERED), 1);
    assert_int_equal(rig_records(rig, PMUSIM_PMU_FLAG_CLEARED), 2);
    assert_int_equal(rig_last(rig, PMUSIM_PMU_FLAG_CLEARED)->counter, LAST_COUNTER);
}

static void level_follows_the_enable_of_a_flag_that_is_already_set(void **state)
{
    struct rig *rig = *state;
    PROGRAM(rig, 0, .interrupts = false);
    rig_write(rig, FIRST, 0xFFFFFFFF);
    branch(rig, 1);
    assert_int_equal(rig_read(rig, FLAGS), 1);
    assert_false(rig->line);

    PROGRAM(rig, 0, .interrupts = true);
    pmu_advance(rig->pmu);
    assert_true(rig->line);
}

static void top_bit_is_the_flag_from_setting_to_wrapping(void **state)
{
    struct rig *rig = *state;
    PROGRAM(rig, 0, .interrupts = true, .top_bit_is_flag = true);
    rig_write(rig, FIRST, 0x7FFFFFFD);
    assert_int_equal(remaining(rig), 3);
    branch(rig, 2);
    assert_false(rig->line);
    branch(rig, 1);
    assert_true(rig->line);
    assert_int_equal(rig_read(rig, FIRST), 0x80000000);

    assert_int_equal(remaining(rig), 0x80000000);
    branch(rig, 0x80000000);
    assert_false(rig->line);
    assert_int_equal(rig_read(rig, FIRST), 0);
    assert_int_equal(rig_records(rig, PMUSIM_PMU_OVERFLOW), 1);
}

static void writing_the_top_bit_sets_and_clears_the_flag(void **state)
{
    struct rig *rig = *state;
    PROGRAM(rig, 0, .interrupts = true, .top_bit_is_flag = true);
    rig_write(rig, FIRST, 0x80000001);
    assert_true(rig->line);
    rig_write(rig, FIRST, 1);
    assert_false(rig->line);
    assert_int_equal(rig_records(rig, PMUSIM_PMU_FLAG_CLEARED), 1);
}

static void divider_keeps_its_remainder_until_a_write(void **state)
{
    struct rig *rig = *state;
    PROGRAM(rig, 0, .divider = 64);
    rig_write(rig, FIRST, 0xFFFFFFFD);
    branch(rig, 100);
    assert_int_equal(rig_read(rig, FIRST), 0xFFFFFFFE);
    assert_int_equal(remaining(rig), 3 * 64 - 100);

    PROGRAM(rig, 0, .divider = 64, .idle = PMUSIM_IDLE_DISABLED);
    branch(rig, 1000);
    PROGRAM(rig, 0, .divider = 64);
    assert_int_equal(remaining(rig), 3 * 64 - 100);

    rig_write(rig, FIRST, 0xFFFFFFFF);
    branch(rig, 63);
    assert_int_equal(rig_read(rig, FLAGS), 0);
    branch(rig, 1);
    assert_int_equal(rig_read(rig, FLAGS), 1);
}

static void refused_bits_fault_and_change_nothing(void **state)
{
    struct rig *rig = *state;
    uint64_t value = UINT64_C(1) << 63;
    assert_int_equal(pmu_probe(rig->pmu, FLAGS, value), PMUSIM_ACCESS_REFUSED);
    assert_int_equal(pmu_write(rig->pmu, PMUSIM_SPACE_REGISTER, FLAGS, value),
                     PMUSIM_ACCESS_REFUSED);
    assert_int_equal(rig->record_count, 0);
}

static void thirty_two_counters_get_a_limit_each(void **state)
{
    struct rig *rig = *state;
    for (uint32_t counter = 0; counter <= LAST_COUNTER; counter++) {
        PROGRAM(rig, counter, .interrupts = false);
    }
    branch(rig, 5);
    assert_int_equal(rig_budget(rig).limit_count, 32);
    assert_int_equal(rig_read(rig, LAST), 5);
}

static void pulse_is_sent_even_while_the_flag_is_set(void **state)
{
    struct rig *rig = *state;
    PROGRAM(rig, 0, .interrupts = true);
    branch(rig, (UINT64_C(2) << 32) + 7);
    assert_int_equal(rig->raises, 2);
    assert_int_equal(rig_read(rig, FIRST), 7);
}

static void late_pulse_waits_for_the_next_count(void **state)
{
    struct rig *rig = *state;
    PROGRAM(rig, 0, .interrupts = true, .interrupts_late = true);
    rig_write(rig, FIRST, 0xFFFFFFFF);
    branch(rig, 1);
    assert_int_equal(rig_read(rig, FLAGS), 1);
    assert_int_equal(rig->raises, 0);
    assert_int_equal(remaining(rig), 1);
    branch(rig, 1);
    assert_int_equal(rig->raises, 1);
    assert_int_equal(remaining(rig), 0xFFFFFFFF);
}

static void late_pulse_comes_at_once_if_one_instruction_counts_past_zero(void **state)
{
    struct rig *rig = *state;
    PROGRAM(rig, 0, .interrupts = true, .interrupts_late = true);
    rig_write(rig, FIRST, 0xFFFFFFFF);
    branch(rig, 2);
    assert_int_equal(rig->raises, 1);
}

static void write_cancels_a_late_pulse(void **state)
{
    struct rig *rig = *state;
    PROGRAM(rig, 0, .interrupts = true, .interrupts_late = true);
    rig_write(rig, FIRST, 0xFFFFFFFF);
    branch(rig, 1);
    rig_write(rig, FIRST, 0);
    branch(rig, 1);
    assert_int_equal(rig->raises, 0);
}

static void precise_sample_follows_the_overflow_by_one_count(void **state)
{
    struct rig *rig = *state;
    struct chip *chip = pmu_model_state(rig->pmu);
    chip->precise = true;
    PROGRAM(rig, 0, .interrupts = false);
    rig_write(rig, FIRST, 0xFFFFFFFF);
    branch(rig, 1);
    assert_int_equal(chip->precise_samples, 0);
    assert_int_equal(remaining(rig), 1);
    branch(rig, 1);
    assert_int_equal(chip->precise_samples, 1);
    assert_int_equal(remaining(rig), RELOAD);
}

static void freezing_loses_nothing_of_the_overflowing_instruction(void **state)
{
    struct rig *rig = *state;
    struct chip *chip = pmu_model_state(rig->pmu);
    chip->freezes = true;
    PROGRAM(rig, 0, .interrupts = true);
    PROGRAM(rig, LAST_COUNTER, .interrupts = false);
    rig_write(rig, FIRST, 0xFFFFFFFB);
    branch(rig, 5);
    branch(rig, 100);
    assert_int_equal(rig_read(rig, LAST), 5);
    assert_int_equal(rig->raises, 1);
}

static void a_counter_may_be_wider_than_the_others(void **state)
{
    struct rig *rig = *state;
    PROGRAM(rig, 0, .interrupts = true);
    PROGRAM(rig, LAST_COUNTER, .width = 64, .interrupts = true);
    branch(rig, UINT64_C(1) << 32);
    assert_int_equal(pmu_flags(rig->pmu), 1);
    assert_int_equal(rig_read(rig, FIRST), 0);
    assert_int_equal(rig_read(rig, LAST), UINT64_C(1) << 32);
}

static void a_limit_that_does_not_fit_in_64_bits_is_the_largest_that_does(void **state)
{
    struct rig *rig = *state;
    PROGRAM(rig, 0, .width = 64);
    assert_int_equal(remaining(rig), UINT64_MAX);
    PROGRAM(rig, 0, .width = 64, .divider = 64);
    rig_write(rig, FIRST, UINT64_C(1) << 63);
    assert_int_equal(remaining(rig), UINT64_MAX);
    rig_write(rig, FIRST, UINT64_MAX);
    assert_int_equal(remaining(rig), 64);
    branch(rig, 64 + 128);
    assert_int_equal(pmu_flags(rig->pmu), 1);
    assert_int_equal(rig_read(rig, FIRST), 2);
}

static void a_debugger_sees_as_many_counters_as_the_chip_has(void **state)
{
    struct rig *rig = *state;
    struct pmusim_counter found;
    assert_true(pmu_peek_counter(rig->pmu, LAST_COUNTER, &found));
    assert_int_equal(found.settings.width, 32);
    assert_false(pmu_peek_counter(rig->pmu, LAST_COUNTER + 1, &found));
}

#define TEST(name, setup) cmocka_unit_test_setup_teardown(name, setup, rig_teardown)

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(level_holds_until_every_enabled_flag_is_cleared, with_level),
        TEST(level_follows_the_enable_of_a_flag_that_is_already_set, with_level),
        TEST(top_bit_is_the_flag_from_setting_to_wrapping, with_level),
        TEST(writing_the_top_bit_sets_and_clears_the_flag, with_level),
        TEST(divider_keeps_its_remainder_until_a_write, with_level),
        TEST(refused_bits_fault_and_change_nothing, with_level),
        TEST(thirty_two_counters_get_a_limit_each, with_level),
        TEST(a_counter_may_be_wider_than_the_others, with_level),
        TEST(a_limit_that_does_not_fit_in_64_bits_is_the_largest_that_does, with_level),
        TEST(a_debugger_sees_as_many_counters_as_the_chip_has, with_level),
        TEST(pulse_is_sent_even_while_the_flag_is_set, with_pulses),
        TEST(late_pulse_waits_for_the_next_count, with_pulses),
        TEST(late_pulse_comes_at_once_if_one_instruction_counts_past_zero, with_pulses),
        TEST(write_cancels_a_late_pulse, with_pulses),
        TEST(precise_sample_follows_the_overflow_by_one_count, with_pulses),
        TEST(freezing_loses_nothing_of_the_overflowing_instruction, with_pulses),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
