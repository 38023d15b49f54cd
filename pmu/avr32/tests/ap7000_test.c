/* PCCR and its counters. Bit positions are those of docs/machines/ap7000.md. */
#include "pmu/core/tests/rig.h"

extern const struct pmu_model avr32_pmu;

enum { PCCNT = 0x12c, PCNT0 = 0x130, PCNT1 = 0x134, PCCR = 0x138 };
enum { E = 1, R = 2, C = 4, S = 8, IEC = 0x10, IE0 = 0x20, FC = 0x100, F0 = 0x200, F1 = 0x400 };
enum { EVENTS = 0x07 << 12 | 0x05 << 18 }; /* instructions and branches */

static int set_up(void **state)
{
    *state = rig_create(&avr32_pmu);
    return 0;
}

static void count(struct rig *rig, uint64_t cycles, uint64_t instructions, uint64_t branches)
{
    rig_count(rig, PMUSIM_CYCLES, PMUSIM_KERNEL, cycles);
    rig_count(rig, PMUSIM_INSTRUCTIONS, PMUSIM_USER, instructions);
    rig_count(rig, PMUSIM_BRANCHES, PMUSIM_KERNEL, branches);
}

static void assert_counts(struct rig *rig, uint64_t cycles, uint64_t first, uint64_t second)
{
    assert_int_equal(rig_read(rig, PCCNT), cycles);
    assert_int_equal(rig_read(rig, PCNT0), first);
    assert_int_equal(rig_read(rig, PCNT1), second);
}

static void one_bit_runs_all_three_in_every_mode(void **state)
{
    rig_write(*state, PCCR, EVENTS);
    count(*state, 5, 5, 5);
    rig_write(*state, PCCR, EVENTS | E);
    count(*state, 30, 20, 10);
    assert_counts(*state, 30, 20, 10);
}

static void each_reset_bit_zeroes_its_counters_and_reads_as_zero(void **state)
{
    rig_write(*state, PCCR, EVENTS | E);
    count(*state, 30, 20, 10);
    rig_write(*state, PCCR, EVENTS | E | R);
    assert_counts(*state, 30, 0, 0);
    count(*state, 0, 2, 1);
    rig_write(*state, PCCR, EVENTS | E | C);
    assert_counts(*state, 0, 2, 1);
    assert_int_equal(rig_read(*state, PCCR), EVENTS | E);
}

static void the_divider_applies_to_cycles_only(void **state)
{
    rig_write(*state, PCCR, EVENTS | E | S);
    count(*state, 191, 191, 0);
    assert_counts(*state, 2, 191, 0);
    count(*state, 1, 0, 0);
    assert_int_equal(rig_read(*state, PCCNT), 3);
}

static void flag_clears_on_writing_one(void **state)
{
    rig_write(*state, PCNT0, UINT32_MAX);
    rig_write(*state, PCNT1, UINT32_MAX);
    rig_write(*state, PCCR, EVENTS | E);
    count(*state, 1, 1, 1);
    rig_write(*state, PCCR, EVENTS | E);
    assert_int_equal(rig_read(*state, PCCR), EVENTS | E | F0 | F1);
    rig_write(*state, PCCR, EVENTS | E | F0);
    assert_int_equal(rig_read(*state, PCCR), EVENTS | E | F1);
}

static void the_request_stands_while_a_flag_and_its_enable_are_set(void **state)
{
    struct rig *rig = *state;
    rig_write(rig, PCCNT, UINT32_MAX);
    rig_write(rig, PCCR, EVENTS | E | IE0);
    count(rig, 1, 0, 0);
    assert_false(rig->line);
    rig_write(rig, PCCR, EVENTS | IEC);
    assert_true(rig->line);
    rig_write(rig, PCCR, EVENTS | IEC | FC);
    assert_false(rig->line);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
#define TEST(name) cmocka_unit_test_setup_teardown(name, set_up, rig_teardown)
        TEST(one_bit_runs_all_three_in_every_mode),
        TEST(each_reset_bit_zeroes_its_counters_and_reads_as_zero),
        TEST(the_divider_applies_to_cycles_only),
        TEST(flag_clears_on_writing_one),
        TEST(the_request_stands_while_a_flag_and_its_enable_are_set),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
