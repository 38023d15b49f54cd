/* The AP7000: COUNT and COMPARE, the counters and four USARTs interrupt through the INTC.
 *
 * Every USART writes to the console. Input goes to the one that the guest last polled or enabled a
 * receive interrupt on. No clock runs while the core sleeps, so COUNT is simply the time. */
#include "sim/boards/ap7000.h"

#include "common/links.h"
#include "sim/boards/skeleton.h"
#include "sim/devices/at32_intc.h"
#include "sim/devices/at32_usart.h"

enum { USART_COUNT = 4, GROUP_CORE = 0, GROUP_USART_0 = 6 };
enum { LINE_COMPARE = 1 << 0, LINE_COUNTERS = 1 << 1 };
#define INTC_BASE 0xfff00400
enum { SYSREG_COUNT = 0x108, SYSREG_COMPARE = 0x10c };

struct ap7000 {
    struct board_common common;
    struct at32_intc intc;
    struct at32_usart usarts[USART_COUNT];
    uint32_t listener; /* the USART that gets input */
    uint32_t count_offset;
    uint32_t compare;
    uint64_t match; /* the time at which COUNT next reaches it */
};

static void reset(const struct board *board, const void *config)
{
    (void)config;
    struct ap7000 *chip = board->state;
    chip->match = BOARD_NEVER;
}

/* Wiring. */

static uint32_t line_of(const struct ap7000 *chip, uint32_t group)
{
    return PMUSIM_LINE_LEVEL(intc_level(&chip->intc, group));
}

static uint32_t update_lines(const struct board *board)
{
    struct ap7000 *chip = board->state;
    uint32_t lines = chip->intc.requests[GROUP_CORE] != 0 ? line_of(chip, GROUP_CORE) : 0;
    for (uint32_t i = 0; i < USART_COUNT; i++) {
        bool interrupts = usart_interrupts(&chip->usarts[i]);
        chip->intc.requests[GROUP_USART_0 + i] = interrupts;
        lines |= interrupts ? line_of(chip, GROUP_USART_0 + i) : 0;
    }
    return lines;
}

static struct pmusim_interrupt acknowledge(const struct board *board, uint32_t line)
{
    const struct ap7000 *chip = board->state;
    const struct at32_intc *intc = &chip->intc;
    uint32_t group = intc_cause(intc, (uint32_t)__builtin_ctz(line / PMUSIM_LINE_LEVEL(0)));
    return (struct pmusim_interrupt){intc_handler(intc, group),
                                     group == GROUP_CORE &&
                                         (intc->requests[group] & LINE_COUNTERS) != 0};
}

static struct board_delivery set_pmu_line(const struct board *board, bool raised)
{
    struct ap7000 *chip = board->state;
    uint32_t *requests = &chip->intc.requests[GROUP_CORE];
    bool was_pending = (*requests & LINE_COUNTERS) != 0;
    *requests = (*requests & LINE_COMPARE) | (raised ? LINE_COUNTERS : 0);
    return board_deliver(was_pending);
}

static uint32_t links(const struct board *board, struct pmusim_chain *chain)
{
    const struct ap7000 *chip = board->state;
    LINK(chain, VECTOR, HOLDS(chip->intc.priorities[GROUP_CORE], 0), .name = "IPR",
         .address = INTC_BASE);
    return line_of(chip, GROUP_CORE);
}

static void catch_up(const struct board *board)
{
    struct ap7000 *chip = board->state;
    if (board->host->now >= chip->match) {
        chip->match = BOARD_NEVER; /* the request stands until COMPARE is written */
        chip->intc.requests[GROUP_CORE] |= LINE_COMPARE;
    }
}

static uint64_t deadline(const struct board *board, uint32_t wanted)
{
    (void)wanted; /* COMPARE matches only once, so a needless deadline costs nothing */
    const struct ap7000 *chip = board->state;
    return chip->match;
}

static void receive(void *state, uint8_t byte)
{
    struct ap7000 *chip = state;
    usart_receive(&chip->usarts[chip->listener], byte);
}

static uint32_t line_for_input(const void *state)
{
    const struct ap7000 *chip = state;
    const struct at32_usart *usart = &chip->usarts[chip->listener];
    bool interrupts = usart_has_room(usart) && (usart->mask & USART_RXRDY) != 0;
    return interrupts ? line_of(chip, GROUP_USART_0 + chip->listener) : 0;
}

static bool is_listening(const void *state)
{
    return line_for_input(state) != 0;
}

/* The address map. */

static void use_timer(const struct board *board, struct board_access *access)
{
    struct ap7000 *chip = board->state;
    uint32_t now = (uint32_t)board->host->now;
    if (!access->is_write) {
        access->value = access->address == SYSREG_COUNT ? now + chip->count_offset : chip->compare;
        return;
    }
    if (access->address == SYSREG_COUNT) {
        chip->count_offset = (uint32_t)access->value - now;
    } else {
        chip->compare = (uint32_t)access->value;
        chip->intc.requests[GROUP_CORE] &= LINE_COUNTERS;
    }
    uint64_t wait = (uint64_t)(chip->compare - (now + chip->count_offset) - 1) + 1;
    chip->match = chip->compare != 0 ? board->host->now + wait : BOARD_NEVER;
}

static void use_usart(const struct board *board, struct board_access *access)
{
    struct ap7000 *chip = board->state;
    uint32_t index = access->offset / USART_BYTES;
    uint32_t offset = access->offset % USART_BYTES;
    struct at32_usart *usart = &chip->usarts[index];
    if (access->is_write || offset == USART_RHR) {
        board_use_console(board);
    } else if (offset == USART_CSR && usart_has_room(usart)) {
        chip->listener = board_poll_will_fetch(board) ? index : chip->listener;
        board_poll_console(board);
    }
    if (access->is_write) {
        chip->listener =
            offset == USART_IER && (access->value & USART_RXRDY) != 0 ? index : chip->listener;
        usart_write(usart, offset, (uint32_t)access->value, &board->host->console);
    } else {
        access->value = usart_read(usart, offset);
    }
}

static void use_intc(const struct board *board, struct board_access *access)
{
    struct ap7000 *chip = board->state;
    if (access->is_write) {
        intc_write(&chip->intc, access->offset, (uint32_t)access->value);
    } else {
        access->value = intc_read(&chip->intc, access->offset);
    }
}

static void use_other_device(const struct board *board, struct board_access *access)
{
    pmusim_warn(&board->host->log, PMUSIM_WARNING_UNMODELLED,
                "the AP7000's device at 0x%08x is not modelled; it reads as 0 and ignores writes",
                (uint32_t)access->address & ~0x3ffU);
}

static const struct board_region map[] = {
    {PMUSIM_SPACE_REGISTER, SYSREG_COUNT, 1, .use = use_timer},
    {PMUSIM_SPACE_REGISTER, SYSREG_COMPARE, 1, .use = use_timer},
    {PMUSIM_SPACE_MEMORY, 0xffe00c00, (uint64_t)USART_COUNT *USART_BYTES, .use = use_usart},
    {PMUSIM_SPACE_MEMORY, INTC_BASE, INTC_BYTES, .use = use_intc, .registers = intc_registers},
    {PMUSIM_SPACE_MEMORY, 0xffe00000, 0x104000, .use = use_other_device},
    {0},
};

/* The devices are big-endian and 32 bits wide. A narrow read gets its part of the word, and a
 * narrow write sets all of it. */
static void transfer(const struct board *board, struct board_access *access)
{
    bool is_memory = access->space == PMUSIM_SPACE_MEMORY;
    uint32_t byte = is_memory ? (uint32_t)(access->address % 4) : 0;
    access->address -= byte;
    board_dispatch(board, access);
    if (is_memory && !access->is_write && access->size < 4) {
        access->value >>= 8 * (4 - access->size - byte);
    }
}

const struct board_model ap7000_board = {
    .state_size = sizeof(struct ap7000),
    .reset = reset,
    .map = map,
    .transfer = transfer,
    .update_lines = update_lines,
    .acknowledge = acknowledge,
    .set_pmu_line = set_pmu_line,
    .links = links,
    .timers = {catch_up, deadline},
    .sleep_stops_clocks = true,
    .console = {receive, is_listening, line_for_input},
};
