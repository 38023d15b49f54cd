/* Interrupts that leave the guest no time, and loops that only look that way. */
#include "sim/lint/tests/script.h"

enum { PC = SCRIPT_START + 0x20, BEFORE_PC = PC - 2, HANDLER_RETURN = SCRIPT_HANDLER + 0x30 };

/* Interrupts at PC, each `wait` instructions after its overflow and right after `predecessor`. */
static void interrupts(struct script *script, uint32_t count, int32_t period, uint64_t wait,
                       uint64_t predecessor)
{
    control(script, 0, 1, PMUSIM_IDLE_NONE, true);
    for (uint32_t i = 0; i < count; i++) {
        write_counter(script, 0, -period);
        run(script, (uint64_t)period);
        overflow(script, 0, PMUSIM_PMU_INTERRUPT_RAISED);
        run(script, wait);
        script->pc = predecessor;
        interrupt(script, PC);
    }
}

static void overflow_within_the_handler_is_reported_at_the_stalled_pc(void **state)
{
    struct script *script = *state;
    interrupts(script, 1, 100, 0, BEFORE_PC);
    interrupts(script, 1000, 100, 5, HANDLER_RETURN);
    const struct pmusim_finding *finding =
        only_finding(script, PMUSIM_LINT_NO_PROGRESS, "counter 0, with a period of 100,");
    assert_int_equal(finding->pc, PC);
    assert_int_equal(finding->count, 1);
}

static void overflow_on_the_handlers_return_is_reported(void **state)
{
    struct script *script = *state;
    interrupts(script, 1, 100, 0, BEFORE_PC);
    interrupts(script, 16, 100, 0, HANDLER_RETURN);
    only_finding(script, PMUSIM_LINT_NO_PROGRESS, "no progress");
}

static void a_stall_may_begin_at_another_handlers_return(void **state)
{
    struct script *script = *state;
    interrupts(script, 17, 2, 5, HANDLER_RETURN);
    only_finding(script, PMUSIM_LINT_NO_PROGRESS, "period of 2,");
}

static void the_last_of_32_counters_of_64_bits_is_named_with_its_period(void **state)
{
    struct script *script = *state;
    control(script, 31, 1, PMUSIM_IDLE_NONE, true);
    script->settings[31].width = 64;
    script->pc = HANDLER_RETURN;
    for (uint32_t i = 0; i < 17; i++) {
        emit(script, PMUSIM_PMU_COUNTER_WRITE, 31, UINT64_MAX - 1);
        overflow(script, 31, PMUSIM_PMU_INTERRUPT_RAISED);
        run(script, 5);
        interrupt(script, PC);
    }
    only_finding(script, PMUSIM_LINT_NO_PROGRESS, "counter 31, with a period of 2,");
}

static void a_driver_may_lengthen_its_period_until_the_guest_moves(void **state)
{
    struct script *script = *state;
    interrupts(script, 1, 2, 0, BEFORE_PC);
    for (int32_t period = 2; period < 100; period++) {
        interrupts(script, 3, period, 5, HANDLER_RETURN);
    }
    expect_silence(script);
}

static void a_few_interrupts_may_come_back_to_back(void **state)
{
    struct script *script = *state;
    interrupts(script, 1, 2, 0, BEFORE_PC);
    interrupts(script, 15, 2, 5, HANDLER_RETURN);
    expect_silence(script);
}

static void a_loop_entered_at_the_sampled_pc_makes_progress(void **state)
{
    struct script *script = *state;
    interrupts(script, 1, 10, 0, BEFORE_PC);
    interrupts(script, 100, 10, 0, PC + 8);
    expect_silence(script);
}

static void a_loop_that_disables_interrupts_makes_progress(void **state)
{
    struct script *script = *state;
    interrupts(script, 100, 10, 5, BEFORE_PC);
    expect_silence(script);
}

static void a_loop_that_calls_a_critical_section_makes_progress(void **state)
{
    struct script *script = *state;
    interrupts(script, 100, 1000, 5, SCRIPT_HANDLER - 0x10);
    expect_silence(script);
}

static void a_guest_that_halts_between_interrupts_makes_progress(void **state)
{
    struct script *script = *state;
    for (uint32_t i = 0; i < 100; i++) {
        interrupts(script, 1, 2, 5, HANDLER_RETURN);
        script->observer.halt(script->observer.context);
    }
    expect_silence(script);
}

static void a_level_that_is_never_lowered_is_blamed_on_the_flag(void **state)
{
    struct script *script = *state;
    interrupts(script, 1, 1000, 0, BEFORE_PC);
    for (uint32_t i = 0; i < 16; i++) {
        run(script, 20);
        interrupt(script, PC);
    }
    assert_string_equal(only_finding(script, PMUSIM_LINT_NO_PROGRESS, "still requested")->remedy,
                        "the handler must clear the overflow flag");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        LINT_TEST(overflow_within_the_handler_is_reported_at_the_stalled_pc),
        LINT_TEST(overflow_on_the_handlers_return_is_reported),
        LINT_TEST(a_stall_may_begin_at_another_handlers_return),
        LINT_TEST(the_last_of_32_counters_of_64_bits_is_named_with_its_period),
        LINT_TEST(a_driver_may_lengthen_its_period_until_the_guest_moves),
        LINT_TEST(a_few_interrupts_may_come_back_to_back),
        LINT_TEST(a_loop_entered_at_the_sampled_pc_makes_progress),
        LINT_TEST(a_loop_that_disables_interrupts_makes_progress),
        LINT_TEST(a_loop_that_calls_a_critical_section_makes_progress),
        LINT_TEST(a_guest_that_halts_between_interrupts_makes_progress),
        LINT_TEST(a_level_that_is_never_lowered_is_blamed_on_the_flag),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
