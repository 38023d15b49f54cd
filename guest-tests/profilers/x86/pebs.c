#include "profilers/x86/pebs.h"

#include "profilers/profiler.h"
#include "profilers/x86/debug_store.h"
#include "runtime/string.h"

/* Ice Lake's record, with the group of the registers. */
struct adaptive_record {
    uint64_t basic[4];
    uint64_t flags, ip;
    uint64_t ax, cx, dx, bx, sp, bp, si, di;
    uint64_t r8_to_r15[8];
};

#define EVNTSEL_ADAPTIVE (1ULL << 34)
enum { GROUP_OF_REGISTERS = 1 << 1 };

static struct {
    bool is_adaptive;
    struct pebs_config config;
    bool running;
    uint64_t samples;
} pebs;

static size_t record_size(void)
{
    return x86_chip() == CHIP_ICE_LAKE ? sizeof(struct adaptive_record)
                                       : sizeof(struct pebs_record);
}

static uint32_t capacity_of(const struct pebs_config *config)
{
    return (uint32_t)(config->capacity * sizeof(struct pebs_record) / record_size());
}

/* Makes the record where a Core 2 would have put it, which is never after its own place. */
static void convert(uint32_t index)
{
    struct adaptive_record from;
    memcpy(&from, (const char *)pebs.config.buffer + index * sizeof from, sizeof from);
    struct pebs_record *to = &pebs.config.buffer[index];
    *to = (struct pebs_record){from.flags, from.ip, from.ax, from.bx, from.cx, from.dx,
                               from.si,    from.di, from.bp, from.sp, {0}};
    memcpy(to->r8_to_r15, from.r8_to_r15, sizeof to->r8_to_r15);
}

static void hand_over(void)
{
    const struct pebs_config *config = &pebs.config;
    uint32_t count = ds_next_record(DS_PEBS);
    for (uint32_t i = 0; i < count; i++) {
        if (pebs.is_adaptive) {
            convert(i);
        }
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
    if (!x86_is_architectural() || !ds_is_present(DS_PEBS)) {
        return "precise sampling needs a Core 2 or an Ice Lake";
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
    if (config->buffer == NULL || capacity_of(config) <= PEBS_RESERVE) {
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
    pebs.is_adaptive = x86_chip() == CHIP_ICE_LAKE;
    if (pebs.is_adaptive) {
        write_msr(MSR_EVNTSEL0, read_msr(MSR_EVNTSEL0) | EVNTSEL_ADAPTIVE);
        write_msr(MSR_PEBS_DATA_CFG, GROUP_OF_REGISTERS);
    }
    ds_attach(DS_PEBS, config->buffer, record_size(), capacity_of(config),
              capacity_of(config) - PEBS_RESERVE, drain);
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
