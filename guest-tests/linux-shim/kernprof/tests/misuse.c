/* Settings that Kernprof accepts, though they give no sample. This guest draws lint on purpose. */
#include "linux-shim/kernprof/sampler.h"
#include "linux-shim/kernprof/tests/subjects.h"
#include "runtime/counter.h"
#include "runtime/tap.h"
#include "runtime/x86/x86.h"

static void count_sample(const struct kernprof_sample *sample, void *context)
{
    (void)sample;
    ++*(uint32_t *)context;
}

static void test_silence(const char *name, uint32_t period, uint32_t event, int64_t final_count)
{
    uint32_t samples = 0;
    tap_check(kernprof_start(period, event, count_sample, &samples), "known bug: it accepts %s",
              name);
    run_in_user_mode(countdown, 10000);
    kernprof_stop();
    tap_equal(samples, 0, "no sample comes");
    tap_equal(counter_read(0), final_count, "and the counter ends at %" PRId64, final_count);
}

int main(void)
{
    test_silence("a period of 0", 0, P6_INST_RETIRED | EVNTSEL_USR, 20004);
    test_silence("an event with neither USR nor OS", 1000, P6_INST_RETIRED, -1000);
    return tap_finish();
}
