/* The BF537's UARTs and interrupt controller, in their places on the board. */
#include "sim/boards/bf537.h"
#include "sim/boards/tests/rig.h"

#define UART0 0xFFC00400U
#define UART1 0xFFC02000U
#define SIC_IMASK 0xFFC0010CU
#define SIC_IAR1 0xFFC00114U
#define SIC_ISR 0xFFC00120U

enum { DATA = 0x00, IER = 0x04, IIR = 0x08, LCR = 0x0C, MCR = 0x10, LSR = 0x14 };
enum { RECEIVED = 1, EMPTY = 2, ERROR = 4, DLAB = 0x80, LOOP = 0x10, IDLE = 0x60 };
enum { UART0_RX = 1 << 11, UART0_TX = 1 << 12, UART1_RX = 1 << 13, UART1_TX = 1 << 14 };
enum { LEVEL_5 = 1 << 5, LEVEL_10 = 1 << 10 };

static int set_up(void **state)
{
    *state = rig_create(&bf537_board, NULL);
    return 0;
}

static uint64_t in16(struct rig *rig, uint64_t address)
{
    return rig_load(rig, PMUSIM_SPACE_MEMORY, address, 2);
}

static uint64_t in32(struct rig *rig, uint64_t address)
{
    return rig_load(rig, PMUSIM_SPACE_MEMORY, address, 4);
}

static void out16(struct rig *rig, uint64_t address, uint16_t value)
{
    rig_store(rig, PMUSIM_SPACE_MEMORY, address, 2, value);
}

static void out32(struct rig *rig, uint64_t address, uint32_t value)
{
    rig_store(rig, PMUSIM_SPACE_MEMORY, address, 4, value);
}

static void only_uart0_reaches_the_console_and_printing_reads_no_input(void **state)
{
    struct rig *rig = *state;
    for (const char *text = "hello"; *text != '\0'; text++) {
        assert_int_equal(in16(rig, UART0 + LSR), IDLE);
        out16(rig, UART0 + DATA, (uint8_t)*text);
        out16(rig, UART1 + DATA, '!');
    }
    assert_string_equal(rig->output, "hello");
    assert_int_equal(rig->fetches, 0);
}

static void dlab_puts_the_divisor_in_front(void **state)
{
    struct rig *rig = *state;
    out16(rig, UART0 + LCR, DLAB);
    out16(rig, UART0 + DATA, 0x34);
    out16(rig, UART0 + IER, 0x12);
    assert_int_equal(in16(rig, UART0 + IER) << 8 | in16(rig, UART0 + DATA), 0x1234);
    out16(rig, UART0 + LCR, 0);
    assert_int_equal(in16(rig, UART0 + IER), 0);
    assert_string_equal(rig->output, "");
}

static void polling_receives_each_byte_once(void **state)
{
    struct rig *rig = *state;
    rig->input = "ab";
    char received[8] = "";
    for (size_t poll = 0, count = 0; poll < 100 && count < sizeof received - 1; poll++) {
        if (in16(rig, UART0 + LSR) == (IDLE | RECEIVED)) {
            received[count++] = (char)in16(rig, UART0 + DATA);
        }
    }
    assert_string_equal(received, "ab");
}

static void listen_for_input(struct rig *rig)
{
    rig->input = "x";
    out16(rig, UART0 + IER, RECEIVED);
    assert_int_equal(run_until(rig, 0), BOARD_NEVER);
    out32(rig, SIC_IMASK, UART0_RX);
}

static void a_received_byte_holds_level_10_until_it_is_read(void **state)
{
    struct rig *rig = *state;
    listen_for_input(rig);
    uint64_t due = run_until(rig, 0);
    run_until(rig, due - 1);
    assert_int_equal(lines(rig), 0);
    run_until(rig, due);
    assert_int_equal(take(rig, LEVEL_10).vector, 10);
    assert_int_equal(lines(rig), LEVEL_10);
    assert_int_equal(in16(rig, UART0 + IIR), 4);
    assert_int_equal(in16(rig, UART0 + DATA), 'x');
    assert_int_equal(lines(rig), 0);
}

static void input_wakes_a_core_only_at_an_open_level(void **state)
{
    struct rig *rig = *state;
    listen_for_input(rig);
    assert_int_equal(halt(rig, LEVEL_5), BOARD_NEVER);
    assert_false(board_wait_for_input(&bf537_board, rig->board, &rig->host));
    assert_int_equal(rig->fetches, 0);
    halt(rig, LEVEL_10);
    assert_int_equal(lines(rig), LEVEL_10);

    in16(rig, UART0 + DATA);
    assert_false(board_wait_for_input(&bf537_board, rig->board, &rig->host));
}

static void the_sic_shows_every_request_and_passes_on_the_unmasked(void **state)
{
    struct rig *rig = *state;
    out16(rig, UART0 + IER, EMPTY);
    out16(rig, UART1 + IER, EMPTY);
    out32(rig, SIC_ISR, 0);
    assert_int_equal(in32(rig, SIC_ISR), UART0_TX | UART1_TX);
    assert_int_equal(lines(rig), 0);

    out32(rig, SIC_IMASK, UART1_TX);
    for (uint32_t assignment = 0; assignment < 16; assignment++) {
        out32(rig, SIC_IAR1, assignment << 24);
        assert_int_equal(lines(rig), assignment <= 8 ? 1U << (7 + assignment) : 0);
    }
}

static void reading_iir_ends_the_transmit_request_and_a_byte_renews_it(void **state)
{
    struct rig *rig = *state;
    out16(rig, UART0 + IER, EMPTY);
    assert_int_equal(in16(rig, UART0 + IIR), 2);
    assert_int_equal(in16(rig, UART0 + IIR), 1);
    assert_int_equal(in32(rig, SIC_ISR), 0);
    out16(rig, UART0 + DATA, 'a');
    assert_int_equal(in32(rig, SIC_ISR), UART0_TX);
}

static void loopback_overruns_an_unread_byte(void **state)
{
    struct rig *rig = *state;
    out16(rig, UART1 + MCR, LOOP);
    out16(rig, UART1 + IER, RECEIVED | ERROR);
    out16(rig, UART1 + DATA, 'a');
    assert_int_equal(in32(rig, SIC_ISR), UART1_RX);
    out16(rig, UART1 + DATA, 'b');
    assert_int_equal(in32(rig, SIC_ISR), UART1_RX | 1 << 2);
    assert_int_equal(in16(rig, UART1 + IIR), 6);
    assert_int_equal(in16(rig, UART1 + LSR), IDLE | 3);
    assert_int_equal(in16(rig, UART1 + DATA), 'b');
    assert_int_equal(in32(rig, SIC_ISR), 0);
}

static void the_pmu_holds_level_5_until_it_is_acknowledged(void **state)
{
    struct rig *rig = *state;
    assert_int_equal(board_set_pmu_line(&bf537_board, rig->board, &rig->host, true).action,
                     PMUSIM_PMU_INTERRUPT_RAISED);
    assert_int_equal(board_set_pmu_line(&bf537_board, rig->board, &rig->host, true).action,
                     PMUSIM_PMU_INTERRUPT_MERGED);
    assert_true(take(rig, LEVEL_5).from_pmu);
    assert_int_equal(lines(rig), 0);
}

static void a_wrong_size_a_missing_device_and_a_gap_are_told_apart(void **state)
{
    struct rig *rig = *state;
    assert_int_equal(
        board_write(&bf537_board, rig->board, &rig->host, PMUSIM_SPACE_MEMORY, UART0, 4, 'a'),
        PMUSIM_ACCESS_REFUSED);
    assert_string_equal(rig->output, "");
    assert_int_equal(in16(rig, 0xFFC00500), 0);
    assert_int_equal(rig->warnings, 2);
    assert_int_equal(
        board_write(&bf537_board, rig->board, &rig->host, PMUSIM_SPACE_MEMORY, UART0 + 0x18, 2, 0),
        PMUSIM_ACCESS_ABSENT);
}

static void settings_read_back_and_the_chip_id_is_fixed(void **state)
{
    struct rig *rig = *state;
    out16(rig, 0xFFC03200, 3);
    assert_int_equal(in16(rig, 0xFFC03200), 3);
    out32(rig, 0xFFC00014, 0);
    assert_int_equal(in32(rig, 0xFFC00014) >> 12, 0x27C8);
    assert_int_equal(rig->warnings, 0);
}

#define TEST(name) cmocka_unit_test_setup_teardown(name, set_up, rig_tear_down)

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(only_uart0_reaches_the_console_and_printing_reads_no_input),
        TEST(dlab_puts_the_divisor_in_front),
        TEST(polling_receives_each_byte_once),
        TEST(a_received_byte_holds_level_10_until_it_is_read),
        TEST(input_wakes_a_core_only_at_an_open_level),
        TEST(the_sic_shows_every_request_and_passes_on_the_unmasked),
        TEST(reading_iir_ends_the_transmit_request_and_a_byte_renews_it),
        TEST(loopback_overruns_an_unread_byte),
        TEST(the_pmu_holds_level_5_until_it_is_acknowledged),
        TEST(a_wrong_size_a_missing_device_and_a_gap_are_told_apart),
        TEST(settings_read_back_and_the_chip_id_is_fixed),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
