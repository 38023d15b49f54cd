#include "pmusim/events.h"

#include <assert.h>
#include <stddef.h>

static_assert(PMUSIM_EVENT_COUNT < PMUSIM_FIRST_SUBEVENT, "a new event should be a subevent");

#define ROW(name) [PMUSIM_##name - PMUSIM_FIRST_SUBEVENT]
#define IS(attribute) PMUSIM_IS_##attribute, PMUSIM_IS_##attribute

static const struct pmusim_subevent subevents[PMUSIM_EVENT_END - PMUSIM_FIRST_SUBEVENT] = {
    ROW(CONDITIONAL_BRANCHES) = {"conditional_branches", PMUSIM_BRANCHES, IS(CONDITIONAL)},
    ROW(ALL_DIRECT_BRANCHES) = {"all_direct_branches", PMUSIM_BRANCHES, IS(DIRECT)},
    ROW(INDIRECT_BRANCHES) = {"indirect_branches", PMUSIM_BRANCHES, IS(INDIRECT)},
    ROW(INDIRECT_CALLS) = {"indirect_calls", PMUSIM_CALLS, IS(INDIRECT)},
};

const struct pmusim_subevent *pmusim_subevent(enum pmusim_event event)
{
    return &subevents[event - PMUSIM_FIRST_SUBEVENT];
}

pmusim_event_set pmusim_subevents_parents(const struct pmusim_subevents *set)
{
    pmusim_event_set parents = 0;
    PMUSIM_FOR_SUBEVENTS (event, set) {
        parents |= PMUSIM_EVENT_BIT(pmusim_subevent(event)->parent);
    }
    return parents;
}

uint64_t pmusim_subevents_total(const struct pmusim_totals *totals,
                                const struct pmusim_subevents *set, pmusim_level_set levels)
{
    uint64_t sum = 0;
    PMUSIM_FOR_SUBEVENTS (event, set) {
        sum += pmusim_event_total(totals, event, levels);
    }
    return sum;
}

const char *pmusim_event_name(enum pmusim_event event)
{
    static const char *const names[PMUSIM_FIRST_SUBEVENT] = {
        [PMUSIM_INSTRUCTIONS] = "instructions",
        [PMUSIM_CYCLES] = "cycles",
        [PMUSIM_BRANCHES] = "branches",
        [PMUSIM_TAKEN_BRANCHES] = "taken_branches",
        [PMUSIM_CALLS] = "calls",
        [PMUSIM_RETURNS] = "returns",
        [PMUSIM_LOADS] = "loads",
        [PMUSIM_STORES] = "stores",
        [PMUSIM_EXCEPTIONS] = "exceptions",
        [PMUSIM_INTERRUPTS] = "interrupts",
        [PMUSIM_MULTIPLIES] = "multiplies",
        [PMUSIM_DIVIDES] = "divides",
        [PMUSIM_FLOAT_OPERATIONS] = "float_operations",
        [PMUSIM_SEGMENT_LOADS] = "segment_loads",
        [PMUSIM_MMX_INSTRUCTIONS] = "mmx_instructions",
        [PMUSIM_SSE_PACKED_INSTRUCTIONS] = "sse_packed_instructions",
        [PMUSIM_SSE_SCALAR_INSTRUCTIONS] = "sse_scalar_instructions",
        [PMUSIM_LOOP_0_PASSES] = "loop_0_passes",
        [PMUSIM_LOOP_1_PASSES] = "loop_1_passes",
        [PMUSIM_ABSOLUTE_BRANCHES] = "absolute_branches",
        [PMUSIM_SYSTEM_CALLS] = "system_calls",
        [PMUSIM_ALIGNMENT_FAULTS] = "alignment_faults",
        [PMUSIM_FETCH_REFILLS] = "fetch_refills",
        [PMUSIM_DATA_REFILLS] = "data_refills",
        [PMUSIM_SYNCS] = "syncs",
        [PMUSIM_SYNC_STALLS] = "sync_stalls",
        [PMUSIM_DIRECT_BRANCHES] = "direct_branches",
        [PMUSIM_INDIRECT_JUMPS] = "indirect_jumps",
        [PMUSIM_NO_OPERATIONS] = "no_operations",
        [PMUSIM_STORE_CONDITIONALS] = "store_conditionals",
        [PMUSIM_PREFETCHES] = "prefetches",
        [PMUSIM_INTEGER_INSTRUCTIONS] = "integer_instructions",
        [PMUSIM_EXCEPTION_RETURNS] = "exception_returns",
        [PMUSIM_CONTEXT_WRITES] = "context_writes",
        [PMUSIM_MASKED_CYCLES] = "masked_cycles",
        [PMUSIM_MASKED_PENDING_CYCLES] = "masked_pending_cycles",
        [PMUSIM_MISPREDICTS] = "mispredicts",
        [PMUSIM_TAKEN_MISPREDICTS] = "taken_mispredicts",
        [PMUSIM_RETURN_MISPREDICTS] = "return_mispredicts",
        [PMUSIM_TARGET_BUFFER_HITS] = "target_buffer_hits",
        [PMUSIM_BRANCH_STALLS] = "branch_stalls",
        [PMUSIM_FETCHES] = "fetches",
        [PMUSIM_FETCH_MISSES] = "fetch_misses",
        [PMUSIM_LOAD_MISSES] = "load_misses",
        [PMUSIM_STORE_MISSES] = "store_misses",
        [PMUSIM_WRITEBACKS] = "writebacks",
        [PMUSIM_BANK_A_FILLS] = "bank_a_fills",
        [PMUSIM_BANK_B_FILLS] = "bank_b_fills",
        [PMUSIM_BANK_A_EVICTIONS] = "bank_a_evictions",
        [PMUSIM_BANK_B_EVICTIONS] = "bank_b_evictions",
        [PMUSIM_L2_FETCH_MISSES] = "l2_fetch_misses",
        [PMUSIM_L2_LOAD_MISSES] = "l2_load_misses",
        [PMUSIM_L2_STORE_MISSES] = "l2_store_misses",
        [PMUSIM_L2_PREFETCHES] = "l2_prefetches",
        [PMUSIM_L2_WRITEBACKS] = "l2_writebacks",
        [PMUSIM_ITLB_MISSES] = "itlb_misses",
        [PMUSIM_DTLB_LOAD_MISSES] = "dtlb_load_misses",
        [PMUSIM_DTLB_STORE_MISSES] = "dtlb_store_misses",
        [PMUSIM_FETCH_STALLS] = "fetch_stalls",
        [PMUSIM_LOAD_STALLS] = "load_stalls",
        [PMUSIM_LINE_TRANSFERS] = "line_transfers",
        [PMUSIM_STORE_STALLS] = "store_stalls",
    };
    return event < PMUSIM_FIRST_SUBEVENT ? names[event]
           : event < PMUSIM_EVENT_END    ? pmusim_subevent(event)->name
                                         : NULL;
}
