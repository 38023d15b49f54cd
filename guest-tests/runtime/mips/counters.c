/* The portable counters, each on an even counter or, for an odd event, on its neighbour.
 *
 * The chip overflows into bit 31, so an armed counter is kept 2^31 above its portable value. */
#include "runtime/counter.h"
#include "runtime/mips/mips.h"

#include <stddef.h>

#define OVERFLOWED 0x80000000U

enum { CONTROL_EXL = 1, CONTROL_K = 2, CONTROL_U = 8, CONTROL_IE = 0x10, CONTROL_EVENT_SHIFT = 5 };
enum { RUNNING, STOPPED };

static const struct {
    bool exists;
    bool is_odd;
    uint8_t code;
} events[COUNTER_EVENT_COUNT] = {
    [COUNT_INSTRUCTIONS] = {true, false, 1}, [COUNT_CYCLES] = {true, false, 0},
    [COUNT_BRANCHES] = {true, false, 2},     [COUNT_DATA_REFERENCES] = {true, false, 10},
    [COUNT_MISPREDICTS] = {true, true, 2},   [COUNT_CACHE_MISSES] = {true, false, 11},
};

static struct {
    uint32_t number;
    uint32_t bias;
    bool interrupts;
    overflow_handler *handler;
} counters[COUNTER_COUNT] = {{.number = 0}, {.number = 2}};

uint32_t mips_counter_controls[2][4];

/* A register is named in the instruction, so each has its own. */
#define EACH_SELECT(action) \
    action(0) action(1) action(2) action(3) action(4) action(5) action(6) action(7)

uint32_t mips_read_performance(uint32_t select)
{
#define READ(n) \
    case n:     \
        return read_cp0(CP0_PERFORMANCE, n);
    switch (select) {
        EACH_SELECT(READ)
    default:
        return 0;
    }
}

void mips_write_performance(uint32_t select, uint32_t value)
{
#define WRITE(n)                                                         \
    case n:                                                              \
        __asm__ volatile("mtc0 %0, $25, " #n : : "r"(value) : "memory"); \
        break;
    switch (select) {
        EACH_SELECT(WRITE)
    default:
        break;
    }
}

bool counter_has_event(enum counter_event event)
{
    return event < COUNTER_EVENT_COUNT && events[event].exists;
}

bool counter_has_nmi(void)
{
    return false;
}

uint32_t counter_chip_number(uint32_t index)
{
    return counters[index].number;
}

static void set_control(uint32_t number, uint32_t control, uint32_t levels)
{
    mips_counter_controls[RUNNING][number] = control | levels;
    mips_counter_controls[STOPPED][number] = control;
    mips_write_performance(2 * number, control);
}

void counter_configure(uint32_t index, enum counter_event event, enum counter_levels levels,
                       enum counter_interrupt interrupt)
{
    counter_require(event);
    counter_release(index);
    counters[index].number = 2 * index + events[event].is_odd;
    counters[index].bias = 0;
    counters[index].interrupts = interrupt != OVERFLOW_SILENT;
    counter_write(index, 0);
    set_control(counters[index].number, (uint32_t)events[event].code << CONTROL_EVENT_SHIFT,
                (levels & COUNT_USER ? CONTROL_U : 0) |
                    (levels & COUNT_KERNEL ? CONTROL_K | CONTROL_EXL : 0));
}

void counter_release(uint32_t index)
{
    set_control(counters[index].number, 0, 0);
}

void counters_start(void)
{
    mips_write_controls(mips_counter_controls[RUNNING]);
}

void counters_stop(void)
{
    mips_write_controls(mips_counter_controls[STOPPED]);
}

int64_t counter_read(uint32_t index)
{
    return (int32_t)(mips_read_performance(2 * counters[index].number + 1) - counters[index].bias);
}

void counter_write(uint32_t index, int32_t value)
{
    mips_write_performance(2 * counters[index].number + 1, (uint32_t)value + counters[index].bias);
}

static void allow_interrupt(uint32_t number, bool allowed)
{
    uint32_t change =
        (mips_counter_controls[RUNNING][number] & CONTROL_IE) ^ (allowed ? CONTROL_IE : 0);
    mips_counter_controls[RUNNING][number] ^= change;
    mips_counter_controls[STOPPED][number] ^= change;
    mips_write_performance(2 * number, (mips_read_performance(2 * number) & ~OVERFLOWED) ^ change);
}

void counter_arm(uint32_t index, uint32_t period)
{
    counters[index].bias = OVERFLOWED;
    counter_write(index, -(int32_t)period);
    allow_interrupt(counters[index].number, counters[index].interrupts);
}

static void handle_interrupt(struct trap *trap)
{
    for (uint32_t index = 0; index < COUNTER_COUNT; index++) {
        uint32_t number = counters[index].number;
        if ((mips_counter_controls[RUNNING][number] & CONTROL_IE) == 0) {
            continue;
        }
        int64_t excess = counter_read(index);
        if (excess >= 0) {
            allow_interrupt(number, false);
        }
        if (excess >= 0 && counters[index].handler != NULL) {
            counters[index].handler(index, (uint32_t)excess, trap);
        }
    }
}

void counter_on_overflow(uint32_t index, overflow_handler *handler)
{
    counters[index].handler = handler;
    trap_set_handler(TRAP_OVERFLOW, handle_interrupt);
}
