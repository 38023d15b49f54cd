#include "sim/devices/pl011.h"

#include "sim/devices/gic.h"

#include <string.h>

/* Registers, by offset in words. */
enum { DR, RSR, FR = 6, ILPR = 8, IBRD, FBRD, LCR_H, CR, IFLS, IMSC, RIS, MIS, ICR, DMACR };
enum { IDENTITY = 0xFE0 / 4 };

enum { FR_RXFE = 1 << 4, FR_RXFF = 1 << 6, FR_TXFE = 1 << 7, LCR_H_FEN = 1 << 4 };
enum { FR_CTS = 1 << 0, FR_DSR = 1 << 1, FR_DCD = 1 << 2, FR_RI = 1 << 8 };
enum { CR_LBE = 1 << 7, CR_DTR = 1 << 10, CR_RTS = 1 << 11, CR_OUT1 = 1 << 12, CR_OUT2 = 1 << 13 };
enum { INTERRUPT_RX = 1 << 4, INTERRUPT_TX = 1 << 5, INTERRUPT_OVERRUN = 1 << 10, RSR_OE = 1 << 3 };

static const uint16_t writable[PL011_REGISTERS] = {
    [ILPR] = 0xFF, [IBRD] = 0xFFFF, [FBRD] = 0x3F,  [LCR_H] = 0xFF,
    [CR] = 0xFF87, [IFLS] = 0x3F,   [IMSC] = 0x7FF, [DMACR] = 0x7,
};

static const uint8_t identity[] = {0x11, 0x10, 0x14, 0x00, 0x0D, 0xF0, 0x05, 0xB1};

void pl011_reset(struct pl011 *uart)
{
    *uart = (struct pl011){.registers = {[CR] = 0x300, [IFLS] = 0x12}};
}

static bool loops_back(const struct pl011 *uart)
{
    return (uart->registers[CR] & CR_LBE) != 0;
}

static bool is_full(const struct pl011 *uart)
{
    return uart->received_count >= ((uart->registers[LCR_H] & LCR_H_FEN) ? PL011_FIFO_BYTES : 1);
}

static uint32_t flags(const struct pl011 *uart)
{
    uint32_t outputs = loops_back(uart) ? uart->registers[CR] : 0;
    return FR_TXFE | (uart->received_count == 0 ? FR_RXFE : 0) | (is_full(uart) ? FR_RXFF : 0) |
           ((outputs & CR_RTS) ? FR_CTS : 0) | ((outputs & CR_DTR) ? FR_DSR : 0) |
           ((outputs & CR_OUT1) ? FR_DCD : 0) | ((outputs & CR_OUT2) ? FR_RI : 0);
}

/* With none left, the data register keeps the last. */
static void take_byte(struct pl011 *uart)
{
    if (uart->received_count != 0) {
        uart->registers[DR] = uart->received[0];
        memmove(uart->received, uart->received + 1, --uart->received_count);
    }
    if (uart->received_count == 0) {
        uart->registers[RIS] &= (uint16_t)~INTERRUPT_RX;
    }
}

static uint32_t masked_status(const struct pl011 *uart)
{
    return uart->registers[RIS] & uart->registers[IMSC];
}

uint32_t pl011_read(struct pl011 *uart, uint32_t offset)
{
    uint32_t index = offset / 4;
    if (index == DR) {
        take_byte(uart);
    } else if (index == FR) {
        return flags(uart);
    } else if (index == MIS) {
        return masked_status(uart);
    } else if (index >= IDENTITY) {
        return identity[index - IDENTITY];
    }
    return index < PL011_REGISTERS ? uart->registers[index] : 0;
}

void pl011_write(struct pl011 *uart, uint32_t offset, uint32_t value,
                 const struct pmusim_console *console)
{
    uint32_t index = offset / 4;
    if (index == DR) {
        if (loops_back(uart)) {
            pl011_receive(uart, (uint8_t)value);
        } else if (console != NULL) {
            console->write(console->context, (uint8_t)value);
        }
        uart->registers[RIS] |= INTERRUPT_TX;
    } else if (index == RSR) {
        uart->registers[RSR] = 0;
    } else if (index == ICR) {
        uart->registers[RIS] &= (uint16_t)~value;
    } else if (index < PL011_REGISTERS && writable[index] != 0) {
        uart->registers[index] = (uint16_t)(value & writable[index]);
    }
}

void pl011_receive(struct pl011 *uart, uint8_t byte)
{
    if (is_full(uart)) {
        uart->registers[RSR] |= RSR_OE;
        uart->registers[RIS] |= INTERRUPT_OVERRUN;
    } else {
        uart->received[uart->received_count++] = byte;
        uart->registers[RIS] |= INTERRUPT_RX;
    }
}

bool pl011_irq(const struct pl011 *uart)
{
    return masked_status(uart) != 0;
}

static bool wants_input(const struct pl011 *uart)
{
    return uart->received_count == 0 && !loops_back(uart);
}

bool pl011_awaits_interrupt(const struct pl011 *uart)
{
    return wants_input(uart) && (uart->registers[IMSC] & INTERRUPT_RX) != 0;
}

bool pl011_read_is_poll(const struct pl011 *uart, uint32_t offset)
{
    return wants_input(uart) && (offset / 4 == FR || offset / 4 == RIS);
}

void pl011_describe(struct device_tree *tree, uint64_t base, uint32_t interrupt)
{
    enum { CLOCK_PHANDLE = GIC_PHANDLE + 1 };
    tree_add_clock(tree, "uart-clock", CLOCK_PHANDLE, 24000000);
    tree_begin_device(tree, "serial", base, PL011_SIZE);
    TREE_STRINGS(tree, "compatible", "arm,pl011\0arm,primecell");
    TREE_CELLS(tree, "interrupts", GIC_CELLS(interrupt));
    TREE_CELLS(tree, "clocks", CLOCK_PHANDLE, CLOCK_PHANDLE);
    TREE_STRINGS(tree, "clock-names", "uartclk\0apb_pclk");
    tree_end_node(tree);
}
