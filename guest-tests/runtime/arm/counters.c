/* The portable counters, on the first two event counters. */
#include "runtime/arm/arm.h"
#include "runtime/counter.h"

#include <stddef.h>

enum { PMCR_ENABLE = 1 };

static const uint8_t codes[COUNTER_EVENT_COUNT] = {
    [COUNT_INSTRUCTIONS] = 0x68,   [COUNT_CYCLES] = 0x11,          [COUNT_BRANCHES] = 0x12,
    [COUNT_TAKEN_BRANCHES] = 0x0c, [COUNT_DATA_REFERENCES] = 0x04, [COUNT_INTERRUPTS] = 0x93,
    [COUNT_MISPREDICTS] = 0x10,    [COUNT_CACHE_MISSES] = 0x03,
};

static struct {
    volatile bool armed;
    overflow_handler *handler;
} counters[COUNTER_COUNT];

uint32_t arm_counter_mask;

bool counter_has_event(enum counter_event event)
{
    return event < COUNTER_EVENT_COUNT;
}

bool counter_has_levels(void)
{
    return false;
}

void counter_configure(uint32_t index, enum counter_event event, enum counter_levels levels,
                       enum counter_interrupt interrupt)
{
    (void)levels;
    counter_require(event);
    counter_release(index);
    arm_counter_mask |= 1U << index;
    write_cp15(CP15_PMCR, PMCR_ENABLE);
    counter_write(index, 0);
    write_cp15(CP15_PMXEVTYPER, codes[event]);
    if (interrupt != OVERFLOW_SILENT) {
        arm_route(INTERRUPT_PMU, interrupt == OVERFLOW_NON_MASKABLE);
        write_cp15(CP15_PMINTENSET, 1U << index);
    }
}

void counter_release(uint32_t index)
{
    counters[index].armed = false;
    arm_counter_mask &= ~(1U << index);
    write_cp15(CP15_PMINTENCLR, 1U << index);
    write_cp15(CP15_PMOVSR, 1U << index);
}

void counters_start(void)
{
    write_cp15(CP15_PMCNTENSET, arm_counter_mask);
}

void counters_stop(void)
{
    write_cp15(CP15_PMCNTENCLR, (1U << COUNTER_COUNT) - 1);
}

int64_t counter_read(uint32_t index)
{
    write_cp15(CP15_PMSELR, index);
    return (int32_t)read_cp15(CP15_PMXEVCNTR);
}

void counter_write(uint32_t index, int32_t value)
{
    write_cp15(CP15_PMSELR, index);
    write_cp15(CP15_PMXEVCNTR, value);
}

void counter_arm(uint32_t index, uint32_t period)
{
    write_cp15(CP15_PMOVSR, 1U << index);
    counters[index].armed = true;
    counter_write(index, -(int32_t)period);
}

static void handle_interrupt(struct trap *trap)
{
    uint32_t selected = read_cp15(CP15_PMSELR); /* the interrupted code may be about to use it */
    uint32_t flags = read_cp15(CP15_PMOVSR) & read_cp15(CP15_PMINTENSET);
    write_cp15(CP15_PMOVSR, flags);
    for (uint32_t index = 0; index < COUNTER_COUNT; index++) {
        if ((flags >> index & 1) != 0 && counters[index].armed && counters[index].handler != NULL) {
            counters[index].armed = false;
            counters[index].handler(index, (uint32_t)counter_read(index), trap);
        }
    }
    write_cp15(CP15_PMSELR, selected);
}

void counter_on_overflow(uint32_t index, overflow_handler *handler)
{
    counters[index].handler = handler;
    trap_set_handler(TRAP_OVERFLOW, handle_interrupt);
}
