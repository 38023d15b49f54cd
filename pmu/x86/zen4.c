/* Zen 4's core PMU: six counters of 48 bits under PerfMonV2's global control, which can be merged
 * in pairs; LbrExtV2's 16 last branch records; and instruction-based sampling.
 *
 * Left out: the counters of L3, the data fabric and the memory controllers. Chosen: reserved bits
 * do not fault. See docs/machines/zen4.md. */
#include "pmu/x86/debug.h"
#include "pmu/x86/ibs.h"
#include "pmu/x86/select.h"
#include "pmu/x86/tables.h"
#include "pmu/x86/zen4_events.h"

enum {
    COUNTER_COUNT = IBS_FIRST_COUNTER,
    COUNTERS = (1 << COUNTER_COUNT) - 1,
    WIDTH = 48,
    DEPTH = 16
};
enum { FLOPS_EVENT = 0x03, MERGE_EVENT = 0xF00FF };

#define MSR_SELECT0 0xC0010200U
#define SELECT_EVENT_HIGH (UINT64_C(0xF) << 32)
#define SELECT_GUEST_ONLY (UINT64_C(1) << 40)
#define SELECT_HOST_ONLY (UINT64_C(1) << 41)
#define SELECT_DEFINED (0xFFD7FFFF | SELECT_EVENT_HIGH | SELECT_GUEST_ONLY | SELECT_HOST_ONLY)
#define LOW_BITS ((UINT64_C(1) << WIDTH) - 1)
#define FROZEN (GLOBAL_LBR_FROZEN | GLOBAL_COUNTERS_FROZEN)

struct zen4 {
    struct debug debug;
    struct ibs ibs;
    uint64_t selects[COUNTER_COUNT];
    uint64_t global_control;
    uint64_t frozen; /* its bits of the global status */
};

static struct zen4 *zen4_of(struct pmu *pmu)
{
    return pmu_model_state(pmu);
}

static uint32_t code_of(uint64_t select)
{
    return (uint32_t)((select & SELECT_EVENT_HIGH) >> 16 | (select & SELECT_EVENT));
}

/* Whether the counter is either half of a pair, of which the odd one has the Merge event. */
static bool is_merged(const struct zen4 *zen4, uint32_t counter)
{
    uint64_t select = zen4->selects[counter | 1];
    return event_number(code_of(select)) == MERGE_EVENT && (select & SELECT_EN) != 0;
}

static bool is_for_guests(uint64_t select)
{
    return (select & (SELECT_GUEST_ONLY | SELECT_HOST_ONLY)) == SELECT_GUEST_ONLY;
}

static void apply(struct pmu *pmu, uint32_t counter)
{
    const struct zen4 *zen4 = zen4_of(pmu);
    uint64_t select = zen4->selects[counter];
    if (counter % 2 != 0 && event_number(code_of(select)) == MERGE_EVENT) {
        select = 0;
    }
    struct event_sum sum;
    struct pmu_setup setup = select_decode((uint32_t)select);
    setup.settings.event_code = code_of(select);
    setup.settings.has_flag = true;
    setup.settings.width = counter % 2 == 0 && is_merged(zen4, counter) ? 64 : WIDTH;
    select_require(&setup, (select & SELECT_EN) != 0 && !is_for_guests(select) &&
                               (zen4->global_control >> counter & 1) != 0 &&
                               (zen4->frozen & GLOBAL_COUNTERS_FROZEN) == 0);
    if (setup.settings.idle != PMUSIM_IDLE_UNPROGRAMMED) {
        zen4_choose_event(&setup, &sum);
    }
    pmu_set_up(pmu, counter, &setup);
}

static void apply_all(struct pmu *pmu)
{
    for (uint32_t counter = 0; counter < COUNTER_COUNT; counter++) {
        apply(pmu, counter);
    }
}

static void reset(struct pmu *pmu)
{
    debug_reset(pmu);
    ibs_reset(pmu, &zen4_of(pmu)->ibs);
    zen4_of(pmu)->global_control = COUNTERS; /* so a driver from before PerfMonV2 works */
    apply_all(pmu);
}

static uint64_t read_status(struct pmu *pmu, uint32_t index)
{
    (void)index;
    return (pmu_flags(pmu) & COUNTERS) | zen4_of(pmu)->frozen;
}

static void links(struct pmu *pmu, uint32_t counter, struct pmusim_chain *chain)
{
    const struct zen4 *zen4 = zen4_of(pmu);
    if (counter >= IBS_FIRST_COUNTER) {
        ibs_links(&zen4->ibs, (enum ibs_unit)(counter - IBS_FIRST_COUNTER), chain);
        return;
    }
    uint64_t select = zen4->selects[counter];
    uint64_t address = MSR_SELECT0 + 2 * counter;
    uint64_t status = read_status(pmu, 0);
    select_links(select, address, chain);
    LINK(chain, ENABLE, NEEDS_SET(select, SELECT_EN), .address = address, .field = "En");
    LINK(chain, ENABLE, NEEDS(!is_for_guests(select), select, SELECT_GUEST_ONLY),
         .address = address, .field = "GuestOnly",
         .cause = "its PERF_CTL has GuestOnly set, and there are no guests",
         .remedy = "clear bit 40");
    LINK(chain, ENABLE, NEEDS_SET(zen4->global_control, 1U << counter),
         .name = "PerfCntrGlobalCtl");
    LINK(
        chain, ENABLE, NEEDS_CLEAR(status, GLOBAL_COUNTERS_FROZEN),
        .name = "PerfCntrGlobalStatusClr", .alias = "PerfCntrGlobalStatus",
        .cause =
            "an interrupt has frozen the counters, and bit 59 of PerfCntrGlobalStatus is still set",
        .remedy = "the handler must write that bit to MSR 0xC0000302");
    LINK(chain, COUNT, HOLDS(0, 0), .address = address + 1);
    LINK(chain, FLAG, NEEDS_CLEAR(status, 1U << counter), .name = "PerfCntrGlobalStatusClr",
         .alias = "PerfCntrGlobalStatus",
         .remedy = "the handler must write that bit to MSR 0xC0000302");
}

/* In a merged pair, the even counter has 64 bits, and a write to the odd one gives the top 16. */
static void write_counter(struct pmu *pmu, uint32_t counter, uint64_t value)
{
    if (!is_merged(zen4_of(pmu), counter)) {
        pmu_write_counter(pmu, counter, value);
        return;
    }
    uint32_t even = counter & ~1U;
    uint64_t old = pmu_counter_value(pmu, even);
    pmu_write_counter(pmu, even,
                      counter == even ? (old & ~LOW_BITS) | (value & LOW_BITS)
                                      : value << WIDTH | (old & LOW_BITS));
}

static uint64_t read_select(struct pmu *pmu, uint32_t counter)
{
    return zen4_of(pmu)->selects[counter];
}

static void write_select(struct pmu *pmu, uint32_t counter, uint64_t value)
{
    struct zen4 *zen4 = zen4_of(pmu);
    uint32_t even = counter & ~1U;
    bool was_merged = is_merged(zen4, counter);
    uint64_t top =
        was_merged ? pmu_counter_value(pmu, even) >> WIDTH : pmu_counter_value(pmu, even + 1);
    zen4->selects[counter] = value;
    apply(pmu, counter);
    if (is_merged(zen4, counter) != was_merged) {
        apply(pmu, even);
        write_counter(pmu, even + 1, top);
    }
    if (event_number(code_of(value)) == FLOPS_EVENT && (value & SELECT_EN) != 0 &&
        !is_merged(zen4, counter)) {
        pmusim_warn(pmu_log(pmu), PMUSIM_WARNING_GUEST,
                    "event 0x03 (fp_ret_sse_avx_ops) is enabled without a merged pair, in which "
                    "case a real chip counts too few; "
                    "use an even counter, and first give the next one event 0xFFF");
    }
}

static uint64_t read_global_control(struct pmu *pmu, uint32_t index)
{
    (void)index;
    return zen4_of(pmu)->global_control;
}

static void write_global_control(struct pmu *pmu, uint32_t index, uint64_t value)
{
    (void)index;
    zen4_of(pmu)->global_control = value;
    apply_all(pmu);
}

static void set_frozen(struct pmu *pmu, uint64_t frozen)
{
    if (frozen != zen4_of(pmu)->frozen) {
        zen4_of(pmu)->frozen = frozen;
        debug_freeze_lbr(pmu, (frozen & GLOBAL_LBR_FROZEN) != 0);
        apply_all(pmu);
    }
}

static void clear_status(struct pmu *pmu, uint32_t index, uint64_t value)
{
    (void)index;
    pmu_clear_flags(pmu, (uint32_t)value & COUNTERS);
    set_frozen(pmu, zen4_of(pmu)->frozen & ~value);
}

static void set_status(struct pmu *pmu, uint32_t index, uint64_t value)
{
    (void)index;
    pmu_set_flags(pmu, (uint32_t)value & COUNTERS);
    set_frozen(pmu, zen4_of(pmu)->frozen | (value & FROZEN));
}

static void overflow(struct pmu *pmu, uint32_t counter)
{
    struct zen4 *zen4 = zen4_of(pmu);
    if (counter >= IBS_FIRST_COUNTER) {
        ibs_overflow(pmu, &zen4->ibs, (enum ibs_unit)(counter - IBS_FIRST_COUNTER));
    } else if (pmu_settings(pmu, counter)->interrupts) {
        set_frozen(pmu, zen4->frozen | debug_frozen_bits(zen4->debug.control));
    }
}

static void budget(const void *model_state, struct pmusim_budget *budget)
{
    const struct zen4 *zen4 = model_state;
    debug_budget(model_state, budget);
    ibs_budget(&zen4->ibs, budget);
}

static uint64_t read_ibs(struct pmu *pmu, uint32_t number)
{
    return ibs_read(pmu, &zen4_of(pmu)->ibs, (enum ibs_register)number);
}

static void write_ibs(struct pmu *pmu, uint32_t number, uint64_t value)
{
    ibs_write(pmu, &zen4_of(pmu)->ibs, (enum ibs_register)number, value);
}

/* The last branch records. Their MSRs go by age, so the first pair always has the newest. A record
 * is valid if its `info` has cycles, of which every branch has at least one. */

#define TO_VALID (UINT64_C(1) << 63)
#define TO_ADDRESS ((UINT64_C(1) << 61) - 1)

static struct last_branch *branch_of(struct pmu *pmu, uint32_t age)
{
    struct lbr *lbr = &zen4_of(pmu)->debug.lbr;
    return &lbr->stack[lbr_slot(lbr, age)];
}

static uint64_t read_from(struct pmu *pmu, uint32_t age)
{
    const struct last_branch *branch = branch_of(pmu, age);
    return (branch->from & ~LBR_INFO_MISPREDICTED) | (branch->info & LBR_INFO_MISPREDICTED);
}

static void write_from(struct pmu *pmu, uint32_t age, uint64_t value)
{
    struct last_branch *branch = branch_of(pmu, age);
    branch->from = value & ~LBR_INFO_MISPREDICTED;
    branch->info = (branch->info & LBR_INFO_CYCLES) | (value & LBR_INFO_MISPREDICTED);
}

static uint64_t read_to(struct pmu *pmu, uint32_t age)
{
    const struct last_branch *branch = branch_of(pmu, age);
    return (branch->to & TO_ADDRESS) | ((branch->info & LBR_INFO_CYCLES) != 0 ? TO_VALID : 0);
}

static void write_to(struct pmu *pmu, uint32_t age, uint64_t value)
{
    struct last_branch *branch = branch_of(pmu, age);
    branch->to = value & TO_ADDRESS;
    branch->info = (branch->info & LBR_INFO_MISPREDICTED) | ((value & TO_VALID) != 0);
}

static uint64_t read_newest(struct pmu *pmu, uint32_t is_target)
{
    return is_target ? branch_of(pmu, 0)->to : branch_of(pmu, 0)->from;
}

/* clang-format off */
#define COUNTER(n)                                                                                 \
    {RDPMC, n, "PERF_CTR" #n, n, pmu_read_counter, NULL, 0, 0},                                    \
    {MSR, MSR_SELECT0 + 2 * (n), "PERF_CTL" #n, n, read_select, write_select, ~SELECT_DEFINED, 0}, \
    {MSR, MSR_SELECT0 + 2 * (n) + 1, "PERF_CTR" #n, n, pmu_read_counter, write_counter, 0, 0}
#define LEGACY(n)                                                                                  \
    {MSR, 0xC0010000 + (n), "PERF_CTL" #n, n, read_select, write_select, ~SELECT_DEFINED,   \
     0},                                                                                           \
    {MSR, 0xC0010004 + (n), "PERF_CTR" #n, n, pmu_read_counter, write_counter, 0, 0}
#define BRANCH(age)                                                                                \
    {MSR, 0xC0010300 + 2 * (age), "LastBranchStackFromIp" #age, age, read_from, write_from, 0, 0}, \
    {MSR, 0xC0010301 + 2 * (age), "LastBranchStackToIp" #age, age, read_to, write_to, 0, 0}
#define IBS(number, name, bits)                                                                    \
    {MSR, IBS_MSR(number), name, IBS_##number, read_ibs, write_ibs, ~(uint64_t)(bits), 0}

static const struct pmu_register registers[] = {
    {MSR, 0xC0000300, "PerfCntrGlobalStatus", 0, read_status, NULL, 0, 0},
    {MSR, 0xC0000301, "PerfCntrGlobalCtl", 0, read_global_control, write_global_control,
     ~(uint64_t)COUNTERS, 0},
    /* Linux writes ones to the reserved bits of this one. */
    {MSR, 0xC0000302, "PerfCntrGlobalStatusClr", 0, pmu_read_constant, clear_status, 0, 0},
    {MSR, 0xC0000303, "PerfCntrGlobalStatusSet", 0, pmu_read_constant, set_status,
     ~(COUNTERS | FROZEN), 0},
    COUNTER(0), COUNTER(1), COUNTER(2), COUNTER(3), COUNTER(4), COUNTER(5),
    LEGACY(0), LEGACY(1), LEGACY(2), LEGACY(3),
    IBS(FETCH_CONTROL, "IbsFetchCtl", UINT64_MAX >> 2),
    IBS(FETCH_ADDRESS, "IbsFetchLinAd", UINT64_MAX),
    IBS(FETCH_PHYSICAL, "IbsFetchPhysAd", UINT64_MAX),
    IBS(OP_CONTROL, "IbsOpCtl", 0x07FFFFFF07FFFFFF),
    IBS(OP_RIP, "IbsOpRip", UINT64_MAX),
    IBS(OP_DATA, "IbsOpData", UINT64_MAX),
    IBS(OP_DATA2, "IbsOpData2", UINT64_MAX),
    IBS(OP_DATA3, "IbsOpData3", UINT64_MAX),
    IBS(DATA_ADDRESS, "IbsDcLinAd", UINT64_MAX),
    IBS(DATA_PHYSICAL, "IbsDcPhysAd", UINT64_MAX),
    {MSR, IBS_MSR(CONTROL), "IbsCtl", IBS_CONTROL, read_ibs, NULL, 0, 0},
    IBS(BRANCH_TARGET, "IbsBrTarget", UINT64_MAX),
    IBS(FETCH_EXTENDED, "IcIbsExtdCtl", UINT64_MAX),
    DEBUGCTL_REGISTER(0x183F),
    {MSR, 0xC000010E, "LastBranchStackSelect", 0, lbr_read_select, lbr_write_select,
     ~UINT64_C(0x1FF), 0},
    {MSR, 0xC000010F, "DebugExtnCtl", 1 << 6, debug_read_extension, debug_write_extension,
     ~(UINT64_C(1) << 6), 0},
    {MSR, 0x1DB, "LastBranchFromIP", false, read_newest, NULL, 0, 0},
    {MSR, 0x1DC, "LastBranchToIP", true, read_newest, NULL, 0, 0},
    LAST_EXCEPTION_REGISTERS(0x1DD),
    BRANCH(0), BRANCH(1), BRANCH(2), BRANCH(3), BRANCH(4), BRANCH(5), BRANCH(6), BRANCH(7),
    BRANCH(8), BRANCH(9), BRANCH(10), BRANCH(11), BRANCH(12), BRANCH(13), BRANCH(14), BRANCH(15),
};
/* clang-format on */

const struct pmu_model zen4_pmu = {
    .counter_count = COUNTER_COUNT + IBS_UNITS,
    .counter_width = WIDTH,
    .registers = registers,
    .register_count = PMU_LENGTH(registers),
    .parent = &zen4_events,
    .variant = &(const struct debug_chip){.stack_depth = DEPTH, .has_branch_info = true},
    .signal = PMU_SIGNAL_PULSE,
    .extended_counters = ((1U << IBS_UNITS) - 1) << IBS_FIRST_COUNTER,
    .state_size = sizeof(struct zen4),
    .reset = reset,
    .links = links,
    .overflow = overflow,
    .budget = budget,
    .branch = debug_branch,
    .debug_trap = debug_trap,
};
