/* Core 2's PMU, which is version 2 of the architectural one: two general and three fixed counters
 * under a global control, with LBR, BTS and PEBS. Merom and Penryn have the same.
 *
 * Chosen: reserved bits do not fault, the bus and reference clocks run at the core's rate, and PEBS
 * works with every event. See docs/machines/core2.md. */
#include "pmu/x86/architectural.h"
#include "pmu/x86/core2_events.h"
#include "pmu/x86/tables.h"

enum { GENERAL_COUNT = 2, FIXED_COUNT = 3 };

/* LBR format 1; PEBS is trap-like and saves the registers. */
enum { CAPABILITIES = 1 | 1 << 6 | 1 << 7 };

static void set_up(struct pmu *pmu, uint32_t counter, struct pmu_setup *setup)
{
    struct event_sum sum;
    if (setup->settings.idle != PMUSIM_IDLE_UNPROGRAMMED) {
        core2_choose_event(setup, &sum);
    }
    pmu_set_up(pmu, counter, setup);
}

static void overflow(struct pmu *pmu, uint32_t counter)
{
    if (architectural_has_pebs(pmu, counter)) {
        pmu_await_count(pmu, counter);
    }
    if (pmu_settings(pmu, counter)->interrupts) {
        architectural_freeze(pmu);
    }
}

static void take_sample(struct pmu *pmu, uint32_t counter)
{
    struct architectural *state = pmu_model_state(pmu);
    store_sample_registers(pmu, &state->debug.store, counter);
    pmu_clear_flags(pmu, 1U << counter);
}

#define COUNTERS GLOBAL_COUNTERS(GENERAL_COUNT, FIXED_COUNT)
#define CLEARABLE (COUNTERS | GLOBAL_BUFFER | GLOBAL_CONDITION_CHANGED)

static const struct pmu_register registers[] = {
    {RDPMC, 0, "PMC0", 0, pmu_read_counter, NULL, 0, 0},
    {RDPMC, 1, "PMC1", 1, pmu_read_counter, NULL, 0, 0},
    {RDPMC, FIXED_RDPMC(0), "FIXED_CTR0", 2, pmu_read_counter, NULL, 0, 0},
    {RDPMC, FIXED_RDPMC(1), "FIXED_CTR1", 3, pmu_read_counter, NULL, 0, 0},
    {RDPMC, FIXED_RDPMC(2), "FIXED_CTR2", 4, pmu_read_counter, NULL, 0, 0},
    {MSR, 0x0C1, "PMC0", 0, pmu_read_counter, select_write_counter, 0, 0},
    {MSR, 0x0C2, "PMC1", 1, pmu_read_counter, select_write_counter, 0, 0},
    {MSR, 0x186, "PERFEVTSEL0", 0, architectural_read_select, architectural_write_select,
     SELECT_RESERVED, 0},
    {MSR, 0x187, "PERFEVTSEL1", 1, architectural_read_select, architectural_write_select,
     SELECT_RESERVED, 0},
    {MSR, 0x309, "FIXED_CTR0", 2, pmu_read_counter, pmu_write_counter, 0, 0},
    {MSR, 0x30A, "FIXED_CTR1", 3, pmu_read_counter, pmu_write_counter, 0, 0},
    {MSR, 0x30B, "FIXED_CTR2", 4, pmu_read_counter, pmu_write_counter, 0, 0},
    {MSR, 0x345, "PERF_CAPABILITIES", CAPABILITIES, pmu_read_constant, NULL, 0, 0},
    {MSR, 0x38D, "FIXED_CTR_CTRL", 0, architectural_read_fixed_control,
     architectural_write_fixed_control, ~UINT64_C(0xBBB), 0},
    {MSR, 0x38E, "PERF_GLOBAL_STATUS", 0, architectural_read_status, NULL, 0, 0},
    {MSR, 0x38F, "PERF_GLOBAL_CTRL", 0, architectural_read_global_control,
     architectural_write_global_control, ~COUNTERS, 0},
    {MSR, 0x390, "PERF_GLOBAL_OVF_CTRL", 0, pmu_read_constant, architectural_clear_status,
     ~CLEARABLE, 0},
    {MSR, 0x3F1, "PEBS_ENABLE", 0, architectural_read_pebs_enable, architectural_write_pebs_enable,
     ~UINT64_C(1), 0},
    DEBUGCTL_REGISTER(0x5FC3),
    BRANCH_REGISTERS(0x40, 0x60, 0),
    BRANCH_REGISTERS(0x40, 0x60, 1),
    BRANCH_REGISTERS(0x40, 0x60, 2),
    BRANCH_REGISTERS(0x40, 0x60, 3),
    END_OF_STACK_REGISTER(0x44),
    END_OF_STACK_REGISTER(0x64),
    TOP_OF_STACK_REGISTER(0x1C9),
    LAST_EXCEPTION_REGISTERS(0x1DD),
    DEBUG_STORE_REGISTERS,
};

static const struct architectural_chip chip = {
    .debug =
        {
            .stack_depth = 4,
            .store_bits = 3 << 6,
            .stop_bit = 1 << 8,
            .skip_kernel_bit = 1 << 9,
            .skip_user_bit = 1 << 10,
            .field_size = 8,
            .has_pebs = true,
            .buffer_interrupt = architectural_buffer_interrupt,
        },
    .version = 2,
    .general_count = GENERAL_COUNT,
    .fixed_count = FIXED_COUNT,
    .fixed_codes = (const uint32_t[]){0xC0, 0x3C, CORE2_REFERENCE_CYCLES},
    .set_up = set_up,
};

const struct pmu_model core2_pmu = {
    .counter_count = GENERAL_COUNT + FIXED_COUNT,
    .counter_width = 40,
    .registers = registers,
    .register_count = PMU_LENGTH(registers),
    .parent = &core2_events,
    .variant = &chip,
    .signal = PMU_SIGNAL_PULSE,
    .state_size = sizeof(struct architectural),
    .reset = architectural_reset,
    .links = architectural_links,
    .overflow = overflow,
    .awaited_count = take_sample,
    DEBUG_HOOKS,
};
