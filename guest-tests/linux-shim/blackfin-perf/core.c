#include "linux-shim/blackfin-perf/core.h"

#include "runtime/print.h"

#include <linux/init.h>

static struct pmu *registered;
static uint32_t disable_depth;

uint32_t kernel_warnings;

bool kernel_warn_on(bool condition, const char *text)
{
    if (condition) {
        kernel_warnings++;
        printf("# WARNING: %s\n", text);
    }
    return condition;
}

bool exchange_bit(uint32_t bit, unsigned long *words, bool value)
{
    unsigned long *word = &words[bit / BITS_PER_LONG];
    unsigned long mask = 1UL << bit % BITS_PER_LONG;
    bool old = (*word & mask) != 0;
    *word = value ? *word | mask : *word & ~mask;
    return old;
}

uint32_t find_first_zero_bit(const unsigned long *words, uint32_t size)
{
    uint32_t bit = 0;
    while (bit < size && (words[bit / BITS_PER_LONG] >> bit % BITS_PER_LONG & 1) != 0) {
        bit++;
    }
    return bit;
}

int perf_pmu_register(struct pmu *pmu, const char *name, int type)
{
    (void)name, (void)type;
    registered = pmu;
    return 0;
}

void perf_pmu_disable(struct pmu *pmu)
{
    if (disable_depth++ == 0) {
        pmu->pmu_disable(pmu);
    }
}

void perf_pmu_enable(struct pmu *pmu)
{
    if (--disable_depth == 0) {
        pmu->pmu_enable(pmu);
    }
}

int perf_init(void)
{
    return driver_initcall();
}

int perf_open(struct perf_event *event, struct perf_event_attr attr)
{
    *event = (struct perf_event){
        .attr = attr, .hw.sample_period = attr.sample_period, .pmu = registered};
    return registered->event_init(event);
}

void perf_schedule_out(struct perf_event *events, uint32_t count)
{
    perf_pmu_disable(registered);
    for (struct perf_event *event = events; event < events + count; event++) {
        if (event->active) {
            registered->del(event, 0);
            event->active = false;
        }
    }
    perf_pmu_enable(registered);
}

int perf_schedule_in(struct perf_event *events, uint32_t count)
{
    int error = 0;
    perf_pmu_disable(registered);
    for (struct perf_event *event = events; error == 0 && event < events + count; event++) {
        error = registered->add(event, PERF_EF_START);
        event->active = error == 0;
    }
    if (error != 0) {
        perf_schedule_out(events, count);
    }
    perf_pmu_enable(registered);
    return error;
}

void perf_stop(struct perf_event *event)
{
    registered->stop(event, PERF_EF_UPDATE);
}

void perf_start(struct perf_event *event)
{
    registered->start(event, PERF_EF_RELOAD);
}

s64 perf_read(struct perf_event *event)
{
    if (event->active) {
        registered->read(event);
    }
    return local64_read(&event->count);
}
