/* The BF537: two UARTs interrupt through the SIC, and the PMU goes straight to core level 5.
 *
 * The console is UART0. UART1 is connected to nothing. */
#include "sim/boards/bf537.h"

#include "sim/boards/console_input.h"
#include "sim/devices/bfin_sic.h"
#include "sim/devices/bfin_uart.h"

#include <inttypes.h>

enum { UART_COUNT = 2, CONSOLE = 0, LEVEL_HARDWARE_ERROR = 5 };

/* The SIC's inputs. Each UART has a receive line and then a transmit line. */
enum { INPUT_PERIPHERAL_ERROR = 2, INPUT_UART0 = 11 };

#define LINE_PMU (1U << LEVEL_HARDWARE_ERROR)
#define SIC_BASE 0xFFC0010CU

static const uint32_t uart_bases[UART_COUNT] = {0xFFC00400, 0xFFC02000};

/* Registers that start-up code sets, and that change nothing here. */
static const struct setting {
    uint32_t address;
    uint32_t size;
    uint32_t initial;
    bool is_read_only;
} settings[] = {
    {0xFFC00000, 2, 0x1400, false},    /* PLL_CTL */
    {0xFFC00004, 2, 0x0005, false},    /* PLL_DIV */
    {0xFFC00008, 2, 0x40DB, false},    /* VR_CTL */
    {0xFFC0000C, 2, 0x00A2, true},     /* PLL_STAT: full on, and locked */
    {0xFFC00010, 2, 0x0200, false},    /* PLL_LOCKCNT */
    {0xFFC00014, 4, 0x027C80CB, true}, /* CHIPID */
    {0xFFC00104, 2, 0, false},         /* SYSCR */
    {0xFFC03200, 2, 0, false},         /* PORTF_FER */
    {0xFFC03204, 2, 0, false},         /* PORTG_FER */
    {0xFFC03208, 2, 0, false},         /* PORTH_FER */
    {0xFFC0320C, 2, 0, false},         /* PORT_MUX */
};

static const struct left_out {
    uint32_t base;
    uint32_t size;
    const char *name;
} left_out[] = {
    {0xEF000000, 0x800, "boot ROM"},
    {0xFFC00100, 0x004, "software reset"},
    {0xFFC00200, 0x100, "watchdog"},
    {0xFFC00300, 0x100, "real-time clock"},
    {0xFFC00500, 0x100, "SPI controller"},
    {0xFFC00600, 0x100, "general-purpose timer block"},
    {0xFFC00700, 0x100, "GPIO port F"},
    {0xFFC00800, 0x200, "SPORT block"},
    {0xFFC00A00, 0x100, "external bus interface"},
    {0xFFC00B00, 0x500, "DMA controller"},
    {0xFFC01000, 0x100, "parallel peripheral interface"},
    {0xFFC01400, 0x100, "two-wire interface"},
    {0xFFC01500, 0x100, "GPIO port G"},
    {0xFFC01700, 0x100, "GPIO port H"},
    {0xFFC02A00, 0x600, "CAN controller"},
    {0xFFC03000, 0x200, "Ethernet controller"},
    {0xFFC03300, 0x100, "handshake DMA"},
};

enum { SETTING_COUNT = sizeof settings / sizeof settings[0] };

struct bf537 {
    uint32_t lines;
    bool pmu_requests;
    struct bfin_sic sic;
    struct bfin_uart uarts[UART_COUNT];
    uint32_t settings[SETTING_COUNT];
    struct console_input input;
};

/* Wiring and time. */

/* The core's line, if any, that a byte from the console would raise. */
static uint32_t line_for_input(const struct bf537 *board)
{
    const struct bfin_uart *uart = &board->uarts[CONSOLE];
    bool interrupts = bfin_uart_has_room(uart) && (uart->ier & BFIN_UART_RECEIVED) != 0;
    return interrupts ? sic_levels(&board->sic, 1U << INPUT_UART0) : 0;
}

static void update_outputs(struct bf537 *board, const struct board_host *host)
{
    uint32_t inputs = 0;
    for (uint32_t i = 0; i < UART_COUNT; i++) {
        uint32_t lines = bfin_uart_lines(&board->uarts[i]);
        inputs |= (lines & (BFIN_UART_RECEIVED | BFIN_UART_EMPTY)) << (INPUT_UART0 + 2 * i);
        inputs |= (lines & BFIN_UART_ERROR) != 0 ? 1U << INPUT_PERIPHERAL_ERROR : 0;
    }
    sic_set_inputs(&board->sic, inputs);
    board->lines = sic_levels(&board->sic, inputs) | (board->pmu_requests ? LINE_PMU : 0);
    console_input_listen(&board->input, host, line_for_input(board) != 0);
}

static void fetch_input(struct bf537 *board, const struct board_host *host, bool idle)
{
    uint8_t byte = 0;
    if (console_input_fetch(&board->input, host, idle, &byte)) {
        bfin_uart_receive(&board->uarts[CONSOLE], byte);
    }
    update_outputs(board, host);
}

static void bf537_reset(void *state, const struct board_host *host, const void *config)
{
    (void)config;
    struct bf537 *board = state;
    *board = (struct bf537){0};
    sic_reset(&board->sic);
    for (uint32_t i = 0; i < UART_COUNT; i++) {
        bfin_uart_reset(&board->uarts[i]);
    }
    for (uint32_t i = 0; i < SETTING_COUNT; i++) {
        board->settings[i] = settings[i].initial;
    }
    console_input_reset(&board->input);
    update_outputs(board, host);
}

static void catch_up(struct bf537 *board, const struct board_host *host)
{
    if (host->now >= board->input.due) {
        board->input.due = BOARD_NEVER;
        fetch_input(board, host, false);
    }
}

static bool input_would_wake(const struct bf537 *board, const struct board_host *host)
{
    return (line_for_input(board) & host->open_lines) != 0;
}

/* A sleeping core has no deadline here: only input can wake it, and that is asked for at once. */
static uint64_t bf537_advance(void *state, const struct board_host *host)
{
    struct bf537 *board = state;
    if (!host->halted) {
        catch_up(board, host);
        return board->input.due;
    }
    if ((board->lines & host->open_lines) == 0 && input_would_wake(board, host)) {
        fetch_input(board, host, false);
    }
    return BOARD_NEVER;
}

static bool bf537_wait_for_input(void *state, const struct board_host *host)
{
    struct bf537 *board = state;
    if (!input_would_wake(board, host)) {
        return false;
    }
    fetch_input(board, host, true);
    return !board->input.ended;
}

/* Interrupts. */

static uint32_t bf537_lines(const void *state)
{
    const struct bf537 *board = state;
    return board->lines;
}

static struct pmusim_interrupt bf537_acknowledge(void *state, const struct board_host *host,
                                                 uint32_t line)
{
    struct bf537 *board = state;
    bool from_pmu = line == LINE_PMU && board->pmu_requests;
    if (from_pmu) {
        board->pmu_requests = false;
        update_outputs(board, host);
    }
    return (struct pmusim_interrupt){(uint32_t)__builtin_ctz(line), from_pmu};
}

static struct board_delivery bf537_set_pmu_line(void *state, const struct board_host *host,
                                                bool raised)
{
    struct bf537 *board = state;
    bool merged = board->pmu_requests;
    board->pmu_requests = raised;
    update_outputs(board, host);
    return (struct board_delivery){.action = merged ? PMUSIM_PMU_INTERRUPT_MERGED
                                                    : PMUSIM_PMU_INTERRUPT_RAISED};
}

/* The bus. */

enum device { DEVICE_NONE, DEVICE_UART, DEVICE_SIC, DEVICE_SETTING, DEVICE_LEFT_OUT };

struct target {
    enum device device;
    uint32_t index;
    uint32_t offset;
    uint32_t size; /* the only one that it takes, or 0 for any */
};

static struct target find_target(uint64_t address)
{
    for (uint32_t i = 0; i < UART_COUNT; i++) {
        uint64_t offset = address - uart_bases[i];
        if (offset <= BFIN_UART_GCTL && bfin_uart_has_register((uint32_t)offset)) {
            return (struct target){DEVICE_UART, i, (uint32_t)offset, 2};
        }
    }
    if (address % 4 == 0 && (address - SIC_BASE) / 4 < SIC_REGISTERS) {
        return (struct target){DEVICE_SIC, (uint32_t)(address - SIC_BASE) / 4, 0, 4};
    }
    for (uint32_t i = 0; i < SETTING_COUNT; i++) {
        if (address == settings[i].address) {
            return (struct target){DEVICE_SETTING, i, 0, settings[i].size};
        }
    }
    for (uint32_t i = 0; i < sizeof left_out / sizeof left_out[0]; i++) {
        if (address - left_out[i].base < left_out[i].size) {
            return (struct target){DEVICE_LEFT_OUT, i, 0, 0};
        }
    }
    return (struct target){DEVICE_NONE, 0, 0, 0};
}

/* What reads and writes share. The device is to act only if the result is OK. */
static enum pmusim_access admit(struct bf537 *board, const struct board_host *host,
                                const struct target *target, uint64_t address, uint32_t size)
{
    catch_up(board, host);
    if (target->device == DEVICE_NONE) {
        return PMUSIM_ACCESS_ABSENT;
    }
    if (target->device == DEVICE_LEFT_OUT) {
        pmusim_warn(&host->log, PMUSIM_WARNING_UNMODELLED,
                    "the BF537's %s is not modelled; it reads as 0 and ignores writes",
                    left_out[target->index].name);
    } else if (size != target->size) {
        pmusim_warn(&host->log, PMUSIM_WARNING_GUEST,
                    "the register at 0x%" PRIX64 " takes only %" PRIu32 "-bit accesses", address,
                    8 * target->size);
        return PMUSIM_ACCESS_REFUSED;
    }
    return PMUSIM_ACCESS_OK;
}

static uint8_t read_uart(struct bf537 *board, const struct board_host *host, uint32_t index,
                         uint32_t offset)
{
    struct bfin_uart *uart = &board->uarts[index];
    if (index == CONSOLE && offset == BFIN_UART_DATA) {
        board->input.polls = 0;
    } else if (index == CONSOLE && offset == BFIN_UART_LSR && bfin_uart_has_room(uart) &&
               console_input_poll(&board->input)) {
        fetch_input(board, host, false);
    }
    return bfin_uart_read(uart, offset);
}

static enum pmusim_access bf537_read(void *state, const struct board_host *host,
                                     enum pmusim_space space, uint64_t address, uint32_t size,
                                     uint64_t *value)
{
    struct bf537 *board = state;
    struct target target = space == PMUSIM_SPACE_MEMORY ? find_target(address) : (struct target){0};
    enum pmusim_access access = admit(board, host, &target, address, size);
    *value = 0;
    if (access != PMUSIM_ACCESS_OK) {
        return access;
    }
    if (target.device == DEVICE_UART) {
        *value = read_uart(board, host, target.index, target.offset);
    } else if (target.device == DEVICE_SIC) {
        *value = board->sic.registers[target.index];
    } else if (target.device == DEVICE_SETTING) {
        *value = board->settings[target.index];
    }
    update_outputs(board, host);
    return access;
}

static enum pmusim_access bf537_write(void *state, const struct board_host *host,
                                      enum pmusim_space space, uint64_t address, uint32_t size,
                                      uint64_t value)
{
    struct bf537 *board = state;
    struct target target = space == PMUSIM_SPACE_MEMORY ? find_target(address) : (struct target){0};
    enum pmusim_access access = admit(board, host, &target, address, size);
    if (access != PMUSIM_ACCESS_OK) {
        return access;
    }
    if (target.device == DEVICE_UART) {
        bool is_console = target.index == CONSOLE;
        board->input.polls = is_console ? 0 : board->input.polls;
        bfin_uart_write(&board->uarts[target.index], target.offset, (uint8_t)value,
                        is_console ? &host->console : NULL);
    } else if (target.device == DEVICE_SIC) {
        sic_write(&board->sic, (enum sic_register)target.index, (uint32_t)value);
    } else if (target.device == DEVICE_SETTING && !settings[target.index].is_read_only) {
        board->settings[target.index] = (uint16_t)value;
    }
    update_outputs(board, host);
    return access;
}

const struct board_model bf537_board = {
    .state_size = sizeof(struct bf537),
    .reset = bf537_reset,
    .read = bf537_read,
    .probe = board_has_no_registers,
    .write = bf537_write,
    .advance = bf537_advance,
    .wait_for_input = bf537_wait_for_input,
    .lines = bf537_lines,
    .acknowledge = bf537_acknowledge,
    .set_pmu_line = bf537_set_pmu_line,
};
