#include "sim/devices/pl011.h"

/* Registers, by offset in words. */
enum { DR, FR = 6, ILPR = 8, IBRD, FBRD, LCR_H, CR, IFLS, IMSC, RIS, MIS, ICR, DMACR };
enum { IDENTITY = 0xFE0 / 4 };

enum { FR_RXFE = 1 << 4, FR_RXFF = 1 << 6, FR_TXFE = 1 << 7, LCR_H_FEN = 1 << 4 };
enum { INTERRUPT_RX = 1 << 4, INTERRUPT_TX = 1 << 5 };

static const uint16_t writable[PL011_REGISTERS] = {
    [ILPR] = 0xFF, [IBRD] = 0xFFFF, [FBRD] = 0x3F,  [LCR_H] = 0xFF,
    [CR] = 0xFF87, [IFLS] = 0x3F,   [IMSC] = 0x7FF, [DMACR] = 0x7,
};

static const uint8_t identity[] = {0x11, 0x10, 0x14, 0x00, 0x0D, 0xF0, 0x05, 0xB1};

void pl011_reset(struct pl011 *uart)
{
    *uart = (struct pl011){.registers = {[CR] = 0x300, [IFLS] = 0x12}};
}

static uint32_t flags(const struct pl011 *uart)
{
    if (!uart->has_byte) {
        return FR_TXFE | FR_RXFE;
    }
    return (uart->registers[LCR_H] & LCR_H_FEN) != 0 ? FR_TXFE : FR_TXFE | FR_RXFF;
}

static uint32_t masked_status(const struct pl011 *uart)
{
    return uart->registers[RIS] & uart->registers[IMSC];
}

uint32_t pl011_read(struct pl011 *uart, uint32_t offset)
{
    uint32_t index = offset / 4;
    if (index == DR) {
        uart->has_byte = false;
        uart->registers[RIS] &= (uint16_t)~INTERRUPT_RX;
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
        if (console != NULL) {
            console->write(console->context, (uint8_t)value);
        }
        uart->registers[RIS] |= INTERRUPT_TX;
    } else if (index == ICR) {
        uart->registers[RIS] &= (uint16_t)~value;
    } else if (index < PL011_REGISTERS && writable[index] != 0) {
        uart->registers[index] = (uint16_t)(value & writable[index]);
    }
}

void pl011_receive(struct pl011 *uart, uint8_t byte)
{
    uart->registers[DR] = byte;
    uart->registers[RIS] |= INTERRUPT_RX;
    uart->has_byte = true;
}

bool pl011_irq(const struct pl011 *uart)
{
    return masked_status(uart) != 0;
}

bool pl011_awaits_interrupt(const struct pl011 *uart)
{
    return !uart->has_byte && (uart->registers[IMSC] & INTERRUPT_RX) != 0;
}

bool pl011_read_is_poll(const struct pl011 *uart, uint32_t offset)
{
    return !uart->has_byte && (offset / 4 == FR || offset / 4 == RIS);
}
