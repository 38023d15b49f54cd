/* Atmel's USART, in its asynchronous mode.
 *
 * Chosen: the line is infinitely fast, and both directions are on at reset, as a boot loader leaves
 * them. Left out: DMA, modem lines, time-outs and errors. */
#ifndef SIM_DEVICES_AT32_USART_H
#define SIM_DEVICES_AT32_USART_H

#include "pmusim/pmusim.h"

enum {
    USART_CR = 0x00,
    USART_MR = 0x04,
    USART_IER = 0x08,
    USART_IDR = 0x0c,
    USART_IMR = 0x10,
    USART_CSR = 0x14,
    USART_RHR = 0x18,
    USART_THR = 0x1c,
    USART_BRGR = 0x20,
    USART_BYTES = 0x400,
};

enum { USART_RXRDY = 1 << 0, USART_TXRDY = 1 << 1, USART_TXEMPTY = 1 << 9 };

/* It is all zeros at reset. */
struct at32_usart {
    uint32_t mode;
    uint32_t mask;
    uint32_t divider;
    uint8_t received;
    bool has_received;
    bool receiver_is_off;
    bool transmitter_is_off;
};

uint32_t usart_read(struct at32_usart *usart, uint32_t offset);
void usart_write(struct at32_usart *usart, uint32_t offset, uint32_t value,
                 const struct pmusim_console *console);
void usart_receive(struct at32_usart *usart, uint8_t byte);
bool usart_interrupts(const struct at32_usart *usart);

static inline bool usart_has_room(const struct at32_usart *usart)
{
    return !usart->receiver_is_off && !usart->has_received;
}

#endif
