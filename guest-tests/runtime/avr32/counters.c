/* The portable counters on PCNT0 and PCNT1. The one that counts cycles moves to PCCNT. */
#include "runtime/avr32/avr32.h"
#include "runtime/counter.h"
#include "runtime/print.h"

#include <stddef.h>

enum { PCCNT, PCNT0, PCNT1 };

/* Event 0 would start the cache model, which is slow. */
#define IDLE (PCCR_EVENT(PCNT0, AP7_INSTRUCTIONS) | PCCR_EVENT(PCNT1, AP7_INSTRUCTIONS))

static const uint8_t codes[COUNTER_EVENT_COUNT] = {
    [COUNT_INSTRUCTIONS] = AP7_INSTRUCTIONS, [COUNT_CYCLES] = AP7_INSTRUCTIONS,
    [COUNT_BRANCHES] = AP7_BRANCHES,         [COUNT_DATA_REFERENCES] = AP7_ACCESSES,
    [COUNT_MISPREDICTS] = AP7_MISPREDICTS,   [COUNT_CACHE_MISSES] = AP7_READ_MISS,
};

static struct {
    bool counts_cycles;
    volatile bool armed;
    overflow_handler *handler;
} counters[COUNTER_COUNT];

uint32_t avr32_counter_control = IDLE;

uint32_t counter_chip_number(uint32_t index)
{
    return counters[index].counts_cycles ? PCCNT : PCNT0 + index;
}

bool counter_has_event(enum counter_event event)
{
    return event < COUNTER_EVENT_COUNT && codes[event] != 0;
}

bool counter_has_levels(void)
{
    return false;
}

/* A flag clears on writing 1, so PCCR is never written back as it was read. */
static void write_control(uint32_t flags_to_clear)
{
    write_system(SYSREG_PCCR,
                 avr32_counter_control | flags_to_clear | (read_system(SYSREG_PCCR) & PCCR_ENABLE));
}

void counter_configure(uint32_t index, enum counter_event event, enum counter_levels levels,
                       enum counter_interrupt interrupt)
{
    (void)levels;
    counter_require(event);
    if (event == COUNT_CYCLES && counters[1 - index].counts_cycles) {
        panic("this chip cannot count cycles twice");
    }
    uint32_t old = counter_chip_number(index);
    counters[index].counts_cycles = event == COUNT_CYCLES;
    counters[index].armed = false;
    uint32_t number = counter_chip_number(index);
    avr32_counter_control &= ~(PCCR_INTERRUPT(old) | PCCR_EVENT(PCNT0 + index, 0x3f));
    avr32_counter_control |= PCCR_EVENT(PCNT0 + index, codes[event]) |
                             (interrupt != OVERFLOW_SILENT ? PCCR_INTERRUPT(number) : 0);
    write_control(PCCR_FLAG(number));
    counter_write(index, 0);

    uint32_t any = PCCR_INTERRUPT(PCCNT) | PCCR_INTERRUPT(PCNT0) | PCCR_INTERRUPT(PCNT1);
    if (interrupt != OVERFLOW_SILENT || (avr32_counter_control & any) == 0) {
        avr32_route(GROUP_CORE, interrupt == OVERFLOW_NON_MASKABLE);
    }
}

void counter_release(uint32_t index)
{
    counter_configure(index, COUNT_INSTRUCTIONS, 0, OVERFLOW_SILENT);
}

void counters_start(void)
{
    write_system(SYSREG_PCCR, avr32_counter_control | PCCR_ENABLE);
}

void counters_stop(void)
{
    write_system(SYSREG_PCCR, avr32_counter_control);
}

int64_t counter_read(uint32_t index)
{
    uint32_t number = counter_chip_number(index);
    return (int32_t)(number == PCCNT   ? read_system(SYSREG_PCCNT)
                     : number == PCNT0 ? read_system(SYSREG_PCNT0)
                                       : read_system(SYSREG_PCNT1));
}

void counter_write(uint32_t index, int32_t value)
{
    uint32_t number = counter_chip_number(index);
    if (number == PCCNT) {
        write_system(SYSREG_PCCNT, value);
    } else if (number == PCNT0) {
        write_system(SYSREG_PCNT0, value);
    } else {
        write_system(SYSREG_PCNT1, value);
    }
}

void counter_arm(uint32_t index, uint32_t period)
{
    write_control(PCCR_FLAG(counter_chip_number(index)));
    counters[index].armed = true;
    counter_write(index, -(int32_t)period);
}

static void handle_interrupt(struct trap *trap)
{
    for (uint32_t index = 0; index < COUNTER_COUNT; index++) {
        uint32_t number = counter_chip_number(index);
        uint32_t both = PCCR_FLAG(number) | PCCR_INTERRUPT(number);
        if ((read_system(SYSREG_PCCR) & both) != both) {
            continue;
        }
        write_control(PCCR_FLAG(number));
        if (counters[index].armed && counters[index].handler != NULL) {
            counters[index].armed = false;
            counters[index].handler(index, (uint32_t)counter_read(index), trap);
        }
    }
}

void counter_on_overflow(uint32_t index, overflow_handler *handler)
{
    counters[index].handler = handler;
    trap_set_handler(TRAP_OVERFLOW, handle_interrupt);
}
