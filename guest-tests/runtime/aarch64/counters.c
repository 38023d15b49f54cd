/* The portable counters, on the first two event counters. */
#include "runtime/aarch64/aarch64.h"
#include "runtime/counter.h"

#include <stddef.h>

enum { PMCR_ENABLE = 1 };
#define NOT_AT_EL0 (UINT32_C(1) << 30)
#define NOT_AT_EL1 (UINT32_C(1) << 31)

/* No event counts interrupts without exceptions. */
static const uint8_t codes[COUNTER_EVENT_COUNT] = {
    [COUNT_INSTRUCTIONS] = 0x08,   [COUNT_CYCLES] = 0x11,          [COUNT_BRANCHES] = 0x21,
    [COUNT_TAKEN_BRANCHES] = 0x0c, [COUNT_DATA_REFERENCES] = 0x13, [COUNT_MISPREDICTS] = 0x10,
    [COUNT_CACHE_MISSES] = 0x03,
};

static struct {
    volatile bool armed;
    overflow_handler *handler;
} counters[COUNTER_COUNT];

uint32_t aarch64_counter_mask;

bool counter_has_event(enum counter_event event)
{
    return event < COUNTER_EVENT_COUNT && codes[event] != 0;
}

void counter_configure(uint32_t index, enum counter_event event, enum counter_levels levels,
                       enum counter_interrupt interrupt)
{
    counter_require(event);
    uint32_t type = codes[event] | ((levels & COUNT_USER) ? 0 : NOT_AT_EL0) |
                    ((levels & COUNT_KERNEL) ? 0 : NOT_AT_EL1);
    counters[index].armed = false;
    aarch64_counter_mask |= 1U << index;
    write_system(pmintenclr_el1, 1U << index);
    write_system(pmovsclr_el0, 1U << index);
    write_system(pmcr_el0, read_system(pmcr_el0) | PMCR_ENABLE);
    counter_write(index, 0);
    if (index == 0) {
        write_system(pmevtyper0_el0, type);
    } else {
        write_system(pmevtyper1_el0, type);
    }
    if (interrupt != OVERFLOW_SILENT) {
        gic_route(INTERRUPT_PMU, interrupt == OVERFLOW_NON_MASKABLE);
        write_system(pmintenset_el1, 1U << index);
    }
}

void counter_release(uint32_t index)
{
    counters[index].armed = false;
    aarch64_counter_mask &= ~(1U << index);
    write_system(pmintenclr_el1, 1U << index);
    write_system(pmovsclr_el0, 1U << index);
}

void counters_start(void)
{
    write_system(pmcntenset_el0, aarch64_counter_mask);
}

void counters_stop(void)
{
    write_system(pmcntenclr_el0, (1U << COUNTER_COUNT) - 1);
}

int64_t counter_read(uint32_t index)
{
    return (int32_t)(index == 0 ? read_system(pmevcntr0_el0) : read_system(pmevcntr1_el0));
}

void counter_write(uint32_t index, int32_t value)
{
    if (index == 0) {
        write_system(pmevcntr0_el0, (uint32_t)value);
    } else {
        write_system(pmevcntr1_el0, (uint32_t)value);
    }
}

void counter_arm(uint32_t index, uint32_t period)
{
    write_system(pmovsclr_el0, 1U << index);
    counters[index].armed = true;
    counter_write(index, -(int32_t)period);
}

static void handle_interrupt(struct trap *trap)
{
    uint64_t flags = read_system(pmovsclr_el0) & read_system(pmintenset_el1);
    write_system(pmovsclr_el0, flags);
    for (uint32_t index = 0; index < COUNTER_COUNT; index++) {
        if ((flags >> index & 1) != 0 && counters[index].armed && counters[index].handler != NULL) {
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
