/* The AP7000: COUNT and COMPARE, the counters and four USARTs interrupt through the INTC.
 *
 * Every USART writes to the console. Input goes to the one that the guest last polled or enabled a
 * receive interrupt on. No clock runs while the core sleeps, so COUNT is simply the time. */
#include "sim/boards/ap7000.h"

#include "sim/boards/console_input.h"
#include "sim/devices/at32_intc.h"
#include "sim/devices/at32_usart.h"

enum { USART_COUNT = 4, GROUP_CORE = 0, GROUP_USART_0 = 6 };
enum { LINE_COMPARE = 1 << 0, LINE_COUNTERS = 1 << 1 };
enum { SYSREG_COUNT = 0x108, SYSREG_COMPARE = 0x10c };

#define PERIPHERALS 0xffe00000U
#define PERIPHERAL_BYTES 0x104000U
#define USART_BASE 0xffe00c00U
#define INTC_BASE 0xfff00400U

struct ap7000 {
    uint32_t lines;
    struct at32_intc intc;
    struct at32_usart usarts[USART_COUNT];
    uint32_t listener; /* the USART that gets input */
    struct console_input input;
    uint32_t count_offset;
    uint32_t compare;
    uint64_t match; /* the time at which COUNT next reaches it */
};

/* Wiring and time. */

static uint32_t line_of(const struct ap7000 *board, uint32_t group)
{
    return PMUSIM_LINE_LEVEL(intc_level(&board->intc, group));
}

/* The core's line, if any, that a byte from the console would raise. */
static uint32_t line_for_input(const struct ap7000 *board)
{
    const struct at32_usart *usart = &board->usarts[board->listener];
    bool interrupts = usart_has_room(usart) && (usart->mask & USART_RXRDY) != 0;
    return interrupts ? line_of(board, GROUP_USART_0 + board->listener) : 0;
}

static void update_outputs(struct ap7000 *board, const struct board_host *host)
{
    board->lines = board->intc.requests[GROUP_CORE] != 0 ? line_of(board, GROUP_CORE) : 0;
    for (uint32_t i = 0; i < USART_COUNT; i++) {
        bool interrupts = usart_interrupts(&board->usarts[i]);
        board->intc.requests[GROUP_USART_0 + i] = interrupts;
        board->lines |= interrupts ? line_of(board, GROUP_USART_0 + i) : 0;
    }
    console_input_listen(&board->input, host, line_for_input(board) != 0);
}

static void fetch_input(struct ap7000 *board, const struct board_host *host, bool idle)
{
    uint8_t byte = 0;
    if (console_input_fetch(&board->input, host, idle, &byte)) {
        usart_receive(&board->usarts[board->listener], byte);
    }
    update_outputs(board, host);
}

static void ap7000_reset(void *state, const struct board_host *host, const void *config)
{
    (void)host, (void)config;
    struct ap7000 *board = state;
    *board = (struct ap7000){.match = BOARD_NEVER};
    console_input_reset(&board->input);
}

static void catch_up(struct ap7000 *board, const struct board_host *host)
{
    if (host->now >= board->match) {
        board->match = BOARD_NEVER; /* the request stands until COMPARE is written */
        board->intc.requests[GROUP_CORE] |= LINE_COMPARE;
        update_outputs(board, host);
    }
    if (host->now >= board->input.due) {
        board->input.due = BOARD_NEVER;
        fetch_input(board, host, false);
    }
}

static bool input_would_wake(const struct ap7000 *board, const struct board_host *host)
{
    return (line_for_input(board) & host->open_lines) != 0;
}

static uint64_t ap7000_advance(void *state, const struct board_host *host)
{
    struct ap7000 *board = state;
    catch_up(board, host);
    if (!host->halted) {
        return board->match < board->input.due ? board->match : board->input.due;
    }
    if ((board->lines & host->open_lines) == 0 && input_would_wake(board, host)) {
        fetch_input(board, host, false);
    }
    return BOARD_NEVER;
}

static bool ap7000_wait_for_input(void *state, const struct board_host *host)
{
    struct ap7000 *board = state;
    if (!input_would_wake(board, host)) {
        return false;
    }
    fetch_input(board, host, true);
    return !board->input.ended;
}

/* Interrupts. */

static uint32_t ap7000_lines(const void *state)
{
    const struct ap7000 *board = state;
    return board->lines;
}

static struct pmusim_interrupt ap7000_acknowledge(void *state, const struct board_host *host,
                                                  uint32_t line)
{
    (void)host;
    const struct at32_intc *intc = &((struct ap7000 *)state)->intc;
    uint32_t group = intc_cause(intc, (uint32_t)__builtin_ctz(line / PMUSIM_LINE_LEVEL(0)));
    return (struct pmusim_interrupt){intc_handler(intc, group),
                                     group == GROUP_CORE &&
                                         (intc->requests[group] & LINE_COUNTERS) != 0};
}

static struct board_delivery ap7000_set_pmu_line(void *state, const struct board_host *host,
                                                 bool raised)
{
    struct ap7000 *board = state;
    uint32_t *requests = &board->intc.requests[GROUP_CORE];
    bool merged = (*requests & LINE_COUNTERS) != 0;
    *requests = (*requests & LINE_COMPARE) | (raised ? LINE_COUNTERS : 0);
    update_outputs(board, host);
    return (struct board_delivery){.action = merged ? PMUSIM_PMU_INTERRUPT_MERGED
                                                    : PMUSIM_PMU_INTERRUPT_RAISED};
}

/* The bus. */

static enum pmusim_access ap7000_probe(const void *state, uint64_t address, uint64_t value)
{
    (void)state, (void)value;
    return address == SYSREG_COUNT || address == SYSREG_COMPARE ? PMUSIM_ACCESS_OK
                                                                : PMUSIM_ACCESS_ABSENT;
}

static uint32_t count_of(const struct ap7000 *board, const struct board_host *host)
{
    return (uint32_t)host->now + board->count_offset;
}

static void write_timer(struct ap7000 *board, const struct board_host *host, uint64_t address,
                        uint32_t value)
{
    if (address == SYSREG_COUNT) {
        board->count_offset = value - (uint32_t)host->now;
    } else {
        board->compare = value;
        board->intc.requests[GROUP_CORE] &= LINE_COUNTERS;
    }
    uint64_t wait = (uint64_t)(board->compare - count_of(board, host) - 1) + 1;
    board->match = board->compare != 0 ? host->now + wait : BOARD_NEVER;
}

static uint32_t read_usart(struct ap7000 *board, const struct board_host *host, uint32_t index,
                           uint32_t offset)
{
    struct at32_usart *usart = &board->usarts[index];
    if (offset == USART_RHR) {
        board->input.polls = 0;
    } else if (offset == USART_CSR && usart_has_room(usart) && console_input_poll(&board->input)) {
        board->listener = index;
        fetch_input(board, host, false);
    }
    return usart_read(usart, offset);
}

static void write_usart(struct ap7000 *board, const struct board_host *host, uint32_t index,
                        uint32_t offset, uint32_t value)
{
    board->input.polls = 0;
    board->listener = offset == USART_IER && (value & USART_RXRDY) ? index : board->listener;
    usart_write(&board->usarts[index], offset, value, &host->console);
}

static enum pmusim_access use_other_device(const struct board_host *host, uint64_t address)
{
    if (address - PERIPHERALS >= PERIPHERAL_BYTES) {
        return PMUSIM_ACCESS_ABSENT;
    }
    pmusim_warn(&host->log, PMUSIM_WARNING_UNMODELLED,
                "the AP7000's device at 0x%08x is not modelled; it reads as 0 and ignores writes",
                (uint32_t)address & ~0x3ffU);
    return PMUSIM_ACCESS_OK;
}

static enum pmusim_access ap7000_read(void *state, const struct board_host *host,
                                      enum pmusim_space space, uint64_t address, uint32_t size,
                                      uint64_t *value)
{
    struct ap7000 *board = state;
    catch_up(board, host);
    *value = 0;
    if (space != PMUSIM_SPACE_MEMORY) {
        *value = address == SYSREG_COUNT ? count_of(board, host) : board->compare;
        return ap7000_probe(state, address, 0);
    }
    uint32_t word = (uint32_t)address & ~3U;
    if ((word - USART_BASE) / USART_BYTES < USART_COUNT) {
        *value = read_usart(board, host, (word - USART_BASE) / USART_BYTES, word % USART_BYTES);
    } else if (word - INTC_BASE < INTC_BYTES) {
        *value = intc_read(&board->intc, word - INTC_BASE);
    } else {
        return use_other_device(host, address);
    }
    *value >>= size < 4 ? 8 * (4 - size - address % 4) : 0;
    update_outputs(board, host);
    return PMUSIM_ACCESS_OK;
}

static enum pmusim_access ap7000_write(void *state, const struct board_host *host,
                                       enum pmusim_space space, uint64_t address, uint32_t size,
                                       uint64_t value)
{
    (void)size;
    struct ap7000 *board = state;
    uint32_t word = (uint32_t)address & ~3U;
    catch_up(board, host);
    if (space != PMUSIM_SPACE_MEMORY) {
        if (ap7000_probe(state, address, value) != PMUSIM_ACCESS_OK) {
            return PMUSIM_ACCESS_ABSENT;
        }
        write_timer(board, host, address, (uint32_t)value);
    } else if ((word - USART_BASE) / USART_BYTES < USART_COUNT) {
        write_usart(board, host, (word - USART_BASE) / USART_BYTES, word % USART_BYTES,
                    (uint32_t)value);
    } else if (word - INTC_BASE < INTC_BYTES) {
        intc_write(&board->intc, word - INTC_BASE, (uint32_t)value);
    } else {
        return use_other_device(host, address);
    }
    update_outputs(board, host);
    return PMUSIM_ACCESS_OK;
}

const struct board_model ap7000_board = {
    .state_size = sizeof(struct ap7000),
    .reset = ap7000_reset,
    .read = ap7000_read,
    .probe = ap7000_probe,
    .write = ap7000_write,
    .advance = ap7000_advance,
    .wait_for_input = ap7000_wait_for_input,
    .lines = ap7000_lines,
    .acknowledge = ap7000_acknowledge,
    .set_pmu_line = ap7000_set_pmu_line,
};
