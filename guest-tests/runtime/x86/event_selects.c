/* The PMUs that have an event select for each counter. On a P6 or a Pentium M, the enable bit of
 * EVNTSEL0 runs both counters. On later chips each select has its own, and the global one is the
 * switch. */
#include "runtime/x86/pmu.h"

static const uint16_t p6_codes[COUNTER_EVENT_COUNT] = {
    [COUNT_INSTRUCTIONS] = P6_INST_RETIRED,        [COUNT_CYCLES] = P6_CPU_CLK_UNHALTED,
    [COUNT_BRANCHES] = P6_BR_INST_RETIRED,         [COUNT_TAKEN_BRANCHES] = P6_BR_TAKEN_RETIRED,
    [COUNT_DATA_REFERENCES] = P6_DATA_MEM_REFS,    [COUNT_INTERRUPTS] = P6_HW_INT_RX,
    [COUNT_MISPREDICTS] = P6_BR_MISS_PRED_RETIRED, [COUNT_CACHE_MISSES] = P6_DCU_LINES_IN,
};

static const uint16_t core_2_codes[COUNTER_EVENT_COUNT] = {
    [COUNT_INSTRUCTIONS] = P6_INST_RETIRED,        [COUNT_CYCLES] = CORE2_CYCLES,
    [COUNT_BRANCHES] = P6_BR_INST_RETIRED,         [COUNT_TAKEN_BRANCHES] = CORE2_BR_TAKEN_RETIRED,
    [COUNT_DATA_REFERENCES] = CORE2_L1D_ALL_REF,   [COUNT_INTERRUPTS] = P6_HW_INT_RX,
    [COUNT_MISPREDICTS] = P6_BR_MISS_PRED_RETIRED, [COUNT_CACHE_MISSES] = CORE2_LLC_MISSES,
};

/* Ice Lake cannot count all taken branches, nor each of an instruction's references. */
static const uint16_t ice_lake_codes[COUNTER_EVENT_COUNT] = {
    [COUNT_INSTRUCTIONS] = P6_INST_RETIRED,        [COUNT_CYCLES] = CORE2_CYCLES,
    [COUNT_BRANCHES] = P6_BR_INST_RETIRED,         [COUNT_INTERRUPTS] = ICE_LAKE_HW_INTERRUPTS,
    [COUNT_MISPREDICTS] = P6_BR_MISS_PRED_RETIRED, [COUNT_CACHE_MISSES] = ICE_LAKE_L1D_REPLACEMENT,
};

static const uint16_t zen_4_codes[COUNTER_EVENT_COUNT] = {
    [COUNT_INSTRUCTIONS] = P6_INST_RETIRED,
    [COUNT_CYCLES] = ZEN_CYCLES,
    [COUNT_BRANCHES] = ZEN_BRANCHES,
    [COUNT_TAKEN_BRANCHES] = ZEN_TAKEN_BRANCHES,
    [COUNT_DATA_REFERENCES] = ZEN_DATA_ACCESSES,
    [COUNT_INTERRUPTS] = ZEN_INTERRUPTS,
    [COUNT_MISPREDICTS] = ZEN_MISPREDICTS,
    [COUNT_CACHE_MISSES] = ZEN_DATA_MISSES,
};

static struct x86_switch p6_switch = {MSR_EVNTSEL0, EVNTSEL_EN, 0};
static const struct x86_switch core_2_switch = {MSR_GLOBAL_CTRL, (1 << COUNTER_COUNT) - 1, 0};
static const struct x86_switch zen_4_switch = {MSR_AMD_GLOBAL_CTRL, (1 << COUNTER_COUNT) - 1, 0};

static bool has_every_event(enum counter_event event)
{
    (void)event;
    return true;
}

static uint32_t same_number(uint32_t index)
{
    return index;
}

static uint32_t select_for(uint32_t code, enum counter_levels levels, bool interrupts)
{
    return levels == 0 ? 0
                       : code | ((levels & COUNT_USER) != 0 ? EVNTSEL_USR : 0) |
                             ((levels & COUNT_KERNEL) != 0 ? EVNTSEL_OS : 0) |
                             (interrupts ? EVNTSEL_INT : 0);
}

static void p6_select(uint32_t index, uint32_t select)
{
    if (index == 0) {
        p6_switch.start = select | EVNTSEL_EN;
        p6_switch.stop = select;
    }
    write_msr(MSR_EVNTSEL0 + index, select);
}

static void p6_configure(uint32_t index, enum counter_event event, enum counter_levels levels,
                         bool interrupts)
{
    p6_select(index, select_for(p6_codes[event], levels, interrupts));
}

static const struct x86_switch *p6_prepare_switch(void)
{
    return &p6_switch;
}

static void p6_start(void)
{
    write_msr(MSR_EVNTSEL0, p6_switch.start);
}

static void p6_stop(void)
{
    write_msr(MSR_EVNTSEL0, p6_switch.stop);
}

static void p6_acknowledge(uint32_t index)
{
    (void)index;
}

const struct x86_pmu x86_p6_pmu = {
    .first_counter_msr = MSR_PERFCTR0,
    .has_event = has_every_event,
    .configure = p6_configure,
    .number = same_number,
    .prepare_switch = p6_prepare_switch,
    .start = p6_start,
    .stop = p6_stop,
    .acknowledge = p6_acknowledge,
};

static void core_2_start(void)
{
    write_msr(MSR_GLOBAL_CTRL, core_2_switch.start);
}

static void core_2_stop(void)
{
    write_msr(MSR_GLOBAL_CTRL, core_2_switch.stop);
}

/* The global enable bits may be set at reset. */
static void core_2_select(uint32_t index, uint32_t select)
{
    core_2_stop();
    write_msr(MSR_EVNTSEL0 + index, select != 0 ? select | EVNTSEL_EN : 0);
}

static void core_2_configure(uint32_t index, enum counter_event event, enum counter_levels levels,
                             bool interrupts)
{
    core_2_select(index, select_for(core_2_codes[event], levels, interrupts));
}

static const struct x86_switch *core_2_prepare_switch(void)
{
    return &core_2_switch;
}

static void core_2_acknowledge(uint32_t index)
{
    write_msr(MSR_GLOBAL_OVF_CTRL, 1U << index);
}

const struct x86_pmu x86_core_2_pmu = {
    .first_counter_msr = MSR_PERFCTR0,
    .has_event = has_every_event,
    .configure = core_2_configure,
    .number = same_number,
    .prepare_switch = core_2_prepare_switch,
    .start = core_2_start,
    .stop = core_2_stop,
    .acknowledge = core_2_acknowledge,
};

static bool ice_lake_has_event(enum counter_event event)
{
    return ice_lake_codes[event] != 0;
}

static void ice_lake_configure(uint32_t index, enum counter_event event, enum counter_levels levels,
                               bool interrupts)
{
    core_2_select(index, select_for(ice_lake_codes[event], levels, interrupts));
}

const struct x86_pmu x86_ice_lake_pmu = {
    .first_counter_msr = MSR_PERFCTR0,
    .has_event = ice_lake_has_event,
    .configure = ice_lake_configure,
    .number = same_number,
    .prepare_switch = core_2_prepare_switch,
    .start = core_2_start,
    .stop = core_2_stop,
    .acknowledge = core_2_acknowledge,
};

static void zen_4_start(void)
{
    write_msr(MSR_AMD_GLOBAL_CTRL, zen_4_switch.start);
}

static void zen_4_stop(void)
{
    write_msr(MSR_AMD_GLOBAL_CTRL, zen_4_switch.stop);
}

static void zen_4_select(uint32_t index, uint32_t select)
{
    zen_4_stop();
    write_msr(MSR_AMD_EVNTSEL0 + index, select != 0 ? select | EVNTSEL_EN : 0);
}

static void zen_4_configure(uint32_t index, enum counter_event event, enum counter_levels levels,
                            bool interrupts)
{
    zen_4_select(index, select_for(zen_4_codes[event], levels, interrupts));
}

static const struct x86_switch *zen_4_prepare_switch(void)
{
    return &zen_4_switch;
}

static void zen_4_acknowledge(uint32_t index)
{
    write_msr(MSR_AMD_GLOBAL_CLEAR, 1U << index);
}

const struct x86_pmu x86_zen_4_pmu = {
    .first_counter_msr = MSR_AMD_PERFCTR0,
    .has_event = has_every_event,
    .configure = zen_4_configure,
    .number = same_number,
    .prepare_switch = zen_4_prepare_switch,
    .start = zen_4_start,
    .stop = zen_4_stop,
    .acknowledge = zen_4_acknowledge,
};

void x86_counter_select(uint32_t index, uint32_t select)
{
    counter_release(index);
    (x86_is_architectural()     ? core_2_select
     : x86_chip() == CHIP_ZEN_4 ? zen_4_select
                                : p6_select)(index, select);
}
