#include "semantics/sequences.h"

bool is_checked(enum counter_event event)
{
    return counter_event_is_exact(event) && counter_has_event(event);
}

const char *level_name(enum counter_levels level)
{
    return level == COUNT_USER ? "user" : "kernel";
}

uint32_t events_in(const struct cost *cost, enum counter_event event)
{
    const uint32_t counts[COUNTER_EVENT_COUNT] = {
        [COUNT_INSTRUCTIONS] = cost->instructions,
        [COUNT_CYCLES] = cost->instructions + cost->traps,
        [COUNT_BRANCHES] = cost->branches,
        [COUNT_TAKEN_BRANCHES] = cost->taken,
        [COUNT_DATA_REFERENCES] = cost->references,
    };
    return counts[event];
}

uintptr_t run_sequence(enum counter_levels level, guest_function *function, uintptr_t argument)
{
    if (level == COUNT_KERNEL) {
        return run_counting(function, argument);
    }
    counters_start();
    uintptr_t result = run_in_user_mode(function, argument);
    counters_stop();
    return result;
}
