#include "cpu/isa/blackfin/timer.h"

enum { TMPWR = 1U << 0, TMREN = 1U << 1, TAUTORLD = 1U << 2, TINT = 1U << 3 };

static bool is_counting(const struct core_timer *timer)
{
    return (timer->registers[TCNTL] & (TMPWR | TMREN)) == (TMPWR | TMREN) && !timer->has_run_out;
}

/* A timer that is started at 0 fires on its first tick. */
static uint32_t ticks_left(const struct core_timer *timer)
{
    return timer->registers[TCOUNT] != 0 ? timer->registers[TCOUNT] : 1;
}

static uint64_t cycles_per_tick(const struct core_timer *timer)
{
    return (timer->registers[TSCALE] & 0xff) + 1;
}

bool core_timer_advance(struct core_timer *timer, uint64_t now)
{
    if (!is_counting(timer)) {
        return false;
    }
    uint32_t *count = &timer->registers[TCOUNT];
    uint64_t ticks = (now - timer->last_tick) / cycles_per_tick(timer);
    timer->last_tick += ticks * cycles_per_tick(timer);
    if (ticks < ticks_left(timer)) {
        *count -= (uint32_t)ticks;
        return false;
    }
    uint32_t period = timer->registers[TCNTL] & TAUTORLD ? timer->registers[TPERIOD] : 0;
    *count = period == 0 ? 0 : period - (uint32_t)((ticks - ticks_left(timer)) % period);
    timer->has_run_out = period == 0;
    timer->registers[TCNTL] |= TINT;
    return true;
}

void core_timer_write(struct core_timer *timer, enum core_timer_register number, uint32_t value,
                      uint64_t now)
{
    /* Clearing TINT in a handler must not shift the phase of a running timer. */
    if (number != TCNTL || !is_counting(timer)) {
        timer->last_tick = now;
    }
    timer->registers[number] = value;
    if (number == TCNTL ? (value & TMREN) == 0 : number != TSCALE && value != 0) {
        timer->has_run_out = false;
    }
    if (number == TPERIOD) {
        timer->registers[TCOUNT] = value;
    }
}

uint64_t core_timer_deadline(const struct core_timer *timer)
{
    return is_counting(timer) ? timer->last_tick + ticks_left(timer) * cycles_per_tick(timer)
                              : UINT64_MAX;
}
