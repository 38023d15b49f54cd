/* The virt board: the generic timers, the console and the PMUs' interrupts through the GIC. */
#include "sim/boards/virt.h"

#include "sim/boards/arm_bus.h"
#include "sim/boards/psci.h"
#include "sim/devices/cycles.h"
#include "sim/devices/generic_timer.h"

enum { IRQ_PMU = 23, IRQ_UART = 33 };
enum { DISTRIBUTOR = 0x08000000, INTERFACE = 0x08010000, FRAME_SIZE = 0x10000, UART = 0x09000000 };
enum { REDISTRIBUTORS = 0x080A0000, REDISTRIBUTORS_SIZE = 0xF60000 };

struct virt {
    struct arm_bus bus;
    uint64_t firmware_call[FIRMWARE_WORDS];
    struct generic_timers timers[]; /* of each CPU */
};

static void reset_gicv2(const struct board *board, const void *config)
{
    (void)config;
    arm_bus_reset(board, 2, IRQ_UART, IRQ_PMU);
}

static void reset_gicv3(const struct board *board, const void *config)
{
    (void)config;
    arm_bus_reset(board, 3, IRQ_UART, IRQ_PMU);
}

/* Wiring. */

static uint64_t system_count(const struct board_host *host)
{
    return cycles_to_ticks(host->now, host->clock_hz, GENERIC_TIMER_HZ);
}

static void catch_up(const struct board *board)
{
    struct virt *virt = board->state;
    uint32_t cpu = board->host->cpu;
    uint64_t count = system_count(board->host);
    for (enum generic_timer timer = 0; timer < GENERIC_TIMERS; timer++) {
        gic_set_input(&virt->bus.gic, cpu, generic_timer_interrupts[timer],
                      generic_timer_wait(&virt->timers[cpu], count, timer) == 0);
    }
}

static uint32_t update_lines(const struct board *board)
{
    catch_up(board);
    return arm_bus_lines(board);
}

static uint64_t timer_deadline(const struct board *board, uint32_t wanted)
{
    const struct virt *virt = board->state;
    uint32_t cpu = board->host->cpu;
    uint64_t count = system_count(board->host);
    uint64_t least = UINT64_MAX;
    for (enum generic_timer timer = 0; timer < GENERIC_TIMERS; timer++) {
        uint64_t wait = generic_timer_wait(&virt->timers[cpu], count, timer);
        if (wait != 0 && wait < least &&
            (gic_would_raise(&virt->bus.gic, cpu, generic_timer_interrupts[timer]) & wanted) != 0) {
            least = wait;
        }
    }
    return cycles_from_ticks(cycles_after(count, least), board->host->clock_hz, GENERIC_TIMER_HZ);
}

static uint64_t locate_redistributor(const struct board *board)
{
    return REDISTRIBUTORS + (uint64_t)board->host->cpu * GICR_SIZE;
}

static uint32_t links(const struct board *board, struct pmusim_chain *chain)
{
    const struct gic *gic = &((const struct virt *)board->state)->bus.gic;
    return gic_links(gic, board->host->cpu,
                     gic->version == 3 ? locate_redistributor(board) + GICR_SECOND_FRAME
                                       : DISTRIBUTOR,
                     IRQ_PMU, chain);
}

/* The address map. */

static void use_redistributors(const struct board *board, struct board_access *access)
{
    struct gic *gic = &((struct virt *)board->state)->bus.gic;
    if (access->is_write) {
        gic_write_redistributors(gic, access->offset, (uint32_t)access->value, access->lanes);
    } else {
        access->value = gic_read_redistributors(gic, access->offset);
    }
}

static bool has_register(const struct virt *virt, uint64_t address, bool is_write)
{
    return generic_timers_have(address, is_write) ||
           (virt->bus.gic.version == 3 && gic_has_system_register(address, is_write));
}

static enum pmusim_access probe(const struct board *board, uint64_t address, uint64_t value)
{
    (void)value;
    return has_register(board->state, address, true) ? PMUSIM_ACCESS_OK : PMUSIM_ACCESS_ABSENT;
}

static void use_system_register(const struct board *board, struct board_access *access)
{
    struct virt *virt = board->state;
    uint32_t cpu = board->host->cpu;
    bool is_timer = generic_timers_have(access->address, false);
    if (!has_register(virt, access->address, access->is_write)) {
        access->result = PMUSIM_ACCESS_ABSENT;
    } else if (is_timer && access->is_write) {
        generic_timers_write(&virt->timers[cpu], system_count(board->host), access->address,
                             access->value);
    } else if (is_timer) {
        access->value =
            generic_timers_read(&virt->timers[cpu], system_count(board->host), access->address);
    } else if (access->is_write) {
        gic_write_system(&virt->bus.gic, cpu, access->address, access->value);
    } else {
        access->value = gic_read_system(&virt->bus.gic, cpu, access->address);
    }
}

static void use_firmware(const struct board *board, struct board_access *access)
{
    struct virt *virt = board->state;
    if (access->is_write) {
        virt->firmware_call[access->offset] = access->value;
    } else {
        access->value = (uint64_t)psci_call(board->host, virt->firmware_call);
    }
}

enum { SYSTEM_REGISTERS = SYSTEM_REGISTER(3, 7, 15, 15, 7) - ICC_PMR };

static const struct board_region gicv2_map[] = {
    {PMUSIM_SPACE_REGISTER, ICC_PMR, SYSTEM_REGISTERS, .use = use_system_register},
    {PMUSIM_SPACE_MEMORY, INTERFACE, FRAME_SIZE, .use = arm_bus_use_interface,
     .registers = gic_cpu_registers},
    {PMUSIM_SPACE_MEMORY, UART, PL011_SIZE, .use = arm_bus_use_console},
    {PMUSIM_SPACE_MEMORY, DISTRIBUTOR, FRAME_SIZE, .use = arm_bus_use_distributor,
     .registers = gic_distributor_registers},
    {PMUSIM_SPACE_REGISTER, ADDRESS_FIRMWARE, FIRMWARE_WORDS, .use = use_firmware},
    {0},
};

static const struct board_region gicv3_map[] = {
    {PMUSIM_SPACE_REGISTER, ICC_PMR, SYSTEM_REGISTERS, .use = use_system_register,
     .registers = gic_system_registers},
    {PMUSIM_SPACE_MEMORY, UART, PL011_SIZE, .use = arm_bus_use_console},
    {PMUSIM_SPACE_MEMORY, DISTRIBUTOR, FRAME_SIZE, .use = arm_bus_use_distributor,
     .registers = gic_distributor_registers},
    {PMUSIM_SPACE_MEMORY, REDISTRIBUTORS, REDISTRIBUTORS_SIZE, .use = use_redistributors,
     .registers = gic_redistributor_registers, .locate = locate_redistributor},
    {PMUSIM_SPACE_REGISTER, ADDRESS_FIRMWARE, FIRMWARE_WORDS, .use = use_firmware},
    {0},
};

#define VIRT_BOARD(gic)                                                                       \
    {                                                                                         \
        .state_size = sizeof(struct virt), .cpu_state_size = sizeof(struct generic_timers),   \
        .reset = reset_##gic, .map = gic##_map, .transfer = arm_bus_transfer, .probe = probe, \
        .update_lines = update_lines, .acknowledge = arm_bus_acknowledge,                     \
        .set_pmu_line = arm_bus_set_pmu_line, .links = links,                                 \
        .timers = {catch_up, timer_deadline},                                                 \
        .console = {arm_bus_receive, arm_bus_is_listening, arm_bus_line_for_input},           \
    }

const struct board_model virt_gicv2_board = VIRT_BOARD(gicv2);
const struct board_model virt_gicv3_board = VIRT_BOARD(gicv3);

void virt_describe(struct device_tree *tree, uint32_t gic_version, uint32_t cpu_count, bool has_el2)
{
    TREE_CELLS(tree, "interrupt-parent", GIC_PHANDLE);
    psci_describe(tree, cpu_count, has_el2);
    gic_describe(tree, gic_version, DISTRIBUTOR, gic_version == 3 ? REDISTRIBUTORS : INTERFACE,
                 gic_version == 3 ? REDISTRIBUTORS_SIZE : FRAME_SIZE);
    generic_timers_describe(tree);
    pl011_describe(tree, UART, IRQ_UART);

    tree_begin_node(tree, "pmu");
    tree_string(tree, "compatible", "arm,armv8-pmuv3");
    TREE_CELLS(tree, "interrupts", GIC_CELLS(IRQ_PMU));
    tree_end_node(tree);
}
