/* The PC: the PIT and the UART interrupt through the 8259s, whose output is LINT0 of the first
 * CPU's local APIC. */
#include "sim/boards/pc.h"

#include "sim/boards/legacy.h"
#include "sim/devices/acpi.h"
#include "sim/devices/cycles.h"
#include "sim/devices/fw_cfg.h"
#include "sim/devices/lapic_links.h"
#include "sim/devices/rtc.h"

enum { EXIT_PORT = 0xf4, FW_CFG_KEY_PORT = 0x510 };

struct pc {
    struct board_common common;
    struct pic pic;
    struct pit pit;
    struct uart16550 uart;
    struct fw_cfg fw_cfg;
    struct rtc rtc;
    struct acpi acpi;
    struct lapic apics[]; /* one for each CPU */
};

/* The local APIC of the CPU that is calling. */
static struct lapic *local_apic(const struct board *board)
{
    struct pc *pc = board->state;
    return &pc->apics[board->host->cpu];
}

static void reset(const struct board *board, const void *config)
{
    struct pc *pc = board->state;
    const struct pc_config *chip = config;
    for (uint32_t cpu = 0; cpu < board->host->cpu_count; cpu++) {
        lapic_reset(
            &pc->apics[cpu],
            (struct lapic_variant){.pmi_masks_lvtpc = chip->pmi_masks_lvtpc, .xapic = chip->xapic});
    }
    pic_reset(&pc->pic);
    pit_reset(&pc->pit, board->host->clock_hz);
    uart_reset(&pc->uart);
    fw_cfg_select(&pc->fw_cfg, 0, board->host->ram_size);
}

/* Wiring. LINT0 sees edges, so each change of an IRQ is passed on at once. */

static void set_irq(struct pc *pc, uint32_t irq, bool level)
{
    pic_set_irq(&pc->pic, irq, level);
    lapic_set_lint0(&pc->apics[0], pc->pic.output);
}

static void forward_pit_irq(struct pc *pc, uint64_t now)
{
    if (pit_catch_up(&pc->pit, now)) {
        set_irq(pc, IRQ_PIT, true);
        set_irq(pc, IRQ_PIT, false);
    }
}

static void forward_uart_irq(struct pc *pc)
{
    if (pc->uart.irq_rose) {
        pc->uart.irq_rose = false;
        set_irq(pc, IRQ_UART, false);
    }
    set_irq(pc, IRQ_UART, pc->uart.irq);
}

/* The core's line, if any, that an edge on this IRQ would raise. */
static uint32_t line_for_irq(const struct pc *pc, uint32_t irq)
{
    return pic_would_raise_output(&pc->pic, irq) ? lapic_line_for(&pc->apics[0], LVT_LINT0) : 0;
}

static uint32_t update_lines(const struct board *board)
{
    return lapic_lines(local_apic(board));
}

static void catch_up(const struct board *board)
{
    struct pc *pc = board->state;
    lapic_catch_up(local_apic(board), board->host->now);
    forward_pit_irq(pc, board->host->now);
}

static uint64_t timer_deadline(const struct board *board, uint32_t wanted)
{
    const struct pc *pc = board->state;
    uint64_t deadline = BOARD_NEVER;
    if (board->host->cpu == 0 && pc->pit.next_irq != CYCLES_NEVER &&
        (line_for_irq(pc, IRQ_PIT) & wanted)) {
        deadline = pc->pit.next_irq;
    }
    if (local_apic(board)->timer_expiry < deadline &&
        (lapic_line_for(local_apic(board), LVT_TIMER) & wanted)) {
        deadline = local_apic(board)->timer_expiry;
    }
    return deadline;
}

static void receive(void *state, uint8_t byte)
{
    struct pc *pc = state;
    uart_receive(&pc->uart, byte);
    forward_uart_irq(pc);
}

/* Priorities play no part here: a fast timer's handler must not keep restarting the wait. */
static bool is_listening(const void *state)
{
    const struct pc *pc = state;
    return uart_awaits_interrupt(&pc->uart) && !pic_is_masked(&pc->pic, IRQ_UART) &&
           !lapic_lint0_is_masked(&pc->apics[0]);
}

static uint32_t line_for_input(const void *state)
{
    const struct pc *pc = state;
    return uart_awaits_interrupt(&pc->uart) && !pc->uart.irq ? line_for_irq(pc, IRQ_UART) : 0;
}

static struct pmusim_interrupt acknowledge(const struct board *board, uint32_t line)
{
    struct pc *pc = board->state;
    board_catch_up(board);
    if (line != PMUSIM_LINE_IRQ || !lapic_passes_extint(local_apic(board))) {
        return lapic_acknowledge(local_apic(board), line);
    }
    struct pmusim_interrupt interrupt = {.vector = pic_acknowledge(&pc->pic)};
    lapic_set_lint0(&pc->apics[0], pc->pic.output);
    return interrupt;
}

static struct board_delivery set_pmu_line(const struct board *board, bool raised)
{
    if (!raised) {
        return board_deliver(false);
    }
    board_catch_up(board);
    enum lapic_outcome outcome = lapic_signal_pmi(local_apic(board));
    return outcome > LAPIC_MERGED ? (struct board_delivery){PMUSIM_PMU_INTERRUPT_DROPPED}
                                  : board_deliver(outcome == LAPIC_MERGED);
}

static uint32_t links(const struct board *board, struct pmusim_chain *chain)
{
    return lapic_links(local_apic(board), chain);
}

/* The address map. */

static void use_pic(const struct board *board, struct board_access *access)
{
    struct pc *pc = board->state;
    legacy_use_pic(&pc->pic, access);
    lapic_set_lint0(&pc->apics[0], pc->pic.output);
}

static void use_elcr(const struct board *board, struct board_access *access)
{
    struct pc *pc = board->state;
    legacy_use_elcr(&pc->pic, access);
    lapic_set_lint0(&pc->apics[0], pc->pic.output);
}

static void use_pit(const struct board *board, struct board_access *access)
{
    struct pc *pc = board->state;
    legacy_use_pit(&pc->pit, board, access);
    forward_pit_irq(pc, board->host->now);
}

static void use_uart(const struct board *board, struct board_access *access)
{
    struct pc *pc = board->state;
    legacy_use_uart(&pc->uart, board, access);
    forward_uart_irq(pc);
}

static void use_fw_cfg(const struct board *board, struct board_access *access)
{
    struct pc *pc = board->state;
    if (!access->is_write) {
        access->value = fw_cfg_read(&pc->fw_cfg);
    }
}

static void use_rtc(const struct board *board, struct board_access *access)
{
    struct pc *pc = board->state;
    enum rtc_register reg = (enum rtc_register)(RTC_INDEX + access->offset);
    if (access->is_write) {
        rtc_write(&pc->rtc, reg, (uint8_t)access->value);
    } else {
        access->value = rtc_read(&pc->rtc, board->host->now / board->host->clock_hz, reg);
    }
}

static void use_acpi(const struct board *board, struct board_access *access)
{
    struct pc *pc = board->state;
    if (!access->is_write) {
        access->value = acpi_read(&pc->acpi, access->offset);
    } else if (acpi_write(&pc->acpi, access->offset, (uint8_t)access->value)) {
        board->host->exit(board->host->context, 0);
    }
}

static uint64_t low_bytes(uint64_t value, uint32_t size)
{
    return size < sizeof value ? value & ((UINT64_C(1) << 8 * size) - 1) : value;
}

static void use_apic(const struct board *board, struct board_access *access)
{
    const struct board_host *host = board->host;
    uint32_t offset = (uint32_t)(access->address % LAPIC_PAGE_SIZE);
    if (!lapic_decodes(local_apic(board), access->address)) {
        access->result = PMUSIM_ACCESS_ABSENT;
    } else if (access->is_write) {
        lapic_write(local_apic(board), host->now, offset, access->size, (uint32_t)access->value,
                    &host->log);
    } else {
        access->value =
            low_bytes(lapic_read(local_apic(board), host->now, offset, access->size, &host->log),
                      access->size);
    }
}

static uint64_t locate_apic(const struct board *board)
{
    return local_apic(board)->base_msr / LAPIC_PAGE_SIZE * LAPIC_PAGE_SIZE;
}

static void use_apic_base(const struct board *board, struct board_access *access)
{
    if (!access->is_write) {
        access->value = local_apic(board)->base_msr;
        return;
    }
    lapic_write_base(local_apic(board), access->value);
    uint64_t page = access->value - access->value % LAPIC_PAGE_SIZE;
    if (page < board->host->ram_size && lapic_decodes(local_apic(board), page)) {
        pmusim_warn(&board->host->log, PMUSIM_WARNING_UNMODELLED,
                    "MSR 0x1B moves the local APIC into RAM, which hides it; choose an address "
                    "above RAM");
    }
}

static bool accepts(uint64_t address, uint64_t value)
{
    return address != LAPIC_BASE_MSR || lapic_accepts_base(value);
}

static const struct board_region map[] = {
    /* The guest can move the APIC anywhere. */
    {PMUSIM_SPACE_MEMORY, 0, UINT64_MAX, .use = use_apic, .registers = lapic_registers,
     .locate = locate_apic},
    {PMUSIM_SPACE_PORT, 0x3f8, UART_REGISTERS, .use = use_uart},
    {PMUSIM_SPACE_PORT, 0x020, 2, .use = use_pic, .unit = PIC_MASTER},
    {PMUSIM_SPACE_PORT, 0x0a0, 2, .use = use_pic, .unit = PIC_SLAVE},
    {PMUSIM_SPACE_PORT, 0x4d0, 1, .use = use_elcr, .unit = PIC_MASTER},
    {PMUSIM_SPACE_PORT, 0x4d1, 1, .use = use_elcr, .unit = PIC_SLAVE},
    {PMUSIM_SPACE_PORT, 0x040, 4, .use = use_pit},
    {PMUSIM_SPACE_PORT, 0x061, 1, .use = use_pit, .unit = PIT_PORT_B},
    {PMUSIM_SPACE_PORT, 0x511, 1, .use = use_fw_cfg},
    {PMUSIM_SPACE_PORT, 0x070, 2, .use = use_rtc},
    {PMUSIM_SPACE_PORT, ACPI_PM_PORT, ACPI_PM_PORTS, .use = use_acpi},
    {PMUSIM_SPACE_REGISTER, LAPIC_BASE_MSR, 1, .use = use_apic_base,
     .registers = lapic_base_register},
    {0},
};

static bool asks_for_reset(uint64_t port, uint8_t value)
{
    enum { KEYBOARD_COMMAND_PORT = 0x64, PULSE_RESET = 0xfe };
    return port == ACPI_RESET_PORT ? (value & ACPI_RESET_BIT) != 0
                                   : port == KEYBOARD_COMMAND_PORT && value == PULSE_RESET;
}

/* Serves the write-only ports that take an access whole. Returns false for any other. */
static bool write_control_port(const struct board *board, const struct board_access *access)
{
    struct pc *pc = board->state;
    const struct board_host *host = board->host;
    if (access->address == EXIT_PORT) {
        host->exit(host->context, (uint32_t)low_bytes(access->value, access->size));
    } else if (access->size == 1 && asks_for_reset(access->address, (uint8_t)access->value)) {
        host->reset(host->context);
    } else if (access->address == FW_CFG_KEY_PORT) {
        fw_cfg_select(&pc->fw_cfg, (uint16_t)access->value, host->ram_size);
    } else {
        return false;
    }
    return true;
}

/* The devices on ports are 8 bits wide, so a wider access takes a port for each byte. */
static void transfer(const struct board *board, struct board_access *access)
{
    if (access->space != PMUSIM_SPACE_PORT) {
        board_dispatch(board, access);
        return;
    }
    if (access->is_write && write_control_port(board, access)) {
        access->result = PMUSIM_ACCESS_OK;
        return;
    }
    uint64_t bytes = 0;
    bool is_present = false;
    for (uint32_t i = 0; i < access->size; i++) {
        struct board_access byte = {.space = PMUSIM_SPACE_PORT,
                                    .address = access->address + i,
                                    .size = 1,
                                    .is_write = access->is_write,
                                    .value = (uint8_t)(access->value >> 8 * i)};
        board_dispatch(board, &byte);
        is_present |= byte.result == PMUSIM_ACCESS_OK;
        bytes |= (byte.result == PMUSIM_ACCESS_OK ? byte.value : 0xff) << 8 * i;
    }
    access->value = bytes;
    access->result = is_present ? PMUSIM_ACCESS_OK : PMUSIM_ACCESS_ABSENT;
}

const struct board_model pc_board = {
    .state_size = sizeof(struct pc),
    .cpu_state_size = sizeof(struct lapic),
    .reset = reset,
    .map = map,
    .transfer = transfer,
    .accepts = accepts,
    .update_lines = update_lines,
    .acknowledge = acknowledge,
    .set_pmu_line = set_pmu_line,
    .links = links,
    .timers = {catch_up, timer_deadline},
    .console = {receive, is_listening, line_for_input},
};
