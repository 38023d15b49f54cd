/* The Versatile Express: the timers, the UARTs and the PMU interrupt through the GIC. */
#include "sim/boards/vexpress.h"

#include "sim/boards/arm_bus.h"
#include "sim/devices/a9_timers.h"
#include "sim/devices/cycles.h"

enum { SPARE_UARTS = 3, PRIVATE_TIMERS = 2, PERIPHERAL_HZ = 100000000 };
enum { IRQ_UART = 37, IRQ_PMU = 92 };
enum { SYSTEM = 0x10000000, UART = 0x10009000, INTERFACE = 0x1E000100, INTERFACE_SIZE = 0x100 };
enum { GLOBAL_TIMER = 0x1E000200, PRIVATE_TIMER = 0x1E000600, DISTRIBUTOR = 0x1E001000 };

struct vexpress {
    struct arm_bus bus;
    struct private_timer private_timers[PRIVATE_TIMERS];
    struct global_timer global_timer;
    struct pl011 uarts[SPARE_UARTS];
    uint32_t scu_control;
};

static void reset(const struct board *board, const void *config)
{
    (void)config;
    struct vexpress *chip = board->state;
    arm_bus_reset(board, 1, IRQ_UART, IRQ_PMU);
    for (uint32_t i = 0; i < SPARE_UARTS; i++) {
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
    struct gic *gic = &chip->bus.gic;
    gic_set_input(gic, 0, A9_GLOBAL_TIMER_INTERRUPT, global_timer_irq(&chip->global_timer));
    for (uint32_t i = 0; i < PRIVATE_TIMERS; i++) {
        gic_set_input(gic, 0, A9_PRIVATE_TIMER_INTERRUPT + i,
                      private_timer_irq(&chip->private_timers[i]));
    }
    for (uint32_t i = 0; i < SPARE_UARTS; i++) {
        gic_set_input(gic, 0, IRQ_UART + 1 + i, pl011_irq(&chip->uarts[i]));
    }
    return arm_bus_lines(board);
}

static bool would_raise(const struct vexpress *chip, uint32_t irq, uint32_t wanted)
{
    return (gic_would_raise(&chip->bus.gic, 0, irq) & wanted) != 0;
}

static uint64_t timer_deadline(const struct board *board, uint32_t wanted)
{
    const struct vexpress *chip = board->state;
    uint64_t tick = global_timer_next_irq(&chip->global_timer);
    if (tick != A9_TIMER_NEVER && !would_raise(chip, A9_GLOBAL_TIMER_INTERRUPT, wanted)) {
        tick = A9_TIMER_NEVER;
    }
    for (uint32_t i = 0; i < PRIVATE_TIMERS; i++) {
        uint64_t next = private_timer_next_irq(&chip->private_timers[i]);
        if (next < tick && would_raise(chip, A9_PRIVATE_TIMER_INTERRUPT + i, wanted)) {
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

static uint32_t links(const struct board *board, struct pmusim_chain *chain)
{
    const struct vexpress *chip = board->state;
    return gic_links(&chip->bus.gic, 0, DISTRIBUTOR, IRQ_PMU, chain);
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

static void use_spare_uart(const struct board *board, struct board_access *access)
{
    struct vexpress *chip = board->state;
    struct pl011 *uart = &chip->uarts[access->region->unit];
    if (access->is_write) {
        pl011_write(uart, access->offset, (uint32_t)access->value, NULL);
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
    {PMUSIM_SPACE_MEMORY, UART, PL011_SIZE, .use = arm_bus_use_console},
    {PMUSIM_SPACE_MEMORY, INTERFACE, INTERFACE_SIZE, .use = arm_bus_use_interface,
     .registers = gic_v1_cpu_registers},
    {PMUSIM_SPACE_MEMORY, GLOBAL_TIMER, A9_TIMER_SIZE, .use = use_global_timer},
    {PMUSIM_SPACE_MEMORY, PRIVATE_TIMER, A9_TIMER_SIZE, .use = use_private_timer, .unit = 0},
    {PMUSIM_SPACE_MEMORY, PRIVATE_TIMER + A9_TIMER_SIZE, A9_TIMER_SIZE, .use = use_private_timer,
     .unit = 1},
    {PMUSIM_SPACE_MEMORY, DISTRIBUTOR, 0x1000, .use = arm_bus_use_distributor,
     .registers = gic_v1_distributor_registers},
    {PMUSIM_SPACE_MEMORY, 0x1E000000, 0x100, .use = use_scu},
    {PMUSIM_SPACE_MEMORY, SYSTEM, 0x1000, .use = use_system},
    {PMUSIM_SPACE_MEMORY, 0x1000A000, PL011_SIZE, .use = use_spare_uart, .unit = 0},
    {PMUSIM_SPACE_MEMORY, 0x1000B000, PL011_SIZE, .use = use_spare_uart, .unit = 1},
    {PMUSIM_SPACE_MEMORY, 0x1000C000, PL011_SIZE, .use = use_spare_uart, .unit = 2},
    {0},
};

const struct board_model vexpress_board = {
    .state_size = sizeof(struct vexpress),
    .reset = reset,
    .map = map,
    .transfer = arm_bus_transfer,
    .update_lines = update_lines,
    .acknowledge = arm_bus_acknowledge,
    .set_pmu_line = arm_bus_set_pmu_line,
    .links = links,
    .timers = {catch_up, timer_deadline},
    .console = {arm_bus_receive, arm_bus_is_listening, arm_bus_line_for_input},
};

/* The device tree. */

enum { SYSTEM_PHANDLE = GIC_PHANDLE + 3 };

static void describe_command(struct device_tree *tree, const char *name, uint32_t command)
{
    tree_begin_node(tree, "%s", name);
    tree_string(tree, "compatible", name);
    TREE_CELLS(tree, "regmap", SYSTEM_PHANDLE);
    TREE_CELLS(tree, "offset", SYS_CFGCTRL);
    TREE_CELLS(tree, "value", command);
    tree_end_node(tree);
}

void vexpress_describe(struct device_tree *tree)
{
    TREE_CELLS(tree, "interrupt-parent", GIC_PHANDLE);
    tree_begin_node(tree, "cpus");
    TREE_CELLS(tree, "#address-cells", 1);
    TREE_CELLS(tree, "#size-cells", 0);
    tree_begin_node(tree, "cpu@0");
    tree_string(tree, "device_type", "cpu");
    tree_string(tree, "compatible", "arm,cortex-a9");
    TREE_CELLS(tree, "reg", 0);
    tree_end_node(tree);
    tree_end_node(tree);

    gic_describe(tree, 1, DISTRIBUTOR, INTERFACE, INTERFACE_SIZE);
    a9_timers_describe(tree, GLOBAL_TIMER, PRIVATE_TIMER, PERIPHERAL_HZ);
    pl011_describe(tree, UART, IRQ_UART);

    tree_begin_node(tree, "pmu");
    tree_string(tree, "compatible", "arm,cortex-a9-pmu");
    TREE_CELLS(tree, "interrupts", GIC_CELLS(IRQ_PMU));
    tree_end_node(tree);

    tree_begin_device(tree, "system-controller", SYSTEM, 0x1000);
    tree_string(tree, "compatible", "syscon");
    TREE_CELLS(tree, "phandle", SYSTEM_PHANDLE);
    tree_end_node(tree);
    describe_command(tree, "syscon-poweroff", SHUT_DOWN);
    describe_command(tree, "syscon-reboot", REBOOT);
}
