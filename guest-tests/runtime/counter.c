/* What is the same on every chip, and what holds unless a back end says otherwise. */
#include "runtime/counter.h"

#include "runtime/print.h"

const char *const counter_event_names[COUNTER_EVENT_COUNT] = {
    [COUNT_INSTRUCTIONS] = "instructions",
    [COUNT_CYCLES] = "cycles",
    [COUNT_BRANCHES] = "branches",
    [COUNT_TAKEN_BRANCHES] = "taken branches",
    [COUNT_DATA_REFERENCES] = "data references",
    [COUNT_INTERRUPTS] = "interrupts",
    [COUNT_MISPREDICTS] = "mispredicts",
    [COUNT_CACHE_MISSES] = "cache misses",
};

bool counters_work(void)
{
    counter_configure(0, COUNT_INSTRUCTIONS, COUNT_KERNEL, OVERFLOW_SILENT);
    counters_start();
    counters_stop();
    bool counted = counter_read(0) > 0;
    counter_release(0);
    return counted;
}

void counter_require(enum counter_event event)
{
    if (!counter_has_event(event)) {
        panic("this chip cannot count %s",
              event < COUNTER_EVENT_COUNT ? counter_event_names[event] : "that");
    }
}

__attribute__((weak)) uint32_t counter_least_period(void)
{
    return 1;
}

__attribute__((weak)) bool counter_has_levels(void)
{
    return true;
}

__attribute__((weak)) bool counter_has_nmi(void)
{
    return true;
}

__attribute__((weak)) uint32_t counter_chip_number(uint32_t index)
{
    return index;
}
