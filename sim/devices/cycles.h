/* Exact arithmetic on virtual time. A time too late for 64 bits is CYCLES_NEVER. */
#ifndef SIM_DEVICES_CYCLES_H
#define SIM_DEVICES_CYCLES_H

#include <stdint.h>

#define CYCLES_NEVER UINT64_MAX

static inline uint64_t cycles_after(uint64_t time, uint64_t delay)
{
    return delay > CYCLES_NEVER - time ? CYCLES_NEVER : time + delay;
}

static inline uint64_t cycles_earlier(uint64_t a, uint64_t b)
{
    return a < b ? a : b;
}

/* How often a slower clock has ticked by `time`. The product of the rates must fit 64 bits. */
static inline uint64_t cycles_to_ticks(uint64_t time, uint64_t clock_hz, uint64_t tick_hz)
{
    return time / clock_hz * tick_hz + time % clock_hz * tick_hz / clock_hz;
}

/* The first time by which it has ticked `ticks` times. */
static inline uint64_t cycles_from_ticks(uint64_t ticks, uint64_t clock_hz, uint64_t tick_hz)
{
    uint64_t whole_seconds = 0;
    if (__builtin_mul_overflow(ticks / tick_hz, clock_hz, &whole_seconds)) {
        return CYCLES_NEVER;
    }
    return cycles_after(whole_seconds, (ticks % tick_hz * clock_hz + tick_hz - 1) / tick_hz);
}

#endif
