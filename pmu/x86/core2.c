/* Core 2's PMU, which is version 2 of the architectural one: two general and three fixed counters
 * under a global control, with LBR, BTS and PEBS. Merom and Penryn have the same.
 *
 * Chosen: reserved bits do not fault, the bus and reference clocks run at the core's rate, and PEBS
 * works with every event. See docs/machines/core2.md. */
#include "pmu/x86/core2_events.h"
#include "pmu/x86/debug.h"
#include "pmu/x86/select.h"
#include "pmu/x86/tables.h"

/* The fixed counters are numbered after the general ones. */
enum { GENERAL_COUNT = 2, FIXED_COUNT = 3, PEBS_COUNTER = 0 };

/* A fixed counter's field in FIXED_CTR_CTRL. */
enum { FIXED_OS = 1 << 0, FIXED_USR = 1 << 1, FIXED_PMI = 1 << 3, FIXED_FIELD_BITS = 4 };

enum { DEBUGCTL_FREEZE_LBR = 1 << 11, DEBUGCTL_FREEZE_COUNTERS = 1 << 12 };

/* LBR format 1; PEBS is trap-like and saves the registers. */
enum { CAPABILITIES = 1 | 1 << 6 | 1 << 7 };

/* The layout of the three global registers. */
enum { GLOBAL_GENERAL = 0x3, GLOBAL_FIXED_SHIFT = 32 };
#define GLOBAL_COUNTERS (UINT64_C(0x7) << GLOBAL_FIXED_SHIFT | GLOBAL_GENERAL)
#define GLOBAL_BUFFER (UINT64_C(1) << 62)
#define GLOBAL_CONDITION_CHANGED (UINT64_C(1) << 63)

struct core2 {
    struct debug debug;
    uint32_t selects[GENERAL_COUNT];
    uint32_t fixed_control;
    uint32_t enabled; /* GLOBAL_CTRL, with a bit for each counter */
    bool buffer_flag;
    bool pebs_enabled;
};

static struct core2 *core2_of(struct pmu *pmu)
{
    return pmu_model_state(pmu);
}

static uint64_t to_global(uint32_t counters)
{
    return (uint64_t)(counters >> GENERAL_COUNT) << GLOBAL_FIXED_SHIFT |
           (counters & GLOBAL_GENERAL);
}

static uint32_t from_global(uint64_t value)
{
    value &= GLOBAL_COUNTERS;
    return (uint32_t)(value >> GLOBAL_FIXED_SHIFT << GENERAL_COUNT | (value & GLOBAL_GENERAL));
}

static struct pmu_setup decode_general(uint32_t select)
{
    struct pmu_setup setup = select_decode(select);
    select_require(&setup, (select & SELECT_EN) != 0);
    return setup;
}

static struct pmu_setup decode_fixed(uint32_t control, uint32_t fixed)
{
    static const uint32_t codes[FIXED_COUNT] = {0xC0, 0x3C, CORE2_REFERENCE_CYCLES};
    uint32_t field = control >> fixed * FIXED_FIELD_BITS;
    uint32_t select = ((field & FIXED_OS) != 0 ? SELECT_OS : 0) |
                      ((field & FIXED_USR) != 0 ? SELECT_USR : 0) |
                      ((field & FIXED_PMI) != 0 ? SELECT_INT : 0);
    return select_decode(select != 0 ? select | codes[fixed] : 0);
}

static void apply(struct pmu *pmu, uint32_t counter)
{
    const struct core2 *core2 = core2_of(pmu);
    struct pmu_setup setup = counter < GENERAL_COUNT
                                 ? decode_general(core2->selects[counter])
                                 : decode_fixed(core2->fixed_control, counter - GENERAL_COUNT);
    select_require(&setup, (core2->enabled >> counter & 1) != 0);
    setup.settings.has_flag = true;
    core2_choose_event(&setup);
    pmu_set_up(pmu, counter, &setup);
}

static void links(struct pmu *pmu, uint32_t counter, struct pmusim_chain *chain)
{
    const struct core2 *core2 = core2_of(pmu);
    if (counter < GENERAL_COUNT) {
        select_links(core2->selects[counter], 0x186 + counter, chain);
        LINK(chain, ENABLE, NEEDS_SET(core2->selects[counter], SELECT_EN),
             .address = 0x186 + counter, .field = "EN",
             .remedy = "set bit 22 of its own event select");
        LINK(chain, COUNT, HOLDS(0, 0), .address = 0xC1 + counter);
    } else {
        uint32_t shift = (counter - GENERAL_COUNT) * FIXED_FIELD_BITS;
        LINK(chain, LEVEL,
             NEEDS_SET(core2->fixed_control, (uint32_t)(FIXED_OS | FIXED_USR) << shift),
             .name = "FIXED_CTR_CTRL",
             .remedy = "set the lower bit for ring 0, the higher for the others, or both");
        LINK(chain, COUNT, HOLDS(0, 0), .address = 0x309 + counter - GENERAL_COUNT);
        LINK(chain, INTERRUPT, NEEDS_SET(core2->fixed_control, (uint32_t)FIXED_PMI << shift),
             .name = "FIXED_CTR_CTRL", .field = "PMI");
    }
    uint64_t bit = to_global(1U << counter);
    LINK(chain, ENABLE, NEEDS_SET(to_global(core2->enabled), bit), .name = "PERF_GLOBAL_CTRL",
         .remedy =
             "set it in MSR 0x38F: bits 1:0 are for the general counters, 34:32 for the fixed");
    LINK(chain, FLAG, NEEDS_CLEAR(to_global(pmu_flags(pmu)), bit), .name = "PERF_GLOBAL_OVF_CTRL",
         .alias = "PERF_GLOBAL_STATUS", .remedy = "the handler must write that bit to MSR 0x390");
}

static void apply_from(struct pmu *pmu, uint32_t first)
{
    for (uint32_t counter = first; counter < pmu_counter_count(pmu); counter++) {
        apply(pmu, counter);
    }
}

static void reset(struct pmu *pmu)
{
    debug_reset(pmu);
    core2_of(pmu)->enabled = GLOBAL_GENERAL; /* so a driver for version 1 works */
    apply_from(pmu, 0);
}

static uint64_t read_select(struct pmu *pmu, uint32_t counter)
{
    return core2_of(pmu)->selects[counter];
}

static void write_select(struct pmu *pmu, uint32_t counter, uint64_t value)
{
    core2_of(pmu)->selects[counter] = (uint32_t)value;
    apply(pmu, counter);
}

static uint64_t read_fixed_control(struct pmu *pmu, uint32_t index)
{
    (void)index;
    return core2_of(pmu)->fixed_control;
}

static void write_fixed_control(struct pmu *pmu, uint32_t index, uint64_t value)
{
    (void)index;
    core2_of(pmu)->fixed_control = (uint32_t)value;
    apply_from(pmu, GENERAL_COUNT);
}

static uint64_t read_global_control(struct pmu *pmu, uint32_t index)
{
    (void)index;
    return to_global(core2_of(pmu)->enabled);
}

static void write_global_control(struct pmu *pmu, uint32_t index, uint64_t value)
{
    (void)index;
    core2_of(pmu)->enabled = from_global(value);
    apply_from(pmu, 0);
}

static uint64_t read_status(struct pmu *pmu, uint32_t index)
{
    (void)index;
    return to_global(pmu_flags(pmu)) | (core2_of(pmu)->buffer_flag ? GLOBAL_BUFFER : 0);
}

static void clear_status(struct pmu *pmu, uint32_t index, uint64_t value)
{
    (void)index;
    pmu_clear_flags(pmu, from_global(value));
    if ((value & GLOBAL_BUFFER) != 0) {
        core2_of(pmu)->buffer_flag = false;
    }
}

static uint64_t read_pebs_enable(struct pmu *pmu, uint32_t index)
{
    (void)index;
    return core2_of(pmu)->pebs_enabled;
}

static void write_pebs_enable(struct pmu *pmu, uint32_t index, uint64_t value)
{
    (void)index;
    struct core2 *core2 = core2_of(pmu);
    core2->pebs_enabled = value != 0;
    store_begin(&core2->debug.store, STORE_PEBS);
    if (!core2->pebs_enabled) {
        pmu_end_wait(pmu, PEBS_COUNTER);
    }
}

/* Version 2 freezes by clearing the enable bits, which the handler has to set again. */
static void freeze(struct pmu *pmu)
{
    uint32_t control = core2_of(pmu)->debug.control;
    if ((control & DEBUGCTL_FREEZE_LBR) != 0) {
        debug_write_control(pmu, 0, control & ~(uint32_t)DEBUGCTL_LBR);
    }
    if ((control & DEBUGCTL_FREEZE_COUNTERS) != 0) {
        write_global_control(pmu, 0, 0);
    }
}

static void overflow(struct pmu *pmu, uint32_t counter)
{
    if (counter == PEBS_COUNTER && core2_of(pmu)->pebs_enabled) {
        pmu_await_count(pmu, counter);
    }
    if (pmu_settings(pmu, counter)->interrupts) {
        freeze(pmu);
    }
}

static void take_sample(struct pmu *pmu, uint32_t counter)
{
    store_sample(pmu, &core2_of(pmu)->debug.store, counter);
    pmu_clear_flags(pmu, 1U << counter);
}

static void buffer_interrupt(struct pmu *pmu)
{
    core2_of(pmu)->buffer_flag = true;
    freeze(pmu);
}

#define FIXED_RDPMC(fixed) (1U << 30 | (fixed))
#define CLEARABLE (GLOBAL_COUNTERS | GLOBAL_BUFFER | GLOBAL_CONDITION_CHANGED)

/* clang-format off */
#define BRANCH_REGISTERS(slot)                                                                     \
    {MSR, 0x40 + (slot), "LASTBRANCH_" #slot "_FROM_IP", slot, debug_read_from, debug_write_from,  \
     0, 0},                                                                                        \
    {MSR, 0x60 + (slot), "LASTBRANCH_" #slot "_TO_IP", slot, debug_read_to, debug_write_to, 0, 0}
/* clang-format on */

static const struct pmu_register registers[] = {
    {RDPMC, 0, "PMC0", 0, pmu_read_counter, NULL, 0, 0},
    {RDPMC, 1, "PMC1", 1, pmu_read_counter, NULL, 0, 0},
    {RDPMC, FIXED_RDPMC(0), "FIXED_CTR0", 2, pmu_read_counter, NULL, 0, 0},
    {RDPMC, FIXED_RDPMC(1), "FIXED_CTR1", 3, pmu_read_counter, NULL, 0, 0},
    {RDPMC, FIXED_RDPMC(2), "FIXED_CTR2", 4, pmu_read_counter, NULL, 0, 0},
    {MSR, 0x0C1, "PMC0", 0, pmu_read_counter, select_write_counter, 0, 0},
    {MSR, 0x0C2, "PMC1", 1, pmu_read_counter, select_write_counter, 0, 0},
    {MSR, 0x186, "PERFEVTSEL0", 0, read_select, write_select, SELECT_RESERVED, 0},
    {MSR, 0x187, "PERFEVTSEL1", 1, read_select, write_select, SELECT_RESERVED, 0},
    {MSR, 0x309, "FIXED_CTR0", 2, pmu_read_counter, pmu_write_counter, 0, 0},
    {MSR, 0x30A, "FIXED_CTR1", 3, pmu_read_counter, pmu_write_counter, 0, 0},
    {MSR, 0x30B, "FIXED_CTR2", 4, pmu_read_counter, pmu_write_counter, 0, 0},
    {MSR, 0x345, "PERF_CAPABILITIES", CAPABILITIES, pmu_read_constant, NULL, 0, 0},
    {MSR, 0x38D, "FIXED_CTR_CTRL", 0, read_fixed_control, write_fixed_control, ~UINT64_C(0xBBB), 0},
    {MSR, 0x38E, "PERF_GLOBAL_STATUS", 0, read_status, NULL, 0, 0},
    {MSR, 0x38F, "PERF_GLOBAL_CTRL", 0, read_global_control, write_global_control, ~GLOBAL_COUNTERS,
     0},
    {MSR, 0x390, "PERF_GLOBAL_OVF_CTRL", 0, pmu_read_constant, clear_status, ~CLEARABLE, 0},
    {MSR, 0x3F1, "PEBS_ENABLE", 0, read_pebs_enable, write_pebs_enable, ~UINT64_C(1), 0},
    DEBUGCTL_REGISTER(0x5FC3),
    BRANCH_REGISTERS(0),
    BRANCH_REGISTERS(1),
    BRANCH_REGISTERS(2),
    BRANCH_REGISTERS(3),
    END_OF_STACK_REGISTER(0x44),
    END_OF_STACK_REGISTER(0x64),
    TOP_OF_STACK_REGISTER(0x1C9),
    LAST_EXCEPTION_REGISTERS(0x1DD),
    DEBUG_STORE_REGISTERS,
};

static const struct debug_chip chip = {
    .stack_depth = 4,
    .store_bits = 3 << 6,
    .stop_bit = 1 << 8,
    .skip_kernel_bit = 1 << 9,
    .skip_user_bit = 1 << 10,
    .field_size = 8,
    .has_pebs = true,
    .buffer_interrupt = buffer_interrupt,
};

const struct pmu_model core2_pmu = {
    .counter_count = GENERAL_COUNT + FIXED_COUNT,
    .counter_width = 40,
    .registers = registers,
    .register_count = PMU_LENGTH(registers),
    .parent = &core2_events,
    .variant = &chip,
    .signal = PMU_SIGNAL_PULSE,
    .state_size = sizeof(struct core2),
    .reset = reset,
    .links = links,
    .overflow = overflow,
    .awaited_count = take_sample,
    DEBUG_HOOKS,
};
