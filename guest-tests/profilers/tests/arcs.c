/* Call arcs. This file is compiled with -pg. */
#include "profilers/arcs.h"

#include "runtime/machine.h"
#include "runtime/tap.h"
#include "runtime/trap.h"

#define COUNTED static __attribute__((noinline))
#define UNCOUNTED __attribute__((no_instrument_function))

static struct arc arcs[16];
static volatile uint32_t branch_calls = 10;
static volatile uint32_t leaf_calls = 3;
static volatile uint32_t ticks;

static volatile uintptr_t leaf_return;
static volatile uintptr_t branch_return;

COUNTED void leaf(void)
{
    leaf_return = (uintptr_t)__builtin_return_address(0);
}

COUNTED void branch(void)
{
    for (uint32_t i = 0; i < leaf_calls; i++) {
        leaf();
    }
    branch_return = (uintptr_t)__builtin_return_address(0);
}

/* Makes 10 calls of branch, 30 of leaf from there, and 1 of leaf from here. */
UNCOUNTED static uintptr_t root(uintptr_t unused)
{
    leaf();
    for (uint32_t i = 0; i < branch_calls; i++) {
        branch();
    }
    return unused;
}

COUNTED void count_tick(struct trap *trap)
{
    (void)trap;
    ticks++;
}

UNCOUNTED static int64_t calls(uintptr_t from, void (*function)(void))
{
    enum { LONGEST_PROLOGUE = 48 };
    for (size_t i = 0; i < LENGTH(arcs); i++) {
        if (arcs[i].from == from && arcs[i].to - (uintptr_t)function < LONGEST_PROLOGUE) {
            return (int64_t)arcs[i].count;
        }
    }
    return 0;
}

UNCOUNTED static int64_t all_calls(uint32_t capacity)
{
    int64_t sum = 0;
    for (uint32_t i = 0; i < capacity; i++) {
        sum += (int64_t)arcs[i].count;
    }
    return sum;
}

UNCOUNTED int main(void)
{
    arcs_start(arcs, LENGTH(arcs));
    run_in_user_mode(root, 0);
    tap_equal((int64_t)arcs_stop(), 0, "no call is dropped");
    tap_equal(calls(branch_return, branch), 10, "an arc has its call site, callee and count");
    tap_equal(calls(leaf_return, leaf), 30, "two sites that call one function are two arcs");
    root(0);
    tap_equal(all_calls(LENGTH(arcs)), 41, "nothing is counted after stopping");

    arcs_start(arcs, 2);
    root(0);
    tap_equal((int64_t)arcs_stop(), 30, "calls that find the table full are reported");
    tap_equal(all_calls(2), 11, "and the arcs that came first stay right");

    trap_set_handler(TRAP_TIMER, count_tick);
    branch_calls = 1000;
    arcs_start(arcs, LENGTH(arcs));
    timer_start(1009);
    run_in_user_mode(root, 0);
    timer_stop();
    int64_t dropped = (int64_t)arcs_stop();
    tap_check(dropped > 0 && all_calls(LENGTH(arcs)) + dropped == 4001 + ticks,
              "a call from a handler that interrupted mcount is reported");
    tap_equal(calls(leaf_return, leaf), 3000, "and the interrupted call is counted");
    return tap_finish();
}
