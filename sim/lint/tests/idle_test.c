/* A counter that is programmed and never counts. */
#include "sim/lint/tests/script.h"

static void counter_without_power_is_reported_where_it_was_programmed(void **state)
{
    struct script *script = *state;
    run(script, 99);
    script->pc += 4;
    control(script, 1, 0x0D, PMUSIM_IDLE_NO_POWER, false);
    script->pc += 4;
    run(script, 1000);
    const struct pmusim_finding *finding =
        only_finding(script, PMUSIM_LINT_NEVER_COUNTS,
                     "counter 1 is set to event 0x0D but never counts: no power");
    assert_string_equal(finding->where, "pc+4");
    assert_int_equal(finding->instruction, 100);
}

static void power_may_come_long_after_programming_and_a_first_read(void **state)
{
    struct script *script = *state;
    control(script, 0, 1, PMUSIM_IDLE_NO_LEVEL, false);
    control(script, 0, 1, PMUSIM_IDLE_NO_POWER, false);
    read_counter(script, 0);
    run(script, 1000000);
    control(script, 0, 1, PMUSIM_IDLE_NONE, false);
    expect_silence(script);
}

static void stopping_in_any_way_after_counting_is_correct(void **state)
{
    struct script *script = *state;
    control(script, 0, 1, PMUSIM_IDLE_NONE, true);
    control(script, 0, 1, PMUSIM_IDLE_DISABLED, true);
    control(script, 0, 1, PMUSIM_IDLE_NO_POWER, false);
    control(script, 0, 1, PMUSIM_IDLE_NO_LEVEL, false);
    read_counter(script, 0);
    write_counter(script, 0, 0);
    run(script, 1000);
    expect_silence(script);
}

static void an_earlier_measurement_does_not_excuse_a_new_event(void **state)
{
    struct script *script = *state;
    control(script, 0, 1, PMUSIM_IDLE_NONE, false);
    control(script, 0, 2, PMUSIM_IDLE_DISABLED, false);
    only_finding(script, PMUSIM_LINT_NEVER_COUNTS, "event 0x02 but never counts: no enable");
}

static void an_earlier_measurement_does_not_excuse_a_cleared_counter(void **state)
{
    struct script *script = *state;
    control(script, 0, 1, PMUSIM_IDLE_NONE, false);
    control(script, 0, 0, PMUSIM_IDLE_UNPROGRAMMED, false);
    control(script, 0, 1, PMUSIM_IDLE_DISABLED, false);
    only_finding(script, PMUSIM_LINT_NEVER_COUNTS, "no enable");
}

static void a_later_measurement_does_not_excuse_one_that_was_read(void **state)
{
    struct script *script = *state;
    control(script, 0, 1, PMUSIM_IDLE_NO_LEVEL, false);
    read_counter(script, 0);
    control(script, 0, 2, PMUSIM_IDLE_NONE, false);
    only_finding(script, PMUSIM_LINT_NEVER_COUNTS, "event 0x01 but never counts: no level");
}

static void a_default_event_may_be_replaced_unused(void **state)
{
    struct script *script = *state;
    read_counter(script, 0);
    control(script, 0, 1, PMUSIM_IDLE_DISABLED, false);
    run(script, 1000);
    control(script, 0, 2, PMUSIM_IDLE_NONE, false);
    expect_silence(script);
}

static void a_read_after_clearing_shows_that_counts_were_expected(void **state)
{
    struct script *script = *state;
    control(script, 0, 1, PMUSIM_IDLE_DISABLED, false);
    control(script, 0, 0, PMUSIM_IDLE_UNPROGRAMMED, false);
    read_counter(script, 0);
    control(script, 0, 1, PMUSIM_IDLE_NONE, false);
    only_finding(script, PMUSIM_LINT_NEVER_COUNTS, "no enable");
}

static void an_interrupt_enable_shows_that_samples_were_expected(void **state)
{
    struct script *script = *state;
    control(script, 0, 1, PMUSIM_IDLE_DISABLED, true);
    control(script, 0, 1, PMUSIM_IDLE_NO_LEVEL, false);
    control(script, 0, 0, PMUSIM_IDLE_UNPROGRAMMED, false);
    only_finding(script, PMUSIM_LINT_NEVER_COUNTS, "no enable");
}

static void probing_a_control_register_is_correct(void **state)
{
    struct script *script = *state;
    control(script, 0, 1, PMUSIM_IDLE_DISABLED, false);
    control(script, 0, 0, PMUSIM_IDLE_UNPROGRAMMED, false);
    write_counter(script, 0, 0x1234);
    read_counter(script, 0);
    expect_silence(script);
}

static void an_unknown_event_is_reported_once_even_if_replaced(void **state)
{
    struct script *script = *state;
    control(script, 0, 9, PMUSIM_IDLE_UNKNOWN_EVENT, false);
    control(script, 0, 9, PMUSIM_IDLE_NO_LEVEL, false);
    read_counter(script, 0);
    control(script, 0, 1, PMUSIM_IDLE_NONE, false);
    assert_int_equal(only_finding(script, PMUSIM_LINT_NEVER_COUNTS, "no such event")->count, 1);
}

static void the_event_field_may_be_filled_in_last(void **state)
{
    struct script *script = *state;
    control(script, 0, 0, PMUSIM_IDLE_UNKNOWN_EVENT, false);
    control(script, 0, 1, PMUSIM_IDLE_NONE, false);
    expect_silence(script);
}

static void an_unmodelled_event_is_not_the_guests_mistake(void **state)
{
    struct script *script = *state;
    control(script, 0, 5, PMUSIM_IDLE_UNMODELLED_EVENT, false);
    control(script, 0, 5, PMUSIM_IDLE_NO_LEVEL, false);
    read_counter(script, 0);
    expect_silence(script);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        LINT_TEST(counter_without_power_is_reported_where_it_was_programmed),
        LINT_TEST(power_may_come_long_after_programming_and_a_first_read),
        LINT_TEST(stopping_in_any_way_after_counting_is_correct),
        LINT_TEST(an_earlier_measurement_does_not_excuse_a_new_event),
        LINT_TEST(an_earlier_measurement_does_not_excuse_a_cleared_counter),
        LINT_TEST(a_later_measurement_does_not_excuse_one_that_was_read),
        LINT_TEST(a_default_event_may_be_replaced_unused),
        LINT_TEST(a_read_after_clearing_shows_that_counts_were_expected),
        LINT_TEST(an_interrupt_enable_shows_that_samples_were_expected),
        LINT_TEST(probing_a_control_register_is_correct),
        LINT_TEST(an_unknown_event_is_reported_once_even_if_replaced),
        LINT_TEST(the_event_field_may_be_filled_in_last),
        LINT_TEST(an_unmodelled_event_is_not_the_guests_mistake),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
