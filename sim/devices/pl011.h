/* ARM PrimeCell PL011 UART.
 *
 * Chosen: the line is infinitely fast, so a byte is sent as it is written, and the console's bytes
 * are received one at a time. As on QEMU, it works whatever UARTCR's enable bits say, and each byte
 * raises the receive interrupt.
 *
 * Left out: modem lines other than in loopback, breaks, errors other than overrun, IrDA, DMA. */
#ifndef SIM_DEVICES_PL011_H
#define SIM_DEVICES_PL011_H

#include "pmusim/pmusim.h"
#include "sim/devices/device_tree.h"

enum { PL011_DR = 0x00, PL011_SIZE = 0x1000, PL011_REGISTERS = 19, PL011_FIFO_BYTES = 16 };

struct pl011 {
    uint16_t registers[PL011_REGISTERS];
    uint8_t received[PL011_FIFO_BYTES];
    uint8_t received_count;
};

void pl011_reset(struct pl011 *uart);

/* Offsets are multiples of 4. A UART without a `console` sends its bytes nowhere. */
uint32_t pl011_read(struct pl011 *uart, uint32_t offset);
void pl011_write(struct pl011 *uart, uint32_t offset, uint32_t value,
                 const struct pmusim_console *console);
void pl011_receive(struct pl011 *uart, uint8_t byte);
bool pl011_irq(const struct pl011 *uart);

/* Whether the receiver is empty, and would interrupt for a byte. */
bool pl011_awaits_interrupt(const struct pl011 *uart);

/* Whether reading this register is a way to look for a byte that has not come yet. */
bool pl011_read_is_poll(const struct pl011 *uart, uint32_t offset);

/* Adds its node, which is serial@BASE, and one for its clock. `interrupt` is a GIC's. */
void pl011_describe(struct device_tree *tree, uint64_t base, uint32_t interrupt);

#endif
