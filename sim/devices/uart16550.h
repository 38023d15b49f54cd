/* National Semiconductor 16550A UART.
 *
 * Chosen: the line is infinitely fast. A byte is sent as it is written, with all 8 bits whatever
 * the word length, and a FIFO below its trigger level times out at once. OUT2 does not gate the
 * interrupt. The other end holds CTS, DSR and DCD up.
 *
 * Left out: breaks, parity and framing errors, DMA signalling. */
#ifndef SIM_DEVICES_UART16550_H
#define SIM_DEVICES_UART16550_H

#include "pmusim/pmusim.h"

enum uart_register {
    UART_DATA, /* RBR and THR; with DLAB, the divisor's low byte */
    UART_IER,  /* with DLAB, the divisor's high byte */
    UART_IIR,
    UART_FCR = UART_IIR,
    UART_LCR,
    UART_MCR,
    UART_LSR,
    UART_MSR,
    UART_SCRATCH,
    UART_REGISTERS,
};

enum { UART_FIFO_SIZE = 16 };

struct uart16550 {
    uint8_t fifo[UART_FIFO_SIZE];
    uint8_t fifo_head;
    uint8_t fifo_count;
    uint8_t divisor[2];
    uint8_t ier;
    uint8_t fcr;
    uint8_t lcr;
    uint8_t mcr;
    uint8_t msr;
    uint8_t scratch;
    bool overrun;
    bool thr_interrupt;
    bool irq;

    /* Set on each rising edge of `irq`, for the board to clear. One access can lower the line and
     * raise it again, and an edge-triggered controller must see that. */
    bool irq_rose;
};

void uart_reset(struct uart16550 *uart);
uint8_t uart_read(struct uart16550 *uart, uint32_t offset);
void uart_write(struct uart16550 *uart, uint32_t offset, uint8_t value,
                const struct pmusim_console *console);
void uart_receive(struct uart16550 *uart, uint8_t byte);

/* Whether the receiver is empty and connected to the line, and would interrupt for a byte. */
bool uart_awaits_interrupt(const struct uart16550 *uart);

/* Whether reading this register is a way to look for a byte that has not come yet. */
bool uart_read_is_poll(const struct uart16550 *uart, uint32_t offset);

#endif
