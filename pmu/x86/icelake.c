/* The PMU of Ice Lake's server part, which is version 5 of the architectural one: eight general and
 * four fixed counters of 48 bits, top-down metrics, adaptive PEBS, 32 last branch records and BTS.
 *
 * Left out: transactions, Processor Trace, FRONTEND_RETIRED and the uncore. Chosen: every load is
 * tagged for its latency, and PEBS works with every event. See docs/machines/icelake.md. */
#include "pmu/x86/adaptive_pebs.h"
#include "pmu/x86/icelake_events.h"
#include "pmu/x86/tables.h"
#include "pmu/x86/topdown.h"

enum {
    GENERAL_COUNT = ICELAKE_GENERAL_COUNTERS,
    FIXED_COUNT = 4,
    INSTRUCTIONS_COUNTER = GENERAL_COUNT,
    SLOTS_COUNTER = GENERAL_COUNT + 3,
    WIDTH = 48,
};

/* LBR format 5; PEBS format 4, trap-like, with the registers and adaptive; full-width writes; and
 * PERF_METRICS. */
enum { CAPABILITIES = 5 | 1 << 6 | 1 << 7 | 4 << 8 | 1 << 13 | 1 << 14 | 1 << 15 };

enum { SELECT_ANY_THREAD = 1 << 21, FIXED_ANY_THREAD = 0x4444, FIXED_ADAPTIVE_SHIFT = 32 };
#define SELECT_ADAPTIVE (UINT64_C(1) << 34)
#define GLOBAL_METRICS (UINT64_C(1) << 48)

struct icelake {
    struct architectural architectural;
    struct icelake_extras extras;
    struct topdown topdown;
    uint32_t pebs_groups;
    uint32_t pebs_frontend;
    uint32_t samples_due; /* a bit for each counter, within pmu_advance */
};

static struct icelake *icelake_of(struct pmu *pmu)
{
    return pmu_model_state(pmu);
}

static void set_up_topdown(struct pmu *pmu)
{
    topdown_set_up(pmu, SLOTS_COUNTER,
                   (icelake_of(pmu)->architectural.global_control & GLOBAL_METRICS) != 0);
}

static void set_up(struct pmu *pmu, uint32_t counter, struct pmu_setup *setup)
{
    struct event_sum sum;
    if (setup->settings.idle != PMUSIM_IDLE_UNPROGRAMMED) {
        icelake_choose_event(setup, &icelake_of(pmu)->extras, &sum);
    }
    pmu_set_up(pmu, counter, setup);
    if (counter == SLOTS_COUNTER) {
        set_up_topdown(pmu);
    }
}

static void links(struct pmu *pmu, uint32_t counter, struct pmusim_chain *chain)
{
    if (counter <= SLOTS_COUNTER) {
        architectural_links(pmu, counter, chain);
        return;
    }
    const struct architectural *state = &icelake_of(pmu)->architectural;
    LINK(chain, ENABLE,
         NEEDS(pmu_settings(pmu, SLOTS_COUNTER)->idle == PMUSIM_IDLE_NONE, state->fixed_control, 0),
         .name = "FIXED_CTR_CTRL", .cause = "FIXED_CTR3 is not counting slots",
         .remedy = "start it");
    LINK(chain, ENABLE, NEEDS_SET(state->global_control, GLOBAL_METRICS),
         .name = "PERF_GLOBAL_CTRL", .field = "EN_PERF_METRICS");
    LINK(chain, COUNT, HOLDS(0, 0), .name = "PERF_METRICS");
    LINK(chain, INTERRUPT, NEEDS(false, 0, 0), .name = "PERF_METRICS",
         .cause = "PERF_METRICS never interrupts", .remedy = "sample FIXED_CTR3");
}

static void write_global_control(struct pmu *pmu, uint32_t index, uint64_t value)
{
    architectural_write_global_control(pmu, index, value);
    set_up_topdown(pmu);
}

static uint64_t read_metrics(struct pmu *pmu, uint32_t index)
{
    (void)index;
    return topdown_read(pmu, &icelake_of(pmu)->topdown, SLOTS_COUNTER);
}

static void write_metrics(struct pmu *pmu, uint32_t index, uint64_t value)
{
    (void)index;
    topdown_write(pmu, &icelake_of(pmu)->topdown, SLOTS_COUNTER, (uint32_t)value);
}

static void write_fixed(struct pmu *pmu, uint32_t counter, uint64_t value)
{
    uint64_t metrics = counter == SLOTS_COUNTER ? read_metrics(pmu, 0) : 0;
    pmu_write_counter(pmu, counter, value);
    if (counter == SLOTS_COUNTER) {
        write_metrics(pmu, 0, metrics);
    }
}

static uint64_t read_response(struct pmu *pmu, uint32_t index)
{
    return icelake_of(pmu)->extras.responses[index];
}

static void write_response(struct pmu *pmu, uint32_t index, uint64_t value)
{
    icelake_of(pmu)->extras.responses[index] = value;
    architectural_apply(pmu);
}

static uint64_t read_load_latency(struct pmu *pmu, uint32_t index)
{
    (void)index;
    return icelake_of(pmu)->extras.load_latency;
}

static void write_load_latency(struct pmu *pmu, uint32_t index, uint64_t value)
{
    (void)index;
    icelake_of(pmu)->extras.load_latency = (uint32_t)value;
    architectural_apply(pmu);
}

static uint64_t read_groups(struct pmu *pmu, uint32_t index)
{
    (void)index;
    return icelake_of(pmu)->pebs_groups;
}

static void write_groups(struct pmu *pmu, uint32_t index, uint64_t value)
{
    (void)index;
    icelake_of(pmu)->pebs_groups = (uint32_t)value;
}

static uint64_t read_frontend(struct pmu *pmu, uint32_t index)
{
    (void)index;
    return icelake_of(pmu)->pebs_frontend;
}

static void write_frontend(struct pmu *pmu, uint32_t index, uint64_t value)
{
    (void)index;
    icelake_of(pmu)->pebs_frontend = (uint32_t)value;
}

/* Precise sampling. */

static void make_sample_due(struct pmu *pmu, uint32_t counter)
{
    icelake_of(pmu)->samples_due |= 1U << counter;
}

/* Only the fixed counter of instructions has the precise distribution that samples the overflow
 * itself. The others sample the event after it. */
static void overflow(struct pmu *pmu, uint32_t counter)
{
    if (architectural_has_pebs(pmu, counter) && counter == INSTRUCTIONS_COUNTER) {
        pmu_sample_overflow(pmu, counter);
        make_sample_due(pmu, counter);
    } else if (architectural_has_pebs(pmu, counter)) {
        pmu_await_count(pmu, counter);
    }
    if (pmu_settings(pmu, counter)->interrupts) {
        architectural_freeze(pmu);
    }
}

static uint32_t adaptive_counters(const struct architectural *state)
{
    uint32_t counters = 0;
    for (uint32_t i = 0; i < GENERAL_COUNT; i++) {
        counters |= (uint32_t)((state->selects[i] & SELECT_ADAPTIVE) != 0) << i;
    }
    for (uint32_t i = 0; i < FIXED_COUNT; i++) {
        counters |=
            (uint32_t)(state->fixed_control >> (FIXED_ADAPTIVE_SHIFT + i * FIXED_FIELD_BITS) & 1)
            << (GENERAL_COUNT + i);
    }
    return counters;
}

/* The counters that sample one instruction share a record, if they ask for the same groups. */
static void take_samples(struct pmu *pmu, uint32_t due)
{
    struct icelake *icelake = icelake_of(pmu);
    uint32_t adaptive = due & adaptive_counters(&icelake->architectural);
    if (adaptive != 0) {
        adaptive_pebs_write(pmu, adaptive, icelake->pebs_groups);
    }
    if (adaptive != due) {
        adaptive_pebs_write(pmu, due & ~adaptive, 0);
    }
    for (uint32_t rest = due; rest != 0; rest &= rest - 1) {
        uint32_t counter = (uint32_t)__builtin_ctz(rest);
        store_reload(pmu, &icelake->architectural.debug.store, counter, counter);
    }
    pmu_clear_flags(pmu, due);
}

static void advance(struct pmu *pmu)
{
    uint32_t due = icelake_of(pmu)->samples_due;
    if (due != 0) {
        icelake_of(pmu)->samples_due = 0;
        take_samples(pmu, due);
    }
    debug_advance(pmu);
}

static void budget(const void *model_state, struct pmusim_budget *budget)
{
    const struct icelake *icelake = model_state;
    debug_budget(model_state, budget);
    budget->describes_last = icelake->architectural.pebs_enable != 0;
    if (budget->describes_last && (icelake->pebs_groups & PEBS_MEMORY) != 0) {
        budget->wanted |= OF(LOAD_MISSES);
    }
}

#define ALL_BUT(bits) (~(uint64_t)(bits))
#define TOO_WIDE (UINT64_MAX << WIDTH)
#define COUNTERS GLOBAL_COUNTERS(GENERAL_COUNT, FIXED_COUNT)

/* Bits 55, 60 and 61 are for Processor Trace, enclaves and the uncore. */
#define STATUS_BITS (COUNTERS | GLOBAL_METRICS | UINT64_C(0x7C8) << 52)

/* clang-format off */
#define GENERAL(n)                                                                                 \
    {RDPMC, n, "PMC" #n, n, pmu_read_counter, NULL, 0, 0},                                         \
    {MSR, 0xC1 + (n), "PMC" #n, n, pmu_read_counter, select_write_counter, 0, 0},                  \
    {MSR, MSR_FULL_WIDTH_PMC0 + (n), "A_PMC" #n, n, pmu_read_counter, pmu_write_counter, 0,        \
     TOO_WIDE},                                                                                    \
    {MSR, 0x186 + (n), "PERFEVTSEL" #n, n, architectural_read_select, architectural_write_select,  \
     SELECT_ANY_THREAD, ALL_BUT(SELECT_ADAPTIVE | UINT32_MAX)}
#define FIXED(n)                                                                                   \
    {RDPMC, FIXED_RDPMC(n), "FIXED_CTR" #n, GENERAL_COUNT + (n), pmu_read_counter, NULL, 0, 0},    \
    {MSR, 0x309 + (n), "FIXED_CTR" #n, GENERAL_COUNT + (n), pmu_read_counter, write_fixed, 0,      \
     TOO_WIDE}
#define BRANCH(slot)                                                                               \
    BRANCH_REGISTERS(0x680, 0x6C0, slot),                                                          \
    {MSR, 0xDC0 + (slot), "LBR_INFO_" #slot, slot, lbr_read_info, lbr_write_info, 0, 0}

static const struct pmu_register registers[] = {
    {MSR, 0x38F, "PERF_GLOBAL_CTRL", 0, architectural_read_global_control, write_global_control, 0,
     ALL_BUT(COUNTERS | GLOBAL_METRICS)},
    {MSR, 0x38E, "PERF_GLOBAL_STATUS", 0, architectural_read_status, NULL, 0, 0},
    {MSR, 0x390, "PERF_GLOBAL_STATUS_RESET", 0, pmu_read_constant, architectural_clear_status, 0,
     ALL_BUT(STATUS_BITS | GLOBAL_CONDITION_CHANGED)},
    {MSR, 0x391, "PERF_GLOBAL_STATUS_SET", 0, pmu_read_constant, architectural_set_status, 0,
     ALL_BUT(STATUS_BITS)},
    {MSR, 0x392, "PERF_GLOBAL_INUSE", 0, architectural_read_in_use, NULL, 0, 0},
    {MSR, 0x345, "PERF_CAPABILITIES", CAPABILITIES, pmu_read_constant, NULL, 0, 0},
    {MSR, 0x38D, "FIXED_CTR_CTRL", 0, architectural_read_fixed_control,
     architectural_write_fixed_control, FIXED_ANY_THREAD, ALL_BUT(0x11110000FFFF)},
    FIXED(0), FIXED(1), FIXED(2), FIXED(3),
    {RDPMC, 1U << 29, "PERF_METRICS", 0, read_metrics, NULL, 0, 0},
    {MSR, 0x329, "PERF_METRICS", 0, read_metrics, write_metrics, 0, ALL_BUT(UINT32_MAX)},
    GENERAL(0), GENERAL(1), GENERAL(2), GENERAL(3), GENERAL(4), GENERAL(5), GENERAL(6), GENERAL(7),
    {MSR, 0x1A6, "OFFCORE_RSP_0", 0, read_response, write_response, 0, ALL_BUT(0x3FFFFFBFFF)},
    {MSR, 0x1A7, "OFFCORE_RSP_1", 1, read_response, write_response, 0, ALL_BUT(0x3FFFFFBFFF)},
    {MSR, 0x3F1, "PEBS_ENABLE", 0, architectural_read_pebs_enable, architectural_write_pebs_enable,
     0, ALL_BUT(COUNTERS)},
    {MSR, 0x3F2, "PEBS_DATA_CFG", 0, read_groups, write_groups, 0, ALL_BUT(0xFF00000F)},
    {MSR, 0x3F6, "PEBS_LD_LAT", 0, read_load_latency, write_load_latency, 0, ALL_BUT(0xFFFF)},
    {MSR, 0x3F7, "PEBS_FRONTEND", 0, read_frontend, write_frontend, 0, ALL_BUT(0x7FFF17)},
    {MSR, 0x1D9, "DebugCtl", 0, debug_read_control, debug_write_control, 0, ALL_BUT(0x7FC3)},
    {MSR, 0x1C8, "LBR_SELECT", 0, lbr_read_select, lbr_write_select, 0, ALL_BUT(0x3FF)},
    TOP_OF_STACK_REGISTER(0x1C9),
    LAST_EXCEPTION_REGISTERS(0x1DD),
    DEBUG_STORE_REGISTERS,
    BRANCH(0), BRANCH(1), BRANCH(2), BRANCH(3), BRANCH(4), BRANCH(5), BRANCH(6), BRANCH(7),
    BRANCH(8), BRANCH(9), BRANCH(10), BRANCH(11), BRANCH(12), BRANCH(13), BRANCH(14), BRANCH(15),
    BRANCH(16), BRANCH(17), BRANCH(18), BRANCH(19), BRANCH(20), BRANCH(21), BRANCH(22), BRANCH(23),
    BRANCH(24), BRANCH(25), BRANCH(26), BRANCH(27), BRANCH(28), BRANCH(29), BRANCH(30), BRANCH(31),
    END_OF_STACK_REGISTER(0x6A0),
};
/* clang-format on */

static const struct architectural_chip chip = {
    .debug =
        {
            .stack_depth = 32,
            .store_bits = 3 << 6,
            .stop_bit = 1 << 8,
            .skip_kernel_bit = 1 << 9,
            .skip_user_bit = 1 << 10,
            .field_size = 8,
            .has_branch_info = true,
            .has_pebs = true,
            .buffer_interrupt = architectural_buffer_interrupt,
        },
    .version = 5,
    .general_count = GENERAL_COUNT,
    .fixed_count = FIXED_COUNT,
    .fixed_codes = (const uint32_t[]){0x100, 0x200, 0x300, 0x400},
    .set_up = set_up,
};

const struct pmu_model icelake_pmu = {
    .counter_count = GENERAL_COUNT + FIXED_COUNT + TOPDOWN_SHARES,
    .counter_width = WIDTH,
    .registers = registers,
    .register_count = PMU_LENGTH(registers),
    .parent = &icelake_events,
    .variant = &chip,
    .signal = PMU_SIGNAL_PULSE,
    .state_size = sizeof(struct icelake),
    .reset = architectural_reset,
    .links = links,
    .overflow = overflow,
    .awaited_count = make_sample_due,
    .budget = budget,
    .branch = debug_branch,
    .advance = advance,
    .debug_trap = debug_trap,
};
