/* The driver's bugs. Each check passes if the driver gives the wrong result that its code implies.
 */
#include "claims/pmusim-claims.h"
#include "linux-shim/oprofile/core.h"
#include "runtime/machine.h"
#include "runtime/tap.h"

enum { PERIOD = 2000, PCNT0 = 1 };

static uintptr_t spin(uintptr_t instructions)
{
    uint32_t start = read_system(SYSREG_COUNT);
    for (uint32_t now = start; now - start < instructions;) {
        now = read_system(SYSREG_COUNT);
    }
    return 0;
}

static void begin(uint32_t event)
{
    oprofile.sample_count = 0;
    oprofilefs_write("1/enabled", 1);
    oprofilefs_write("1/count", PERIOD);
    oprofilefs_write("1/event", event);
    oprofilefs_write("2/event", AP7_INSTRUCTIONS);
    oprofile.driver.setup();
    oprofile.driver.start();
}

static void test_overflow_lost_at_stop(void)
{
    begin(AP7_INSTRUCTIONS);
    pmusim_counter_sampling_begin(PCNT0, PMUSIM_EXPECT_WRONG);
    spin(PERIOD + 100);
    tap_check((read_system(SYSREG_PCCR) & PCCR_FLAG(PCNT0)) != 0,
              "an overflow waits for its interrupt");
    oprofile.driver.stop();
    oprofile.driver.start();
    interrupts_enable();
    spin(10 * PERIOD);
    interrupts_disable();
    pmusim_sampling_end(PCNT0);
    tap_equal(oprofile.sample_count, 0, "stop clears it, and the next period is about 2^32");
    oprofile.driver.shutdown();
}

static void test_settings(void)
{
    oprofilefs_write("1/kernel", 0);
    begin(0x40 | AP7_INSTRUCTIONS);
    tap_equal(read_system(SYSREG_PCCR) & PCCR_EVENT(PCNT0, 0x3f),
              PCCR_EVENT(PCNT0, AP7_INSTRUCTIONS), "an event number is cut to 6 bits");
    interrupts_enable();
    spin(100 * PERIOD);
    interrupts_disable();
    tap_check(oprofile.samples[0].is_kernel, "the kernel is sampled though it was left out");
    tap_between(oprofile.sample_count, 80, 99, "each reload drops what was counted since the wrap");
    oprofile.driver.shutdown();
}

int main(void)
{
    oprofile_init();
    test_overflow_lost_at_stop();
    test_settings();
    return tap_finish();
}
