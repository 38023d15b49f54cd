/* Overflows that are lost, interrupts that are never taken, and wraps that nobody sees. */
#include "sim/lint/tests/script.h"

static void sample(struct script *script, uint32_t counter)
{
    write_counter(script, counter, -1000);
    control(script, counter, 1, PMUSIM_IDLE_NONE, true);
}

static void overflow_is_lost_when_the_handler_forgets_to_unmask(void **state)
{
    struct script *script = *state;
    sample(script, 1);
    overflow(script, 1, PMUSIM_PMU_INTERRUPT_RAISED);
    interrupt(script, SCRIPT_START);
    clear_flag(script, 1);
    write_counter(script, 1, -1000);
    run(script, 1000);
    overflow(script, 1, PMUSIM_PMU_INTERRUPT_DROPPED);
    clear_flag(script, 1);
    write_counter(script, 1, -1000);
    only_finding(script, PMUSIM_LINT_OVERFLOW_LOST,
                 "overflow of counter 1 lost: LVTPC is still masked");
}

static void a_handler_may_serve_a_dropped_overflow_of_another_counter(void **state)
{
    struct script *script = *state;
    sample(script, 0);
    sample(script, 1);
    sample(script, 2);
    overflow(script, 0, PMUSIM_PMU_INTERRUPT_RAISED);
    overflow(script, 1, PMUSIM_PMU_INTERRUPT_DROPPED);
    interrupt(script, SCRIPT_START);
    clear_flag(script, 0);
    emit(script, PMUSIM_PMU_FLAG_CLEARED, 1, 0);
    run(script, 3000);
    overflow(script, 2, PMUSIM_PMU_INTERRUPT_DROPPED);
    clear_flag(script, 2);
    write_counter(script, 2, -1000);
    expect_silence(script);
}

static void a_dropped_overflow_that_the_handler_misses_is_lost(void **state)
{
    struct script *script = *state;
    sample(script, 0);
    sample(script, 1);
    overflow(script, 0, PMUSIM_PMU_INTERRUPT_RAISED);
    interrupt(script, SCRIPT_START);
    overflow(script, 1, PMUSIM_PMU_INTERRUPT_DROPPED);
    write_counter(script, 0, -1000);
    run(script, 50000);
    write_counter(script, 1, -1000);
    only_finding(script, PMUSIM_LINT_OVERFLOW_LOST, "counter 1");
}

static void two_counters_may_share_one_interrupt(void **state)
{
    struct script *script = *state;
    sample(script, 0);
    sample(script, 1);
    overflow(script, 0, PMUSIM_PMU_INTERRUPT_RAISED);
    overflow(script, 1, PMUSIM_PMU_INTERRUPT_MERGED);
    interrupt(script, SCRIPT_START);
    expect_silence(script);
}

static void two_overflows_of_one_counter_may_not(void **state)
{
    struct script *script = *state;
    sample(script, 0);
    overflow(script, 0, PMUSIM_PMU_INTERRUPT_RAISED);
    write_counter(script, 0, -1000);
    run(script, 1000);
    overflow(script, 0, PMUSIM_PMU_INTERRUPT_MERGED);
    interrupt(script, SCRIPT_START);
    only_finding(script, PMUSIM_LINT_OVERFLOW_LOST, "has still not been taken");
}

static void a_request_without_an_overflow_names_no_counter(void **state)
{
    struct script *script = *state;
    script->observer.pmu(script->observer.context,
                         &(struct pmusim_pmu_record){.action = PMUSIM_PMU_INTERRUPT_DROPPED});
    only_finding(script, PMUSIM_LINT_OVERFLOW_LOST, "an interrupt from the PMU is lost: LVTPC");
}

static void stopping_by_writing_back_the_flags_loses_the_overflow(void **state)
{
    struct script *script = *state;
    sample(script, 0);
    overflow(script, 0, PMUSIM_PMU_INTERRUPT_RAISED);
    script->pc += 8;
    clear_flag(script, 0);
    set_up(script, 0, 1, PMUSIM_IDLE_DISABLED, true);
    script->pc += 8;

    /* The reset at shutdown comes too late to excuse it. */
    write_counter(script, 0, 0);
    set_up(script, 0, 0, PMUSIM_IDLE_UNPROGRAMMED, false);
    assert_string_equal(
        only_finding(script, PMUSIM_LINT_FLAG_UNSERVED, "a write to CONTROL cleared its flag")
            ->where,
        "pc+8");
}

static void a_write_back_between_two_interrupts_loses_the_overflow(void **state)
{
    struct script *script = *state;
    sample(script, 0);
    overflow(script, 0, PMUSIM_PMU_INTERRUPT_RAISED);
    interrupt(script, SCRIPT_START);
    clear_flag(script, 0);
    write_counter(script, 0, -1000);
    run(script, 1000);
    overflow(script, 0, PMUSIM_PMU_INTERRUPT_RAISED);
    clear_flag(script, 0);
    only_finding(script, PMUSIM_LINT_FLAG_UNSERVED, "counter 0");
}

static void a_handler_may_clear_a_flag_that_was_set_after_it_began(void **state)
{
    struct script *script = *state;
    sample(script, 0);
    sample(script, 1);
    overflow(script, 0, PMUSIM_PMU_INTERRUPT_RAISED);
    interrupt(script, SCRIPT_START);
    emit(script, PMUSIM_PMU_OVERFLOW, 1, 0);
    clear_flag(script, 0);
    emit(script, PMUSIM_PMU_FLAG_CLEARED, 1, 0);
    expect_silence(script);
}

static void a_reload_before_or_after_the_clear_serves_the_flag(void **state)
{
    struct script *script = *state;
    sample(script, 0);
    overflow(script, 0, PMUSIM_PMU_INTERRUPT_RAISED);
    clear_flag(script, 0);
    write_counter(script, 0, -1000);
    overflow(script, 0, PMUSIM_PMU_INTERRUPT_RAISED);
    write_counter(script, 0, -1000);
    clear_flag(script, 0);
    run(script, 900);
    expect_silence(script);
}

static void a_reset_may_clear_a_flag_with_its_interrupt_enable(void **state)
{
    struct script *script = *state;
    sample(script, 0);
    sample(script, 1);
    overflow(script, 0, PMUSIM_PMU_INTERRUPT_RAISED);
    emit(script, PMUSIM_PMU_OVERFLOW, 1, 0);
    write_register(script, "CONTROL");
    set_up(script, 1, 0, PMUSIM_IDLE_UNPROGRAMMED, false);
    emit(script, PMUSIM_PMU_FLAG_CLEARED, 0, 0);
    emit(script, PMUSIM_PMU_FLAG_CLEARED, 1, 0);
    set_up(script, 0, 0, PMUSIM_IDLE_UNPROGRAMMED, false);
    expect_silence(script);
}

static void interrupt_that_waits_for_a_whole_period_and_for_good_is_reported(void **state)
{
    struct script *script = *state;
    sample(script, 0);
    overflow(script, 0, PMUSIM_PMU_INTERRUPT_RAISED);
    run(script, 1000);
    control(script, 0, 1, PMUSIM_IDLE_DISABLED, true);
    only_finding(script, PMUSIM_LINT_NEVER_TAKEN, "interrupt of counter 0 stays pending");
}

static void a_guest_may_end_within_a_period_of_its_last_overflow(void **state)
{
    struct script *script = *state;
    sample(script, 0);
    overflow(script, 0, PMUSIM_PMU_INTERRUPT_RAISED);
    run(script, 999);
    expect_silence(script);
}

static void a_guest_may_stop_sampling_with_an_interrupt_pending(void **state)
{
    struct script *script = *state;
    sample(script, 0);
    overflow(script, 0, PMUSIM_PMU_INTERRUPT_RAISED);
    control(script, 0, 1, PMUSIM_IDLE_DISABLED, true);
    run(script, 1000000);
    script->observer.halt(script->observer.context);
    expect_silence(script);
}

static void a_late_interrupt_is_not_pending_for_ever(void **state)
{
    struct script *script = *state;
    sample(script, 0);
    overflow(script, 0, PMUSIM_PMU_INTERRUPT_RAISED);
    run(script, 5000);
    control(script, 0, 1, PMUSIM_IDLE_DISABLED, true);
    interrupt(script, SCRIPT_START);
    expect_silence(script);
}

static void an_only_interrupt_after_all_the_work_comes_too_late(void **state)
{
    struct script *script = *state;
    sample(script, 0);
    overflow(script, 0, PMUSIM_PMU_INTERRUPT_RAISED);
    run(script, 1000000);
    control(script, 0, 1, PMUSIM_IDLE_DISABLED, true);
    interrupt(script, SCRIPT_START);
    only_finding(script, PMUSIM_LINT_NEVER_TAKEN, "counter 0");
}

static void a_long_period_does_not_hide_a_pending_interrupt(void **state)
{
    struct script *script = *state;
    control(script, 0, 1, PMUSIM_IDLE_NONE, true);
    overflow(script, 0, PMUSIM_PMU_INTERRUPT_RAISED);
    run(script, 100000);
    only_finding(script, PMUSIM_LINT_NEVER_TAKEN, "counter 0");
}

static void halting_for_good_on_a_pending_interrupt_is_reported(void **state)
{
    struct script *script = *state;
    sample(script, 0);
    overflow(script, 0, PMUSIM_PMU_INTERRUPT_RAISED);
    run(script, 1);
    script->observer.halt(script->observer.context);
    only_finding(script, PMUSIM_LINT_NEVER_TAKEN, "counter 0");
}

static void second_unread_wrap_is_reported(void **state)
{
    struct script *script = *state;
    control(script, 2, 1, PMUSIM_IDLE_NONE, false);
    emit(script, PMUSIM_PMU_OVERFLOW, 2, 0);
    emit(script, PMUSIM_PMU_OVERFLOW, 2, 0);
    assert_int_equal(only_finding(script, PMUSIM_LINT_WRAPPED_UNREAD,
                                  "counter 2 wrapped twice without being read, so 2^32")
                         ->count,
                     1);
}

static void a_read_a_write_or_a_polled_flag_accounts_for_a_wrap(void **state)
{
    struct script *script = *state;
    control(script, 0, 1, PMUSIM_IDLE_NONE, false);
    emit(script, PMUSIM_PMU_OVERFLOW, 0, 0);
    read_counter(script, 0);
    emit(script, PMUSIM_PMU_OVERFLOW, 0, 0);
    write_counter(script, 0, 0);
    emit(script, PMUSIM_PMU_OVERFLOW, 0, 0);
    clear_flag(script, 0);
    emit(script, PMUSIM_PMU_OVERFLOW, 0, 0);
    expect_silence(script);
}

static void an_interrupting_counter_need_never_be_read(void **state)
{
    struct script *script = *state;
    control(script, 0, 1, PMUSIM_IDLE_NONE, true);
    for (uint64_t i = 0; i < 3; i++) {
        overflow(script, 0, PMUSIM_PMU_INTERRUPT_RAISED);
        interrupt(script, SCRIPT_START + i);
    }
    expect_silence(script);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        LINT_TEST(overflow_is_lost_when_the_handler_forgets_to_unmask),
        LINT_TEST(a_handler_may_serve_a_dropped_overflow_of_another_counter),
        LINT_TEST(a_dropped_overflow_that_the_handler_misses_is_lost),
        LINT_TEST(two_counters_may_share_one_interrupt),
        LINT_TEST(two_overflows_of_one_counter_may_not),
        LINT_TEST(a_request_without_an_overflow_names_no_counter),
        LINT_TEST(stopping_by_writing_back_the_flags_loses_the_overflow),
        LINT_TEST(a_write_back_between_two_interrupts_loses_the_overflow),
        LINT_TEST(a_handler_may_clear_a_flag_that_was_set_after_it_began),
        LINT_TEST(a_reload_before_or_after_the_clear_serves_the_flag),
        LINT_TEST(a_reset_may_clear_a_flag_with_its_interrupt_enable),
        LINT_TEST(interrupt_that_waits_for_a_whole_period_and_for_good_is_reported),
        LINT_TEST(a_guest_may_end_within_a_period_of_its_last_overflow),
        LINT_TEST(a_guest_may_stop_sampling_with_an_interrupt_pending),
        LINT_TEST(a_late_interrupt_is_not_pending_for_ever),
        LINT_TEST(an_only_interrupt_after_all_the_work_comes_too_late),
        LINT_TEST(a_long_period_does_not_hide_a_pending_interrupt),
        LINT_TEST(halting_for_good_on_a_pending_interrupt_is_reported),
        LINT_TEST(second_unread_wrap_is_reported),
        LINT_TEST(a_read_a_write_or_a_polled_flag_accounts_for_a_wrap),
        LINT_TEST(an_interrupting_counter_need_never_be_read),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
