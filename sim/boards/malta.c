/* The Malta: the PIT and the UART interrupt through the 8259s, whose output is the core's IP2. The
 * guest acknowledges there with the poll command. */
#include "sim/boards/malta.h"

#include "sim/boards/legacy.h"

struct malta {
    struct board_common common;
    struct pic pic;
    struct pit pit;
    struct uart16550 uart;
    bool pmu_line;
};

static void reset(const struct board *board, const void *config)
{
    (void)config;
    struct malta *malta = board->state;
    pit_reset(&malta->pit, board->host->clock_hz);
    uart_reset(&malta->uart);

    /* No BIOS has masked anything. */
    pic_reset(&malta->pic);
    pic_write(&malta->pic, PIC_MASTER, PIC_DATA, 0);
    pic_write(&malta->pic, PIC_SLAVE, PIC_DATA, 0);
}

/* Wiring. */

static uint32_t update_lines(const struct board *board)
{
    struct malta *malta = board->state;
    if (malta->uart.irq_rose) {
        malta->uart.irq_rose = false;
        pic_set_irq(&malta->pic, IRQ_UART, false);
    }
    pic_set_irq(&malta->pic, IRQ_UART, malta->uart.irq);
    return (malta->pic.output ? MALTA_LINE_ISA : 0U) | (malta->pmu_line ? MALTA_LINE_PMU : 0U);
}

/* The core's line, if any, that an edge on this IRQ would raise. */
static uint32_t line_for_irq(const struct malta *malta, uint32_t irq)
{
    return pic_would_raise_output(&malta->pic, irq) ? MALTA_LINE_ISA : 0U;
}

static struct pmusim_interrupt acknowledge(const struct board *board, uint32_t lines)
{
    (void)board;
    return (struct pmusim_interrupt){.from_pmu = (lines & MALTA_LINE_PMU) != 0};
}

static struct board_delivery set_pmu_line(const struct board *board, bool raised)
{
    struct malta *malta = board->state;
    bool was_pending = malta->pmu_line;
    malta->pmu_line = raised;
    return board_deliver(was_pending);
}

static void catch_up(const struct board *board)
{
    struct malta *malta = board->state;
    if (pit_catch_up(&malta->pit, board->host->now)) {
        pic_set_irq(&malta->pic, IRQ_PIT, true);
        pic_set_irq(&malta->pic, IRQ_PIT, false);
    }
}

static uint64_t deadline(const struct board *board, uint32_t wanted)
{
    const struct malta *malta = board->state;
    return (line_for_irq(malta, IRQ_PIT) & wanted) != 0 ? malta->pit.next_irq : BOARD_NEVER;
}

static void receive(void *state, uint8_t byte)
{
    struct malta *malta = state;
    uart_receive(&malta->uart, byte);
}

static bool is_listening(const void *state)
{
    const struct malta *malta = state;
    return uart_awaits_interrupt(&malta->uart) && !pic_is_masked(&malta->pic, IRQ_UART);
}

static uint32_t line_for_input(const void *state)
{
    const struct malta *malta = state;
    return uart_awaits_interrupt(&malta->uart) && !malta->uart.irq ? line_for_irq(malta, IRQ_UART)
                                                                   : 0;
}

/* The address map. An access of any size reaches one register. */

static void use_pic(const struct board *board, struct board_access *access)
{
    struct malta *malta = board->state;
    legacy_use_pic(&malta->pic, access);
}

static void use_elcr(const struct board *board, struct board_access *access)
{
    struct malta *malta = board->state;
    legacy_use_elcr(&malta->pic, access);
}

static void use_pit(const struct board *board, struct board_access *access)
{
    struct malta *malta = board->state;
    legacy_use_pit(&malta->pit, board->host->now, access);
    catch_up(board);
}

static void use_uart(const struct board *board, struct board_access *access)
{
    struct malta *malta = board->state;
    legacy_use_uart(&malta->uart, board, access);
}

static const struct board_region map[] = {
    {PMUSIM_SPACE_MEMORY, 0x180003F8, UART_REGISTERS, .use = use_uart},
    {PMUSIM_SPACE_MEMORY, 0x18000040, PIT_CONTROL + 1, .use = use_pit},
    {PMUSIM_SPACE_MEMORY, 0x18000020, 2, .use = use_pic, .unit = PIC_MASTER},
    {PMUSIM_SPACE_MEMORY, 0x180000A0, 2, .use = use_pic, .unit = PIC_SLAVE},
    {PMUSIM_SPACE_MEMORY, 0x180004D0, 1, .use = use_elcr, .unit = PIC_MASTER},
    {PMUSIM_SPACE_MEMORY, 0x180004D1, 1, .use = use_elcr, .unit = PIC_SLAVE},
    {0},
};

const struct board_model malta_board = {
    .state_size = sizeof(struct malta),
    .reset = reset,
    .map = map,
    .update_lines = update_lines,
    .acknowledge = acknowledge,
    .set_pmu_line = set_pmu_line,
    .timers = {catch_up, deadline},
    .console = {receive, is_listening, line_for_input},
};
