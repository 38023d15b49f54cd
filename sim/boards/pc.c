/* The PC's address map. */
#include "sim/boards/pc.h"

#include "common/x86_registers.h"
#include "sim/boards/pc_wiring.h"
#include "sim/devices/lapic_links.h"

enum { EXIT_PORT = 0xf4, FW_CFG_KEY_PORT = 0x510, TEST_PORT = 0xe0, TEST_IRQ_PORT = 0x2000 };

static void select_key(const struct board *board, uint16_t key)
{
    struct pc *pc = board->state;
    fw_cfg_select(&pc->fw_cfg, key, board->host->ram_size, pc->cpu_count);
}

static void reset(const struct board *board, const void *config)
{
    struct pc *pc = board->state;
    const struct pc_config *chip = config;
    const struct lapic_variant variant = {.pmi_masks_lvtpc = chip->pmi_masks_lvtpc,
                                          .xapic = chip->xapic,
                                          .x2apic = chip->x2apic,
                                          .extended_lvts = chip->extended_lvts};
    pc->cpu_count = board->host->cpu_count;
    for (uint32_t cpu = 0; cpu < pc->cpu_count; cpu++) {
        lapic_reset(&pc->apics[cpu], variant, cpu);
    }
    ioapic_reset(&pc->ioapic);
    pic_reset(&pc->pic);
    pit_reset(&pc->pit, board->host->clock_hz);
    uart_reset(&pc->uart);
    select_key(board, 0);
}

static uint32_t links(const struct board *board, struct pmusim_chain *chain)
{
    return lapic_links(local_apic(board), board->host->is_extended_pmu ? LVT_EXTENDED : LVT_PC,
                       chain);
}

static void use_pic(const struct board *board, struct board_access *access)
{
    struct pc *pc = board->state;
    legacy_use_pic(&pc->pic, access);
    pc_forward_pic(pc);
}

static void use_elcr(const struct board *board, struct board_access *access)
{
    struct pc *pc = board->state;
    legacy_use_elcr(&pc->pic, access);
    pc_forward_pic(pc);
}

static void use_pit(const struct board *board, struct board_access *access)
{
    struct pc *pc = board->state;
    legacy_use_pit(&pc->pit, pc->pit_time, access);
    pc_forward_pit(board);
}

static void use_uart(const struct board *board, struct board_access *access)
{
    struct pc *pc = board->state;
    legacy_use_uart(&pc->uart, board, access);
    pc_update_lines(board);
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
        pc_forward_apic(board);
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

static void use_apic_msr(const struct board *board, struct board_access *access)
{
    struct lapic *apic = local_apic(board);
    if (!access->is_write) {
        access->result = lapic_read_msr(apic, board->host->now, access->address, &access->value);
        return;
    }
    access->result = lapic_write_msr(apic, board->host->now, access->address, access->value);
    pc_forward_apic(board);
    if (locate_apic(board) < board->host->ram_size && lapic_decodes(apic, locate_apic(board))) {
        pmusim_warn(&board->host->log, PMUSIM_WARNING_UNMODELLED,
                    "MSR 0x1B moves the local APIC into RAM, which hides it; choose an address "
                    "above RAM");
    }
}

static enum pmusim_access probe(const struct board *board, uint64_t address, uint64_t value)
{
    return lapic_probe_msr(local_apic(board), address, value);
}

static void use_ioapic(const struct board *board, struct board_access *access)
{
    struct pc *pc = board->state;
    if (access->is_write) {
        ioapic_write(&pc->ioapic, access->offset, (uint32_t)access->value);
        pc_forward_ioapic(board);
    } else {
        access->value = low_bytes(ioapic_read(&pc->ioapic, access->offset), access->size);
    }
}

/* As on QEMU's pc-testdev, a test can drive each input of the interrupt controllers. */
static void use_test_irq(const struct board *board, struct board_access *access)
{
    if (access->is_write) {
        pc_set_irq(board, access->offset, access->value != 0);
    } else {
        access->result = PMUSIM_ACCESS_ABSENT;
    }
}

static void use_test_bytes(const struct board *board, struct board_access *access)
{
    struct pc *pc = board->state;
    if (access->is_write) {
        pc->test_bytes[access->offset] = (uint8_t)access->value;
    } else {
        access->value = pc->test_bytes[access->offset];
    }
}

static const struct board_region map[] = {
    {PMUSIM_SPACE_MEMORY, IOAPIC_BASE, IOAPIC_BYTES, .use = use_ioapic},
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
    {PMUSIM_SPACE_PORT, TEST_PORT, 4, .use = use_test_bytes},
    {PMUSIM_SPACE_PORT, TEST_IRQ_PORT, IOAPIC_PINS, .use = use_test_irq},
    {PMUSIM_SPACE_REGISTER, LAPIC_BASE_MSR, 1, .use = use_apic_msr,
     .registers = lapic_base_register},
    {PMUSIM_SPACE_REGISTER, LAPIC_FIRST_X2APIC_MSR, LAPIC_X2APIC_MSRS, .use = use_apic_msr,
     .registers = x2apic_registers},
    {PMUSIM_SPACE_REGISTER, LAPIC_DEADLINE_MSR, 1, .use = use_apic_msr},
    {PMUSIM_SPACE_REGISTER, X86_CR8_REGISTER, 1, .use = use_apic_msr},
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
    const struct board_host *host = board->host;
    if (access->address == EXIT_PORT) {
        host->exit(host->context, (uint32_t)low_bytes(access->value, access->size));
    } else if (access->size == 1 && asks_for_reset(access->address, (uint8_t)access->value)) {
        host->reset(host->context);
    } else if (access->address == FW_CFG_KEY_PORT) {
        select_key(board, (uint16_t)access->value);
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
    .probe = probe,
    .update_lines = pc_update_lines,
    .acknowledge = pc_acknowledge,
    .set_pmu_line = pc_set_pmu_line,
    .links = links,
    .timers = {pc_catch_up, pc_timer_deadline},
    .console = {pc_receive, pc_is_listening, pc_line_for_input},
};
