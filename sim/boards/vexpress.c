/* The Versatile Express: the timers, the UARTs and the PMU interrupt through the GIC.
 *
 * Devices are lazy, as on the PC: every entry point first lets them catch up, and ends by working
 * out the core's lines and the next deadline. */
#include "sim/boards/vexpress.h"

#include "sim/boards/console_input.h"
#include "sim/devices/a9_timers.h"
#include "sim/devices/cycles.h"
#include "sim/devices/gic.h"
#include "sim/devices/pl011.h"

enum { UARTS = 4, PRIVATE_TIMERS = 2, PERIPHERAL_HZ = 100000000 };
enum { IRQ_GLOBAL_TIMER = 27, IRQ_PRIVATE_TIMER = 29, IRQ_UART = 37, IRQ_PMU = 92 };

struct vexpress {
    uint32_t lines;
    uint64_t deadline; /* for a core that is running */
    struct gic gic;
    struct private_timer private_timers[PRIVATE_TIMERS];
    struct global_timer global_timer;
    struct pl011 uarts[UARTS]; /* the first is the console */
    struct console_input input;
    uint32_t scu_control;
};

/* Wiring and time. */

static uint64_t peripheral_time(const struct board_host *host)
{
    return cycles_to_ticks(host->now, host->clock_hz, PERIPHERAL_HZ);
}

static void forward_irqs(struct vexpress *board)
{
    struct gic *gic = &board->gic;
    gic_set_input(gic, IRQ_GLOBAL_TIMER, global_timer_irq(&board->global_timer));
    for (uint32_t i = 0; i < PRIVATE_TIMERS; i++) {
        gic_set_input(gic, IRQ_PRIVATE_TIMER + i, private_timer_irq(&board->private_timers[i]));
    }
    for (uint32_t i = 0; i < UARTS; i++) {
        gic_set_input(gic, IRQ_UART + i, pl011_irq(&board->uarts[i]));
    }
    board->lines = gic_line_of(gic, gic_signalled(gic));
}

static bool would_raise(const struct vexpress *board, uint32_t irq, uint32_t wanted)
{
    return (gic_line_of(&board->gic, irq) & wanted) != 0 && gic_would_signal(&board->gic, irq);
}

/* When a timer next raises one of the `wanted` lines. */
static uint64_t timer_deadline(const struct vexpress *board, const struct board_host *host,
                               uint32_t wanted)
{
    uint64_t tick = global_timer_next_irq(&board->global_timer);
    if (tick != A9_TIMER_NEVER && !would_raise(board, IRQ_GLOBAL_TIMER, wanted)) {
        tick = A9_TIMER_NEVER;
    }
    for (uint32_t i = 0; i < PRIVATE_TIMERS; i++) {
        uint64_t next = private_timer_next_irq(&board->private_timers[i]);
        if (next < tick && would_raise(board, IRQ_PRIVATE_TIMER + i, wanted)) {
            tick = next;
        }
    }
    return tick == A9_TIMER_NEVER ? BOARD_NEVER
                                  : cycles_from_ticks(tick, host->clock_hz, PERIPHERAL_HZ);
}

static void fetch_input(struct vexpress *board, const struct board_host *host, bool idle)
{
    uint8_t byte = 0;
    if (console_input_fetch(&board->input, host, idle, &byte)) {
        pl011_receive(&board->uarts[0], byte);
    }
}

static bool input_would_wake(const struct vexpress *board, const struct board_host *host)
{
    return pl011_awaits_interrupt(&board->uarts[0]) && !pl011_irq(&board->uarts[0]) &&
           would_raise(board, IRQ_UART, host->open_lines);
}

static bool is_asleep(const struct vexpress *board, const struct board_host *host)
{
    return host->halted && (board->lines & host->open_lines) == 0;
}

static void catch_up(struct vexpress *board, const struct board_host *host)
{
    uint64_t now = peripheral_time(host);
    global_timer_catch_up(&board->global_timer, now);
    for (uint32_t i = 0; i < PRIVATE_TIMERS; i++) {
        private_timer_catch_up(&board->private_timers[i], now);
    }
    forward_irqs(board);
    if (host->now >= board->input.due) {
        board->input.due = BOARD_NEVER;
        if (!is_asleep(board, host) || input_would_wake(board, host)) {
            fetch_input(board, host, false);
            forward_irqs(board);
        }
    }
}

static void update_outputs(struct vexpress *board, const struct board_host *host)
{
    forward_irqs(board);
    console_input_listen(&board->input, host,
                         pl011_awaits_interrupt(&board->uarts[0]) &&
                             gic_is_open(&board->gic, IRQ_UART));
    board->deadline = cycles_earlier(timer_deadline(board, host, ~board->lines), board->input.due);
}

static void vexpress_reset(void *state, const struct board_host *host, const void *config)
{
    (void)config;
    struct vexpress *board = state;
    *board = (struct vexpress){0};
    gic_reset(&board->gic);
    for (uint32_t i = 0; i < UARTS; i++) {
        pl011_reset(&board->uarts[i]);
    }
    console_input_reset(&board->input);
    update_outputs(board, host);
}

static uint64_t vexpress_advance(void *state, const struct board_host *host)
{
    struct vexpress *board = state;
    if (host->now < board->deadline && !host->halted) {
        return board->deadline;
    }
    catch_up(board, host);
    if (is_asleep(board, host) && input_would_wake(board, host) && !board->input.dry) {
        fetch_input(board, host, false);
    }
    update_outputs(board, host);

    /* A sleeping core's terminal is polled only on the way to a timer that will wake it. */
    if (is_asleep(board, host) && timer_deadline(board, host, host->open_lines) == BOARD_NEVER) {
        return BOARD_NEVER;
    }
    return board->deadline;
}

static bool vexpress_wait_for_input(void *state, const struct board_host *host)
{
    struct vexpress *board = state;
    if (!input_would_wake(board, host)) {
        return false;
    }
    fetch_input(board, host, true);
    update_outputs(board, host);
    return !board->input.ended;
}

/* Interrupts. */

static uint32_t vexpress_lines(const void *state)
{
    const struct vexpress *board = state;
    return board->lines;
}

static struct pmusim_interrupt vexpress_acknowledge(void *state, const struct board_host *host,
                                                    uint32_t line)
{
    (void)line;
    struct vexpress *board = state;
    catch_up(board, host);
    update_outputs(board, host);
    uint32_t interrupt = gic_signalled(&board->gic);
    return (struct pmusim_interrupt){interrupt, interrupt == IRQ_PMU};
}

/* A level is never lost: it waits at the GIC until the guest lets it through. */
static struct board_delivery vexpress_set_pmu_line(void *state, const struct board_host *host,
                                                   bool raised)
{
    struct vexpress *board = state;
    catch_up(board, host);
    bool merged = (board->gic.inputs[IRQ_PMU / 32] >> IRQ_PMU % 32 & 1) != 0;
    gic_set_input(&board->gic, IRQ_PMU, raised);
    update_outputs(board, host);
    return (struct board_delivery){.action = merged ? PMUSIM_PMU_INTERRUPT_MERGED
                                                    : PMUSIM_PMU_INTERRUPT_RAISED};
}

/* The memory map. */

enum device { SYSTEM, UART, SCU, GIC_CPU, GLOBAL_TIMER, PRIVATE_TIMER, GIC_DISTRIBUTOR };

static const struct region {
    uint32_t base;
    uint32_t size; /* of each unit */
    uint32_t units;
    enum device device;
} regions[] = {
    {0x10009000, PL011_SIZE, UARTS, UART},
    {0x1E000100, GIC_CPU_SIZE, 1, GIC_CPU},
    {0x1E000200, A9_TIMER_SIZE, 1, GLOBAL_TIMER},
    {0x1E000600, A9_TIMER_SIZE, PRIVATE_TIMERS, PRIVATE_TIMER},
    {0x1E001000, GIC_DISTRIBUTOR_SIZE, 1, GIC_DISTRIBUTOR},
    {0x1E000000, 0x100, 1, SCU},
    {0x10000000, 0x1000, 1, SYSTEM},
};

/* The word that an access falls in, and its bytes there. */
struct target {
    enum device device;
    uint32_t unit;
    uint32_t offset;
    uint32_t shift;
    uint32_t lanes;
};

static bool decode(enum pmusim_space space, uint64_t address, uint32_t size, struct target *target)
{
    for (size_t i = 0; space == PMUSIM_SPACE_MEMORY && i < sizeof regions / sizeof regions[0];
         i++) {
        const struct region *region = &regions[i];
        if (address - region->base < (uint64_t)region->size * region->units) {
            uint32_t offset = (uint32_t)(address - region->base);
            uint32_t shift = offset % 4 * 8;
            uint32_t lanes = size < 4 ? (UINT32_C(1) << 8 * size) - 1 : UINT32_MAX;
            *target = (struct target){region->device, offset / region->size,
                                      offset % region->size / 4 * 4, shift, lanes << shift};
            return true;
        }
    }
    return false;
}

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

static uint32_t read_uart(struct vexpress *board, const struct board_host *host, uint32_t unit,
                          uint32_t offset)
{
    struct pl011 *uart = &board->uarts[unit];
    if (unit == 0 && offset == PL011_DR) {
        board->input.polls = 0;
    } else if (unit == 0 && pl011_read_is_poll(uart, offset) && console_input_poll(&board->input)) {
        fetch_input(board, host, false);
    }
    return pl011_read(uart, offset);
}

static uint32_t read_word(struct vexpress *board, const struct board_host *host, struct target at)
{
    switch (at.device) {
    case SYSTEM:
        return read_system(host, at.offset);
    case UART:
        return read_uart(board, host, at.unit, at.offset);
    case SCU:
        return at.offset == SCU_CONTROL         ? board->scu_control
               : at.offset == SCU_CONFIGURATION ? SCU_ONE_COHERENT_CPU
                                                : 0;
    case GIC_CPU:
        return gic_read_cpu(&board->gic, at.offset);
    case GLOBAL_TIMER:
        return global_timer_read(&board->global_timer, at.offset);
    case PRIVATE_TIMER:
        return private_timer_read(&board->private_timers[at.unit], at.offset);
    case GIC_DISTRIBUTOR:
        break;
    }
    return gic_read_distributor(&board->gic, at.offset);
}

static void write_word(struct vexpress *board, const struct board_host *host, struct target at,
                       uint32_t value)
{
    switch (at.device) {
    case SYSTEM:
        if (at.offset == SYS_CFGCTRL && value == SHUT_DOWN) {
            host->exit(host->context, 0);
        } else if (at.offset == SYS_CFGCTRL && value == REBOOT) {
            host->reset(host->context);
        }
        break;
    case UART:
        board->input.polls = at.unit == 0 ? 0 : board->input.polls;
        pl011_write(&board->uarts[at.unit], at.offset, value, at.unit == 0 ? &host->console : NULL);
        break;
    case SCU:
        board->scu_control = at.offset == SCU_CONTROL ? value & 1 : board->scu_control;
        break;
    case GIC_CPU:
        gic_write_cpu(&board->gic, at.offset, value);
        break;
    case GLOBAL_TIMER:
        global_timer_write(&board->global_timer, peripheral_time(host), at.offset, value);
        break;
    case PRIVATE_TIMER:
        private_timer_write(&board->private_timers[at.unit], peripheral_time(host), at.offset,
                            value);
        break;
    case GIC_DISTRIBUTOR:
        gic_write_distributor(&board->gic, at.offset, value, at.lanes);
        break;
    }
}

static enum pmusim_access vexpress_read(void *state, const struct board_host *host,
                                        enum pmusim_space space, uint64_t address, uint32_t size,
                                        uint64_t *value)
{
    struct target target;
    if (!decode(space, address, size, &target)) {
        return PMUSIM_ACCESS_ABSENT;
    }
    catch_up(state, host);
    *value = (read_word(state, host, target) & target.lanes) >> target.shift;
    if (size > 4 && decode(space, address + 4, 4, &target)) {
        *value |= (uint64_t)read_word(state, host, target) << 32;
    }
    update_outputs(state, host);
    return PMUSIM_ACCESS_OK;
}

static enum pmusim_access vexpress_write(void *state, const struct board_host *host,
                                         enum pmusim_space space, uint64_t address, uint32_t size,
                                         uint64_t value)
{
    struct target target;
    if (!decode(space, address, size, &target)) {
        return PMUSIM_ACCESS_ABSENT;
    }
    catch_up(state, host);
    write_word(state, host, target, (uint32_t)value << target.shift & target.lanes);
    if (size > 4 && decode(space, address + 4, 4, &target)) {
        write_word(state, host, target, (uint32_t)(value >> 32));
    }
    update_outputs(state, host);
    return PMUSIM_ACCESS_OK;
}

const struct board_model vexpress_board = {
    .state_size = sizeof(struct vexpress),
    .reset = vexpress_reset,
    .read = vexpress_read,
    .probe = board_has_no_registers,
    .write = vexpress_write,
    .advance = vexpress_advance,
    .wait_for_input = vexpress_wait_for_input,
    .lines = vexpress_lines,
    .acknowledge = vexpress_acknowledge,
    .set_pmu_line = vexpress_set_pmu_line,
};
