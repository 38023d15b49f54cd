#include "profilers/avm/sampler.h"

#include "profilers/avm/perform.h"
#include "profilers/avm/recorder.h"

enum { LFSR_START = 0xead1, LFSR_TAPS = 0xb400 };

const struct monitor *sampler_monitor;

/* A fixed gap could keep in step with the tick, and see the same code every time. */
static uint32_t next_gap(void)
{
    static uint32_t lfsr = LFSR_START;
    if (!trace_wants(TRACE_CODE) && !trace_wants(TRACE_BACKTRACE)) {
        return GAP_WITHOUT_SAMPLES_MICROSECONDS * CLOCK_MEGAHERTZ;
    }
    lfsr = lfsr >> 1 ^ (lfsr & 1 ? LFSR_TAPS : 0);
    uint32_t now = clock_read();
    uint32_t steps = (lfsr ^ now ^ now >> GAP_RANDOM_BITS) % (1U << GAP_RANDOM_BITS);
    return GAP_LEAST_MICROSECONDS * CLOCK_MEGAHERTZ + steps * GAP_STEP_CLOCKS;
}

static void on_alarm(struct trap *trap)
{
    recorder_sample(trap, 0);
    perform_tick();
    sampler_update();
}

void sampler_update(void)
{
    if (sampler_monitor != NULL) {
        sampler_monitor->wake_after(perform_is_running() ? next_gap() : UINT32_MAX);
    } else if (perform_is_running()) {
        alarm_set(next_gap(), on_alarm);
    } else {
        alarm_cancel();
    }
}

struct sampler_hold sampler_hold(void)
{
    uint32_t masks = port_mask_all();
    return (struct sampler_hold){masks, sampler_monitor != NULL && sampler_monitor->stop()};
}

void sampler_release(struct sampler_hold hold)
{
    if (hold.has_stopped_monitor) {
        sampler_monitor->allow();
    }
    port_restore_all(hold.masks);
}
