/* The UART interrupts through the PLIC. The CLINT and the PMU are wired straight to each hart.
 *
 * Left out: the boot ROM, the real-time clock, flash, virtio, PCI and fw_cfg. */
#include "sim/boards/riscv_virt.h"

#include "sim/boards/legacy.h"

enum { SOURCE_UART = 10, UART_CLOCK_HZ = 3686400 };
enum { FINISHER_FAIL = 0x3333, FINISHER_PASS = 0x5555, FINISHER_RESET = 0x7777 };
enum { PHANDLE_PLIC = 1, PHANDLE_FINISHER };

/* The system registers that the board has. The last is no CSR: with it, a hart passes on the type
 * of a reset that the supervisor asks its firmware for. */
enum { STIMECMP = 0x14d, STIMECMPH = 0x15d, TIME = 0xc01, TIMEH = 0xc81, RESET_TYPE = 0x1000 };
enum { RESET_WARM = 2 };

struct virt {
    struct board_common common;
    struct uart16550 uart;
    struct clint clint;
    struct plic plic;
    uint64_t reset_type;
    bool pmu_lines[CLINT_MOST_HARTS];
};

static void reset(const struct board *board, const void *config)
{
    (void)config;
    struct virt *virt = board->state;
    uart_reset(&virt->uart);
    clint_reset(&virt->clint, board->host->cpu_count);
    plic_reset(&virt->plic, board->host->cpu_count);
}

/* Wiring. */

static uint32_t update_lines(const struct board *board)
{
    struct virt *virt = board->state;
    uint32_t hart = board->host->cpu;
    if (virt->uart.irq) {
        plic_request(&virt->plic, SOURCE_UART);
    }
    uint32_t pending = clint_pending(&virt->clint, hart, board->host->now) |
                       plic_pending(&virt->plic, hart) |
                       (virt->pmu_lines[hart] ? 1U << MIP_LCOFI : 0);
    return pending * PMUSIM_LINE_LEVEL(0);
}

static struct pmusim_interrupt acknowledge(const struct board *board, uint32_t line)
{
    (void)board;
    return (struct pmusim_interrupt){.from_pmu = line == PMUSIM_LINE_LEVEL(MIP_LCOFI)};
}

static struct board_delivery set_pmu_line(const struct board *board, bool raised)
{
    struct virt *virt = board->state;
    bool was_pending = virt->pmu_lines[board->host->cpu];
    virt->pmu_lines[board->host->cpu] = raised;
    return board_deliver(was_pending);
}

static uint64_t deadline(const struct board *board, uint32_t wanted)
{
    const struct virt *virt = board->state;
    return clint_deadline(&virt->clint, board->host->cpu, board->host->now,
                          wanted / PMUSIM_LINE_LEVEL(0));
}

static void receive(void *state, uint8_t byte)
{
    struct virt *virt = state;
    uart_receive(&virt->uart, byte);
}

/* The lines, of any hart, that a byte would raise once the UART's last request is complete. */
static uint32_t listening_lines(const struct virt *virt)
{
    uint32_t targets = 0;
    for (uint32_t hart = 0; uart_awaits_interrupt(&virt->uart) && hart < virt->clint.hart_count;
         hart++) {
        targets |= plic_targets(&virt->plic, hart, SOURCE_UART);
    }
    return targets * PMUSIM_LINE_LEVEL(0);
}

static bool is_listening(const void *state)
{
    return listening_lines(state) != 0;
}

static uint32_t line_for_input(const void *state)
{
    const struct virt *virt = state;
    return plic_is_claimed(&virt->plic, SOURCE_UART) ? 0 : listening_lines(virt);
}

/* The address map. */

static void use_uart(const struct board *board, struct board_access *access)
{
    struct virt *virt = board->state;
    legacy_use_uart(&virt->uart, board, access);
}

static bool is_word(const struct board *board, const struct board_access *access)
{
    if (access->size != sizeof(uint32_t)) {
        pmusim_warn(&board->host->log, PMUSIM_WARNING_GUEST,
                    "the %s takes only aligned words; a narrower access is ignored",
                    access->region->name);
    }
    return access->size == sizeof(uint32_t);
}

static void use_clint(const struct board *board, struct board_access *access)
{
    struct virt *virt = board->state;
    if (!is_word(board, access)) {
        return;
    }
    if (access->is_write) {
        clint_write(&virt->clint, board->host->now, access->offset, (uint32_t)access->value);
    } else {
        access->value = clint_read(&virt->clint, board->host->now, access->offset);
    }
}

static void use_plic(const struct board *board, struct board_access *access)
{
    struct virt *virt = board->state;
    if (!is_word(board, access)) {
        return;
    }
    if (access->is_write) {
        plic_write(&virt->plic, access->offset, (uint32_t)access->value);
    } else {
        access->value = plic_read(&virt->plic, access->offset);
    }
}

static void use_finisher(const struct board *board, struct board_access *access)
{
    const struct virt *virt = board->state;
    const struct board_host *host = board->host;
    uint32_t request = access->is_write && access->offset == 0 ? (uint16_t)access->value : 0;
    if (request == FINISHER_PASS || request == FINISHER_FAIL) {
        host->exit(host->context, request == FINISHER_FAIL ? (uint32_t)access->value >> 16 : 0);
    } else if (request == FINISHER_RESET) {
        (virt->reset_type == RESET_WARM ? host->warm_reset : host->reset)(host->context);
    }
}

/* The region's `unit` is the place of the register's bit 0 in the whole. */
static void use_time(const struct board *board, struct board_access *access)
{
    const struct virt *virt = board->state;
    access->value = clint_time(&virt->clint, board->host->now) >> access->region->unit;
}

static void use_stimecmp(const struct board *board, struct board_access *access)
{
    struct virt *virt = board->state;
    uint64_t *stimecmp = &virt->clint.harts[board->host->cpu].stimecmp;
    uint64_t mask = UINT64_MAX >> (64 - 8 * access->size) << access->region->unit;
    if (access->is_write) {
        *stimecmp = (*stimecmp & ~mask) | access->value << access->region->unit;
    } else {
        access->value = (*stimecmp & mask) >> access->region->unit;
    }
}

static void use_reset_type(const struct board *board, struct board_access *access)
{
    struct virt *virt = board->state;
    virt->reset_type = access->value;
}

static const struct board_region map[] = {
    {PMUSIM_SPACE_REGISTER, TIME, 1, .use = use_time},
    {PMUSIM_SPACE_REGISTER, STIMECMP, 1, .use = use_stimecmp},
    {PMUSIM_SPACE_MEMORY, RISCV_VIRT_UART, UART_REGISTERS, .use = use_uart},
    {PMUSIM_SPACE_MEMORY, RISCV_VIRT_CLINT, CLINT_SIZE, .use = use_clint, .name = "CLINT"},
    {PMUSIM_SPACE_MEMORY, RISCV_VIRT_PLIC, PLIC_SIZE, .use = use_plic, .name = "PLIC"},
    {PMUSIM_SPACE_MEMORY, RISCV_VIRT_FINISHER, RISCV_VIRT_FINISHER_SIZE, .use = use_finisher},
    {PMUSIM_SPACE_REGISTER, TIMEH, 1, .use = use_time, .unit = 32},
    {PMUSIM_SPACE_REGISTER, STIMECMPH, 1, .use = use_stimecmp, .unit = 32},
    {PMUSIM_SPACE_REGISTER, RESET_TYPE, 1, .use = use_reset_type},
    {0},
};

const struct board_model riscv_virt_board = {
    .state_size = sizeof(struct virt),
    .reset = reset,
    .map = map,
    .update_lines = update_lines,
    .acknowledge = acknowledge,
    .set_pmu_line = set_pmu_line,
    .timers.deadline = deadline,
    .console = {receive, is_listening, line_for_input},
};

/* The device tree. */

static void describe_request(struct device_tree *tree, const char *name, const char *compatible,
                             uint32_t value)
{
    tree_begin_node(tree, "%s", name);
    tree_string(tree, "compatible", compatible);
    TREE_CELLS(tree, "regmap", PHANDLE_FINISHER);
    TREE_CELLS(tree, "offset", 0);
    TREE_CELLS(tree, "value", value);
    tree_end_node(tree);
}

void riscv_virt_describe(struct device_tree *tree, uint32_t hart_count)
{
    describe_request(tree, "poweroff", "syscon-poweroff", FINISHER_PASS);
    describe_request(tree, "reboot", "syscon-reboot", FINISHER_RESET);

    tree_begin_node(tree, "soc");
    tree_string(tree, "compatible", "simple-bus");
    TREE_CELLS(tree, "#address-cells", 2);
    TREE_CELLS(tree, "#size-cells", 2);
    tree_flag(tree, "ranges");

    tree_begin_device(tree, "test", RISCV_VIRT_FINISHER, RISCV_VIRT_FINISHER_SIZE);
    TREE_STRINGS(tree, "compatible", "sifive,test1\0sifive,test0\0syscon");
    TREE_CELLS(tree, "phandle", PHANDLE_FINISHER);
    tree_end_node(tree);

    tree_begin_device(tree, "serial", RISCV_VIRT_UART, RISCV_VIRT_UART_SIZE);
    tree_string(tree, "compatible", "ns16550a");
    TREE_CELLS(tree, "clock-frequency", UART_CLOCK_HZ);
    TREE_CELLS(tree, "interrupt-parent", PHANDLE_PLIC);
    TREE_CELLS(tree, "interrupts", SOURCE_UART);
    tree_end_node(tree);

    plic_describe(tree, RISCV_VIRT_PLIC, hart_count, RISCV_VIRT_FIRST_HART, PHANDLE_PLIC);
    clint_describe(tree, RISCV_VIRT_CLINT, hart_count, RISCV_VIRT_FIRST_HART);
    tree_end_node(tree);
}
