/* The Cortex-A9's PMU, through CP15 c9. */
#include "pmu/core/tests/rig.h"

extern const struct pmu_model cortex_a9_pmu;

enum { PMCR = 0x90C0, PMCNTENSET, PMCNTENCLR, PMOVSR, PMSWINC, PMSELR };
enum { PMCCNTR = 0x90D0, PMXEVTYPER, PMXEVCNTR };
enum { PMUSERENR = 0x90E0, PMINTENSET, PMINTENCLR };
enum { E = 1, P = 2, C = 4, D = 8 };

#define CYCLE_BIT UINT64_C(0x80000000)

static int set_up(void **state)
{
    *state = rig_create(&cortex_a9_pmu);
    return 0;
}

static void program(struct rig *rig, uint32_t counter, uint32_t event, uint32_t value)
{
    rig_write(rig, PMSELR, counter);
    rig_write(rig, PMXEVTYPER, event);
    rig_write(rig, PMXEVCNTR, value);
}

static uint64_t count_of(struct rig *rig, uint32_t counter)
{
    rig_write(rig, PMSELR, counter);
    return rig_read(rig, PMXEVCNTR);
}

static void pmcr_names_the_chip_and_its_reset_bits_read_as_zero(void **state)
{
    struct rig *rig = *state;
    assert_int_equal(rig_read(rig, PMCR), 0x41093000);
    rig_write(rig, PMCR, 0x41093000 | 0x3F);
    assert_int_equal(rig_read(rig, PMCR), 0x41093039);
    assert_int_equal(rig->warning_count, 0);
}

static void set_and_clear_registers_show_the_same_bits(void **state)
{
    struct rig *rig = *state;
    rig_write(rig, PMCNTENSET, UINT32_MAX);
    rig_write(rig, PMCNTENCLR, 0x5);
    rig_write(rig, PMINTENSET, CYCLE_BIT | 0x3);
    rig_write(rig, PMINTENCLR, CYCLE_BIT);
    assert_int_equal(rig_read(rig, PMCNTENSET), CYCLE_BIT | 0x3A);
    assert_int_equal(rig_read(rig, PMCNTENCLR), CYCLE_BIT | 0x3A);
    assert_int_equal(rig_read(rig, PMINTENCLR), 0x3);
}

static void a_counter_needs_both_enables_and_counts_in_every_mode(void **state)
{
    struct rig *rig = *state;
    program(rig, 4, 0x68, 0);
    program(rig, 5, 0x68, 0);
    rig_write(rig, PMCNTENSET, 1 << 5);
    rig_count(rig, PMUSIM_INSTRUCTIONS, PMUSIM_KERNEL, 100);
    rig_write(rig, PMCR, E);
    rig_count(rig, PMUSIM_INSTRUCTIONS, PMUSIM_KERNEL, 3);
    rig_count(rig, PMUSIM_INSTRUCTIONS, PMUSIM_USER, 4);
    assert_int_equal(count_of(rig, 4), 0);
    assert_int_equal(count_of(rig, 5), 7);
}

static void p_and_c_each_clear_their_own_counters(void **state)
{
    struct rig *rig = *state;
    program(rig, 2, 0x68, 11);
    rig_write(rig, PMCCNTR, 22);
    rig_write(rig, PMCR, P);
    assert_int_equal(count_of(rig, 2), 0);
    assert_int_equal(rig_read(rig, PMCCNTR), 22);
    program(rig, 2, 0x68, 11);
    rig_write(rig, PMCR, C);
    assert_int_equal(count_of(rig, 2), 11);
    assert_int_equal(rig_read(rig, PMCCNTR), 0);
}

static void the_divider_slows_only_the_cycle_counter(void **state)
{
    struct rig *rig = *state;
    program(rig, 0, 0x11, 0);
    rig_write(rig, PMCNTENSET, CYCLE_BIT | 1);
    rig_write(rig, PMCR, E | D);
    rig_count(rig, PMUSIM_CYCLES, PMUSIM_KERNEL, 3 * 64 - 1);
    assert_int_equal(rig_read(rig, PMCCNTR), 2);
    assert_int_equal(count_of(rig, 0), 3 * 64 - 1);
}

static void an_overflow_holds_the_line_until_its_flag_is_cleared(void **state)
{
    struct rig *rig = *state;
    rig_write(rig, PMCCNTR, UINT32_MAX);
    rig_write(rig, PMCNTENSET, CYCLE_BIT);
    rig_write(rig, PMCR, E);
    rig_count(rig, PMUSIM_CYCLES, PMUSIM_USER, 1);
    assert_int_equal(rig_read(rig, PMOVSR), CYCLE_BIT);
    assert_false(rig->line);

    rig_write(rig, PMINTENSET, CYCLE_BIT);
    assert_true(rig->line);
    rig_write(rig, PMCR, 0);
    assert_false(rig->line);
    rig_write(rig, PMCR, E | C);
    rig_write(rig, PMOVSR, 0x3F);
    assert_true(rig->line);
    rig_write(rig, PMOVSR, CYCLE_BIT);
    assert_false(rig->line);
}

static void software_increments_running_counters_of_event_0_and_can_overflow(void **state)
{
    struct rig *rig = *state;
    program(rig, 0, 0x00, UINT32_MAX - 1);
    program(rig, 1, 0x68, 0);
    rig_write(rig, PMCNTENSET, 0x3);
    rig_write(rig, PMINTENSET, 0x1);
    rig_write(rig, PMSWINC, 0x7);
    rig_write(rig, PMCR, E);
    rig_write(rig, PMSWINC, 0x7);
    assert_false(rig->line);
    rig_write(rig, PMSWINC, 0x7);
    assert_true(rig->line);
    assert_int_equal(rig_read(rig, PMOVSR), 0x1);
    assert_int_equal(count_of(rig, 0) | count_of(rig, 1) | count_of(rig, 2), 0);
    assert_int_equal(rig->warning_count, 0);
}

static void events_08_and_0e_do_not_exist(void **state)
{
    struct rig *rig = *state;
    program(rig, 0, 0x08, 0);
    program(rig, 1, 0x0E, 0);
    rig_write(rig, PMCNTENSET, 0x3);
    rig_write(rig, PMCR, E);
    rig_count(rig, PMUSIM_INSTRUCTIONS, PMUSIM_KERNEL, 5);
    rig_count(rig, PMUSIM_RETURNS, PMUSIM_KERNEL, 5);
    assert_int_equal(count_of(rig, 0) | count_of(rig, 1), 0);
    assert_int_equal(rig->warning_count, 2);
}

static void selecting_a_seventh_counter_reaches_nothing(void **state)
{
    struct rig *rig = *state;
    program(rig, 6, 0x68, 99);
    assert_int_equal(rig_read(rig, PMXEVCNTR), 0);
    assert_int_equal(rig_read(rig, PMCCNTR), 0);
    assert_int_equal(rig->warning_count, 1);
}

static void pmuserenr_starts_clear_and_keeps_one_bit(void **state)
{
    struct rig *rig = *state;
    assert_int_equal(rig_read(rig, PMUSERENR), 0);
    rig_write(rig, PMUSERENR, 0xF);
    assert_int_equal(rig_read(rig, PMUSERENR), 1);
}

#define TEST(name) cmocka_unit_test_setup_teardown(name, set_up, rig_teardown)

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(pmcr_names_the_chip_and_its_reset_bits_read_as_zero),
        TEST(set_and_clear_registers_show_the_same_bits),
        TEST(a_counter_needs_both_enables_and_counts_in_every_mode),
        TEST(p_and_c_each_clear_their_own_counters),
        TEST(the_divider_slows_only_the_cycle_counter),
        TEST(an_overflow_holds_the_line_until_its_flag_is_cleared),
        TEST(software_increments_running_counters_of_event_0_and_can_overflow),
        TEST(events_08_and_0e_do_not_exist),
        TEST(selecting_a_seventh_counter_reaches_nothing),
        TEST(pmuserenr_starts_clear_and_keeps_one_bit),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
