#include "sim/devices/at32_usart.h"

enum { RSTRX = 1 << 2, RXEN = 1 << 4, RXDIS = 1 << 5, TXEN = 1 << 6, TXDIS = 1 << 7 };

static uint32_t status(const struct at32_usart *usart)
{
    return (usart->has_received ? USART_RXRDY : 0U) |
           (usart->transmitter_is_off ? 0U : USART_TXRDY | USART_TXEMPTY);
}

bool usart_interrupts(const struct at32_usart *usart)
{
    return (status(usart) & usart->mask) != 0;
}

void usart_receive(struct at32_usart *usart, uint8_t byte)
{
    usart->received = byte;
    usart->has_received = true;
}

uint32_t usart_read(struct at32_usart *usart, uint32_t offset)
{
    switch (offset) {
    case USART_MR:
        return usart->mode;
    case USART_IMR:
        return usart->mask;
    case USART_CSR:
        return status(usart);
    case USART_RHR:
        usart->has_received = false;
        return usart->received;
    case USART_BRGR:
        return usart->divider;
    default:
        return 0;
    }
}

/* Of an enable and a disable in one write, the disable wins. */
static void control(struct at32_usart *usart, uint32_t value)
{
    usart->has_received &= (value & RSTRX) == 0;
    usart->receiver_is_off = (value & RXDIS) != 0 || (usart->receiver_is_off && !(value & RXEN));
    usart->transmitter_is_off =
        (value & TXDIS) != 0 || (usart->transmitter_is_off && !(value & TXEN));
}

void usart_write(struct at32_usart *usart, uint32_t offset, uint32_t value,
                 const struct pmusim_console *console)
{
    switch (offset) {
    case USART_CR:
        control(usart, value);
        break;
    case USART_MR:
        usart->mode = value;
        break;
    case USART_IER:
        usart->mask |= value;
        break;
    case USART_IDR:
        usart->mask &= ~value;
        break;
    case USART_THR:
        if (!usart->transmitter_is_off) {
            console->write(console->context, (uint8_t)value);
        }
        break;
    case USART_BRGR:
        usart->divider = value;
        break;
    default:
        break;
    }
}
