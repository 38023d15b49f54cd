/* The registers behind the portable counters, for guests that drive an x86 PMU directly. */
#ifndef RUNTIME_X86_PMU_H
#define RUNTIME_X86_PMU_H

#include "runtime/counter.h"
#include "runtime/x86/x86.h"

/* One MSR write that starts counting, and one that stops it. The high words are 0. */
struct x86_switch {
    uint32_t msr, start, stop;
};

/* Starts whatever else the chip needs, and returns the write that remains. It governs at least one
 * of the counters that count kernel mode. Follow its `stop` with counters_stop. */
const struct x86_switch *x86_prepare_switch(void);

/* The MSR of a configured counter's count. rdpmc takes counter_chip_number. */
uint32_t x86_counter_msr(uint32_t index);

/* The bits that a counter has. */
uint64_t x86_counter_mask(void);

/* Not on NetBurst: like counter_configure, from the bits of an event select other than EN. */
void x86_counter_select(uint32_t index, uint32_t select);

/* Called first on each interrupt of the PMU, since the Debug Store's buffers share it. */
void x86_on_buffer_interrupt(trap_handler *handler);

/* What differs between kinds of PMU. */
struct x86_pmu {
    /* Events from the wrap of a counter to its interrupt. The portable values are this much less
     * than the chip's, so that they pass from -1 to 0 on the event that interrupts. */
    int32_t interrupt_lag;
    uint32_t first_counter_msr;
    bool (*has_event)(enum counter_event event);

    /* No levels means that the counter is released. */
    void (*configure)(uint32_t index, enum counter_event event, enum counter_levels levels,
                      bool interrupts);
    uint32_t (*number)(uint32_t index);
    const struct x86_switch *(*prepare_switch)(void);
    void (*start)(void);
    void (*stop)(void);
    void (*acknowledge)(uint32_t index); /* clears a counter's overflow flag */
};

extern const struct x86_pmu x86_p6_pmu, x86_core_2_pmu, x86_netburst_pmu, x86_ice_lake_pmu,
    x86_zen_4_pmu;

#endif
