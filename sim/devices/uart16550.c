#include "sim/devices/uart16550.h"

enum {
    IER_RECEIVE = 0x01,
    IER_TRANSMIT = 0x02,
    IER_LINE_STATUS = 0x04,
    IER_MODEM_STATUS = 0x08,
    IER_WRITABLE = 0x0f,

    IIR_MODEM_STATUS = 0x00,
    IIR_NONE = 0x01,
    IIR_TRANSMIT = 0x02,
    IIR_RECEIVE = 0x04,
    IIR_LINE_STATUS = 0x06,
    IIR_TIMEOUT = 0x0c,
    IIR_FIFOS_ENABLED = 0xc0,

    FCR_ENABLE = 0x01,
    FCR_CLEAR_RECEIVE = 0x02,
    FCR_TRIGGER = 0xc0,
    FCR_TRIGGER_SHIFT = 6,

    LCR_8N1 = 0x03,
    LCR_DLAB = 0x80,

    MCR_DTR = 0x01,
    MCR_RTS = 0x02,
    MCR_OUT1 = 0x04,
    MCR_OUT2 = 0x08,
    MCR_LOOPBACK = 0x10,
    MCR_WRITABLE = 0x1f,

    LSR_DATA_READY = 0x01,
    LSR_OVERRUN = 0x02,
    LSR_TRANSMITTER_EMPTY = 0x60,

    MSR_DELTAS = 0x0f,
    MSR_DELTA_SHIFT = 4,
    MSR_CTS = 0x10,
    MSR_DSR = 0x20,
    MSR_RI = 0x40,
    MSR_DCD = 0x80,
};

static uint8_t interrupt_cause(const struct uart16550 *uart)
{
    static const uint8_t trigger_levels[] = {1, 4, 8, 14};

    if ((uart->ier & IER_LINE_STATUS) && uart->overrun) {
        return IIR_LINE_STATUS;
    }
    if ((uart->ier & IER_RECEIVE) && uart->fifo_count > 0) {
        uint8_t trigger = trigger_levels[uart->fcr >> FCR_TRIGGER_SHIFT];
        return uart->fifo_count >= trigger ? IIR_RECEIVE : IIR_TIMEOUT;
    }
    if ((uart->ier & IER_TRANSMIT) && uart->thr_interrupt) {
        return IIR_TRANSMIT;
    }
    if ((uart->ier & IER_MODEM_STATUS) && (uart->msr & MSR_DELTAS)) {
        return IIR_MODEM_STATUS;
    }
    return IIR_NONE;
}

static void update_irq(struct uart16550 *uart)
{
    bool irq = interrupt_cause(uart) != IIR_NONE;
    uart->irq_rose |= irq && !uart->irq;
    uart->irq = irq;
}

static uint8_t modem_inputs(uint8_t mcr)
{
    if (!(mcr & MCR_LOOPBACK)) {
        return MSR_CTS | MSR_DSR | MSR_DCD;
    }
    return (uint8_t)((mcr & MCR_RTS ? MSR_CTS : 0) | (mcr & MCR_DTR ? MSR_DSR : 0) |
                     (mcr & MCR_OUT1 ? MSR_RI : 0) | (mcr & MCR_OUT2 ? MSR_DCD : 0));
}

void uart_reset(struct uart16550 *uart)
{
    *uart = (struct uart16550){
        .divisor = {1, 0},
        .lcr = LCR_8N1,
        .mcr = MCR_OUT2,
        .msr = modem_inputs(MCR_OUT2),
    };
}

void uart_receive(struct uart16550 *uart, uint8_t byte)
{
    bool fifo_enabled = uart->fcr & FCR_ENABLE;
    if (uart->fifo_count < (fifo_enabled ? UART_FIFO_SIZE : 1)) {
        uart->fifo[(uart->fifo_head + uart->fifo_count++) % UART_FIFO_SIZE] = byte;
    } else {
        /* A full FIFO loses the new byte, a full holding register the old one. */
        uart->overrun = true;
        if (!fifo_enabled) {
            uart->fifo[uart->fifo_head] = byte;
        }
    }
    update_irq(uart);
}

static uint8_t read_rbr(struct uart16550 *uart)
{
    if (uart->fifo_count == 0) {
        return 0;
    }
    uint8_t byte = uart->fifo[uart->fifo_head];
    uart->fifo_head = (uart->fifo_head + 1U) % UART_FIFO_SIZE;
    uart->fifo_count--;
    return byte;
}

static uint8_t read_iir(struct uart16550 *uart)
{
    uint8_t cause = interrupt_cause(uart);
    if (cause == IIR_TRANSMIT) {
        uart->thr_interrupt = false;
    }
    return uart->fcr & FCR_ENABLE ? cause | IIR_FIFOS_ENABLED : cause;
}

static uint8_t read_lsr(struct uart16550 *uart)
{
    uint8_t lsr = (uint8_t)(LSR_TRANSMITTER_EMPTY | (uart->fifo_count > 0 ? LSR_DATA_READY : 0) |
                            (uart->overrun ? LSR_OVERRUN : 0));
    uart->overrun = false;
    return lsr;
}

static uint8_t read_msr(struct uart16550 *uart)
{
    uint8_t msr = uart->msr;
    uart->msr &= (uint8_t)~MSR_DELTAS;
    return msr;
}

static bool selects_divisor(const struct uart16550 *uart, uint32_t offset)
{
    return (uart->lcr & LCR_DLAB) && offset <= UART_IER;
}

static uint8_t read_register(struct uart16550 *uart, uint32_t offset)
{
    switch (offset) {
    case UART_DATA:
        return read_rbr(uart);
    case UART_IER:
        return uart->ier;
    case UART_IIR:
        return read_iir(uart);
    case UART_LCR:
        return uart->lcr;
    case UART_MCR:
        return uart->mcr;
    case UART_LSR:
        return read_lsr(uart);
    case UART_MSR:
        return read_msr(uart);
    default:
        return uart->scratch;
    }
}

uint8_t uart_read(struct uart16550 *uart, uint32_t offset)
{
    if (selects_divisor(uart, offset)) {
        return uart->divisor[offset];
    }
    uint8_t value = read_register(uart, offset);
    update_irq(uart);
    return value;
}

static void write_thr(struct uart16550 *uart, uint8_t byte, const struct pmusim_console *console)
{
    uart->thr_interrupt = false;
    update_irq(uart);
    if (uart->mcr & MCR_LOOPBACK) {
        uart_receive(uart, byte);
    } else {
        console->write(console->context, byte);
    }
    uart->thr_interrupt = true;
}

static void write_ier(struct uart16550 *uart, uint8_t value)
{
    /* Drivers start sending by enabling this interrupt while THR is empty. */
    if (value & ~uart->ier & IER_TRANSMIT) {
        uart->thr_interrupt = true;
    }
    uart->ier = value & IER_WRITABLE;
}

static void write_fcr(struct uart16550 *uart, uint8_t value)
{
    /* The other bits are taken only along with the enable bit. */
    uint8_t taken = value & FCR_ENABLE ? value : 0;
    bool switched = (taken ^ uart->fcr) & FCR_ENABLE;
    if (switched || (taken & FCR_CLEAR_RECEIVE)) {
        uart->fifo_count = 0;
    }
    uart->thr_interrupt |= switched;
    uart->fcr = taken & (FCR_ENABLE | FCR_TRIGGER);
}

static void write_mcr(struct uart16550 *uart, uint8_t value)
{
    uart->mcr = value & MCR_WRITABLE;
    uint8_t inputs = modem_inputs(uart->mcr);

    /* Of RI, only the trailing edge is noted. */
    uint8_t changed = (uint8_t)((inputs ^ uart->msr) & ~(inputs & MSR_RI));
    uart->msr = (uint8_t)(inputs | (uart->msr & MSR_DELTAS) | changed >> MSR_DELTA_SHIFT);
}

void uart_write(struct uart16550 *uart, uint32_t offset, uint8_t value,
                const struct pmusim_console *console)
{
    if (selects_divisor(uart, offset)) {
        uart->divisor[offset] = value;
        return;
    }
    switch (offset) {
    case UART_DATA:
        write_thr(uart, value, console);
        break;
    case UART_IER:
        write_ier(uart, value);
        break;
    case UART_FCR:
        write_fcr(uart, value);
        break;
    case UART_LCR:
        uart->lcr = value;
        break;
    case UART_MCR:
        write_mcr(uart, value);
        break;
    case UART_SCRATCH:
        uart->scratch = value;
        break;
    default: /* LSR and MSR are read-only. */
        break;
    }
    update_irq(uart);
}

static bool awaits_byte(const struct uart16550 *uart)
{
    return uart->fifo_count == 0 && !(uart->mcr & MCR_LOOPBACK);
}

bool uart_awaits_interrupt(const struct uart16550 *uart)
{
    return (uart->ier & IER_RECEIVE) && awaits_byte(uart);
}

bool uart_read_is_poll(const struct uart16550 *uart, uint32_t offset)
{
    return (offset == UART_LSR && awaits_byte(uart)) ||
           (offset == UART_IIR && uart_awaits_interrupt(uart));
}
