/* The portable counters on a P6. EVNTSEL0's enable bit runs both. */
#include "runtime/counter.h"
#include "runtime/x86/x86.h"

#include <stddef.h>

static const uint8_t event_codes[COUNTER_EVENT_COUNT] = {
    [COUNT_INSTRUCTIONS] = P6_INST_RETIRED,     [COUNT_CYCLES] = P6_CPU_CLK_UNHALTED,
    [COUNT_BRANCHES] = P6_BR_INST_RETIRED,      [COUNT_TAKEN_BRANCHES] = P6_BR_TAKEN_RETIRED,
    [COUNT_DATA_REFERENCES] = P6_DATA_MEM_REFS, [COUNT_INTERRUPTS] = P6_HW_INT_RX,
};

static struct {
    uint32_t select;
    volatile bool armed;
    overflow_handler *handler;
} counters[COUNTER_COUNT];

uint32_t x86_start_value(void)
{
    return counters[0].select | EVNTSEL_EN;
}

uint32_t x86_stop_value(void)
{
    return counters[0].select;
}

void x86_counter_select(uint32_t index, uint32_t select)
{
    counters[index].select = select;
    counters[index].armed = false;
    write_msr(MSR_EVNTSEL0 + index, select);
    counter_write(index, 0);
}

void counter_configure(uint32_t index, enum counter_event event, enum counter_levels levels,
                       enum counter_interrupt interrupt)
{
    uint32_t select = event_codes[event];
    select |= (levels & COUNT_USER) != 0 ? EVNTSEL_USR : 0;
    select |= (levels & COUNT_KERNEL) != 0 ? EVNTSEL_OS : 0;
    if (interrupt != OVERFLOW_SILENT) {
        select |= EVNTSEL_INT;
        apic_write(APIC_LVTPC, interrupt == OVERFLOW_MASKABLE ? VECTOR_OVERFLOW : LVT_NMI);
    }
    x86_counter_select(index, select);
}

void counter_release(uint32_t index)
{
    x86_counter_select(index, 0);
}

void counters_start(void)
{
    write_msr(MSR_EVNTSEL0, x86_start_value());
}

void counters_stop(void)
{
    write_msr(MSR_EVNTSEL0, x86_stop_value());
}

/* Through the MSR, since emulators without counters treat rdpmc as undefined. */
int64_t counter_read(uint32_t index)
{
    enum { UNUSED_BITS = 64 - P6_COUNTER_BITS };
    return (int64_t)(read_msr(MSR_PERFCTR0 + index) << UNUSED_BITS) >> UNUSED_BITS;
}

void counter_write(uint32_t index, int32_t value)
{
    write_msr(MSR_PERFCTR0 + index, (uint32_t)value);
}

bool counters_work(void)
{
    counter_configure(0, COUNT_INSTRUCTIONS, COUNT_KERNEL, OVERFLOW_SILENT);
    counters_start();
    counters_stop();
    bool counted = counter_read(0) != 0;
    counter_release(0);
    return counted;
}

/* The flag goes first, since a short period can end before the next instruction. */
void counter_arm(uint32_t index, uint32_t period)
{
    counters[index].armed = true;
    counter_write(index, -(int32_t)period);
}

/* The chip has no overflow flags: an armed counter has wrapped if it is no longer negative. */
static void handle_overflow(struct trap *trap)
{
    for (uint32_t index = 0; index < COUNTER_COUNT; index++) {
        if (!counters[index].armed || counters[index].handler == NULL) {
            continue;
        }
        int64_t value = counter_read(index);
        if (value >= 0) {
            counters[index].armed = false;
            counters[index].handler(index, (uint32_t)value, trap);
        }
    }
}

void counter_on_overflow(uint32_t index, overflow_handler *handler)
{
    counters[index].handler = handler;
    trap_set_handler(TRAP_OVERFLOW, handle_overflow);
}
