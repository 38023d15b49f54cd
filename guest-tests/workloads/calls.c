/* Calls and returns: Fibonacci numbers by recursion, checked by iteration. */
#include "workloads/workload.h"

enum { INDEX = 24 };

/* NOLINTNEXTLINE(misc-no-recursion): the calls are the workload */
static uint32_t recurse(uint32_t index, uint32_t first)
{
    return index < 2 ? first + index : recurse(index - 1, first) + recurse(index - 2, first);
}

static bool run(uint32_t round)
{
    uint32_t current = round;
    uint32_t next = round + 1;
    for (uint32_t index = 0; index < INDEX; index++) {
        uint32_t sum = current + next;
        current = next;
        next = sum;
    }
    return recurse(INDEX, round) == current;
}

const struct workload workload = {"calls", 1000, run};
