/* Counter reads, overflows and the machine's totals. */
#include "tools/analysis/verify/tests/stream.h"

static void a_counter_counts_its_events_at_its_levels(void **state)
{
    struct pmusim *m = *state;
    set_up(m, 0, SETTINGS(.events = EVENT(INSTRUCTIONS), .levels = PMUSIM_LEVEL_BIT(PMUSIM_USER)));
    set_up(m, 1, SETTINGS(.events = EVENT(LOADS) | EVENT(STORES)));
    set_up(m, 2, SETTINGS(.events = EVENT(CYCLES) | EVENT(INTERRUPTS) | EVENT(DIVIDES)));
    run(m, 5);
    m->level = PMUSIM_USER;
    run_with(m, EVENT(DIVIDES), 30, 7);
    cut_short(m, 100);
    interrupt(m, TIMER_VECTOR);
    read_counter(m, 0, 1);
    read_counter(m, 1, 137);
    read_counter(m, 2, 7 + 1 + 1);
    assert_passes(m, VERIFY_COUNTER_READS, TALLY(.right = 3));
}

static void a_read_that_is_off_by_one_fails(void **state)
{
    struct pmusim *m = *state;
    set_up(m, 1, SETTINGS(.events = EVENT(INSTRUCTIONS)));
    run(m, 1000);
    read_counter(m, 1, 1001);
    read_counter(m, 1, 5);
    assert_fails(m, "counter 1 gave the guest a wrong value", 1001, "1,000 (0x3e8)",
                 "1,001 (0x3e9)");
    assert_int_equal(results(m)->failure.pc, ENTRY + 4 * 1000);
}

static void a_stopped_counter_keeps_its_value(void **state)
{
    struct pmusim *m = *state;
    set_up(m, 0, SETTINGS(.events = EVENT(INSTRUCTIONS)));
    write_counter(m, 0, 50);
    run(m, 3);
    set_up(m, 0, SETTINGS(.idle = PMUSIM_IDLE_DISABLED));
    run(m, 9);
    read_counter(m, 0, 53);
    assert_passes(m, VERIFY_COUNTER_READS, TALLY(.right = 1));
}

static void threshold_invert_and_edge_apply_to_each_cycle(void **state)
{
    struct pmusim *m = *state;
    set_up(m, 0, SETTINGS(.events = EVENT(LOADS), .threshold = 2));
    set_up(m, 1, SETTINGS(.events = EVENT(LOADS), .threshold = 2, .invert = true));
    set_up(m, 2, SETTINGS(.events = EVENT(LOADS), .edge = true));
    set_up(m, 3, SETTINGS(.events = EVENT(LOADS), .threshold = 2, .invert = true, .edge = true));
    const uint64_t loads[] = {0, 1, 2, 5, 0, 0, 3, 1};
    for (size_t i = 0; i < sizeof loads / sizeof *loads; i++) {
        run_with(m, 0, loads[i], 0);
    }
    read_counter(m, 0, 3);
    read_counter(m, 1, 5);
    read_counter(m, 2, 2);
    read_counter(m, 3, 3);
    assert_passes(m, VERIFY_COUNTER_READS, TALLY(.right = 4));
}

static void another_level_ends_a_run_of_cycles(void **state)
{
    struct pmusim *m = *state;
    set_up(m, 0,
           SETTINGS(.events = EVENT(LOADS), .levels = PMUSIM_LEVEL_BIT(PMUSIM_USER), .threshold = 1,
                    .invert = true, .edge = true));
    m->level = PMUSIM_USER;
    run(m, 4);
    resume(m, system_call(m));
    run(m, 4);
    read_counter(m, 0, 2);
    assert_passes(m, VERIFY_COUNTER_READS, TALLY(.right = 1));
}

static void accesses_cut_short_fall_in_the_next_cycle(void **state)
{
    struct pmusim *m = *state;
    set_up(m, 0, SETTINGS(.events = EVENT(LOADS), .threshold = 3));
    cut_short(m, 2);
    run_with(m, 0, 1, 0);
    read_counter(m, 0, 1);
    assert_passes(m, VERIFY_COUNTER_READS, TALLY(.right = 1));
}

static void penalty_cycles_come_first_and_have_no_events(void **state)
{
    struct pmusim *m = *state;
    set_up(m, 0, SETTINGS(.events = EVENT(CYCLES)));
    set_up(m, 1, SETTINGS(.events = EVENT(INSTRUCTIONS), .threshold = 1, .invert = true));
    set_up(m, 2, SETTINGS(.events = EVENT(INSTRUCTIONS), .edge = true));
    run(m, 2);
    run_with_penalty(m, 10);
    read_counter(m, 0, 13);
    read_counter(m, 1, 10);
    read_counter(m, 2, 2);
    assert_passes(m, VERIFY_COUNTER_READS, TALLY(.right = 3));
}

static void a_write_restarts_the_divider(void **state)
{
    struct pmusim *m = *state;
    set_up(m, 0, SETTINGS(.events = EVENT(CYCLES), .divider = 64));
    run(m, 191);
    read_counter(m, 0, 2);
    write_counter(m, 0, 0);
    run(m, 63);
    read_counter(m, 0, 0);
    assert_passes(m, VERIFY_COUNTER_READS, TALLY(.right = 2));
}

static void arm(struct pmusim *m, int64_t period)
{
    set_up(m, 0, SETTINGS(.events = EVENT(INSTRUCTIONS)));
    write_counter(m, 0, -period);
}

static void an_overflow_follows_the_instruction_that_wraps(void **state)
{
    struct pmusim *m = *state;
    arm(m, 10);
    run(m, 10);
    record(m, PMUSIM_PMU_OVERFLOW, 0);
    run(m, 3);
    read_counter(m, 0, 3);
    assert_passes(m, VERIFY_OVERFLOWS, TALLY(.right = 1));
}

static void any_period_ends_on_its_last_event(void **state)
{
    struct pmusim *m = *state;
    enum { PERIODS = 1100 };
    set_up(m, 0, SETTINGS(.events = EVENT(CYCLES)));
    set_up(m, 1, SETTINGS(.events = EVENT(BRANCHES) | EVENT(LOADS) | EVENT(STORES)));
    for (uint64_t period = 1; period <= PERIODS; period++) {
        write_counter(m, 0, -(int64_t)period);
        run(m, period);
        record(m, PMUSIM_PMU_OVERFLOW, 0);

        write_counter(m, 1, -(int64_t)period);
        for (uint64_t events = 0; events < period; events += 4) {
            run_with(m, EVENT(BRANCHES), 2, 1);
        }
        record(m, PMUSIM_PMU_OVERFLOW, 1);
    }
    assert_passes(m, VERIFY_OVERFLOWS, TALLY(.right = 2 * PERIODS));
}

static void an_early_overflow_fails(void **state)
{
    struct pmusim *m = *state;
    arm(m, 10);
    run(m, 9);
    record(m, PMUSIM_PMU_OVERFLOW, 0);
    assert_fails(m, "counter 0 overflowed too early", 9, "an overflow after 1 more count",
                 "one with the counter at 1,099,511,627,775 (0xffffffffff)");
}

static void a_late_overflow_fails(void **state)
{
    struct pmusim *m = *state;
    arm(m, 10);
    run(m, 11);
    record(m, PMUSIM_PMU_OVERFLOW, 0);
    assert_fails(m, "an overflow of counter 0 is missing or late", 10, "an overflow here", "none");
}

static void an_overflow_is_owed_even_at_the_end(void **state)
{
    struct pmusim *m = *state;
    arm(m, 10);
    run(m, 10);
    assert_fails(m, "an overflow of counter 0 is missing or late", 10, "an overflow here", "none");
}

static void an_overflow_may_wait_for_the_end_of_its_step(void **state)
{
    struct pmusim *m = *state;
    arm(m, 1);
    system_call(m);
    record(m, PMUSIM_PMU_OVERFLOW, 0);
    set_up(m, 1, SETTINGS(.events = EVENT(LOADS)));
    write_counter(m, 1, -2);
    cut_short(m, 5);
    run_with(m, 0, 5, 0);
    record(m, PMUSIM_PMU_OVERFLOW, 1);
    assert_passes(m, VERIFY_OVERFLOWS, TALLY(.right = 2));
}

static void a_narrow_counter_may_wrap_twice_in_one_instruction(void **state)
{
    struct pmusim *m = *state;
    set_up(m, 0, SETTINGS(.events = EVENT(LOADS), .width = 8));
    run_with(m, 0, 600, 0);
    record(m, PMUSIM_PMU_OVERFLOW, 0);
    record(m, PMUSIM_PMU_OVERFLOW, 0);
    read_counter(m, 0, 600 - 512);
    assert_passes(m, VERIFY_OVERFLOWS, TALLY(.right = 2));
}

static void a_top_bit_flag_overflows_half_way(void **state)
{
    struct pmusim *m = *state;
    set_up(m, 0, SETTINGS(.events = EVENT(INSTRUCTIONS), .width = 8, .top_bit_is_flag = true));
    run(m, 128);
    record(m, PMUSIM_PMU_OVERFLOW, 0);
    run(m, 256);
    record(m, PMUSIM_PMU_OVERFLOW, 0);
    read_counter(m, 0, 128);
    assert_passes(m, VERIFY_OVERFLOWS, TALLY(.right = 2));
}

static void an_unobservable_event_is_unchecked_and_not_passed(void **state)
{
    struct pmusim *m = *state;
    set_up(m, 0, SETTINGS(.events = EVENT(MASKED_PENDING_CYCLES)));
    write_counter(m, 0, -3);
    run(m, 7);
    record(m, PMUSIM_PMU_OVERFLOW, 0);
    read_counter(m, 0, 0);
    read_counter(m, 0, 0);
    assert_passes(m, VERIFY_COUNTER_READS, TALLY(.unchecked = 2));
    assert_int_equal(results(m)->tallies[VERIFY_OVERFLOWS].unchecked, 1);
}

static void checks_resume_after_an_unobservable_event(void **state)
{
    struct pmusim *m = *state;
    set_up(m, 0, SETTINGS(.events = EVENT(MASKED_CYCLES)));
    run(m, 7);
    set_up(m, 0, SETTINGS(.events = EVENT(INSTRUCTIONS)));
    read_counter(m, 0, 4);
    run(m, 2);
    read_counter(m, 0, 7);
    assert_fails(m, "counter 0 gave the guest a wrong value", 10, "6 (0x6)", "7 (0x7)");
}

static void a_verifier_can_join_a_machine_that_has_run(void **state)
{
    struct pmusim *m = *state;
    set_up(m, 0, SETTINGS(.events = EVENT(INSTRUCTIONS)));
    run(m, 100);
    attach(m, 0, 0);
    run(m, 10);
    read_counter(m, 0, 110);
    run(m, 10);
    read_counter(m, 0, 120);
    assert_passes(m, VERIFY_COUNTER_READS, TALLY(.right = 1, .unchecked = 1));
    assert_int_equal(results(m)->instructions, 20);
}

static void a_total_at_the_wrong_level_fails(void **state)
{
    struct pmusim *m = *state;
    run_with(m, 0, 4, 0);
    m->stats.totals.count[PMUSIM_LOADS][PMUSIM_KERNEL]--;
    m->stats.totals.count[PMUSIM_LOADS][PMUSIM_USER]++;
    assert_fails(m, "the machine's total of loads at user level is wrong", 1, "0", "1");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        STREAM_TEST(a_counter_counts_its_events_at_its_levels),
        STREAM_TEST(a_read_that_is_off_by_one_fails),
        STREAM_TEST(a_stopped_counter_keeps_its_value),
        STREAM_TEST(threshold_invert_and_edge_apply_to_each_cycle),
        STREAM_TEST(another_level_ends_a_run_of_cycles),
        STREAM_TEST(accesses_cut_short_fall_in_the_next_cycle),
        STREAM_TEST(penalty_cycles_come_first_and_have_no_events),
        STREAM_TEST(a_write_restarts_the_divider),
        STREAM_TEST(an_overflow_follows_the_instruction_that_wraps),
        STREAM_TEST(any_period_ends_on_its_last_event),
        STREAM_TEST(an_early_overflow_fails),
        STREAM_TEST(a_late_overflow_fails),
        STREAM_TEST(an_overflow_is_owed_even_at_the_end),
        STREAM_TEST(an_overflow_may_wait_for_the_end_of_its_step),
        STREAM_TEST(a_narrow_counter_may_wrap_twice_in_one_instruction),
        STREAM_TEST(a_top_bit_flag_overflows_half_way),
        STREAM_TEST(an_unobservable_event_is_unchecked_and_not_passed),
        STREAM_TEST(checks_resume_after_an_unobservable_event),
        STREAM_TEST(a_verifier_can_join_a_machine_that_has_run),
        STREAM_TEST(a_total_at_the_wrong_level_fails),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
