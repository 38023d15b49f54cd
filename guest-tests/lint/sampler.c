/* A right sampling driver for every machine, whose register writes sim/lint/tests/mutate.c spoils.
 *
 * kernel=1 samples kernel mode in place of user mode, and nmi=1 uses the urgent interrupt. With
 * masked=1 it forgets to enable interrupts. */
#include "runtime/arguments.h"
#include "runtime/counter.h"
#include "runtime/machine.h"

enum { PERIOD = 997, TURNS = 4000 };

/* The host reads these. */
volatile uint32_t sample_count;
volatile uint32_t sample_hash;

static void on_overflow(uint32_t index, uint32_t excess, struct trap *trap)
{
    (void)excess;
    sample_count++;
    sample_hash = sample_hash * 31 + (uint32_t)trap->pc;
    counter_arm(index, PERIOD);
}

__attribute__((noinline)) static uintptr_t work(uintptr_t turns)
{
    for (volatile uint32_t turn = 0; turn < turns; turn++) {
    }
    return 0;
}

int main(void)
{
    bool is_in_kernel = argument_number("kernel", 0) != 0;
    bool is_masked = argument_number("masked", 0) != 0;
    counter_configure(0, COUNT_INSTRUCTIONS, is_in_kernel ? COUNT_KERNEL : COUNT_USER,
                      argument_number("nmi", 0) != 0 ? OVERFLOW_NON_MASKABLE : OVERFLOW_MASKABLE);
    counter_on_overflow(0, on_overflow);
    counter_arm(0, PERIOD);
    counters_start();
    if (!is_in_kernel) {
        run_in_user_mode(work, TURNS);
    } else if (is_masked) {
        work(TURNS);
    } else {
        interrupts_enable();
        work(TURNS);
        interrupts_disable();
    }
    counters_stop();
    counter_release(0);
    return 0;
}
