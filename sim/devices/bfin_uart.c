#include "sim/devices/bfin_uart.h"

enum {
    IER_BITS = BFIN_UART_RECEIVED | BFIN_UART_EMPTY | BFIN_UART_ERROR,
    IIR_NONE = 0x1,
    IIR_EMPTY = 0x2,
    IIR_RECEIVED = 0x4,
    IIR_ERROR = 0x6,
    LCR_DLAB = 1 << 7,
    MCR_LOOP = 1 << 4,
    LSR_DR = 1 << 0,
    LSR_OE = 1 << 1,
    LSR_THRE = 1 << 5,
    LSR_TEMT = 1 << 6,
    GCTL_BITS = 0x3F,
};

void bfin_uart_reset(struct bfin_uart *uart)
{
    *uart = (struct bfin_uart){.dll = 1};
}

bool bfin_uart_has_register(uint32_t offset)
{
    return (offset % 4 == 0 && offset <= BFIN_UART_LSR) || offset == BFIN_UART_SCR ||
           offset == BFIN_UART_GCTL;
}

uint32_t bfin_uart_lines(const struct bfin_uart *uart)
{
    return uart->conditions & uart->ier;
}

bool bfin_uart_has_room(const struct bfin_uart *uart)
{
    return (uart->conditions & BFIN_UART_RECEIVED) == 0 && (uart->mcr & MCR_LOOP) == 0;
}

void bfin_uart_receive(struct bfin_uart *uart, uint8_t byte)
{
    if ((uart->conditions & BFIN_UART_RECEIVED) != 0) {
        uart->conditions |= BFIN_UART_ERROR;
    }
    uart->conditions |= BFIN_UART_RECEIVED;
    uart->rbr = byte;
}

/* Ends a condition, and says whether it held. */
static bool take(struct bfin_uart *uart, uint8_t condition)
{
    bool held = (uart->conditions & condition) != 0;
    uart->conditions &= (uint8_t)~condition;
    return held;
}

static uint8_t read_iir(struct bfin_uart *uart)
{
    uint32_t lines = bfin_uart_lines(uart);
    if ((lines & BFIN_UART_ERROR) != 0) {
        return IIR_ERROR;
    }
    if ((lines & BFIN_UART_RECEIVED) != 0) {
        return IIR_RECEIVED;
    }
    return lines != 0 && take(uart, BFIN_UART_EMPTY) ? IIR_EMPTY : IIR_NONE;
}

static uint8_t read_lsr(struct bfin_uart *uart)
{
    uint8_t status = LSR_THRE | LSR_TEMT;
    status |= (uart->conditions & BFIN_UART_RECEIVED) != 0 ? LSR_DR : 0;
    status |= take(uart, BFIN_UART_ERROR) ? LSR_OE : 0;
    return status;
}

uint8_t bfin_uart_read(struct bfin_uart *uart, uint32_t offset)
{
    bool dlab = (uart->lcr & LCR_DLAB) != 0;
    switch (offset) {
    case BFIN_UART_DATA:
        if (dlab) {
            return uart->dll;
        }
        take(uart, BFIN_UART_RECEIVED);
        return uart->rbr;
    case BFIN_UART_IER:
        return dlab ? uart->dlh : uart->ier;
    case BFIN_UART_IIR:
        return read_iir(uart);
    case BFIN_UART_LCR:
        return uart->lcr;
    case BFIN_UART_MCR:
        return uart->mcr;
    case BFIN_UART_LSR:
        return read_lsr(uart);
    case BFIN_UART_SCR:
        return uart->scr;
    default:
        return uart->gctl;
    }
}

static void transmit(struct bfin_uart *uart, uint8_t byte, const struct pmusim_console *console)
{
    if ((uart->mcr & MCR_LOOP) != 0) {
        bfin_uart_receive(uart, byte);
    } else if (console != NULL) {
        console->write(console->context, byte);
    }
    uart->conditions |= BFIN_UART_EMPTY;
}

/* The transmitter is always empty, so enabling its interrupt requests one. */
static void write_ier(struct bfin_uart *uart, uint8_t value)
{
    uart->conditions |= value & ~uart->ier & BFIN_UART_EMPTY;
    uart->ier = value & IER_BITS;
}

void bfin_uart_write(struct bfin_uart *uart, uint32_t offset, uint8_t value,
                     const struct pmusim_console *console)
{
    if ((uart->lcr & LCR_DLAB) != 0 && offset <= BFIN_UART_IER) {
        *(offset == BFIN_UART_DATA ? &uart->dll : &uart->dlh) = value;
        return;
    }
    switch (offset) {
    case BFIN_UART_DATA:
        transmit(uart, value, console);
        break;
    case BFIN_UART_IER:
        write_ier(uart, value);
        break;
    case BFIN_UART_LCR:
        uart->lcr = value;
        break;
    case BFIN_UART_MCR:
        uart->mcr = value & MCR_LOOP;
        break;
    case BFIN_UART_SCR:
        uart->scr = value;
        break;
    case BFIN_UART_GCTL:
        uart->gctl = value & GCTL_BITS;
        break;
    default: /* IIR and LSR are read-only */
        break;
    }
}
