/* The GIC, the timers and the PL011, in their places on the board. A timer tick is 10 cycles. */
#include "sim/boards/tests/rig.h"
#include "sim/boards/vexpress.h"

enum { UART = 0x10009000, FR = UART + 0x18, IMSC = UART + 0x38, UART_ICR = UART + 0x44 };
enum { ICCICR = 0x1E000100, ICCPMR = 0x1E000104, ICCBPR = 0x1E000108, ICCIAR = 0x1E00010C };
enum { ICCEOIR = 0x1E000110, ICCRPR = 0x1E000114 };
enum { ICDDCR = 0x1E001000, ICDISR = 0x1E001080, ICDISER = 0x1E001100, ICDISPR = 0x1E001200 };
enum { ICDIPR = 0x1E001400, ICDICFR = 0x1E001C00, ICDSGIR = 0x1E001F00 };
enum { PRIVATE = 0x1E000600, GLOBAL = 0x1E000200, COUNT = 4, CONTROL = 8, STATUS = 12 };
enum { GROUPS = 3, ACK_CTL = 4, FIQ_EN = 8, IRQ = PMUSIM_LINE_IRQ, FIQ = PMUSIM_LINE_NMI };

static uint64_t in(struct rig *rig, uint32_t address)
{
    return rig_load(rig, PMUSIM_SPACE_MEMORY, address, 4);
}

static void out(struct rig *rig, uint32_t address, uint32_t value)
{
    rig_store(rig, PMUSIM_SPACE_MEMORY, address, 4, value);
}

static int set_up(void **state)
{
    *state = rig_create(&vexpress_board, NULL);
    out(*state, ICDDCR, GROUPS);
    out(*state, ICCICR, GROUPS);
    out(*state, ICCPMR, 0xFF);
    return 0;
}

static void set_bit(struct rig *rig, uint32_t bitmap, uint32_t interrupt)
{
    out(rig, bitmap + interrupt / 32 * 4, 1U << interrupt % 32);
}

static void enable(struct rig *rig, uint32_t interrupt, uint8_t priority)
{
    rig_store(rig, PMUSIM_SPACE_MEMORY, ICDIPR + interrupt, 1, priority);
    set_bit(rig, ICDISER, interrupt);
}

static void set_pmu(struct rig *rig, bool raised)
{
    board_set_pmu_line(&vexpress_board, rig->board, &rig->host, raised);
}

static void the_pmu_is_a_level_on_interrupt_92(void **state)
{
    struct rig *rig = *state;
    set_pmu(rig, true);
    assert_int_equal(lines(rig), 0);
    enable(rig, 92, 0x80);
    assert_true(take(rig, IRQ).from_pmu);
    assert_int_equal(lines(rig), IRQ);
    assert_int_equal(in(rig, ICCIAR), 92);
    assert_int_equal(lines(rig), 0);
    out(rig, ICCEOIR, 92);
    assert_int_equal(lines(rig), IRQ);
    set_pmu(rig, false);
    assert_int_equal(in(rig, ICCIAR), 1023);
}

static void an_edge_is_latched_and_taken_once(void **state)
{
    struct rig *rig = *state;
    enable(rig, 92, 0);
    out(rig, ICDICFR + 92 / 16 * 4, 2U << 92 % 16 * 2);
    set_pmu(rig, true);
    set_pmu(rig, false);
    set_pmu(rig, true);
    assert_int_equal(in(rig, ICCIAR), 92);
    out(rig, ICCEOIR, 92);
    assert_int_equal(lines(rig), 0);
}

static void only_a_higher_group_priority_preempts(void **state)
{
    struct rig *rig = *state;
    out(rig, ICCBPR, 5);
    enable(rig, 40, 0x90);
    enable(rig, 41, 0x80);
    enable(rig, 42, 0x47);
    assert_int_equal(in(rig, ICDIPR + 40), 0x408090);
    set_bit(rig, ICDISPR, 40);
    assert_int_equal(in(rig, ICCIAR), 40);
    set_bit(rig, ICDISPR, 41);
    assert_int_equal(lines(rig), 0);
    set_bit(rig, ICDISPR, 42);
    assert_int_equal(in(rig, ICCIAR), 42);
    assert_int_equal(in(rig, ICCRPR), 0x40);
    out(rig, ICCEOIR, 42);
    assert_int_equal(in(rig, ICCRPR), 0x80);
    out(rig, ICCEOIR, 40);
    assert_int_equal(lines(rig), IRQ);
    out(rig, ICCPMR, 0x80);
    assert_int_equal(lines(rig), 0);
}

static void group_0_signals_fiq_and_group_1_needs_ack_ctl(void **state)
{
    struct rig *rig = *state;
    out(rig, ICCICR, GROUPS | FIQ_EN);
    out(rig, ICDSGIR, 2 << 24 | 5);
    assert_int_equal(lines(rig), FIQ);
    set_bit(rig, ICDISR, 5);
    assert_int_equal(lines(rig), IRQ);
    assert_int_equal(in(rig, ICCIAR), 1022);
    out(rig, ICCICR, GROUPS | FIQ_EN | ACK_CTL);
    assert_int_equal(in(rig, ICCIAR), 5);
}

static void the_private_timer_has_a_period_of_load_plus_one(void **state)
{
    struct rig *rig = *state;
    enable(rig, 29, 0);
    out(rig, PRIVATE, 99);
    out(rig, PRIVATE + CONTROL, 1 << 8 | 7);
    assert_int_equal(run_until(rig, 0), 99 * 20);
    run_until(rig, 99 * 20 - 1);
    assert_int_equal(in(rig, PRIVATE + COUNT), 1);
    assert_int_equal(lines(rig), 0);
    assert_int_equal(run_until(rig, 99 * 20), BOARD_NEVER);
    assert_int_equal(lines(rig), IRQ);

    run_until(rig, 300 * 20);
    assert_int_equal(in(rig, PRIVATE + COUNT), 99);
    out(rig, PRIVATE + STATUS, 1);
    assert_int_equal(run_until(rig, 300 * 20), 399 * 20);
}

static void a_single_shot_stops_at_zero_and_a_masked_timer_wakes_nothing(void **state)
{
    struct rig *rig = *state;
    out(rig, PRIVATE, 10);
    out(rig, PRIVATE + CONTROL, 5);
    assert_int_equal(halt(rig, IRQ | FIQ), BOARD_NEVER);
    run_until(rig, 1000);
    assert_int_equal(in(rig, PRIVATE + STATUS), 1);
    assert_int_equal(in(rig, PRIVATE + COUNT), 0);
}

static void the_global_timer_steps_its_comparator(void **state)
{
    struct rig *rig = *state;
    enable(rig, 27, 0);
    out(rig, GLOBAL, UINT32_MAX - 9);
    rig_store(rig, PMUSIM_SPACE_MEMORY, GLOBAL + 0x10, 8, UINT64_C(0x100000005));
    out(rig, GLOBAL + 0x18, 100);
    out(rig, GLOBAL + CONTROL, 0xF);
    assert_int_equal(run_until(rig, 0), 150);
    run_until(rig, 150);
    assert_int_equal(lines(rig), IRQ);
    assert_int_equal(rig_load(rig, PMUSIM_SPACE_MEMORY, GLOBAL, 8), UINT64_C(0x100000005));
    out(rig, GLOBAL + STATUS, 1);
    assert_int_equal(run_until(rig, 150), 1150);
}

static void only_the_first_uart_prints_and_polling_earns_input(void **state)
{
    struct rig *rig = *state;
    rig->input = "x";
    for (const char *text = "hello"; *text != '\0'; text++) {
        assert_int_equal(in(rig, FR), 0x90);
        rig_store(rig, PMUSIM_SPACE_MEMORY, UART, 1, (uint8_t)*text);
        out(rig, UART + 0x1000, '!');
    }
    assert_string_equal(rig->output, "hello");
    for (int polls = 0; (in(rig, FR) & 0x10) != 0; polls++) {
        assert_true(polls < 10);
    }
    assert_int_equal(in(rig, UART), 'x');
    assert_int_equal(in(rig, FR), 0x90);
}

static void input_wakes_a_waiting_core_on_interrupt_37(void **state)
{
    struct rig *rig = *state;
    rig->input = "x";
    enable(rig, 37, 0);
    out(rig, IMSC, 0x10);
    halt(rig, IRQ);
    assert_false(take(rig, IRQ).from_pmu);
    assert_int_equal(in(rig, ICCIAR), 37);
    assert_int_equal(in(rig, UART), 'x');
    out(rig, ICCEOIR, 37);
    assert_int_equal(halt(rig, IRQ), BOARD_NEVER);
    assert_false(board_wait_for_input(&vexpress_board, rig->board, &rig->host));
}

static void sending_raises_the_transmit_interrupt_until_it_is_cleared(void **state)
{
    struct rig *rig = *state;
    enable(rig, 37, 0);
    out(rig, IMSC, 0x20);
    out(rig, UART, 'a');
    assert_int_equal(lines(rig), IRQ);
    out(rig, UART_ICR, 0x20);
    assert_int_equal(lines(rig), 0);
}

static void the_system_registers_tell_the_time_and_shut_down(void **state)
{
    struct rig *rig = *state;
    run_until(rig, 1000000);
    assert_int_equal(in(rig, 0x1000005C), 24000);
    rig->exit_code = 1;
    out(rig, 0x100000A4, 0xC0800000);
    assert_int_equal(rig->exit_code, 0);
}

static void a_private_interrupt_can_be_an_edge(void **state)
{
    struct rig *rig = *state;
    out(rig, ICDICFR, 0);
    out(rig, ICDICFR + 4, 0xFFFFFFFF);
    assert_int_equal(in(rig, ICDICFR), 0xAAAAAAAA);
    assert_int_equal(in(rig, ICDICFR + 4), 0xAAAAAAAA);
}

static void in_loopback_the_uart_receives_what_it_sends(void **state)
{
    enum { RSR = UART + 4, LCR_H = UART + 0x2C, CR = UART + 0x30, FIFO_BYTES = 16 };
    enum { FEN = 0x10, LBE = 0x80, RTS = 0x800, CTS = 1, RXFE = 0x10, RXFF = 0x40, TXFE = 0x80 };
    struct rig *rig = *state;
    out(rig, LCR_H, FEN);
    out(rig, CR, 0x301 | LBE | RTS);
    for (uint32_t i = 0; i <= FIFO_BYTES; i++) {
        out(rig, UART, 'a' + i);
    }
    assert_int_equal(in(rig, FR), TXFE | RXFF | CTS);
    assert_int_equal(in(rig, RSR), 8); /* an overrun */
    for (uint32_t i = 0; i < FIFO_BYTES; i++) {
        assert_int_equal(in(rig, UART), 'a' + i);
    }
    assert_int_equal(in(rig, FR), TXFE | RXFE | CTS);
    assert_string_equal(rig->output, "");
}

#define TEST(name) cmocka_unit_test_setup_teardown(name, set_up, rig_tear_down)

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(the_pmu_is_a_level_on_interrupt_92),
        TEST(an_edge_is_latched_and_taken_once),
        TEST(only_a_higher_group_priority_preempts),
        TEST(group_0_signals_fiq_and_group_1_needs_ack_ctl),
        TEST(the_private_timer_has_a_period_of_load_plus_one),
        TEST(a_single_shot_stops_at_zero_and_a_masked_timer_wakes_nothing),
        TEST(the_global_timer_steps_its_comparator),
        TEST(only_the_first_uart_prints_and_polling_earns_input),
        TEST(input_wakes_a_waiting_core_on_interrupt_37),
        TEST(sending_raises_the_transmit_interrupt_until_it_is_cleared),
        TEST(a_private_interrupt_can_be_an_edge),
        TEST(in_loopback_the_uart_receives_what_it_sends),
        TEST(the_system_registers_tell_the_time_and_shut_down),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
