/* A guest for the page's tests. It samples instructions and then branches, the former as often as
 * its command line says, in a loop whose hottest line is not the line of its hottest instruction.
 */
#include "runtime/arguments.h"
#include "runtime/counter.h"
#include "runtime/machine.h"

enum { PERIOD = 1000, SAMPLES_OF_BRANCHES = 30 };

static volatile uint32_t samples;
static volatile uint32_t sink[4];

static void take_sample(uint32_t index, uint32_t excess, struct trap *trap)
{
    (void)excess, (void)trap;
    samples++;
    counter_arm(index, PERIOD);
}

static inline __attribute__((always_inline)) void touch(void)
{
    sink[0] = 1; /* </script> in the inlined call */
}

__attribute__((noinline)) static uintptr_t work_until(uintptr_t count)
{
    while (samples < count) {
        touch();
        sink[1] = sink[2] = sink[3] = sink[0] + sink[1] + sink[2]; /* the hottest line */
    }
    return 0;
}

static void sample(enum counter_event event, uint32_t count)
{
    samples = 0;
    counter_configure(0, event, COUNT_USER, OVERFLOW_MASKABLE);
    counter_on_overflow(0, take_sample);
    counter_arm(0, PERIOD);
    counters_start();
    run_in_user_mode(work_until, count);
    counters_stop();
}

int main(void)
{
    sample(COUNT_INSTRUCTIONS, argument_number("samples", 100));
    sample(COUNT_BRANCHES, SAMPLES_OF_BRANCHES);
    return 0;
}
