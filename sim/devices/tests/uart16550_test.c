#include "sim/devices/uart16550.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

struct port {
    struct uart16550 uart;
    uint8_t sent[256];
    size_t sent_count;
};

static void record(void *context, uint8_t byte)
{
    struct port *port = context;
    port->sent[port->sent_count++] = byte;
}

static struct port make_port(void)
{
    struct port port = {0};
    uart_reset(&port.uart);
    return port;
}

static void put(struct port *port, uint32_t offset, uint8_t value)
{
    uart_write(&port->uart, offset, value,
               &(struct pmusim_console){.context = port, .write = record});
}

static uint8_t get(struct port *port, uint32_t offset)
{
    return uart_read(&port->uart, offset);
}

static void every_byte_is_sent_unchanged(void **state)
{
    (void)state;
    struct port port = make_port();
    put(&port, UART_LCR, 0x00);
    for (uint32_t i = 0; i < 256; i++) {
        assert_int_equal(get(&port, UART_LSR), 0x60);
        put(&port, UART_DATA, (uint8_t)i);
        assert_int_equal(port.sent[i], i);
    }
    assert_int_equal(port.sent_count, 256);
}

static void dlab_puts_the_divisor_in_place_of_data_and_ier(void **state)
{
    (void)state;
    struct port port = make_port();
    put(&port, UART_LCR, 0x83);
    put(&port, UART_DATA, 0x0c);
    put(&port, UART_IER, 0x03);
    put(&port, UART_SCRATCH, 0xa5);
    assert_int_equal(get(&port, UART_DATA), 0x0c);
    assert_int_equal(get(&port, UART_IER), 0x03);
    put(&port, UART_LCR, 0x03);
    assert_int_equal(get(&port, UART_IER), 0);
    assert_int_equal(get(&port, UART_SCRATCH), 0xa5);
    assert_int_equal(port.sent_count, 0);
}

static void transmit_interrupt_clears_on_reading_iir_and_returns_on_enabling(void **state)
{
    (void)state;
    struct port port = make_port();
    for (int i = 0; i < 2; i++) {
        put(&port, UART_IER, 0x02);
        assert_true(port.uart.irq);
        assert_int_equal(get(&port, UART_IIR), 0x02);
        assert_false(port.uart.irq);
        assert_int_equal(get(&port, UART_IIR), 0x01);
        put(&port, UART_IER, 0x00);
    }
}

static void each_byte_sent_makes_a_new_edge(void **state)
{
    (void)state;
    struct port port = make_port();
    put(&port, UART_IER, 0x02);
    port.uart.irq_rose = false;
    put(&port, UART_DATA, 'a');
    assert_true(port.uart.irq_rose);
}

static void interrupts_are_identified_in_priority_order(void **state)
{
    (void)state;
    struct port port = make_port();
    put(&port, UART_MCR, 0x10);
    put(&port, UART_IER, 0x0f);
    put(&port, UART_DATA, 'a');
    put(&port, UART_DATA, 'b');
    assert_int_equal(get(&port, UART_IIR), 0x06);
    assert_int_equal(get(&port, UART_LSR), 0x63);
    assert_int_equal(get(&port, UART_IIR), 0x04);
    assert_int_equal(get(&port, UART_DATA), 'b');
    assert_int_equal(get(&port, UART_IIR), 0x02);
    assert_int_equal(get(&port, UART_IIR), 0x00);
    assert_int_equal(get(&port, UART_MSR), 0x0b);
    assert_int_equal(get(&port, UART_IIR), 0x01);
    assert_int_equal(port.sent_count, 0);
}

static void fifo_holds_sixteen_bytes_and_times_out_below_its_trigger(void **state)
{
    (void)state;
    struct port port = make_port();
    put(&port, UART_FCR, 0x81);
    put(&port, UART_IER, 0x01);
    for (uint8_t i = 1; i <= 17; i++) {
        uart_receive(&port.uart, i);
        assert_int_equal(get(&port, UART_IIR), i < 8 ? 0xcc : 0xc4);
    }
    assert_int_equal(get(&port, UART_LSR), 0x63);
    for (uint8_t i = 1; i <= 16; i++) {
        assert_int_equal(get(&port, UART_DATA), i);
    }
    assert_int_equal(get(&port, UART_LSR), 0x60);
    uart_receive(&port.uart, 'x');
    put(&port, UART_FCR, 0x83);
    assert_int_equal(get(&port, UART_IIR), 0xc1);
}

static void loopback_feeds_modem_outputs_to_inputs(void **state)
{
    (void)state;
    struct port port = make_port();
    assert_int_equal(get(&port, UART_MSR), 0xb0);
    put(&port, UART_MCR, 0x1a);
    assert_int_equal(get(&port, UART_MSR), 0x92);
    put(&port, UART_MCR, 0x1e);
    assert_int_equal(get(&port, UART_MSR), 0xd0);
    put(&port, UART_MCR, 0x1a);
    assert_int_equal(get(&port, UART_MSR), 0x94);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_byte_is_sent_unchanged),
        cmocka_unit_test(dlab_puts_the_divisor_in_place_of_data_and_ier),
        cmocka_unit_test(transmit_interrupt_clears_on_reading_iir_and_returns_on_enabling),
        cmocka_unit_test(each_byte_sent_makes_a_new_edge),
        cmocka_unit_test(interrupts_are_identified_in_priority_order),
        cmocka_unit_test(fifo_holds_sixteen_bytes_and_times_out_below_its_trigger),
        cmocka_unit_test(loopback_feeds_modem_outputs_to_inputs),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
