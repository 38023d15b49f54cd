/* The BF537's UART: a 16450 without modem lines, with an interrupt line for each cause.
 *
 * Chosen: the line is infinitely fast, and a byte is sent as it is written, with all 8 bits. As on
 * the GNU simulator, it works whether or not GCTL has turned its clock on.
 *
 * Left out: DMA, IrDA, breaks, parity and framing errors. */
#ifndef SIM_DEVICES_BFIN_UART_H
#define SIM_DEVICES_BFIN_UART_H

#include "pmusim/pmusim.h"

enum bfin_uart_register {
    BFIN_UART_DATA = 0x00, /* RBR and THR; with DLAB, DLL */
    BFIN_UART_IER = 0x04,  /* with DLAB, DLH */
    BFIN_UART_IIR = 0x08,
    BFIN_UART_LCR = 0x0C,
    BFIN_UART_MCR = 0x10,
    BFIN_UART_LSR = 0x14,
    BFIN_UART_SCR = 0x1C,
    BFIN_UART_GCTL = 0x24,
};

/* The interrupt lines, which are also the bits of IER. */
enum {
    BFIN_UART_RECEIVED = 1 << 0,
    BFIN_UART_EMPTY = 1 << 1,
    BFIN_UART_ERROR = 1 << 2,
};

struct bfin_uart {
    uint8_t conditions; /* of the interrupts, enabled or not */
    uint8_t rbr;
    uint8_t dll;
    uint8_t dlh;
    uint8_t ier;
    uint8_t lcr;
    uint8_t mcr;
    uint8_t scr;
    uint8_t gctl;
};

void bfin_uart_reset(struct bfin_uart *uart);
bool bfin_uart_has_register(uint32_t offset);
uint8_t bfin_uart_read(struct bfin_uart *uart, uint32_t offset);

/* `console` is NULL if nothing is connected. */
void bfin_uart_write(struct bfin_uart *uart, uint32_t offset, uint8_t value,
                     const struct pmusim_console *console);
void bfin_uart_receive(struct bfin_uart *uart, uint8_t byte);

uint32_t bfin_uart_lines(const struct bfin_uart *uart);

/* Whether the receiver is empty, and connected to the line. */
bool bfin_uart_has_room(const struct bfin_uart *uart);

#endif
