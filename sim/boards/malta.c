/* The Malta: the PIT and the UART interrupt through the 8259s, whose output is the core's IP2. The
 * guest acknowledges there with the poll command. Devices are lazy, as on the PC. */
#include "sim/boards/malta.h"

#include "sim/boards/console_input.h"
#include "sim/devices/cycles.h"
#include "sim/devices/i8254.h"
#include "sim/devices/i8259.h"
#include "sim/devices/uart16550.h"

enum { IRQ_PIT = 0, IRQ_UART = 4 };

enum {
    ISA_PORTS = 0x18000000,
    PORT_PIC_MASTER = 0x020,
    PORT_PIT = 0x040,
    PORT_PIC_SLAVE = 0x0A0,
    PORT_UART = 0x3F8,
    PORT_ELCR = 0x4D0,
};

struct malta {
    uint64_t deadline; /* for a core that is running */
    struct pic pic;
    struct pit pit;
    struct uart16550 uart;
    struct console_input input;
    bool pmu_line;
};

/* Wiring and time. */

static uint32_t malta_lines(const void *state)
{
    const struct malta *board = state;
    return (board->pic.output ? MALTA_LINE_ISA : 0U) | (board->pmu_line ? MALTA_LINE_PMU : 0U);
}

static void forward_irqs(struct malta *board, const struct board_host *host)
{
    if (pit_catch_up(&board->pit, host->now)) {
        pic_set_irq(&board->pic, IRQ_PIT, true);
        pic_set_irq(&board->pic, IRQ_PIT, false);
    }
    if (board->uart.irq_rose) {
        board->uart.irq_rose = false;
        pic_set_irq(&board->pic, IRQ_UART, false);
    }
    pic_set_irq(&board->pic, IRQ_UART, board->uart.irq);
}

static uint64_t pit_deadline(const struct malta *board)
{
    return pic_would_raise_output(&board->pic, IRQ_PIT) ? board->pit.next_irq : BOARD_NEVER;
}

static void fetch_input(struct malta *board, const struct board_host *host, bool idle)
{
    uint8_t byte = 0;
    if (console_input_fetch(&board->input, host, idle, &byte)) {
        uart_receive(&board->uart, byte);
        forward_irqs(board, host);
    }
}

static bool input_would_wake(const struct malta *board, const struct board_host *host)
{
    return uart_awaits_interrupt(&board->uart) && !board->uart.irq &&
           pic_would_raise_output(&board->pic, IRQ_UART) &&
           (host->open_lines & MALTA_LINE_ISA) != 0;
}

static bool is_asleep(const struct malta *board, const struct board_host *host)
{
    return host->halted && (malta_lines(board) & host->open_lines) == 0;
}

static void catch_up(struct malta *board, const struct board_host *host)
{
    forward_irqs(board, host);
    if (host->now >= board->input.due) {
        board->input.due = BOARD_NEVER;
        if (!is_asleep(board, host) || input_would_wake(board, host)) {
            fetch_input(board, host, false);
        }
    }
}

static void update_outputs(struct malta *board, const struct board_host *host)
{
    forward_irqs(board, host);
    console_input_listen(&board->input, host,
                         uart_awaits_interrupt(&board->uart) &&
                             !pic_is_masked(&board->pic, IRQ_UART));
    board->deadline = cycles_earlier(pit_deadline(board), board->input.due);
}

static void malta_reset(void *state, const struct board_host *host, const void *config)
{
    (void)config;
    struct malta *board = state;
    board->pmu_line = false;
    pit_reset(&board->pit, host->clock_hz);
    uart_reset(&board->uart);
    console_input_reset(&board->input);

    /* No BIOS has masked anything. */
    pic_reset(&board->pic);
    pic_write(&board->pic, PIC_MASTER, PIC_DATA, 0);
    pic_write(&board->pic, PIC_SLAVE, PIC_DATA, 0);
    update_outputs(board, host);
}

static uint64_t malta_advance(void *state, const struct board_host *host)
{
    struct malta *board = state;
    if (host->now < board->deadline && !host->halted) {
        return board->deadline;
    }
    catch_up(board, host);
    if (is_asleep(board, host) && input_would_wake(board, host) && !board->input.dry) {
        fetch_input(board, host, false);
    }
    update_outputs(board, host);

    /* A sleeping core's terminal is polled only on the way to a timer that will wake it. If that is
     * the core's own, the poll comes once it is awake. */
    bool pit_wakes = (host->open_lines & MALTA_LINE_ISA) != 0 && pit_deadline(board) != BOARD_NEVER;
    return is_asleep(board, host) && !pit_wakes ? BOARD_NEVER : board->deadline;
}

static bool malta_wait_for_input(void *state, const struct board_host *host)
{
    struct malta *board = state;
    if (!input_would_wake(board, host)) {
        return false;
    }
    fetch_input(board, host, true);
    update_outputs(board, host);
    return !board->input.ended;
}

static struct pmusim_interrupt malta_acknowledge(void *state, const struct board_host *host,
                                                 uint32_t lines)
{
    (void)state;
    (void)host;
    return (struct pmusim_interrupt){.from_pmu = (lines & MALTA_LINE_PMU) != 0};
}

static struct board_delivery malta_set_pmu_line(void *state, const struct board_host *host,
                                                bool raised)
{
    (void)host;
    struct malta *board = state;
    bool merged = board->pmu_line;
    board->pmu_line = raised;
    return (struct board_delivery){.action = merged ? PMUSIM_PMU_INTERRUPT_MERGED
                                                    : PMUSIM_PMU_INTERRUPT_RAISED};
}

/* The bus. Every device is 8 bits wide, and an access of any size reaches one register. */

static bool find_pic(uint64_t port, enum pic_chip *chip, enum pic_register *reg)
{
    uint64_t pair = port - port % 2;
    bool is_odd = port != pair;
    if (pair == PORT_ELCR) {
        *chip = is_odd ? PIC_SLAVE : PIC_MASTER;
        *reg = PIC_ELCR;
        return true;
    }
    *chip = pair == PORT_PIC_SLAVE ? PIC_SLAVE : PIC_MASTER;
    *reg = is_odd ? PIC_DATA : PIC_COMMAND;
    return pair == PORT_PIC_MASTER || pair == PORT_PIC_SLAVE;
}

static uint8_t read_uart(struct malta *board, const struct board_host *host, uint32_t reg)
{
    if (reg == UART_DATA) {
        board->input.polls = 0;
    } else if (uart_read_is_poll(&board->uart, reg) && console_input_poll(&board->input)) {
        fetch_input(board, host, false);
    }
    return uart_read(&board->uart, reg);
}

static enum pmusim_access malta_read(void *state, const struct board_host *host,
                                     enum pmusim_space space, uint64_t address, uint32_t size,
                                     uint64_t *value)
{
    (void)size;
    struct malta *board = state;
    uint64_t port = space == PMUSIM_SPACE_MEMORY ? address - ISA_PORTS : UINT64_MAX;
    enum pmusim_access access = PMUSIM_ACCESS_OK;
    enum pic_chip chip;
    enum pic_register reg;
    catch_up(board, host);
    if (port - PORT_UART < UART_REGISTERS) {
        *value = read_uart(board, host, (uint32_t)(port - PORT_UART));
    } else if (port - PORT_PIT <= PIT_CONTROL) {
        *value = pit_read(&board->pit, host->now, (uint32_t)(port - PORT_PIT));
    } else if (find_pic(port, &chip, &reg)) {
        *value = pic_read(&board->pic, chip, reg);
    } else {
        access = PMUSIM_ACCESS_ABSENT;
    }
    update_outputs(board, host);
    return access;
}

static enum pmusim_access malta_write(void *state, const struct board_host *host,
                                      enum pmusim_space space, uint64_t address, uint32_t size,
                                      uint64_t value)
{
    (void)size;
    struct malta *board = state;
    uint64_t port = space == PMUSIM_SPACE_MEMORY ? address - ISA_PORTS : UINT64_MAX;
    enum pmusim_access access = PMUSIM_ACCESS_OK;
    enum pic_chip chip;
    enum pic_register reg;
    catch_up(board, host);
    if (port - PORT_UART < UART_REGISTERS) {
        board->input.polls = 0;
        uart_write(&board->uart, (uint32_t)(port - PORT_UART), (uint8_t)value, &host->console);
    } else if (port - PORT_PIT <= PIT_CONTROL) {
        pit_write(&board->pit, host->now, (uint32_t)(port - PORT_PIT), (uint8_t)value);
    } else if (find_pic(port, &chip, &reg)) {
        pic_write(&board->pic, chip, reg, (uint8_t)value);
    } else {
        access = PMUSIM_ACCESS_ABSENT;
    }
    update_outputs(board, host);
    return access;
}

const struct board_model malta_board = {
    .state_size = sizeof(struct malta),
    .reset = malta_reset,
    .read = malta_read,
    .probe = board_has_no_registers,
    .write = malta_write,
    .advance = malta_advance,
    .wait_for_input = malta_wait_for_input,
    .lines = malta_lines,
    .acknowledge = malta_acknowledge,
    .set_pmu_line = malta_set_pmu_line,
};
