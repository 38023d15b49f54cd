/* Arm's generic timers, of one CPU: EL1's physical and virtual ones, and EL2's. `count` is the
 * system counter, which ticks at GENERIC_TIMER_HZ. The core checks who may use the registers.
 *
 * Left out: the event stream, since wfe never waits. */
#ifndef SIM_DEVICES_GENERIC_TIMER_H
#define SIM_DEVICES_GENERIC_TIMER_H

#include "common/aarch64_registers.h"
#include "sim/devices/gic.h"

enum generic_timer { TIMER_PHYSICAL, TIMER_VIRTUAL, TIMER_HYPERVISOR, GENERIC_TIMERS };
extern const uint32_t generic_timer_interrupts[GENERIC_TIMERS];

/* It starts as zeros. */
struct generic_timers {
    uint64_t comparators[GENERIC_TIMERS];
    uint32_t controls[GENERIC_TIMERS];
    uint64_t virtual_offset;
};

bool generic_timers_have(uint64_t address, bool is_write);
uint64_t generic_timers_read(const struct generic_timers *timers, uint64_t count, uint64_t address);
void generic_timers_write(struct generic_timers *timers, uint64_t count, uint64_t address,
                          uint64_t value);

/* The ticks until a timer interrupts: 0 while it does, and UINT64_MAX if it never will. */
uint64_t generic_timer_wait(const struct generic_timers *timers, uint64_t count,
                            enum generic_timer timer);

void generic_timers_describe(struct device_tree *tree);

#endif
