/* Measurements that are spoilt while another counter is programmed. */
#include "sim/lint/tests/script.h"

/* As a driver adds an event on a chip with one control register and a power bit. */
static void add_counter_1(struct script *script, uint32_t event_left_in_counter_0)
{
    control(script, 0, 1, PMUSIM_IDLE_NO_POWER, false);
    write_counter(script, 1, 0);
    write_register(script, "PFCTL");
    set_up(script, 0, event_left_in_counter_0, PMUSIM_IDLE_NONE, false);
    set_up(script, 1, 2, PMUSIM_IDLE_NONE, false);
}

static void measure_on_counter_0(struct script *script, uint64_t instructions)
{
    control(script, 0, 1, PMUSIM_IDLE_NONE, false);
    run(script, instructions);
}

static void zeroing_a_counter_after_adding_its_neighbour_is_reported(void **state)
{
    struct script *script = *state;
    measure_on_counter_0(script, 1000);
    add_counter_1(script, 1);
    run(script, 50);
    write_counter(script, 0, 0);
    write_counter(script, 1, 0);
    only_finding(script, PMUSIM_LINT_NEIGHBOUR_WRITE,
                 "running counter 0 is zeroed unread by a write to COUNT, while counter 1");
}

static void a_counter_that_was_read_may_be_zeroed(void **state)
{
    struct script *script = *state;
    measure_on_counter_0(script, 1000);
    read_counter(script, 0);
    add_counter_1(script, 1);
    write_counter(script, 0, 0);
    expect_silence(script);
}

static void counters_may_be_started_in_turn_and_then_zeroed(void **state)
{
    struct script *script = *state;
    measure_on_counter_0(script, 100);
    add_counter_1(script, 1);
    write_counter(script, 0, 0);
    write_counter(script, 1, 0);
    expect_silence(script);
}

static void a_warm_up_may_be_discarded(void **state)
{
    struct script *script = *state;
    measure_on_counter_0(script, 1000);
    control(script, 1, 2, PMUSIM_IDLE_NONE, false);
    write_counter(script, 0, 0);
    run(script, 1000);
    control(script, 0, 1, PMUSIM_IDLE_DISABLED, false);
    control(script, 0, 1, PMUSIM_IDLE_NONE, false);
    write_counter(script, 0, 0);
    expect_silence(script);
}

static void a_shared_reset_bit_in_the_write_that_starts_a_neighbour_is_reported(void **state)
{
    struct script *script = *state;
    measure_on_counter_0(script, 1000);
    write_register(script, "PCCR");
    emit(script, PMUSIM_PMU_COUNTER_WRITE, 0, 0);
    emit(script, PMUSIM_PMU_COUNTER_WRITE, 1, 0);
    set_up(script, 1, 2, PMUSIM_IDLE_NONE, false);
    only_finding(script, PMUSIM_LINT_NEIGHBOUR_WRITE,
                 "counter 0 is zeroed unread by a write to PCCR");
}

static void a_shared_reset_bit_alone_is_correct(void **state)
{
    struct script *script = *state;
    measure_on_counter_0(script, 1000);
    write_register(script, "PCCR");
    emit(script, PMUSIM_PMU_COUNTER_WRITE, 0, 0);
    emit(script, PMUSIM_PMU_COUNTER_WRITE, 1, 0);
    control(script, 1, 2, PMUSIM_IDLE_NONE, false);
    expect_silence(script);
}

static void event_changed_by_the_write_that_starts_a_neighbour_is_reported(void **state)
{
    struct script *script = *state;
    measure_on_counter_0(script, 10);
    add_counter_1(script, 0x0D);
    only_finding(script, PMUSIM_LINT_NEIGHBOUR_WRITE,
                 "counter 0 is changed from event 0x01 to 0x0D by the write to PFCTL that programs "
                 "counter 1");
}

static void the_order_of_a_writes_effects_does_not_matter(void **state)
{
    struct script *script = *state;
    control(script, 1, 1, PMUSIM_IDLE_NONE, false);
    control(script, 0, 2, PMUSIM_IDLE_NONE, false);
    control(script, 0, 0, PMUSIM_IDLE_UNPROGRAMMED, false);
    control(script, 0, 2, PMUSIM_IDLE_NONE, false);
    set_up(script, 1, 3, PMUSIM_IDLE_NONE, false);
    only_finding(script, PMUSIM_LINT_NEIGHBOUR_WRITE,
                 "counter 1 is changed from event 0x01 to 0x03");
}

static void a_multiplexer_may_go_from_one_event_to_two(void **state)
{
    struct script *script = *state;
    measure_on_counter_0(script, 1000);
    read_counter(script, 0);
    write_counter(script, 0, 0);
    add_counter_1(script, 3);
    expect_silence(script);
}

static void a_multiplexer_may_switch_both_events_in_one_write(void **state)
{
    struct script *script = *state;
    measure_on_counter_0(script, 10);
    add_counter_1(script, 1);
    run(script, 1000);
    control(script, 0, 3, PMUSIM_IDLE_NONE, false);
    set_up(script, 1, 4, PMUSIM_IDLE_NONE, false);
    expect_silence(script);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        LINT_TEST(zeroing_a_counter_after_adding_its_neighbour_is_reported),
        LINT_TEST(a_counter_that_was_read_may_be_zeroed),
        LINT_TEST(counters_may_be_started_in_turn_and_then_zeroed),
        LINT_TEST(a_warm_up_may_be_discarded),
        LINT_TEST(a_shared_reset_bit_in_the_write_that_starts_a_neighbour_is_reported),
        LINT_TEST(a_shared_reset_bit_alone_is_correct),
        LINT_TEST(event_changed_by_the_write_that_starts_a_neighbour_is_reported),
        LINT_TEST(the_order_of_a_writes_effects_does_not_matter),
        LINT_TEST(a_multiplexer_may_go_from_one_event_to_two),
        LINT_TEST(a_multiplexer_may_switch_both_events_in_one_write),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
