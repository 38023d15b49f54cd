#include "pmu/x86/netburst_events.h"

#include "pmu/x86/tables.h"

#define CODE(unit, select, mask) NETBURST_CODE(UNIT_##unit, select, mask)
#define BRANCH_CODE(mask) CODE(CRU_2, 0x06, mask)

/* The rows without a mask are the events that are not modelled under any. */
static const struct pmu_event events[] = {
    {CODE(BSU, 0x05, 0), "BSQ_allocation", NOT_MODELLED, ANY,
     "Entries made in the bus sequence queue"},
    {CODE(BSU, 0x06, 0), "BSQ_active_entries", NOT_MODELLED, ANY,
     "Entries in that queue, summed over cycles"},
    {CODE(BSU, 0x0C, 0x7), "BSQ_cache_reference.RD_2ndL_HIT",
     MODELLED_WITH(OF(FETCH_MISSES) | OF(LOAD_MISSES), PMU_MINUS, PMUSIM_L2_FETCH_MISSES,
                   PMUSIM_L2_LOAD_MISSES),
     ANY, "Reads that hit L2"},
    {CODE(BSU, 0x0C, 0x100), "BSQ_cache_reference.RD_2ndL_MISS",
     MODELLED(OF(L2_FETCH_MISSES) | OF(L2_LOAD_MISSES)), ANY, "Reads that miss L2"},
    {CODE(BSU, 0x0C, 0x107), "BSQ_cache_reference.RD_2ndL",
     MODELLED(OF(FETCH_MISSES) | OF(LOAD_MISSES)), ANY, "Reads that reach L2"},
    {CODE(BSU, 0x0C, 0x400), "BSQ_cache_reference.WR_2ndL_MISS", MODELLED(OF(L2_STORE_MISSES)), ANY,
     "Stores that miss L2"},
    {CODE(BSU, 0x0C, 0x500), "BSQ_cache_reference.2ndL_MISS", MODELLED(L2_MISSES), ANY,
     "Reads and stores that miss L2"},
    {CODE(BSU, 0x0C, 0x507), "BSQ_cache_reference.ALL",
     MODELLED(OF(FETCH_MISSES) | OF(LOAD_MISSES) | OF(L2_STORE_MISSES)), ANY,
     "Reads that reach L2, and stores that miss it"},
    {CODE(FSB, 0x03, 0), "IOQ_allocation", NOT_MODELLED, ANY, "Bus transactions"},
    {CODE(FSB, 0x04, 0), "response", NOT_MODELLED, ANY, "Responses on the bus"},
    {CODE(FSB, 0x06, 0), "snoop", NOT_MODELLED, ANY, "Snoops that hit a modified line"},
    {CODE(FSB, 0x08, 0), "bnr", NOT_MODELLED, ANY, "Times that the bus was not ready"},
    {CODE(FSB, 0x16, 0), "b2b_cycles", NOT_MODELLED, ANY, "Back-to-back bus cycles"},
    {CODE(FSB, 0x13, 0x1), "global_power_events.RUNNING", EXACT(OF(CYCLES)), ANY,
     "Cycles, except while halted"},
    {CODE(FSB, 0x17, 0), "FSB_data_activity", NOT_MODELLED, ANY,
     "Bus clocks with DRDY# or DBSY# active"},
    {CODE(FSB, 0x1A, 0), "IOQ_active_entries", NOT_MODELLED, ANY,
     "Open bus transactions, summed over cycles"},
    {CODE(FIRM, 0x02, 0), "64bit_MMX_uop", NOT_MODELLED, ANY, "MMX micro-operations"},
    {CODE(FIRM, 0x04, 0x8000), "x87_FP_uop.ALL", MODELLED(OF(FLOAT_OPERATIONS)), ANY,
     "x87 arithmetic, one operation to an instruction"},
    {CODE(FIRM, 0x08, 0x8000), "packed_SP_uop.ALL", MODELLED_WITH(0, PMUSIM_SINGLE_128_ARITHMETIC),
     ANY, "SSE arithmetic on four singles"},
    {CODE(FIRM, 0x0A, 0x8000), "scalar_SP_uop.ALL",
     MODELLED_WITH(0, PMUSIM_SCALAR_SINGLE_ARITHMETIC), ANY, "SSE arithmetic on one single"},
    {CODE(FIRM, 0x0C, 0x8000), "packed_DP_uop.ALL", MODELLED_WITH(0, PMUSIM_DOUBLE_128_ARITHMETIC),
     ANY, "SSE arithmetic on two doubles"},
    {CODE(FIRM, 0x0E, 0x8000), "scalar_DP_uop.ALL",
     MODELLED_WITH(0, PMUSIM_SCALAR_DOUBLE_ARITHMETIC), ANY, "SSE arithmetic on one double"},
    {CODE(FIRM, 0x1A, 0), "128bit_MMX_uop", NOT_MODELLED, ANY, "Integer SSE2 micro-operations"},
    {CODE(FIRM, 0x2E, 0), "x87_SIMD_moves_uop", NOT_MODELLED, ANY,
     "Moves of x87, MMX and SSE registers"},
    {CODE(FIRM, 0x34, 0), "SSE_input_assist", NOT_MODELLED, ANY, "SSE operands left to microcode"},
    {CODE(DAC, 0x02, 0), "memory_cancel", NOT_MODELLED, ANY,
     "Cancelled requests to the L1 data cache"},
    {CODE(DAC, 0x05, 0), "WC_Buffer", NOT_MODELLED, ANY, "Evictions of write-combining buffers"},
    {CODE(MOB, 0x03, 0), "MOB_load_replay", NOT_MODELLED, ANY,
     "Loads replayed for an earlier store"},
    {CODE(PMH, 0x01, 0x1), "page_walk_type.DTMISS", MODELLED(DTLB_MISSES), ANY,
     "Page walks for data"},
    {CODE(PMH, 0x01, 0x2), "page_walk_type.ITMISS", MODELLED(OF(ITLB_MISSES)), ANY,
     "Page walks for instructions"},
    {CODE(PMH, 0x01, 0x3), "page_walk_type.ALL", MODELLED(DTLB_MISSES | OF(ITLB_MISSES)), ANY,
     "Page walks"},
    {CODE(SAAT, 0x04, 0), "load_port_replay", NOT_MODELLED, ANY,
     "Loads replayed for crossing a line"},
    {CODE(SAAT, 0x05, 0), "store_port_replay", NOT_MODELLED, ANY,
     "Stores replayed for crossing a line"},
    {CODE(SAAT, 0x08, 0), "memory_complete", NOT_MODELLED, ANY, "Accesses that cross a line"},
    {CODE(BPU, 0x03, 0x1), "BPU_fetch_request.TCMISS", MODELLED(OF(FETCH_MISSES)), ANY,
     "Fetches that miss the trace cache"},
    {CODE(ITLB, 0x18, 0x1), "ITLB_reference.HIT",
     MODELLED_WITH(OF(FETCHES), PMU_MINUS, PMUSIM_ITLB_MISSES), ANY,
     "Instruction fetches that hit the TLB"},
    {CODE(ITLB, 0x18, 0x2), "ITLB_reference.MISS", MODELLED(OF(ITLB_MISSES)), ANY,
     "Instruction fetches that miss the TLB"},
    {CODE(ITLB, 0x18, 0x3), "ITLB_reference.ALL", MODELLED(OF(FETCHES)), ANY,
     "Instruction fetches"},
    {CODE(CRU_0, 0x01, 0), "uops_retired", NOT_MODELLED, ANY, "Micro-operations"},
    {CODE(CRU_0, 0x02, 0x1), "instr_retired.NBOGUSNTAG", EXACT(OF(INSTRUCTIONS)), ANY,
     "Instructions, of which none is bogus or tagged"},
    {CODE(CRU_0, 0x03, 0x1), "mispred_branch_retired.NBOGUS", MODELLED(OF(MISPREDICTS)), ANY,
     "Mispredicted branches"},
    {CODE(RAT, 0x02, 0), "uops_type", NOT_MODELLED, ANY,
     "Tags loads and stores for front_end_event"},
    {CODE(MS, 0x05, 0), "tc_ms_xfer", NOT_MODELLED, ANY, "Switches to microcode"},
    {CODE(MS, 0x09, 0), "uop_queue_writes", NOT_MODELLED, ANY, "Micro-operations queued"},
    {CODE(TBPU, 0x04, 0x2), "retired_branch_type.CONDITIONAL",
     EXACT_WITH(0, PMUSIM_CONDITIONAL_BRANCHES), ANY, "Conditional branches"},
    {CODE(TBPU, 0x04, 0x4), "retired_branch_type.CALL", EXACT(OF(CALLS)), ANY, "Calls"},
    {CODE(TBPU, 0x04, 0x8), "retired_branch_type.RETURN", EXACT(OF(RETURNS)), ANY, "Returns"},
    {CODE(TBPU, 0x04, 0x10), "retired_branch_type.INDIRECT",
     EXACT_WITH(OF(RETURNS), PMUSIM_INDIRECT_BRANCHES), ANY,
     "Returns, and indirect jumps and calls"},
    {CODE(TBPU, 0x04, 0x1E), "retired_branch_type.ALL",
     EXACT_WITH(OF(CALLS) | OF(RETURNS), PMUSIM_CONDITIONAL_BRANCHES, PMUSIM_INDIRECT_BRANCHES,
                PMU_MINUS, PMUSIM_INDIRECT_CALLS),
     ANY, "Branches other than direct jumps, traps and returns from traps"},
    {CODE(TBPU, 0x05, 0x2), "retired_mispred_branch_type.CONDITIONAL",
     MODELLED_WITH(OF(MISPREDICTS), PMU_MINUS, PMUSIM_RETURN_MISPREDICTS,
                   PMUSIM_INDIRECT_MISPREDICTS),
     ANY, "Mispredicted conditional branches"},
    {CODE(TBPU, 0x05, 0x4), "retired_mispred_branch_type.CALL",
     MODELLED_WITH(0, PMUSIM_INDIRECT_CALL_MISPREDICTS), ANY, "Mispredicted calls"},
    {CODE(TBPU, 0x05, 0x8), "retired_mispred_branch_type.RETURN", MODELLED(OF(RETURN_MISPREDICTS)),
     ANY, "Mispredicted returns"},
    {CODE(TBPU, 0x05, 0x10), "retired_mispred_branch_type.INDIRECT",
     MODELLED_WITH(OF(RETURN_MISPREDICTS), PMUSIM_INDIRECT_MISPREDICTS), ANY,
     "Mispredicted returns, and indirect jumps and calls"},
    {CODE(TBPU, 0x05, 0x1E), "retired_mispred_branch_type.ALL", MODELLED(OF(MISPREDICTS)), ANY,
     "Mispredicted branches"},
    {CODE(TC, 0x01, 0), "TC_deliver_mode", NOT_MODELLED, ANY,
     "Cycles with the trace cache in the chosen modes"},
    {CODE(TC, 0x06, 0), "TC_misc", NOT_MODELLED, ANY, "Flushes of the trace cache"},
    {CODE(ALF, 0x01, 0), "resource_stall", NOT_MODELLED, ANY,
     "Cycles spent waiting for a store buffer"},
    {CODE(CRU_2, 0x02, 0), "machine_clear", NOT_MODELLED, ANY, "Restarts of the pipeline"},
    {CODE(CRU_2, 0x03, 0), "x87_assist", NOT_MODELLED, ANY, "x87 cases left to microcode"},
    BRANCH_OUTCOME_EVENTS(BRANCH_CODE, "branch_retired"),
    {CODE(CRU_2, 0x08, 0x1), "front_end_event.NBOGUS", EXACT(OF(LOADS) | OF(STORES)), ANY,
     "Loads, stores or both, as uops_type tags them"},
    {CODE(CRU_2, 0x09, 0x1), "replay_event.NBOGUS", MODELLED(OF(LOAD_MISSES)), ANY,
     "Misses or mispredicts, as MSRs 0x3F1 and 0x3F2 tag them"},
    {CODE(CRU_2, 0x0C, 0), "execution_event", NOT_MODELLED, ANY,
     "Micro-operations that were tagged as they executed"},
};

const struct pmu_model netburst_events = {.events = events, .event_count = PMU_LENGTH(events)};

enum { WITHOUT_MASK = 0xFFFF, HIGHEST_THRESHOLD = 16 };
enum { FRONT_END_EVENT = CODE(CRU_2, 0x08, 1), REPLAY_EVENT = CODE(CRU_2, 0x09, 1) };

/* What the rows of the two events above stand for, by what is tagged. */
enum { TAG_LOADS = 1 << 1, TAG_STORES = 1 << 2, UOP_TAG = 1 << 24, REPLAY_METRIC = 0x1FFFF };

#define TAGGED(tags, name, what)    \
    {                               \
        tags, name, what, ANY, NULL \
    }
#define METRIC(pebs_enable, matrix_vert) ((pebs_enable) << 8 | (matrix_vert))

static const struct pmu_event front_end_events[] = {
    TAGGED(TAG_LOADS, "front_end_event.LOADS", EXACT(OF(LOADS))),
    TAGGED(TAG_STORES, "front_end_event.STORES", EXACT(OF(STORES))),
    TAGGED(TAG_LOADS | TAG_STORES, "front_end_event.NBOGUS", EXACT(OF(LOADS) | OF(STORES))),
};

static const struct pmu_event replay_events[] = {
    TAGGED(METRIC(0x1, 0x1), "replay_event.L1_LD_MISS", MODELLED(OF(LOAD_MISSES))),
    TAGGED(METRIC(0x2, 0x1), "replay_event.L2_LD_MISS", MODELLED(OF(L2_LOAD_MISSES))),
    TAGGED(METRIC(0x4, 0x1), "replay_event.DTLB_LD_MISS", MODELLED(OF(DTLB_LOAD_MISSES))),
    TAGGED(METRIC(0x4, 0x2), "replay_event.DTLB_ST_MISS", MODELLED(OF(DTLB_STORE_MISSES))),
    TAGGED(METRIC(0x4, 0x3), "replay_event.DTLB_ALL_MISS", MODELLED(DTLB_MISSES)),
    TAGGED(METRIC(0x18000, 0x10), "replay_event.BR_MSP", MODELLED(OF(MISPREDICTS))),
};

static const struct pmu_event *find_tagged(const struct pmu_event *rows, size_t count,
                                           uint32_t tags)
{
    const struct pmu_event *row =
        pmu_find_event(&(struct pmu_model){.events = rows, .event_count = count}, tags);
    return row != NULL ? row : &pmu_unmodelled_mask;
}

/* The masks of these events may be any set of their four bits. */
static const struct pmu_event *add_branch_kinds(uint32_t code, struct event_sum *sum)
{
    enum { CALL = 0x4 << 16, RETURN = 0x8 << 16, INDIRECT = 0x10 << 16 };
    uint32_t event = code & WITHOUT_MASK;
    bool is_by_type = event == CODE(TBPU, 0x04, 0);
    bool is_mispredicted = event == CODE(TBPU, 0x05, 0);
    if (code == event || !(is_by_type || is_mispredicted || event == BRANCH_CODE(0))) {
        return &pmu_unmodelled_mask;
    }
    uint32_t included = (code & INDIRECT) == 0 ? 0 : is_mispredicted ? CALL | RETURN : RETURN;
    sum_start(sum, &(struct pmu_event){.code = code, .name = "with several masks"});
    for (uint32_t rest = code & ~(event | included); rest != 0; rest &= rest - 1) {
        sum_add(sum, pmu_find_event(&netburst_events, event | (rest & -rest)));
    }
    if (is_by_type && (code & CALL) != 0 && (code & INDIRECT) != 0) {
        sum->weights[PMUSIM_INDIRECT_CALLS]--;
    }
    return sum_finish(sum);
}

/* A mask bit that no row of the event has is for something that never happens here, such as a bogus
 * instruction or an access to L3. */
static const struct pmu_event *find_row(uint32_t code, struct event_sum *sum)
{
    uint32_t meaningful = 0;
    for (size_t i = 0; i < PMU_LENGTH(events); i++) {
        if ((events[i].code & WITHOUT_MASK) == (code & WITHOUT_MASK)) {
            meaningful |= events[i].code;
        }
    }
    if (meaningful == 0) {
        return NULL;
    }
    const struct pmu_event *row = pmu_find_event(&netburst_events, code & meaningful);
    return row != NULL ? row : add_branch_kinds(code & meaningful, sum);
}

void netburst_choose_event(struct pmu_setup *setup, const struct netburst_tags *tags,
                           struct event_sum *sum)
{
    const struct pmu_event *row = find_row(setup->settings.event_code, sum);
    if (row == NULL) {
        return;
    }
    if (setup->settings.invert && setup->settings.threshold == HIGHEST_THRESHOLD) {
        /* No event comes that often, so this is every cycle. Linux counts them so. */
        row = pmu_find_event(&netburst_events, CODE(FSB, 0x13, 1));
    } else if (row->code == FRONT_END_EVENT) {
        row = find_tagged(front_end_events, PMU_LENGTH(front_end_events),
                          tags->uop_types & (TAG_LOADS | TAG_STORES));
    } else if (row->code == REPLAY_EVENT) {
        uint32_t metric = METRIC(tags->pebs_enable & REPLAY_METRIC, tags->matrix_vert);
        row = find_tagged(replay_events, PMU_LENGTH(replay_events),
                          (tags->pebs_enable & UOP_TAG) != 0 ? metric : 0);
    }
    setup->event = row;
}
