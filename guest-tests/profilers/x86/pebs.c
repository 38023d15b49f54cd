#include "profilers/x86/pebs.h"

#include "profilers/profiler.h"
#include "profilers/x86/debug_store.h"

static struct {
    struct pebs_config config;
    bool running;
    uint64_t samples;
} pebs;

static void hand_over(void)
{
    const struct pebs_config *config = &pebs.config;
    uint32_t count = ds_next_record(DS_PEBS);
    for (uint32_t i = 0; i < count; i++) {
        if (config->histogram != NULL) {
            histogram_add(config->histogram, (uintptr_t)config->buffer[i].ip);
        }
        if (config->on_record != NULL) {
            config->on_record(&config->buffer[i], config->context);
        }
    }
    pebs.samples += count;
    ds_rewind(DS_PEBS);
}

static void drain(void)
{
    counters_stop();
    hand_over();
    counters_start();
}

static const char *check(const struct pebs_config *config)
{
    if (pebs.running) {
        return "precise sampling has already started";
    }
    if (x86_chip() != CHIP_CORE_2 || !ds_is_present(DS_PEBS)) {
        return "precise sampling needs a Core 2";
    }
    if (config->event != COUNT_INSTRUCTIONS && config->event != COUNT_MISPREDICTS) {
        return "only instructions and mispredicts can be sampled precisely";
    }
    if ((config->levels & COUNT_BOTH) == 0) {
        return "levels must include user mode, kernel mode or both";
    }
    if (config->period < 2 || config->period > COUNTER_MAX_PERIOD) {
        return "period must be from 2 to COUNTER_MAX_PERIOD";
    }
    if ((config->levels & COUNT_KERNEL) != 0 && config->period < PROFILER_MIN_KERNEL_PERIOD) {
        return "a period that includes kernel mode must be at least PROFILER_MIN_KERNEL_PERIOD";
    }
    if (config->buffer == NULL || config->capacity <= PEBS_RESERVE) {
        return "the buffer must hold more than PEBS_RESERVE records";
    }
    return NULL;
}

const char *pebs_start(const struct pebs_config *config)
{
    const char *problem = check(config);
    if (problem != NULL) {
        return problem;
    }
    pebs.config = *config;
    pebs.running = true;
    pebs.samples = 0;

    /* The overflow only arms the sample, which the event after it takes. */
    int32_t reset = 1 - (int32_t)config->period;
    counter_configure(0, config->event, config->levels, OVERFLOW_SILENT);
    counter_write(0, reset);
    ds_attach(DS_PEBS, config->buffer, sizeof *config->buffer, config->capacity,
              config->capacity - PEBS_RESERVE, drain);
    ds_set_counter_reset(reset);
    write_msr(MSR_PEBS_ENABLE, 1);
    counters_start();
    return NULL;
}

uint64_t pebs_stop(void)
{
    if (pebs.running) {
        ds_detach(DS_PEBS);
        counters_stop();
        write_msr(MSR_PEBS_ENABLE, 0);
        counter_release(0);
        pebs.running = false;
        hand_over();
    }
    return pebs.samples;
}
