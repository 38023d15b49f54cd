/* The PC: the PIT and the UART interrupt through the 8259s, whose output is the APIC's LINT0.
 *
 * Devices are lazy. Every entry point first lets them catch up, and ends by working out the
 * core's lines and the next deadline, so that asking for those two costs nothing. */
#include "sim/boards/pc.h"

#include "sim/boards/console_input.h"
#include "sim/devices/acpi.h"
#include "sim/devices/cycles.h"
#include "sim/devices/fw_cfg.h"
#include "sim/devices/i8254.h"
#include "sim/devices/i8259.h"
#include "sim/devices/lapic.h"
#include "sim/devices/rtc.h"
#include "sim/devices/uart16550.h"

enum { IRQ_PIT = 0, IRQ_UART = 4, EXIT_PORT = 0xf4, FW_CFG_KEY_PORT = 0x510 };

struct pc {
    uint32_t lines;
    uint64_t deadline; /* for a core that is running */
    struct lapic apic;
    struct pic pic;
    struct pit pit;
    struct uart16550 uart;
    struct fw_cfg fw_cfg;
    struct rtc rtc;
    struct acpi acpi;
    struct console_input input;
};

/* Wiring and time. */

static void set_irq(struct pc *pc, uint32_t irq, bool level)
{
    pic_set_irq(&pc->pic, irq, level);
    lapic_set_lint0(&pc->apic, pc->pic.output);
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
    return pic_would_raise_output(&pc->pic, irq) ? lapic_line_for(&pc->apic, LVT_LINT0) : 0;
}

/* When a timer next raises one of the `wanted` lines. */
static uint64_t timer_deadline(const struct pc *pc, uint32_t wanted)
{
    uint64_t deadline = BOARD_NEVER;
    if (pc->pit.next_irq != CYCLES_NEVER && (line_for_irq(pc, IRQ_PIT) & wanted)) {
        deadline = pc->pit.next_irq;
    }
    if (pc->apic.timer_expiry < deadline && (lapic_line_for(&pc->apic, LVT_TIMER) & wanted)) {
        deadline = pc->apic.timer_expiry;
    }
    return deadline;
}

static void fetch_input(struct pc *pc, const struct board_host *host, bool idle)
{
    uint8_t byte = 0;
    if (console_input_fetch(&pc->input, host, idle, &byte)) {
        uart_receive(&pc->uart, byte);
        forward_uart_irq(pc);
    }
}

/* Priorities play no part here: a fast timer's handler must not keep restarting the wait. */
static bool guest_listens(const struct pc *pc)
{
    return uart_awaits_interrupt(&pc->uart) && !pic_is_masked(&pc->pic, IRQ_UART) &&
           !lapic_lint0_is_masked(&pc->apic);
}

static bool input_would_wake(const struct pc *pc, const struct board_host *host)
{
    return uart_awaits_interrupt(&pc->uart) && !pc->uart.irq &&
           (line_for_irq(pc, IRQ_UART) & host->open_lines);
}

static bool is_asleep(const struct pc *pc, const struct board_host *host)
{
    return host->halted && !(lapic_lines(&pc->apic) & host->open_lines);
}

static void catch_up(struct pc *pc, const struct board_host *host)
{
    lapic_catch_up(&pc->apic, host->now);
    forward_pit_irq(pc, host->now);
    if (host->now >= pc->input.due) {
        pc->input.due = BOARD_NEVER;
        if (!is_asleep(pc, host) || input_would_wake(pc, host)) {
            fetch_input(pc, host, false);
        }
    }
}

static void update_outputs(struct pc *pc, const struct board_host *host)
{
    console_input_listen(&pc->input, host, guest_listens(pc));
    pc->lines = lapic_lines(&pc->apic);
    pc->deadline = cycles_earlier(timer_deadline(pc, ~pc->lines), pc->input.due);
}

static void pc_reset(void *state, const struct board_host *host, const void *config)
{
    struct pc *pc = state;
    const struct pc_config *chip = config;
    lapic_reset(&pc->apic, (struct lapic_variant){.pmi_masks_lvtpc = chip->pmi_masks_lvtpc,
                                                  .xapic = chip->xapic});
    pic_reset(&pc->pic);
    pit_reset(&pc->pit, host->clock_hz);
    uart_reset(&pc->uart);
    fw_cfg_select(&pc->fw_cfg, 0, host->ram_size);
    console_input_reset(&pc->input);
    update_outputs(pc, host);
}

static uint64_t pc_advance(void *state, const struct board_host *host)
{
    struct pc *pc = state;
    if (host->now < pc->deadline && !host->halted) {
        return pc->deadline;
    }
    catch_up(pc, host);
    if (is_asleep(pc, host) && input_would_wake(pc, host) && !pc->input.dry) {
        fetch_input(pc, host, false);
    }
    update_outputs(pc, host);

    /* A sleeping core's terminal is polled only on the way to a timer that will wake it. */
    if (is_asleep(pc, host) && timer_deadline(pc, host->open_lines) == BOARD_NEVER) {
        return BOARD_NEVER;
    }
    return pc->deadline;
}

static bool pc_wait_for_input(void *state, const struct board_host *host)
{
    struct pc *pc = state;
    if (!input_would_wake(pc, host)) {
        return false;
    }
    fetch_input(pc, host, true);
    update_outputs(pc, host);
    return !pc->input.ended;
}

/* Interrupts. */

static uint32_t pc_lines(const void *state)
{
    const struct pc *pc = state;
    return pc->lines;
}

static struct pmusim_interrupt pc_acknowledge(void *state, const struct board_host *host,
                                              uint32_t line)
{
    struct pc *pc = state;
    struct pmusim_interrupt interrupt = {0};
    catch_up(pc, host);
    if (line == PMUSIM_LINE_IRQ && lapic_passes_extint(&pc->apic)) {
        interrupt.vector = pic_acknowledge(&pc->pic);
        lapic_set_lint0(&pc->apic, pc->pic.output);
    } else {
        interrupt = lapic_acknowledge(&pc->apic, line);
    }
    update_outputs(pc, host);
    return interrupt;
}

static const struct board_delivery deliveries[LAPIC_OUTCOMES] = {
    [LAPIC_RAISED] = {PMUSIM_PMU_INTERRUPT_RAISED, NULL, NULL},
    [LAPIC_MERGED] = {PMUSIM_PMU_INTERRUPT_MERGED, NULL, NULL},
    [LAPIC_MASKED_BY_RESET] = {PMUSIM_PMU_INTERRUPT_DROPPED,
                               "LVTPC has been masked since the APIC was reset",
                               "write a vector or NMI mode, with bit 16 clear, to APIC register "
                               "0x340"},
    [LAPIC_MASKED_BY_GUEST] = {PMUSIM_PMU_INTERRUPT_DROPPED, "the guest has masked LVTPC",
                               "clear bit 16 before the counter overflows"},
    [LAPIC_MASKED_BY_DELIVERY] = {PMUSIM_PMU_INTERRUPT_DROPPED,
                                  "LVTPC is still masked from the previous interrupt",
                                  "the handler must clear bit 16"},
    [LAPIC_MASKED_BY_DISABLE] = {PMUSIM_PMU_INTERRUPT_DROPPED,
                                 "LVTPC is still masked from when the APIC was software-disabled",
                                 "write LVTPC after setting bit 8 of SVR, not before"},
    [LAPIC_GLOBALLY_DISABLED] = {PMUSIM_PMU_INTERRUPT_DROPPED, "the local APIC is disabled",
                                 "set bit 11 of MSR 0x1B and bit 8 of SVR, then write LVTPC"},
    [LAPIC_SOFTWARE_DISABLED] = {PMUSIM_PMU_INTERRUPT_DROPPED,
                                 "the local APIC is software-disabled",
                                 "set bit 8 of SVR (APIC register 0xF0), then write LVTPC"},
    [LAPIC_ILLEGAL_VECTOR] = {PMUSIM_PMU_INTERRUPT_DROPPED, "LVTPC holds an illegal vector",
                              "use a vector of 16 or more, or NMI mode"},
    [LAPIC_ILLEGAL_MODE] = {PMUSIM_PMU_INTERRUPT_DROPPED,
                            "LVTPC's delivery mode is neither fixed nor NMI",
                            "set bits 10:8 to 0 or 4"},
};

static struct board_delivery pc_set_pmu_line(void *state, const struct board_host *host,
                                             bool raised)
{
    struct pc *pc = state;
    if (!raised) {
        return deliveries[LAPIC_RAISED];
    }
    catch_up(pc, host);
    enum lapic_outcome outcome = lapic_signal_pmi(&pc->apic);
    update_outputs(pc, host);
    return deliveries[outcome];
}

/* I/O ports. */

enum device {
    DEVICE_PIC,
    DEVICE_PIT,
    DEVICE_UART,
    DEVICE_FW_CFG,
    DEVICE_RTC,
    DEVICE_ACPI,
};

static const struct port_range {
    uint16_t first;
    uint16_t count;
    enum device device;
    uint32_t first_register;
    enum pic_chip chip;
} port_ranges[] = {
    {0x3f8, UART_REGISTERS, DEVICE_UART, UART_DATA, 0},
    {0x020, 2, DEVICE_PIC, PIC_COMMAND, PIC_MASTER},
    {0x0a0, 2, DEVICE_PIC, PIC_COMMAND, PIC_SLAVE},
    {0x4d0, 1, DEVICE_PIC, PIC_ELCR, PIC_MASTER},
    {0x4d1, 1, DEVICE_PIC, PIC_ELCR, PIC_SLAVE},
    {0x040, 4, DEVICE_PIT, 0, 0},
    {0x061, 1, DEVICE_PIT, PIT_PORT_B, 0},
    {0x511, 1, DEVICE_FW_CFG, 0, 0},
    {0x070, 2, DEVICE_RTC, RTC_INDEX, 0},
    {ACPI_PM_PORT, ACPI_PM_PORTS, DEVICE_ACPI, 0, 0},
};

static const struct port_range *find_port(uint64_t port, uint32_t *reg)
{
    for (size_t i = 0; i < sizeof port_ranges / sizeof port_ranges[0]; i++) {
        const struct port_range *range = &port_ranges[i];
        if (port - range->first < range->count) {
            *reg = range->first_register + (uint32_t)(port - range->first);
            return range;
        }
    }
    return NULL;
}

static uint8_t read_uart(struct pc *pc, const struct board_host *host, uint32_t reg)
{
    if (reg == UART_DATA) {
        pc->input.polls = 0;
    } else if (uart_read_is_poll(&pc->uart, reg) && console_input_poll(&pc->input)) {
        fetch_input(pc, host, false);
    }
    uint8_t value = uart_read(&pc->uart, reg);
    forward_uart_irq(pc);
    return value;
}

static bool read_port(struct pc *pc, const struct board_host *host, uint64_t port, uint8_t *value)
{
    uint32_t reg = 0;
    const struct port_range *range = find_port(port, &reg);
    if (!range) {
        return false;
    }
    switch (range->device) {
    case DEVICE_PIC:
        *value = pic_read(&pc->pic, range->chip, (enum pic_register)reg);
        lapic_set_lint0(&pc->apic, pc->pic.output);
        break;
    case DEVICE_PIT:
        *value = pit_read(&pc->pit, host->now, reg);
        break;
    case DEVICE_UART:
        *value = read_uart(pc, host, reg);
        break;
    case DEVICE_FW_CFG:
        *value = fw_cfg_read(&pc->fw_cfg);
        break;
    case DEVICE_RTC:
        *value = rtc_read(&pc->rtc, host->now / host->clock_hz, (enum rtc_register)reg);
        break;
    case DEVICE_ACPI:
        *value = acpi_read(&pc->acpi, reg);
        break;
    }
    return true;
}

static bool write_port(struct pc *pc, const struct board_host *host, uint64_t port, uint8_t value)
{
    uint32_t reg = 0;
    const struct port_range *range = find_port(port, &reg);
    if (!range) {
        return false;
    }
    switch (range->device) {
    case DEVICE_PIC:
        pic_write(&pc->pic, range->chip, (enum pic_register)reg, value);
        lapic_set_lint0(&pc->apic, pc->pic.output);
        break;
    case DEVICE_PIT:
        pit_write(&pc->pit, host->now, reg, value);
        forward_pit_irq(pc, host->now);
        break;
    case DEVICE_UART:
        pc->input.polls = 0;
        uart_write(&pc->uart, reg, value, &host->console);
        forward_uart_irq(pc);
        break;
    case DEVICE_RTC:
        rtc_write(&pc->rtc, (enum rtc_register)reg, value);
        break;
    case DEVICE_ACPI:
        if (acpi_write(&pc->acpi, reg, value)) {
            host->exit(host->context, 0);
        }
        break;
    case DEVICE_FW_CFG:
        break;
    }
    return true;
}

/* The bus. The devices on ports are 8 bits wide, so a wider access takes a port for each byte. */

static uint64_t low_bytes(uint64_t value, uint32_t size)
{
    return size < sizeof value ? value & ((UINT64_C(1) << 8 * size) - 1) : value;
}

static enum pmusim_access pc_read(void *state, const struct board_host *host,
                                  enum pmusim_space space, uint64_t address, uint32_t size,
                                  uint64_t *value)
{
    struct pc *pc = state;
    bool present = false;
    catch_up(pc, host);
    if (space == PMUSIM_SPACE_PORT) {
        *value = 0;
        for (uint32_t i = 0; i < size; i++) {
            uint8_t byte = 0xff;
            present |= read_port(pc, host, address + i, &byte);
            *value |= (uint64_t)byte << 8 * i;
        }
    } else if (space == PMUSIM_SPACE_MEMORY && lapic_decodes(&pc->apic, address)) {
        uint32_t offset = (uint32_t)(address % LAPIC_PAGE_SIZE);
        *value = low_bytes(lapic_read(&pc->apic, host->now, offset, size, &host->log), size);
        present = true;
    } else if (space == PMUSIM_SPACE_REGISTER && address == LAPIC_BASE_MSR) {
        *value = pc->apic.base_msr;
        present = true;
    }
    update_outputs(pc, host);
    return present ? PMUSIM_ACCESS_OK : PMUSIM_ACCESS_ABSENT;
}

static enum pmusim_access pc_probe(const void *state, uint64_t address, uint64_t value)
{
    (void)state;
    if (address != LAPIC_BASE_MSR) {
        return PMUSIM_ACCESS_ABSENT;
    }
    return lapic_accepts_base(value) ? PMUSIM_ACCESS_OK : PMUSIM_ACCESS_REFUSED;
}

static void write_apic_base(struct pc *pc, const struct board_host *host, uint64_t value)
{
    lapic_write_base(&pc->apic, value);
    uint64_t page = value - value % LAPIC_PAGE_SIZE;
    if (page < host->ram_size && lapic_decodes(&pc->apic, page)) {
        pmusim_warn(&host->log, PMUSIM_WARNING_UNMODELLED,
                    "MSR 0x1B moves the local APIC into RAM, which hides it; choose an address "
                    "above RAM");
    }
}

static bool asks_for_reset(uint64_t port, uint8_t value)
{
    enum { KEYBOARD_COMMAND_PORT = 0x64, PULSE_RESET = 0xfe };
    return port == ACPI_RESET_PORT ? (value & ACPI_RESET_BIT) != 0
                                   : port == KEYBOARD_COMMAND_PORT && value == PULSE_RESET;
}

static enum pmusim_access pc_write(void *state, const struct board_host *host,
                                   enum pmusim_space space, uint64_t address, uint32_t size,
                                   uint64_t value)
{
    struct pc *pc = state;
    bool present = true;
    catch_up(pc, host);
    if (space == PMUSIM_SPACE_MEMORY && lapic_decodes(&pc->apic, address)) {
        uint32_t offset = (uint32_t)(address % LAPIC_PAGE_SIZE);
        lapic_write(&pc->apic, host->now, offset, size, (uint32_t)value, &host->log);
    } else if (space == PMUSIM_SPACE_REGISTER && address == LAPIC_BASE_MSR) {
        write_apic_base(pc, host, value);
    } else if (space == PMUSIM_SPACE_PORT && address == EXIT_PORT) {
        host->exit(host->context, (uint32_t)low_bytes(value, size));
    } else if (space == PMUSIM_SPACE_PORT && size == 1 && asks_for_reset(address, (uint8_t)value)) {
        host->reset(host->context);
    } else if (space == PMUSIM_SPACE_PORT && address == FW_CFG_KEY_PORT) {
        fw_cfg_select(&pc->fw_cfg, (uint16_t)value, host->ram_size);
    } else {
        present = false;
        for (uint32_t i = 0; space == PMUSIM_SPACE_PORT && i < size; i++) {
            present |= write_port(pc, host, address + i, (uint8_t)(value >> 8 * i));
        }
    }
    update_outputs(pc, host);
    return present ? PMUSIM_ACCESS_OK : PMUSIM_ACCESS_ABSENT;
}

const struct board_model pc_board = {
    .state_size = sizeof(struct pc),
    .reset = pc_reset,
    .read = pc_read,
    .probe = pc_probe,
    .write = pc_write,
    .advance = pc_advance,
    .wait_for_input = pc_wait_for_input,
    .lines = pc_lines,
    .acknowledge = pc_acknowledge,
    .set_pmu_line = pc_set_pmu_line,
};
