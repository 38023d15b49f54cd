/* The core timer. It is brought up to date only when someone looks at it. */
#ifndef CPU_ISA_BLACKFIN_TIMER_H
#define CPU_ISA_BLACKFIN_TIMER_H

#include <stdbool.h>
#include <stdint.h>

/* In the order of their addresses. */
enum core_timer_register { TCNTL, TPERIOD, TSCALE, TCOUNT, CORE_TIMER_REGISTERS };

struct core_timer {
    uint32_t registers[CORE_TIMER_REGISTERS];
    uint64_t last_tick; /* the time from which TCOUNT has yet to be counted down */
    bool has_run_out;   /* until it is stopped or given a count */
};

/* Returns whether TCOUNT has reached zero since the last call. */
bool core_timer_advance(struct core_timer *timer, uint64_t now);

/* The timer must have been advanced to `now`. */
void core_timer_write(struct core_timer *timer, enum core_timer_register number, uint32_t value,
                      uint64_t now);

/* When TCOUNT next reaches zero, or UINT64_MAX. */
uint64_t core_timer_deadline(const struct core_timer *timer);

#endif
