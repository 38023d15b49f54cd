/* The timers of a Cortex-A9 MPCore: the private timer and the watchdog, which count down, and the
 * global timer, which counts up to a comparator. Time is in ticks of the peripheral clock.
 *
 * Chosen: a prescaler starts over whenever the count or the rate is written. The global
 * timer's event is set as long as the count is at or past the comparator.
 *
 * Left out: watchdog mode. The watchdog is a second private timer. */
#ifndef SIM_DEVICES_A9_TIMERS_H
#define SIM_DEVICES_A9_TIMERS_H

#include "sim/devices/device_tree.h"

enum { A9_TIMER_SIZE = 0x20, A9_GLOBAL_TIMER_INTERRUPT = 27, A9_PRIVATE_TIMER_INTERRUPT = 29 };

#define A9_TIMER_NEVER UINT64_MAX

/* Both kinds start as zeros. Catch up before each access. */
struct private_timer {
    uint64_t synced; /* the tick at which `count` took its value */
    uint32_t load;
    uint32_t count;
    uint32_t control;
    bool event;
};

void private_timer_catch_up(struct private_timer *timer, uint64_t now);
uint32_t private_timer_read(const struct private_timer *timer, uint32_t offset);
void private_timer_write(struct private_timer *timer, uint64_t now, uint32_t offset,
                         uint32_t value);
bool private_timer_irq(const struct private_timer *timer);

/* The tick at which the interrupt next rises by itself. */
uint64_t private_timer_next_irq(const struct private_timer *timer);

struct global_timer {
    uint64_t synced;
    uint64_t count;
    uint64_t comparator;
    uint32_t increment;
    uint32_t control;
    bool event;
};

void global_timer_catch_up(struct global_timer *timer, uint64_t now);
uint32_t global_timer_read(const struct global_timer *timer, uint32_t offset);
void global_timer_write(struct global_timer *timer, uint64_t now, uint32_t offset, uint32_t value);
bool global_timer_irq(const struct global_timer *timer);
uint64_t global_timer_next_irq(const struct global_timer *timer);

/* Adds the nodes of the global timer, the private timer and their clock. */
void a9_timers_describe(struct device_tree *tree, uint64_t global_base, uint64_t private_base,
                        uint32_t clock_hz);

#endif
