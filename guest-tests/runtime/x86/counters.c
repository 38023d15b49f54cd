/* The portable counters, on whichever PMU the processor has. */
#include "runtime/print.h"
#include "runtime/x86/internal.h"
#include "runtime/x86/pmu.h"

static const struct x86_pmu *pmu;
static bool delivery_masks;
static uint64_t counter_mask;
static trap_handler *buffer_handler;

static struct {
    volatile bool armed;
    overflow_handler *handler;
} counters[COUNTER_COUNT];

void x86_init_counters(void)
{
    enum x86_chip chip = x86_chip();
    static const struct x86_pmu *const pmus[] = {
        [CHIP_PENTIUM_3] = &x86_p6_pmu,      [CHIP_PENTIUM_M] = &x86_p6_pmu,
        [CHIP_NETBURST] = &x86_netburst_pmu, [CHIP_CORE_2] = &x86_core_2_pmu,
        [CHIP_ICE_LAKE] = &x86_ice_lake_pmu, [CHIP_ZEN_4] = &x86_zen_4_pmu,
    };
    pmu = pmus[chip];
    delivery_masks = chip != CHIP_PENTIUM_3 && chip != CHIP_ZEN_4;
    counter_mask = (1ULL << (chip >= CHIP_ICE_LAKE ? X86_WIDE_COUNTER_BITS : X86_COUNTER_BITS)) - 1;
}

uint64_t x86_counter_mask(void)
{
    return counter_mask;
}

bool counter_has_event(enum counter_event event)
{
    return event < COUNTER_EVENT_COUNT && pmu->has_event(event);
}

uint32_t counter_least_period(void)
{
    return 1 + (uint32_t)pmu->interrupt_lag;
}

uint32_t counter_chip_number(uint32_t index)
{
    return pmu->number(index);
}

uint32_t x86_counter_msr(uint32_t index)
{
    return pmu->first_counter_msr + pmu->number(index);
}

const struct x86_switch *x86_prepare_switch(void)
{
    return pmu->prepare_switch();
}

void counter_configure(uint32_t index, enum counter_event event, enum counter_levels levels,
                       enum counter_interrupt interrupt)
{
    counter_require(event);
    if (interrupt != OVERFLOW_SILENT) {
        apic_write(APIC_LVTPC, interrupt == OVERFLOW_MASKABLE ? VECTOR_OVERFLOW : LVT_NMI);
    }
    counters[index].armed = false;
    pmu->configure(index, event, levels, interrupt != OVERFLOW_SILENT);
    counter_write(index, 0);
}

void counter_release(uint32_t index)
{
    counter_configure(index, COUNT_INSTRUCTIONS, 0, OVERFLOW_SILENT);
}

void counters_start(void)
{
    pmu->start();
}

void counters_stop(void)
{
    pmu->stop();
}

/* Through the MSR, since emulators without counters treat rdpmc as undefined. */
int64_t counter_read(uint32_t index)
{
    enum { UNUSED_BITS = 64 - X86_COUNTER_BITS };
    int64_t value = (int64_t)(read_msr(x86_counter_msr(index)) << UNUSED_BITS) >> UNUSED_BITS;
    return value - pmu->interrupt_lag;
}

void counter_write(uint32_t index, int32_t value)
{
    uint64_t bits = (uint64_t)((int64_t)value + pmu->interrupt_lag);
    write_msr(x86_counter_msr(index), bits & counter_mask);
}

/* The flags go first, since a short period can end before the next instruction. */
void counter_arm(uint32_t index, uint32_t period)
{
    if (period < counter_least_period()) {
        panic("this chip cannot interrupt after %u events", period);
    }
    pmu->acknowledge(index);
    counters[index].armed = true;
    counter_write(index, -(int32_t)period);
}

/* A P6 has no overflow flags, so on every chip an armed counter has wrapped if it is no longer
 * negative. Unmasking comes first: an overflow that meets the mask is lost. */
static void handle_interrupt(struct trap *trap)
{
    if (delivery_masks) {
        apic_write(APIC_LVTPC, apic_read(APIC_LVTPC) & ~(uint32_t)LVT_MASKED);
    }
    if (buffer_handler != NULL) {
        buffer_handler(trap);
    }
    for (uint32_t index = 0; index < COUNTER_COUNT; index++) {
        if (!counters[index].armed || counters[index].handler == NULL) {
            continue;
        }
        int64_t value = counter_read(index);
        if (value >= 0) {
            counters[index].armed = false;
            pmu->acknowledge(index);
            counters[index].handler(index, (uint32_t)value, trap);
        }
    }
}

void counter_on_overflow(uint32_t index, overflow_handler *handler)
{
    counters[index].handler = handler;
    trap_set_handler(TRAP_OVERFLOW, handle_interrupt);
}

void x86_on_buffer_interrupt(trap_handler *handler)
{
    buffer_handler = handler;
    trap_set_handler(TRAP_OVERFLOW, handle_interrupt);
}
