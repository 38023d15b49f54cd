/* NetBurst's PMU. An event is chosen in an ESCR, which is wired to only a few of the 18 counters.
 * ESCRs come in pairs, so each portable counter takes one of the pair and a counter of its own.
 *
 * Counters start and stop through the ESCR's privilege bits. The CCCR's enable bit shares a
 * register with the overflow flag, so a write to it could drop an overflow. */
#include "runtime/x86/pmu.h"

enum {
    BSU_ESCR0 = 0x3A0,
    FSB_ESCR0 = 0x3A2,
    CRU_ESCR0 = 0x3B8,
    CRU_ESCR2 = 0x3CC,

    BPU_COUNTER0 = 0,
    IQ_COUNTER0 = 12,
};

static const struct route {
    uint32_t event;
    uint16_t escr;   /* the first of the pair */
    uint8_t select;  /* the CCCR's name for it */
    uint8_t counter; /* one that it feeds; the second of the pair feeds the next but one */
} routes[COUNTER_EVENT_COUNT] = {
    [COUNT_INSTRUCTIONS] = {ESCR_EVENT(0x02, 0x3), CRU_ESCR0, 4, IQ_COUNTER0},
    [COUNT_CYCLES] = {ESCR_EVENT(0x13, 0x1), FSB_ESCR0, 6, BPU_COUNTER0},
    [COUNT_BRANCHES] = {ESCR_EVENT(0x06, 0xF), CRU_ESCR2, 5, IQ_COUNTER0},
    [COUNT_TAKEN_BRANCHES] = {ESCR_EVENT(0x06, 0xC), CRU_ESCR2, 5, IQ_COUNTER0},
    [COUNT_MISPREDICTS] = {ESCR_EVENT(0x03, 0x1), CRU_ESCR0, 4, IQ_COUNTER0},
    [COUNT_CACHE_MISSES] = {ESCR_EVENT(0x0C, 0x700), BSU_ESCR0, 7, BPU_COUNTER0},
};

static struct {
    uint32_t number;
    enum counter_levels levels;
    struct x86_switch escr;
} counters[COUNTER_COUNT];

static bool has_event(enum counter_event event)
{
    return routes[event].escr != 0;
}

static uint32_t number(uint32_t index)
{
    return counters[index].number;
}

static void configure(uint32_t index, enum counter_event event, enum counter_levels levels,
                      bool interrupts)
{
    const struct route *route = &routes[event];
    if (counters[index].levels != 0) {
        write_msr(MSR_P4_CCCR0 + counters[index].number, 0);
    }
    uint32_t level_bits =
        ((levels & COUNT_USER) != 0 ? ESCR_USR : 0) | ((levels & COUNT_KERNEL) != 0 ? ESCR_OS : 0);
    counters[index].number = route->counter + 2 * index;
    counters[index].levels = levels;
    counters[index].escr =
        (struct x86_switch){route->escr + index, route->event | level_bits, route->event};
    if (levels != 0) {
        write_msr(counters[index].escr.msr, counters[index].escr.stop);
        write_msr(MSR_P4_CCCR0 + counters[index].number,
                  CCCR_ENABLE | CCCR_ESCR((uint32_t)route->select) | CCCR_ANY_THREAD |
                      (interrupts ? CCCR_INTERRUPT : 0));
    }
}

/* There is no common switch. Starting and stopping take the same path, so that two counters cover
 * equal stretches of it. */
__attribute__((noinline)) static void write_escrs(uint32_t kept_bits)
{
#pragma clang loop unroll(full)
    for (uint32_t index = 0; index < COUNTER_COUNT; index++) {
        if (counters[index].levels != 0) {
            write_msr(counters[index].escr.msr, counters[index].escr.start & kept_bits);
        }
    }
}

static void start(void)
{
    write_escrs(UINT32_MAX);
}

static void stop(void)
{
    write_escrs(~(uint32_t)(ESCR_USR | ESCR_OS));
}

static const struct x86_switch *prepare_switch(void)
{
    uint32_t last = (counters[1].levels & COUNT_KERNEL) != 0;
    if (counters[1 - last].levels != 0) {
        write_msr(counters[1 - last].escr.msr, counters[1 - last].escr.start);
    }
    return &counters[last].escr;
}

static void acknowledge(uint32_t index)
{
    change_msr(MSR_P4_CCCR0 + counters[index].number, CCCR_OVERFLOW, false);
}

const struct x86_pmu x86_netburst_pmu = {
    .interrupt_lag = 1,
    .first_counter_msr = MSR_P4_COUNTER0,
    .has_event = has_event,
    .configure = configure,
    .number = number,
    .prepare_switch = prepare_switch,
    .start = start,
    .stop = stop,
    .acknowledge = acknowledge,
};
