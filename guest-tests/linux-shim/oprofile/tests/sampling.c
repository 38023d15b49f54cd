/* The driver samples on all three counters, with call graphs, while the timer shares its group. */
#include "claims/pmusim-claims.h"
#include "linux-shim/oprofile/core.h"
#include "runtime/machine.h"
#include "runtime/tap.h"

#include <linux/errno.h>

enum { COUNTERS = 3, TICK = 7001 };

static volatile uint32_t sink;
static uint32_t ticks;

/* NOLINTNEXTLINE(misc-no-recursion): the calls are the workload */
__attribute__((noinline)) static uint32_t fibonacci(uint32_t number)
{
    sink = number;
    return number < 2 ? number : fibonacci(number - 1) + fibonacci(number - 2);
}

static uintptr_t work(uintptr_t number)
{
    sink = fibonacci(number);
    return sink;
}

static irqreturn_t on_tick(int irq, void *device)
{
    (void)device;
    if ((intc_get_pending((uint32_t)irq) & LINE_COMPARE) == 0) {
        return IRQ_NONE;
    }
    avr32_acknowledge_timer();
    ticks++;
    return IRQ_HANDLED;
}

static void check_samples(uint32_t counter)
{
    uint32_t by_mode[2] = {0, 0};
    uint32_t deep = 0;
    for (uint32_t i = 0; i < oprofile.sample_count; i++) {
        const struct oprofile_sample *sample = &oprofile.samples[i];
        by_mode[sample->is_kernel] += sample->counter == counter;
        deep += sample->counter == counter && sample->depth == OPROFILE_MAX_DEPTH;
    }
    tap_check(by_mode[0] >= 10 && by_mode[1] >= 10,
              "counter %u has %u samples of user mode and %u of the kernel", counter, by_mode[0],
              by_mode[1]);
    tap_check(deep > (by_mode[0] + by_mode[1]) / 2, "most of them with a full call graph");
}

int main(void)
{
    static const struct {
        const char *path;
        uint32_t value;
    } settings[] = {
        {"0/enabled", 1}, {"0/count", 9001},  {"backtrace_depth", OPROFILE_MAX_DEPTH},
        {"1/enabled", 1}, {"1/count", 11003}, {"1/event", AP7_INSTRUCTIONS},
        {"2/enabled", 1}, {"2/count", 2003},  {"2/event", AP7_BRANCHES},
    };
    tap_equal(oprofile_init(), 0, "the driver finds its counters");
    for (size_t i = 0; i < LENGTH(settings); i++) {
        oprofilefs_write(settings[i].path, settings[i].value);
    }
    request_irq(GROUP_CORE, on_tick, IRQF_SHARED, "timer", NULL);
    tap_equal(oprofile.driver.setup(), 0, "and shares the timer's interrupt");
    for (uint32_t counter = 0; counter < COUNTERS; counter++) {
        pmusim_counter_sampling_begin(counter, PMUSIM_EXPECT_RIGHT);
    }

    timer_start(TICK);
    interrupts_enable();
    oprofile.driver.start();
    tap_equal(work(20) + run_in_user_mode(work, 20), 2 * 6765, "the sampled code works");
    oprofile.driver.stop();
    timer_stop();

    for (uint32_t counter = 0; counter < COUNTERS; counter++) {
        pmusim_sampling_end(counter);
        check_samples(counter);
    }
    tap_check(ticks > 50, "the timer has ticked meanwhile");
    oprofile.driver.start();
    tap_equal(oprofile.driver.setup(), -EBUSY, "running counters cannot be set up again");
    oprofile.driver.shutdown();
    return tap_finish();
}
