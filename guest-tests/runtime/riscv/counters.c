/* The portable counters, on mhpmcounter3 and mhpmcounter4. A counter that is not armed has its OF
 * bit set, which masks its interrupt. */
#include "runtime/counter.h"
#include "runtime/riscv/riscv.h"

#include <stddef.h>

static const uint32_t selectors[COUNTER_EVENT_COUNT] = {
    [COUNT_INSTRUCTIONS] = 0x2,      [COUNT_CYCLES] = 0x1,           [COUNT_BRANCHES] = 0x5,
    [COUNT_TAKEN_BRANCHES] = 0x101,  [COUNT_INTERRUPTS] = 0x111,     [COUNT_MISPREDICTS] = 0x6,
    [COUNT_DATA_REFERENCES] = 0x10d, [COUNT_CACHE_MISSES] = 0x10001,
};

static struct {
    bool interrupts;
    bool is_armed;
    overflow_handler *handler;
} counters[COUNTER_COUNT];

/* A register is named in the instruction, so each has its own. */
#define EITHER(action, first, second, value) \
    do {                                     \
        if (index == 0) {                    \
            action(first, value);            \
        } else {                             \
            action(second, value);           \
        }                                    \
    } while (0)

bool counter_has_event(enum counter_event event)
{
    return event < COUNTER_EVENT_COUNT;
}

bool counter_has_nmi(void)
{
    return false;
}

uint32_t counter_chip_number(uint32_t index)
{
    return FIRST_COUNTER + index;
}

static void select_event(uint32_t index, uintptr_t event, uintptr_t filters)
{
    counters[index].is_armed = false;
    if (WORD == 4) {
        EITHER(write_csr, CSR_FILTERS_3, CSR_FILTERS_4, filters);
    }
    EITHER(write_csr, mhpmevent3, mhpmevent4, event | (WORD == 8 ? filters : 0));
}

void counter_configure(uint32_t index, enum counter_event event, enum counter_levels levels,
                       enum counter_interrupt interrupt)
{
    counter_require(event);
    counters[index].interrupts = interrupt != OVERFLOW_SILENT;
    counter_write(index, 0);
    select_event(index, selectors[event],
                 SELECTOR_OF | ((levels & COUNT_USER) ? 0 : SELECTOR_UINH) |
                     ((levels & COUNT_KERNEL) ? 0 : SELECTOR_MINH | SELECTOR_SINH));
}

void counter_release(uint32_t index)
{
    if (WORD == 4) {
        EITHER(write_csr, mhpmevent3, mhpmevent4, 0);
    }
    select_event(index, 0, SELECTOR_OF);
}

void counters_start(void)
{
    __asm__ volatile("csrci mcountinhibit, " TEXT(BOTH_COUNTERS) : : : "memory");
}

void counters_stop(void)
{
    __asm__ volatile("csrsi mcountinhibit, " TEXT(BOTH_COUNTERS) : : : "memory");
}

int64_t counter_read(uint32_t index)
{
    return (int64_t)(index == 0 ? read_wide_csr(mhpmcounter3, mhpmcounter3h)
                                : read_wide_csr(mhpmcounter4, mhpmcounter4h));
}

/* On RV32 the low half is cleared first, so that no carry comes between the other two writes. */
void counter_write(uint32_t index, int32_t value)
{
#if WORD == 4
    EITHER(write_csr, mhpmcounter3, mhpmcounter4, 0);
    EITHER(write_csr, mhpmcounter3h, mhpmcounter4h, value < 0 ? -1 : 0);
#endif
    EITHER(write_csr, mhpmcounter3, mhpmcounter4, (intptr_t)value);
}

/* OF is cleared while the counter is far from its overflow, which could otherwise be lost. */
void counter_arm(uint32_t index, uint32_t period)
{
    if (counters[index].interrupts) {
        counter_write(index, 0);
        counters[index].is_armed = true;
        EITHER(clear_csr, CSR_FILTERS_3, CSR_FILTERS_4, SELECTOR_OF);
    }
    counter_write(index, -(int32_t)period);
}

static void handle_interrupt(struct trap *trap)
{
    clear_csr(mip, 1 << INTERRUPT_OVERFLOW);
    uintptr_t overflows = read_csr(CSR_SCOUNTOVF) >> FIRST_COUNTER;
    for (uint32_t index = 0; index < COUNTER_COUNT; index++) {
        if (counters[index].is_armed && (overflows >> index & 1) != 0) {
            counters[index].is_armed = false;
            if (counters[index].handler != NULL) {
                counters[index].handler(index, (uint32_t)counter_read(index), trap);
            }
        }
    }
}

void counter_on_overflow(uint32_t index, overflow_handler *handler)
{
    counters[index].handler = handler;
    trap_set_handler(TRAP_OVERFLOW, handle_interrupt);
}
