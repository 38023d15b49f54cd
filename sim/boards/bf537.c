/* The BF537: two UARTs interrupt through the SIC, and the PMU goes straight to core level 5.
 *
 * The console is UART0. UART1 is connected to nothing. */
#include "sim/boards/bf537.h"

#include "sim/boards/skeleton.h"
#include "sim/devices/bfin_sic.h"
#include "sim/devices/bfin_uart.h"

#include <inttypes.h>

enum { UART_COUNT = 2, CONSOLE = 0, LEVEL_HARDWARE_ERROR = 5 };

/* The SIC's inputs. Each UART has a receive line and then a transmit line. */
enum { INPUT_PERIPHERAL_ERROR = 2, INPUT_UART0 = 11 };

#define LINE_PMU (1U << LEVEL_HARDWARE_ERROR)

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

enum { SETTING_COUNT = sizeof settings / sizeof settings[0] };

struct bf537 {
    struct board_common common;
    bool pmu_requests;
    struct bfin_sic sic;
    struct bfin_uart uarts[UART_COUNT];
    uint32_t settings[SETTING_COUNT];
};

static void reset(const struct board *board, const void *config)
{
    (void)config;
    struct bf537 *chip = board->state;
    sic_reset(&chip->sic);
    for (uint32_t i = 0; i < UART_COUNT; i++) {
        bfin_uart_reset(&chip->uarts[i]);
    }
    for (uint32_t i = 0; i < SETTING_COUNT; i++) {
        chip->settings[i] = settings[i].initial;
    }
}

/* Wiring. */

static uint32_t update_lines(const struct board *board)
{
    struct bf537 *chip = board->state;
    uint32_t inputs = 0;
    for (uint32_t i = 0; i < UART_COUNT; i++) {
        uint32_t lines = bfin_uart_lines(&chip->uarts[i]);
        inputs |= (lines & (BFIN_UART_RECEIVED | BFIN_UART_EMPTY)) << (INPUT_UART0 + 2 * i);
        inputs |= (lines & BFIN_UART_ERROR) != 0 ? 1U << INPUT_PERIPHERAL_ERROR : 0;
    }
    sic_set_inputs(&chip->sic, inputs);
    return sic_levels(&chip->sic, inputs) | (chip->pmu_requests ? LINE_PMU : 0);
}

static struct pmusim_interrupt acknowledge(const struct board *board, uint32_t line)
{
    struct bf537 *chip = board->state;
    bool from_pmu = line == LINE_PMU && chip->pmu_requests;
    if (from_pmu) {
        chip->pmu_requests = false;
    }
    return (struct pmusim_interrupt){(uint32_t)__builtin_ctz(line), from_pmu};
}

static struct board_delivery set_pmu_line(const struct board *board, bool raised)
{
    struct bf537 *chip = board->state;
    bool was_pending = chip->pmu_requests;
    chip->pmu_requests = raised;
    return board_deliver(was_pending);
}

static void receive(void *state, uint8_t byte)
{
    struct bf537 *chip = state;
    bfin_uart_receive(&chip->uarts[CONSOLE], byte);
}

static uint32_t line_for_input(const void *state)
{
    const struct bf537 *chip = state;
    const struct bfin_uart *uart = &chip->uarts[CONSOLE];
    bool interrupts = bfin_uart_has_room(uart) && (uart->ier & BFIN_UART_RECEIVED) != 0;
    return interrupts ? sic_levels(&chip->sic, 1U << INPUT_UART0) : 0;
}

static bool is_listening(const void *state)
{
    return line_for_input(state) != 0;
}

/* The address map. */

/* Returns true if a register is there and the access has its size. Otherwise sets the result. */
static bool admit(const struct board *board, struct board_access *access, bool exists,
                  uint32_t size)
{
    if (!exists) {
        access->result = PMUSIM_ACCESS_ABSENT;
    } else if (access->size != size) {
        pmusim_warn(&board->host->log, PMUSIM_WARNING_GUEST,
                    "the register at 0x%" PRIX64 " takes only %" PRIu32 "-bit accesses",
                    access->address, 8 * size);
        access->result = PMUSIM_ACCESS_REFUSED;
    }
    return access->result == PMUSIM_ACCESS_OK;
}

static void use_uart(const struct board *board, struct board_access *access)
{
    struct bf537 *chip = board->state;
    struct bfin_uart *uart = &chip->uarts[access->region->unit];
    bool is_console = access->region->unit == CONSOLE;
    if (!admit(board, access, bfin_uart_has_register(access->offset), 2)) {
        return;
    }
    if (is_console && (access->is_write || access->offset == BFIN_UART_DATA)) {
        board_use_console(board);
    } else if (is_console && access->offset == BFIN_UART_LSR && bfin_uart_has_room(uart)) {
        board_poll_console(board);
    }
    if (access->is_write) {
        bfin_uart_write(uart, access->offset, (uint8_t)access->value,
                        is_console ? &board->host->console : NULL);
    } else {
        access->value = bfin_uart_read(uart, access->offset);
    }
}

static void use_sic(const struct board *board, struct board_access *access)
{
    struct bf537 *chip = board->state;
    if (!admit(board, access, access->offset % 4 == 0, 4)) {
        return;
    }
    if (access->is_write) {
        sic_write(&chip->sic, (enum sic_register)(access->offset / 4), (uint32_t)access->value);
    } else {
        access->value = chip->sic.registers[access->offset / 4];
    }
}

static void use_setting(const struct board *board, struct board_access *access)
{
    struct bf537 *chip = board->state;
    for (uint32_t i = 0; i < SETTING_COUNT; i++) {
        if (access->address != settings[i].address) {
            continue;
        }
        if (admit(board, access, true, settings[i].size) && !access->is_write) {
            access->value = chip->settings[i];
        } else if (access->result == PMUSIM_ACCESS_OK && !settings[i].is_read_only) {
            chip->settings[i] = (uint16_t)access->value;
        }
        return;
    }
    access->result = PMUSIM_ACCESS_ABSENT;
}

#define UNMODELLED(device) .use = board_use_unmodelled, .name = "the BF537's " device

static const struct board_region map[] = {
    {PMUSIM_SPACE_MEMORY, 0xFFC00400, BFIN_UART_GCTL + 1, .use = use_uart, .unit = 0},
    {PMUSIM_SPACE_MEMORY, 0xFFC02000, BFIN_UART_GCTL + 1, .use = use_uart, .unit = 1},
    {PMUSIM_SPACE_MEMORY, 0xFFC0010C, SIC_REGISTERS * sizeof(uint32_t), .use = use_sic},
    {PMUSIM_SPACE_MEMORY, 0xEF000000, 0x800, UNMODELLED("boot ROM")},
    {PMUSIM_SPACE_MEMORY, 0xFFC00100, 0x004, UNMODELLED("software reset")},
    {PMUSIM_SPACE_MEMORY, 0xFFC00200, 0x100, UNMODELLED("watchdog")},
    {PMUSIM_SPACE_MEMORY, 0xFFC00300, 0x100, UNMODELLED("real-time clock")},
    {PMUSIM_SPACE_MEMORY, 0xFFC00500, 0x100, UNMODELLED("SPI controller")},
    {PMUSIM_SPACE_MEMORY, 0xFFC00600, 0x100, UNMODELLED("general-purpose timer block")},
    {PMUSIM_SPACE_MEMORY, 0xFFC00700, 0x100, UNMODELLED("GPIO port F")},
    {PMUSIM_SPACE_MEMORY, 0xFFC00800, 0x200, UNMODELLED("SPORT block")},
    {PMUSIM_SPACE_MEMORY, 0xFFC00A00, 0x100, UNMODELLED("external bus interface")},
    {PMUSIM_SPACE_MEMORY, 0xFFC00B00, 0x500, UNMODELLED("DMA controller")},
    {PMUSIM_SPACE_MEMORY, 0xFFC01000, 0x100, UNMODELLED("parallel peripheral interface")},
    {PMUSIM_SPACE_MEMORY, 0xFFC01400, 0x100, UNMODELLED("two-wire interface")},
    {PMUSIM_SPACE_MEMORY, 0xFFC01500, 0x100, UNMODELLED("GPIO port G")},
    {PMUSIM_SPACE_MEMORY, 0xFFC01700, 0x100, UNMODELLED("GPIO port H")},
    {PMUSIM_SPACE_MEMORY, 0xFFC02A00, 0x600, UNMODELLED("CAN controller")},
    {PMUSIM_SPACE_MEMORY, 0xFFC03000, 0x200, UNMODELLED("Ethernet controller")},
    {PMUSIM_SPACE_MEMORY, 0xFFC03300, 0x100, UNMODELLED("handshake DMA")},
    {PMUSIM_SPACE_MEMORY, 0xFFC00000, 0x4000, .use = use_setting}, /* scattered among the others */
    {0},
};

const struct board_model bf537_board = {
    .state_size = sizeof(struct bf537),
    .reset = reset,
    .map = map,
    .update_lines = update_lines,
    .acknowledge = acknowledge,
    .set_pmu_line = set_pmu_line,
    .sleep_stops_clocks = true,
    .console = {receive, is_listening, line_for_input},
};
