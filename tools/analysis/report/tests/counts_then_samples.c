/* Counts in more ways than a profile has places for, and only then samples. */
#include "runtime/counter.h"
#include "runtime/machine.h"

enum { PERIOD = 1000, SAMPLES = 100 };

static volatile uint32_t samples;

static void take_sample(uint32_t index, uint32_t excess, struct trap *trap)
{
    (void)excess, (void)trap;
    if (++samples < SAMPLES) {
        counter_arm(index, PERIOD);
    }
}

static uintptr_t wait_for_samples(uintptr_t count)
{
    while (samples < count) {
    }
    return 0;
}

int main(void)
{
    for (enum counter_event event = COUNT_CYCLES; event <= COUNT_TAKEN_BRANCHES; event++) {
        for (enum counter_levels levels = COUNT_USER; levels <= COUNT_BOTH; levels++) {
            counter_configure(0, event, levels, OVERFLOW_SILENT);
            counters_start();
            counters_stop();
        }
    }
    counter_configure(0, COUNT_INSTRUCTIONS, COUNT_USER, OVERFLOW_MASKABLE);
    counter_on_overflow(0, take_sample);
    counter_arm(0, PERIOD);
    counters_start();
    return (int)run_in_user_mode(wait_for_samples, SAMPLES);
}
