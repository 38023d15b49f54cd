/* The Malta's ISA devices and interrupt lines. */
#include "sim/boards/malta.h"
#include "sim/boards/tests/rig.h"

enum { PIC = 0x20, PIT = 0x40, UART = 0x3F8, IER = UART + 1, LSR = UART + 5 };
enum { POLL = 0x0C, END_OF_INTERRUPT = 0x20 };

static int set_up(void **state)
{
    *state = rig_create(&malta_board, NULL);
    return 0;
}

static uint64_t in(struct rig *rig, uint32_t port)
{
    return rig_load(rig, PMUSIM_SPACE_MEMORY, 0x18000000 + port, 1);
}

static void out(struct rig *rig, uint32_t port, uint8_t value)
{
    rig_store(rig, PMUSIM_SPACE_MEMORY, 0x18000000 + port, 1, value);
}

static void printing_reads_no_input_but_polling_does(void **state)
{
    struct rig *rig = *state;
    rig->input = "x";
    for (const char *text = "hello"; *text != '\0'; text++) {
        assert_int_equal(in(rig, LSR), 0x60);
        out(rig, UART, (uint8_t)*text);
    }
    assert_string_equal(rig->output, "hello");
    assert_int_equal(rig->fetches, 0);
    for (int polls = 0; (in(rig, LSR) & 1) == 0; polls++) {
        assert_true(polls < 10);
    }
    assert_int_equal(in(rig, UART), 'x');
}

static void input_wakes_a_waiting_core_on_ip2_until_the_8259_is_polled(void **state)
{
    struct rig *rig = *state;
    rig->input = "x";
    out(rig, IER, 1);
    halt(rig, MALTA_LINE_ISA);
    assert_false(take(rig, MALTA_LINE_ISA).from_pmu);
    assert_int_equal(lines(rig), 1 << 2);
    out(rig, PIC, POLL);
    assert_int_equal(in(rig, PIC), 0x80 | 4);
    assert_int_equal(lines(rig), 0);
    assert_int_equal(in(rig, UART), 'x');

    out(rig, PIC, END_OF_INTERRUPT);
    assert_int_equal(halt(rig, MALTA_LINE_ISA), BOARD_NEVER);
    assert_false(board_wait_for_input(&malta_board, rig->board, &rig->host));
}

static void the_pit_is_a_deadline_only_while_it_can_interrupt(void **state)
{
    struct rig *rig = *state;
    out(rig, PIT + 3, 0x34);
    out(rig, PIT, 1193 & 0xFF);
    out(rig, PIT, 1193 >> 8);
    uint64_t deadline = run_until(rig, 0);
    assert_in_range(deadline, 999000, 1001000);
    assert_int_equal(halt(rig, MALTA_LINE_PMU), BOARD_NEVER);
    rig->host.halted = false;
    run_until(rig, deadline - 1);
    assert_int_equal(lines(rig), 0);
    run_until(rig, deadline);
    assert_int_equal(lines(rig), MALTA_LINE_ISA);
    out(rig, PIC + 1, 0xFF);
    assert_int_equal(run_until(rig, deadline), BOARD_NEVER);
}

static void the_pmu_line_is_a_level(void **state)
{
    struct rig *rig = *state;
    board_set_pmu_line(&malta_board, rig->board, &rig->host, true);
    assert_true(take(rig, MALTA_LINE_PMU | MALTA_LINE_ISA).from_pmu);
    assert_int_equal(lines(rig), 1 << 8);
    board_set_pmu_line(&malta_board, rig->board, &rig->host, false);
    assert_int_equal(lines(rig), 0);
}

static void other_addresses_are_absent(void **state)
{
    struct rig *rig = *state;
    uint64_t value = 0;
    assert_int_equal(
        board_read(&malta_board, rig->board, &rig->host, PMUSIM_SPACE_MEMORY, UART, 1, &value),
        PMUSIM_ACCESS_ABSENT);
    assert_int_equal(
        board_write(&malta_board, rig->board, &rig->host, PMUSIM_SPACE_MEMORY, 0x18000400, 1, 0),
        PMUSIM_ACCESS_ABSENT);
}

#define TEST(name) cmocka_unit_test_setup_teardown(name, set_up, rig_tear_down)

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(printing_reads_no_input_but_polling_does),
        TEST(input_wakes_a_waiting_core_on_ip2_until_the_8259_is_polled),
        TEST(the_pit_is_a_deadline_only_while_it_can_interrupt),
        TEST(the_pmu_line_is_a_level),
        TEST(other_addresses_are_absent),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
