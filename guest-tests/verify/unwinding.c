/* The project's unwinder, interrupted after each instruction of compiled code in turn. */
#include "claims/pmusim-claims.h"
#include "profilers/backtrace.h"
#include "profilers/tests/compiled.h"
#include "runtime/counter.h"
#include "runtime/machine.h"
#include "runtime/tap.h"

enum { DEPTH = 12 };

static uint32_t claims;

static void claim(uint32_t index, uint32_t excess, struct trap *trap)
{
    (void)index;
    (void)excess;
    if (!trap->user) {
        return;
    }
    const struct backtrace_bounds bounds = {
        (uintptr_t)text_start, (uintptr_t)text_end,     (uintptr_t)text_start,
        (uintptr_t)image_end,  machine_stack_end(true),
    };
    uintptr_t frames[DEPTH];
    pmusim_claim_backtrace(frames, backtrace(trap, &bounds, frames, DEPTH), DEPTH,
                           PMUSIM_EXPECT_RIGHT);
    claims++;
}

static int64_t run(enum counter_interrupt interrupt, uint32_t period)
{
    counter_configure(0, COUNT_INSTRUCTIONS, COUNT_USER, interrupt);
    counter_arm(0, period);
    counters_start();
    run_in_user_mode(compiled_code, 1);
    counters_stop();
    interrupts_poll();
    return counter_read(0) + period;
}

int main(void)
{
    counter_on_overflow(0, claim);
    run(OVERFLOW_SILENT, COUNTER_MAX_PERIOD);
    int64_t length = run(OVERFLOW_SILENT, COUNTER_MAX_PERIOD);
    for (uint32_t period = 1; period < length; period++) {
        run(OVERFLOW_MASKABLE, period);
    }
    tap_between(claims, length - 100, length, "nearly every run gave a backtrace in user mode");
    return tap_finish();
}
