/* The Versatile Express: the timers, the UARTs and the PMU interrupt through the GIC. */
#include "sim/boards/vexpress.h"

#include "sim/boards/skeleton.h"
#include "sim/devices/a9_timers.h"
#include "sim/devices/cycles.h"
#include "sim/devices/gic_links.h"
#include "sim/devices/pl011.h"

enum { UARTS = 4, PRIVATE_TIMERS = 2, PERIPHERAL_HZ = 100000000 };
enum { IRQ_GLOBAL_TIMER = 27, IRQ_PRIVATE_TIMER = 29, IRQ_UART = 37, IRQ_PMU = 92 };
enum { DISTRIBUTOR = 0x1E001000 };

struct vexpress {
    struct board_common common;
    struct gic gic;
    struct private_timer private_timers[PRIVATE_TIMERS];
    struct global_timer global_timer;
    struct pl011 uarts[UARTS]; /* the first is the console */
    uint32_t scu_control;
};

static void reset(const struct board *board, const void *config)
{
    (void)config;
    struct vexpress *chip = board->state;
    gic_reset(&chip->gic);
    for (uint32_t i = 0; i < UARTS; i++) {
        pl011_reset(&chip->uarts[i]);
    }
}

/* Wiring. */

static uint64_t peripheral_time(const struct board_host *host)
{
    return cycles_to_ticks(host->now, host->clock_hz, PERIPHERAL_HZ);
}

static uint32_t update_lines(const struct board *board)
{
    struct vexpress *chip = board->state;
    struct gic *gic = &chip->gic;
    gic_set_input(gic, IRQ_GLOBAL_TIMER, global_timer_irq(&chip->global_timer));
    for (uint32_t i = 0; i < PRIVATE_TIMERS; i++) {
        gic_set_input(gic, IRQ_PRIVATE_TIMER + i, private_timer_irq(&chip->private_timers[i]));
    }
    for (uint32_t i = 0; i < UARTS; i++) {
        gic_set_input(gic, IRQ_UART + i, pl011_irq(&chip->uarts[i]));
    }
    return gic_line_of(gic, gic_signalled(gic));
}

static bool would_raise(const struct vexpress *chip, uint32_t irq, uint32_t wanted)
{
    return (gic_line_of(&chip->gic, irq) & wanted) != 0 && gic_would_signal(&chip->gic, irq);
}

static uint64_t timer_deadline(const struct board *board, uint32_t wanted)
{
    const struct vexpress *chip = board->state;
    uint64_t tick = global_timer_next_irq(&chip->global_timer);
    if (tick != A9_TIMER_NEVER && !would_raise(chip, IRQ_GLOBAL_TIMER, wanted)) {
        tick = A9_TIMER_NEVER;
    }
    for (uint32_t i = 0; i < PRIVATE_TIMERS; i++) {
        uint64_t next = private_timer_next_irq(&chip->private_timers[i]);
        if (next < tick && would_raise(chip, IRQ_PRIVATE_TIMER + i, wanted)) {
            tick = next;
        }
    }
    return tick == A9_TIMER_NEVER ? BOARD_NEVER
                                  : cycles_from_ticks(tick, board->host->clock_hz, PERIPHERAL_HZ);
}

static void catch_up(const struct board *board)
{
    struct vexpress *chip = board->state;
    uint64_t now = peripheral_time(board->host);
    global_timer_catch_up(&chip->global_timer, now);
    for (uint32_t i = 0; i < PRIVATE_TIMERS; i++) {
        private_timer_catch_up(&chip->private_timers[i], now);
    }
    update_lines(board);
}

static void receive(void *state, uint8_t byte)
{
    struct vexpress *chip = state;
    pl011_receive(&chip->uarts[0], byte);
}

static bool is_listening(const void *state)
{
    const struct vexpress *chip = state;
    return pl011_awaits_interrupt(&chip->uarts[0]) && gic_is_open(&chip->gic, IRQ_UART);
}

static uint32_t line_for_input(const void *state)
{
    const struct vexpress *chip = state;
    bool interrupts = pl011_awaits_interrupt(&chip->uarts[0]) && !pl011_irq(&chip->uarts[0]) &&
                      gic_would_signal(&chip->gic, IRQ_UART);
    return interrupts ? gic_line_of(&chip->gic, IRQ_UART) : 0;
}

static struct pmusim_interrupt acknowledge(const struct board *board, uint32_t line)
{
    (void)line;
    struct vexpress *chip = board->state;
    board_catch_up(board);
    uint32_t interrupt = gic_signalled(&chip->gic);
    return (struct pmusim_interrupt){interrupt, interrupt == IRQ_PMU};
}

/* A level is never lost: it waits at the GIC until the guest lets it through. */
static struct board_delivery set_pmu_line(const struct board *board, bool raised)
{
    struct vexpress *chip = board->state;
    board_catch_up(board);
    bool was_pending = (chip->gic.inputs[IRQ_PMU / 32] >> IRQ_PMU % 32 & 1) != 0;
    gic_set_input(&chip->gic, IRQ_PMU, raised);
    return board_deliver(was_pending);
}

static uint32_t links(const struct board *board, struct pmusim_chain *chain)
{
    const struct vexpress *chip = board->state;
    return gic_links(&chip->gic, DISTRIBUTOR, IRQ_PMU, chain);
}

/* The address map. */

enum { SCU_CONTROL = 0x00, SCU_CONFIGURATION = 0x04, SCU_ONE_COHERENT_CPU = 0x10 };
enum { SYS_ID = 0x00, SYS_100HZ = 0x24, SYS_24MHZ = 0x5C, SYS_PROCID0 = 0x84, SYS_CFGCTRL = 0xA4 };

/* SYS_CFGCTRL: start a write to the motherboard's function 8 or 9. */
#define SHUT_DOWN UINT32_C(0xC0800000)
#define REBOOT UINT32_C(0xC0900000)

static uint32_t read_system(const struct board_host *host, uint32_t offset)
{
    switch (offset) {
    case SYS_ID:
        return 0x1190F500;
    case SYS_100HZ:
        return (uint32_t)cycles_to_ticks(host->now, host->clock_hz, 100);
    case SYS_24MHZ:
        return (uint32_t)cycles_to_ticks(host->now, host->clock_hz, 24000000);
    case SYS_PROCID0:
        return 0x0C000191;
    default:
        return 0;
    }
}

static void use_system(const struct board *board, struct board_access *access)
{
    const struct board_host *host = board->host;
    if (!access->is_write) {
        access->value = read_system(host, access->offset);
    } else if (access->offset == SYS_CFGCTRL && access->value == SHUT_DOWN) {
        host->exit(host->context, 0);
    } else if (access->offset == SYS_CFGCTRL && access->value == REBOOT) {
        host->reset(host->context);
    }
}

static void use_uart(const struct board *board, struct board_access *access)
{
    struct vexpress *chip = board->state;
    struct pl011 *uart = &chip->uarts[access->region->unit];
    bool is_console = access->region->unit == 0;
    if (is_console && (access->is_write || access->offset == PL011_DR)) {
        board_use_console(board);
    } else if (is_console && pl011_read_is_poll(uart, access->offset)) {
        board_poll_console(board);
    }
    if (access->is_write) {
        pl011_write(uart, access->offset, (uint32_t)access->value,
                    is_console ? &board->host->console : NULL);
    } else {
        access->value = pl011_read(uart, access->offset);
    }
}

static void use_scu(const struct board *board, struct board_access *access)
{
    struct vexpress *chip = board->state;
    if (access->offset != SCU_CONTROL) {
        access->value = access->offset == SCU_CONFIGURATION ? SCU_ONE_COHERENT_CPU : 0;
    } else if (access->is_write) {
        chip->scu_control = access->value & 1;
    } else {
        access->value = chip->scu_control;
    }
}

static void use_gic_cpu(const struct board *board, struct board_access *access)
{
    struct vexpress *chip = board->state;
    if (access->is_write) {
        gic_write_cpu(&chip->gic, access->offset, (uint32_t)access->value);
    } else {
        access->value = gic_read_cpu(&chip->gic, access->offset);
    }
}

static void use_gic_distributor(const struct board *board, struct board_access *access)
{
    struct vexpress *chip = board->state;
    if (access->is_write) {
        gic_write_distributor(&chip->gic, access->offset, (uint32_t)access->value, access->lanes);
    } else {
        access->value = gic_read_distributor(&chip->gic, access->offset);
    }
}

static void use_global_timer(const struct board *board, struct board_access *access)
{
    struct vexpress *chip = board->state;
    if (access->is_write) {
        global_timer_write(&chip->global_timer, peripheral_time(board->host), access->offset,
                           (uint32_t)access->value);
    } else {
        access->value = global_timer_read(&chip->global_timer, access->offset);
    }
}

static void use_private_timer(const struct board *board, struct board_access *access)
{
    struct vexpress *chip = board->state;
    struct private_timer *timer = &chip->private_timers[access->region->unit];
    if (access->is_write) {
        private_timer_write(timer, peripheral_time(board->host), access->offset,
                            (uint32_t)access->value);
    } else {
        access->value = private_timer_read(timer, access->offset);
    }
}

static const struct board_region map[] = {
    {PMUSIM_SPACE_MEMORY, 0x10009000, PL011_SIZE, .use = use_uart, .unit = 0},
    {PMUSIM_SPACE_MEMORY, 0x1E000100, GIC_CPU_SIZE, .use = use_gic_cpu,
     .registers = gic_cpu_registers},
    {PMUSIM_SPACE_MEMORY, 0x1E000200, A9_TIMER_SIZE, .use = use_global_timer},
    {PMUSIM_SPACE_MEMORY, 0x1E000600, A9_TIMER_SIZE, .use = use_private_timer, .unit = 0},
    {PMUSIM_SPACE_MEMORY, 0x1E000600 + A9_TIMER_SIZE, A9_TIMER_SIZE, .use = use_private_timer,
     .unit = 1},
    {PMUSIM_SPACE_MEMORY, DISTRIBUTOR, GIC_DISTRIBUTOR_SIZE, .use = use_gic_distributor,
     .registers = gic_distributor_registers},
    {PMUSIM_SPACE_MEMORY, 0x1E000000, 0x100, .use = use_scu},
    {PMUSIM_SPACE_MEMORY, 0x10000000, 0x1000, .use = use_system},
    {PMUSIM_SPACE_MEMORY, 0x1000A000, PL011_SIZE, .use = use_uart, .unit = 1},
    {PMUSIM_SPACE_MEMORY, 0x1000B000, PL011_SIZE, .use = use_uart, .unit = 2},
    {PMUSIM_SPACE_MEMORY, 0x1000C000, PL011_SIZE, .use = use_uart, .unit = 3},
    {0},
};

/* The devices are 32 bits wide. A narrower access takes some lanes of a word, and a wider one takes
 * two words. */
static void transfer(const struct board *board, struct board_access *access)
{
    uint32_t shift = (uint32_t)(access->address % 4 * 8);
    struct board_access low = *access;
    low.address -= access->address % 4;
    low.lanes = (access->size < 4 ? (UINT32_C(1) << 8 * access->size) - 1 : UINT32_MAX) << shift;
    struct board_access high = low;
    high.address += 4;
    high.value >>= 32;
    low.value = low.value << shift & low.lanes;

    board_dispatch(board, &low);
    if (access->size > 4 && low.result == PMUSIM_ACCESS_OK) {
        board_dispatch(board, &high);
    }
    access->value = (low.value & low.lanes) >> shift | high.value << 32;
    access->result = low.result;
}

const struct board_model vexpress_board = {
    .state_size = sizeof(struct vexpress),
    .reset = reset,
    .map = map,
    .transfer = transfer,
    .update_lines = update_lines,
    .acknowledge = acknowledge,
    .set_pmu_line = set_pmu_line,
    .links = links,
    .timers = {catch_up, timer_deadline},
    .console = {receive, is_listening, line_for_input},
};
