#include "pmusim/events.h"

#include <assert.h>
#include <stddef.h>

static_assert(PMUSIM_EVENT_COUNT < PMUSIM_FIRST_SUBEVENT, "a new event should be a subevent");

#define ROW(event, key, whole, ...) \
    [PMUSIM_##event -               \
        PMUSIM_FIRST_SUBEVENT] = {.name = (key), .parent = PMUSIM_##whole, __VA_ARGS__}
#define IS(attribute) PMUSIM_IS_##attribute, PMUSIM_IS_##attribute
#define CLASS(name) PMUSIM_CLASS_FIELD, PMUSIM_IS_##name
#define OPERATION(name) PMUSIM_OPERATION_FIELD, PMUSIM_IS_##name
#define ARITHMETIC(width, type)                                   \
    PMUSIM_IS_ARITHMETIC | PMUSIM_WIDTH_FIELD | PMUSIM_IS_##type, \
        PMUSIM_IS_ARITHMETIC | PMUSIM_IS_##width | PMUSIM_IS_##type, PMUSIM_WEIGHT_OPERATIONS
#define FLOPS(operation) OPERATION(operation), PMUSIM_WEIGHT_FLOPS

static const struct pmusim_subevent subevents[PMUSIM_EVENT_END - PMUSIM_FIRST_SUBEVENT] = {
    ROW(CONDITIONAL_BRANCHES, "conditional_branches", BRANCHES, IS(CONDITIONAL)),
    ROW(ALL_DIRECT_BRANCHES, "all_direct_branches", BRANCHES, IS(DIRECT)),
    ROW(INDIRECT_BRANCHES, "indirect_branches", BRANCHES, IS(INDIRECT)),
    ROW(INDIRECT_CALLS, "indirect_calls", CALLS, IS(INDIRECT)),
    ROW(LOAD_INSTRUCTIONS, "load_instructions", LOADS, 0, 0),
    ROW(STORE_INSTRUCTIONS, "store_instructions", STORES, 0, 0),
    ROW(FAR_BRANCHES, "far_branches", BRANCHES, IS(FAR)),
    ROW(FAR_CALLS, "far_calls", CALLS, IS(FAR)),
    ROW(FAR_RETURNS, "far_returns", RETURNS, IS(FAR)),
    ROW(NEAR_INDIRECT_BRANCHES, "near_indirect_branches", BRANCHES,
        PMUSIM_IS_INDIRECT | PMUSIM_IS_FAR, PMUSIM_IS_INDIRECT),
    ROW(LOCKED_INSTRUCTIONS, "locked_instructions", INSTRUCTIONS, CLASS(LOCKED)),
    ROW(CPUID_INSTRUCTIONS, "cpuid_instructions", INSTRUCTIONS, CLASS(CPUID)),
    ROW(LINE_FLUSHES, "line_flushes", INSTRUCTIONS, CLASS(LINE_FLUSH)),
    ROW(PAUSES, "pauses", INSTRUCTIONS, CLASS(PAUSE)),
    ROW(NON_TEMPORAL_PREFETCHES, "non_temporal_prefetches", PREFETCHES, OPERATION(NON_TEMPORAL)),
    ROW(FIRST_LEVEL_PREFETCHES, "first_level_prefetches", PREFETCHES, PMUSIM_OPERATION_FIELD, 0),
    ROW(OUTER_LEVEL_PREFETCHES, "outer_level_prefetches", PREFETCHES, OPERATION(FOR_OUTER_LEVEL)),
    ROW(WRITE_PREFETCHES, "write_prefetches", PREFETCHES, OPERATION(FOR_WRITING)),
    ROW(INTEGER_MULTIPLIES, "integer_multiplies", MULTIPLIES, PMUSIM_IS_ARITHMETIC, 0),
    ROW(INTEGER_DIVIDES, "integer_divides", DIVIDES, PMUSIM_IS_ARITHMETIC, 0),
    ROW(FLOAT_ARITHMETIC, "float_arithmetic", INSTRUCTIONS, IS(ARITHMETIC)),
    ROW(FLOAT_MULTIPLIES, "float_multiplies", INSTRUCTIONS, OPERATION(FLOAT_MULTIPLY)),
    ROW(FLOAT_DIVIDES, "float_divides", INSTRUCTIONS, OPERATION(FLOAT_DIVIDE)),
    ROW(X87_MULTIPLIES, "x87_multiplies", FLOAT_OPERATIONS, OPERATION(FLOAT_MULTIPLY)),
    ROW(X87_DIVIDES, "x87_divides", FLOAT_OPERATIONS, OPERATION(FLOAT_DIVIDE)),
    ROW(SCALAR_SINGLE_INSTRUCTIONS, "scalar_single_instructions", SSE_SCALAR_INSTRUCTIONS,
        IS(SINGLE)),
    ROW(SCALAR_DOUBLE_INSTRUCTIONS, "scalar_double_instructions", SSE_SCALAR_INSTRUCTIONS,
        IS(DOUBLE)),
    ROW(PACKED_SINGLE_INSTRUCTIONS, "packed_single_instructions", SSE_PACKED_INSTRUCTIONS,
        IS(SINGLE)),
    ROW(PACKED_DOUBLE_INSTRUCTIONS, "packed_double_instructions", SSE_PACKED_INSTRUCTIONS,
        IS(DOUBLE)),
    ROW(SCALAR_SINGLE_ARITHMETIC, "scalar_single_arithmetic", INSTRUCTIONS,
        ARITHMETIC(SCALAR, SINGLE)),
    ROW(SCALAR_DOUBLE_ARITHMETIC, "scalar_double_arithmetic", INSTRUCTIONS,
        ARITHMETIC(SCALAR, DOUBLE)),
    ROW(SINGLE_128_ARITHMETIC, "single_128_arithmetic", INSTRUCTIONS, ARITHMETIC(128_BITS, SINGLE)),
    ROW(DOUBLE_128_ARITHMETIC, "double_128_arithmetic", INSTRUCTIONS, ARITHMETIC(128_BITS, DOUBLE)),
    ROW(SINGLE_256_ARITHMETIC, "single_256_arithmetic", INSTRUCTIONS, ARITHMETIC(256_BITS, SINGLE)),
    ROW(DOUBLE_256_ARITHMETIC, "double_256_arithmetic", INSTRUCTIONS, ARITHMETIC(256_BITS, DOUBLE)),
    ROW(ADD_FLOPS, "add_flops", INSTRUCTIONS, FLOPS(FLOAT_ADD)),
    ROW(MULTIPLY_FLOPS, "multiply_flops", INSTRUCTIONS, FLOPS(FLOAT_MULTIPLY)),
    ROW(DIVIDE_FLOPS, "divide_flops", INSTRUCTIONS, FLOPS(FLOAT_DIVIDE)),
    ROW(FUSED_FLOPS, "fused_flops", INSTRUCTIONS, FLOPS(FLOAT_FUSED)),
    ROW(INDIRECT_MISPREDICTS, "indirect_mispredicts", MISPREDICTS, 0, 0),
    ROW(INDIRECT_CALL_MISPREDICTS, "indirect_call_mispredicts", MISPREDICTS, 0, 0),
    ROW(MISSED_LOADS, "missed_loads", LOAD_MISSES, 0, 0),
    ROW(L3_FETCH_MISSES, "l3_fetch_misses", L2_FETCH_MISSES, 0, 0),
    ROW(L3_LOAD_MISSES, "l3_load_misses", L2_LOAD_MISSES, 0, 0),
    ROW(L3_STORE_MISSES, "l3_store_misses", L2_STORE_MISSES, 0, 0),
    ROW(L3_PREFETCH_MISSES, "l3_prefetch_misses", L2_PREFETCHES, 0, 0),
    ROW(FETCH_WALKS, "fetch_walks", ITLB_MISSES, 0, 0),
    ROW(LOAD_WALKS, "load_walks", DTLB_LOAD_MISSES, 0, 0),
    ROW(STORE_WALKS, "store_walks", DTLB_STORE_MISSES, 0, 0),
};

const struct pmusim_subevent *pmusim_subevent(enum pmusim_event event)
{
    return &subevents[event - PMUSIM_FIRST_SUBEVENT];
}

uint32_t pmusim_subevent_weight(const struct pmusim_subevent *subevent,
                                pmusim_attributes attributes)
{
    if (subevent->weight == PMUSIM_WEIGHT_ONE) {
        return 1;
    }
    uint32_t operations = (attributes & PMUSIM_OPERATION_FIELD) == PMUSIM_IS_FLOAT_FUSED ? 2 : 1;
    uint32_t width = attributes & PMUSIM_WIDTH_FIELD;
    if (subevent->weight == PMUSIM_WEIGHT_OPERATIONS || width == PMUSIM_IS_SCALAR) {
        return operations;
    }
    uint32_t bits = width == PMUSIM_IS_256_BITS ? 256 : width == PMUSIM_IS_128_BITS ? 128 : 0;
    return operations * bits / ((attributes & PMUSIM_IS_DOUBLE) != 0 ? 64 : 32);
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
        [PMUSIM_REP_PAUSES] = "rep_pauses",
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

const char *pmusim_level_name(enum pmusim_level level)
{
    static const char *const level_names[PMUSIM_LEVEL_COUNT] = {
        [PMUSIM_USER] = "user",
        [PMUSIM_KERNEL] = "kernel",
        [PMUSIM_SUPERVISOR] = "supervisor",
        [PMUSIM_EXCEPTION_LEVEL] = "exception",
    };
    return level < PMUSIM_LEVEL_COUNT ? level_names[level] : NULL;
}
