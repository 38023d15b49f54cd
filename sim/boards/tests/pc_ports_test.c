#include "sim/boards/tests/rig.h"

enum { DATA = 0x3f8, IER = 0x3f9, IIR = 0x3fa, LSR = 0x3fd, MILLISECOND = 1000000 };

static void listen(struct rig *rig)
{
    port_out(rig, 0x21, 0xef);
    port_out(rig, IER, 0x01);
}

static void start_timer(struct rig *rig, uint32_t cycles)
{
    apic_out(rig, DIVIDE, DIVIDE_BY_1);
    apic_out(rig, TIMER, PERIODIC | 0x40);
    apic_out(rig, INITIAL_COUNT, cycles);
}

static uint8_t serve_uart(struct rig *rig)
{
    assert_int_equal(take(rig, PMUSIM_LINE_IRQ).vector, 0x0c);
    uint8_t byte = port_in(rig, DATA);
    port_out(rig, 0x20, 0x20);
    return byte;
}

static bool wait_for_input(struct rig *rig)
{
    return board_wait_for_input(&pc_board, rig->board, &rig->host);
}

static void exit_code_is_as_wide_as_the_write(void **state)
{
    struct rig *rig = *state;
    static const uint32_t codes[] = {0x78, 0x5678, 0x12345678};
    for (uint32_t i = 0; i < 3; i++) {
        board_write(&pc_board, rig->board, &rig->host, PMUSIM_SPACE_PORT, 0xf4, 1U << i,
                    0x12345678);
        assert_int_equal(rig->exit_code, codes[i]);
    }
}

static void wide_access_takes_a_port_for_each_byte(void **state)
{
    struct rig *rig = *state;
    uint64_t value = 0;
    board_write(&pc_board, rig->board, &rig->host, PMUSIM_SPACE_PORT, 0x4d0, 2, 0x0208);
    board_read(&pc_board, rig->board, &rig->host, PMUSIM_SPACE_PORT, 0x4d0, 4, &value);
    assert_int_equal(value, 0xffff0208);
    assert_int_equal(
        board_read(&pc_board, rig->board, &rig->host, PMUSIM_SPACE_PORT, 0x2f8, 1, &value),
        PMUSIM_ACCESS_ABSENT);
    assert_int_equal(
        board_write(&pc_board, rig->board, &rig->host, PMUSIM_SPACE_MEMORY, DATA, 1, 0),
        PMUSIM_ACCESS_ABSENT);
}

static void pit_is_a_deadline_only_while_it_can_raise_a_line(void **state)
{
    struct rig *rig = *state;
    start_pit(rig, 1000);
    assert_int_equal(run_until(rig, 0), BOARD_NEVER);
    port_out(rig, 0x21, 0xfe);
    assert_int_equal(run_until(rig, 0), 838934); /* 1,001 pulses are 838,933.2 ns */
    assert_int_equal(run_until(rig, 838934), BOARD_NEVER);
    assert_int_equal(take(rig, PMUSIM_LINE_IRQ).vector, 0x08);
    assert_int_equal(run_until(rig, 838934), BOARD_NEVER);
    port_out(rig, 0x20, 0x20);
    assert_int_equal(run_until(rig, 838934), 1677029); /* 2,001 are 1,677,028.3 */
}

static void each_byte_sent_interrupts_again(void **state)
{
    struct rig *rig = *state;
    port_out(rig, 0x21, 0xef);
    port_out(rig, IER, 0x02);
    serve_uart(rig);
    assert_int_equal(lines(rig), 0);
    port_out(rig, DATA, 'a');
    assert_int_equal(lines(rig), PMUSIM_LINE_IRQ);
}

static void guest_that_only_prints_never_asks_for_input(void **state)
{
    struct rig *rig = *state;
    for (int i = 0; i < 10; i++) {
        port_in(rig, DATA);
        port_in(rig, IIR);
    }
    port_out(rig, IER, 0x01); /* IRQ 4 stays masked */
    for (uint64_t i = 0; i < 100; i++) {
        port_in(rig, LSR);
        port_in(rig, LSR);
        port_in(rig, LSR);
        port_out(rig, DATA, 'a');
        run_until(rig, i * MILLISECOND);
    }
    assert_int_equal(halt(rig, PMUSIM_LINE_IRQ), BOARD_NEVER);
    assert_false(wait_for_input(rig));
    assert_int_equal(rig->fetches, 0);
}

static void fourth_poll_fetches_a_byte_until_the_input_ends(void **state)
{
    struct rig *rig = *state;
    rig->input = "\xff\r";
    for (int byte = 0; byte < 2; byte++) {
        for (int poll = 1; poll <= 10; poll++) {
            assert_int_equal(port_in(rig, LSR), poll < 4 ? 0x60 : 0x61);
        }
        assert_int_equal(port_in(rig, DATA), byte == 0 ? 0xff : '\r');
    }
    for (int poll = 0; poll < 20; poll++) {
        assert_int_equal(port_in(rig, LSR), 0x60);
    }
    assert_int_equal(rig->fetches, 3);
}

static void busy_listener_gets_a_byte_each_millisecond_however_often_it_is_advanced(void **state)
{
    struct rig *rig = *state;
    rig->input = "ab";
    listen(rig);
    for (uint64_t now = 0; now < MILLISECOND; now += 777) {
        assert_int_equal(run_until(rig, now), MILLISECOND);
    }
    assert_int_equal(rig->fetches, 0);
    run_until(rig, MILLISECOND);
    assert_int_equal(serve_uart(rig), 'a');
    assert_int_equal(run_until(rig, MILLISECOND + 5), 2 * MILLISECOND);
}

static void fast_timer_does_not_starve_input(void **state)
{
    struct rig *rig = *state;
    rig->input = "a";
    listen(rig);
    port_out(rig, 0x21, 0xee);
    start_pit(rig, 100);
    while (rig->host.now < MILLISECOND) {
        run_until(rig, run_until(rig, rig->host.now));
        take(rig, PMUSIM_LINE_IRQ);
        port_out(rig, 0x20, 0x20);
    }
    assert_int_equal(port_in(rig, DATA), 'a');
}

static void halted_listener_gets_a_byte_at_once_and_is_stuck_at_the_end(void **state)
{
    struct rig *rig = *state;
    rig->input = "a";
    listen(rig);
    halt(rig, PMUSIM_LINE_IRQ);
    assert_int_equal(serve_uart(rig), 'a');
    assert_int_equal(halt(rig, PMUSIM_LINE_IRQ), BOARD_NEVER);
    assert_false(wait_for_input(rig));
    assert_int_equal(rig->fetches, 2);
}

static void halted_listener_blocks_on_a_terminal(void **state)
{
    struct rig *rig = *state;
    rig->after_input = PMUSIM_INPUT_NOT_YET;
    listen(rig);
    assert_int_equal(halt(rig, PMUSIM_LINE_IRQ), BOARD_NEVER);
    assert_true(wait_for_input(rig));
    assert_int_equal(lines(rig), 0);
    rig->input = "a";
    assert_true(wait_for_input(rig));
    assert_int_equal(serve_uart(rig), 'a');
    assert_int_equal(rig->idle_fetches, 2);
}

static void terminal_is_polled_on_the_way_to_a_timer(void **state)
{
    struct rig *rig = *state;
    rig->after_input = PMUSIM_INPUT_NOT_YET;
    listen(rig);
    start_timer(rig, 10 * MILLISECOND);
    assert_int_equal(halt(rig, PMUSIM_LINE_IRQ), MILLISECOND);
    assert_int_equal(run_until(rig, MILLISECOND), 2 * MILLISECOND);
    rig->input = "a";
    run_until(rig, 2 * MILLISECOND);
    assert_int_equal(serve_uart(rig), 'a');
    assert_int_equal(rig->idle_fetches, 0);
}

static void halt_with_interrupts_off_is_stuck_without_reading_input(void **state)
{
    struct rig *rig = *state;
    rig->after_input = PMUSIM_INPUT_NOT_YET;
    listen(rig);
    start_timer(rig, 1000);
    assert_int_equal(halt(rig, PMUSIM_LINE_NMI), BOARD_NEVER);
    assert_false(wait_for_input(rig));
    assert_int_equal(rig->fetches, 0);
}

static void pit_wakes_a_halt_with_interrupts_off_through_lint0_as_nmi(void **state)
{
    struct rig *rig = *state;
    apic_out(rig, LINT0, NMI_MODE);
    port_out(rig, 0x21, 0xfe);
    start_pit(rig, 1000);
    run_until(rig, halt(rig, PMUSIM_LINE_NMI));
    assert_int_equal(rig->host.now, 838934);
    assert_int_equal(lines(rig), PMUSIM_LINE_NMI);
}

static uint32_t read_fw_cfg(struct rig *rig, uint16_t key)
{
    board_write(&pc_board, rig->board, &rig->host, PMUSIM_SPACE_PORT, 0x510, 2, key);
    uint32_t value = 0;
    for (uint32_t i = 0; i < 4; i++) {
        value |= (uint32_t)port_in(rig, 0x511) << 8 * i;
    }
    return value;
}

static void fw_cfg_tells_of_the_cpus_and_the_ram(void **state)
{
    struct rig *rig = *state;
    rig->host.ram_size = 0x12345000;
    assert_int_equal(read_fw_cfg(rig, 0), 'Q' | 'E' << 8 | 'M' << 16 | 'U' << 24);
    assert_int_equal(read_fw_cfg(rig, 3), 0x12345000);
    assert_int_equal(read_fw_cfg(rig, 5), RIG_CPUS);
    assert_int_equal(read_fw_cfg(rig, 0x19), 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        RIG_TEST(exit_code_is_as_wide_as_the_write),
        RIG_TEST(fw_cfg_tells_of_the_cpus_and_the_ram),
        RIG_TEST(wide_access_takes_a_port_for_each_byte),
        RIG_TEST(pit_is_a_deadline_only_while_it_can_raise_a_line),
        RIG_TEST(each_byte_sent_interrupts_again),
        RIG_TEST(guest_that_only_prints_never_asks_for_input),
        RIG_TEST(fourth_poll_fetches_a_byte_until_the_input_ends),
        RIG_TEST(busy_listener_gets_a_byte_each_millisecond_however_often_it_is_advanced),
        RIG_TEST(fast_timer_does_not_starve_input),
        RIG_TEST(halted_listener_gets_a_byte_at_once_and_is_stuck_at_the_end),
        RIG_TEST(halted_listener_blocks_on_a_terminal),
        RIG_TEST(terminal_is_polled_on_the_way_to_a_timer),
        RIG_TEST(halt_with_interrupts_off_is_stuck_without_reading_input),
        RIG_TEST(pit_wakes_a_halt_with_interrupts_off_through_lint0_as_nmi),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
