#include "pmu/x86/icelake_events.h"

#include "pmu/x86/tables.h"

#define FIXED(number) ONLY(ICELAKE_GENERAL_COUNTERS + (number))
#define LOW 0xFU /* the first four general counters */

static const struct pmu_event events[] = {
    {0x100, "INST_RETIRED.ANY", EXACT(OF(INSTRUCTIONS)), FIXED(0),
     "Instructions (fixed counter 0)"},
    {0x200, "CPU_CLK_UNHALTED.THREAD", EXACT(OF(CYCLES)), FIXED(1),
     "Cycles, except while halted (fixed counter 1)"},
    {0x300, "CPU_CLK_UNHALTED.REF_TSC", EXACT(OF(CYCLES)), FIXED(2),
     "The same, since the clock never changes (fixed counter 2)"},
    {0x400, "TOPDOWN.SLOTS", EXACT(OF(CYCLES)), FIXED(3), "Five for each cycle (fixed counter 3)"},
    {0x03, "LD_BLOCKS", NOT_MODELLED, LOW, "Loads held up"},
    {0x07, "LD_BLOCKS_PARTIAL", NOT_MODELLED, LOW, "Loads held up by a store with a like address"},
    {0x208, "DTLB_LOAD_MISSES.WALK_COMPLETED_4K", MODELLED_WITH(0, PMUSIM_LOAD_WALKS), LOW,
     "Loads that miss both TLBs"},
    {0x408, "DTLB_LOAD_MISSES.WALK_COMPLETED_2M_4M", MODELLED(0), LOW,
     "None, since the TLBs hold 4 KiB pages"},
    {0x808, "DTLB_LOAD_MISSES.WALK_COMPLETED_1G", MODELLED(0), LOW, "None, likewise"},
    {0xE08, "DTLB_LOAD_MISSES.WALK_COMPLETED", MODELLED_WITH(0, PMUSIM_LOAD_WALKS), LOW,
     "Loads that miss both TLBs"},
    {0x1008, "DTLB_LOAD_MISSES.WALK_PENDING", NOT_MODELLED, LOW,
     "Walks for loads, summed over cycles"},
    {0x2008, "DTLB_LOAD_MISSES.STLB_HIT",
     MODELLED_WITH(OF(DTLB_LOAD_MISSES), PMU_MINUS, PMUSIM_LOAD_WALKS), LOW,
     "Loads that miss only the first TLB"},
    {0x10D, "INT_MISC.RECOVERY_CYCLES", MODELLED(OF(BRANCH_STALLS)), ANY,
     "Cycles lost to mispredicts; with edge, the mispredicts"},
    {0x30D, "INT_MISC.ALL_RECOVERY_CYCLES", MODELLED(OF(BRANCH_STALLS)), ANY,
     "Cycles lost to mispredicts"},
    {0x100D, "INT_MISC.UOP_DROPPING", MODELLED(0), ANY, "None, since nothing is decoded in vain"},
    {0x800D, "INT_MISC.CLEAR_RESTEER_CYCLES", NOT_MODELLED, ANY,
     "Cycles until the right path arrives"},
    {0x0E, "UOPS_ISSUED", NOT_MODELLED, ANY, "Micro-operations issued"},
    {0x14, "ARITH.DIVIDER_ACTIVE", NOT_MODELLED, ANY, "Cycles with the divider in use"},
    {0x2124, "L2_RQSTS.DEMAND_DATA_RD_MISS", MODELLED(OF(L2_LOAD_MISSES)), LOW,
     "Loads that miss L2"},
    {0x2224, "L2_RQSTS.RFO_MISS", MODELLED(OF(L2_STORE_MISSES)), LOW, "Stores that miss L2"},
    {0x2424, "L2_RQSTS.CODE_RD_MISS", MODELLED(OF(L2_FETCH_MISSES)), LOW,
     "Instruction fetches that miss L2"},
    {0x2724, "L2_RQSTS.ALL_DEMAND_MISS", MODELLED(L2_MISSES), LOW, "Demand requests that miss L2"},
    {0x2824, "L2_RQSTS.SWPF_MISS", NOT_MODELLED, LOW, "Prefetch instructions that miss L2"},
    {0x3F24, "L2_RQSTS.MISS", MODELLED(L2_FILLS), LOW, "Requests and prefetches that miss L2"},
    {0xC124, "L2_RQSTS.DEMAND_DATA_RD_HIT",
     MODELLED_WITH(OF(LOAD_MISSES), PMU_MINUS, PMUSIM_L2_LOAD_MISSES), LOW, "Loads that hit L2"},
    {0xC224, "L2_RQSTS.RFO_HIT", MODELLED_WITH(OF(STORE_MISSES), PMU_MINUS, PMUSIM_L2_STORE_MISSES),
     LOW, "Stores that hit L2"},
    {0xC424, "L2_RQSTS.CODE_RD_HIT",
     MODELLED_WITH(OF(FETCH_MISSES), PMU_MINUS, PMUSIM_L2_FETCH_MISSES), LOW,
     "Instruction fetches that hit L2"},
    {0xC824, "L2_RQSTS.SWPF_HIT", NOT_MODELLED, LOW, "Prefetch instructions that hit L2"},
    {0xE124, "L2_RQSTS.ALL_DEMAND_DATA_RD", MODELLED(OF(LOAD_MISSES)), LOW, "Loads that reach L2"},
    {0xE224, "L2_RQSTS.ALL_RFO", MODELLED(OF(STORE_MISSES)), LOW, "Stores that reach L2"},
    {0xE424, "L2_RQSTS.ALL_CODE_RD", MODELLED(OF(FETCH_MISSES)), LOW,
     "Instruction fetches that reach L2"},
    {0xE724, "L2_RQSTS.ALL_DEMAND_REFERENCES", MODELLED(L2_REQUESTS), LOW,
     "Demand requests that reach L2"},
    {0xFF24, "L2_RQSTS.REFERENCES", MODELLED(L2_REQUESTS | OF(L2_PREFETCHES)), LOW,
     "Requests and prefetches that reach L2"},
    {0x28, "CORE_POWER", NOT_MODELLED, LOW, "Cycles at each turbo licence"},
    {0x412E, "LONGEST_LAT_CACHE.MISS",
     MODELLED_WITH(0, PMUSIM_L3_FETCH_MISSES, PMUSIM_L3_LOAD_MISSES, PMUSIM_L3_STORE_MISSES), ANY,
     "Demand requests that miss L3"},
    {0x4F2E, "LONGEST_LAT_CACHE.REFERENCE", MODELLED(L2_MISSES), ANY,
     "Demand requests that reach L3"},
    {0x132, "SW_PREFETCH_ACCESS.NTA", EXACT_WITH(0, PMUSIM_NON_TEMPORAL_PREFETCHES), LOW,
     "prefetchnta"},
    {0x232, "SW_PREFETCH_ACCESS.T0", EXACT_WITH(0, PMUSIM_FIRST_LEVEL_PREFETCHES), LOW,
     "prefetcht0"},
    {0x432, "SW_PREFETCH_ACCESS.T1_T2", EXACT_WITH(0, PMUSIM_OUTER_LEVEL_PREFETCHES), LOW,
     "prefetcht1 and prefetcht2"},
    {0x832, "SW_PREFETCH_ACCESS.PREFETCHW", EXACT_WITH(0, PMUSIM_WRITE_PREFETCHES), LOW,
     "prefetchw"},
    {0xF32, "SW_PREFETCH_ACCESS.ANY", EXACT(OF(PREFETCHES)), LOW, "Prefetch instructions"},
    {0x3C, "CPU_CLK_UNHALTED.THREAD_P", EXACT(OF(CYCLES)), ANY, "Cycles, except while halted"},
    {0x13C, "CPU_CLK_UNHALTED.REF_XCLK", EXACT(OF(CYCLES)), ANY,
     "The same, since the crystal runs at the core's rate"},
    {0x23C, "CPU_CLK_UNHALTED.ONE_THREAD_ACTIVE", EXACT(OF(CYCLES)), ANY,
     "The same, since a core has one thread"},
    {0x83C, "CPU_CLK_UNHALTED.REF_DISTRIBUTED", EXACT(OF(CYCLES)), ANY, "The same"},
    {0x48, "L1D_PEND_MISS", NOT_MODELLED, LOW, "Open L1 data misses, summed over cycles"},
    {0x249, "DTLB_STORE_MISSES.WALK_COMPLETED_4K", MODELLED_WITH(0, PMUSIM_STORE_WALKS), LOW,
     "Stores that miss both TLBs"},
    {0x449, "DTLB_STORE_MISSES.WALK_COMPLETED_2M_4M", MODELLED(0), LOW,
     "None, since the TLBs hold 4 KiB pages"},
    {0x849, "DTLB_STORE_MISSES.WALK_COMPLETED_1G", MODELLED(0), LOW, "None, likewise"},
    {0xE49, "DTLB_STORE_MISSES.WALK_COMPLETED", MODELLED_WITH(0, PMUSIM_STORE_WALKS), LOW,
     "Stores that miss both TLBs"},
    {0x1049, "DTLB_STORE_MISSES.WALK_PENDING", NOT_MODELLED, LOW,
     "Walks for stores, summed over cycles"},
    {0x2049, "DTLB_STORE_MISSES.STLB_HIT",
     MODELLED_WITH(OF(DTLB_STORE_MISSES), PMU_MINUS, PMUSIM_STORE_WALKS), LOW,
     "Stores that miss only the first TLB"},
    {0x4C, "LOAD_HIT_PREFETCH", NOT_MODELLED, LOW, "Loads of a line that is being prefetched"},
    {0x151, "L1D.REPLACEMENT", MODELLED(DATA_MISSES), LOW, "Lines brought into the L1 data cache"},
    {0x54, "TX_MEM", NEVER, LOW, "None, since there are no transactions"},
    {0x55, "INST_DECODED", NOT_MODELLED, LOW, "Decoders in use"},
    {0x56, "UOPS_DECODED", NOT_MODELLED, LOW, "Micro-operations from the first decoder"},
    {0x5D, "TX_EXEC", NEVER, ANY, "None, since there are no transactions"},
    {0x5E, "RS_EVENTS", NOT_MODELLED, ANY, "Cycles with an empty scheduler"},
    {0x60, "OFFCORE_REQUESTS_OUTSTANDING", NOT_MODELLED, LOW, "Open L2 misses, summed over cycles"},
    {0x79, "IDQ", NOT_MODELLED, LOW, "Micro-operations queued, by their source"},
    {0x480, "ICACHE_DATA.STALLS", MODELLED(OF(FETCH_STALLS)), LOW,
     "Cycles with instruction fetch waiting"},
    {0x183, "ICACHE_64B.IFTAG_HIT", MODELLED_WITH(OF(FETCHES), PMU_MINUS, PMUSIM_FETCH_MISSES), LOW,
     "Instruction fetches that hit L1"},
    {0x283, "ICACHE_64B.IFTAG_MISS", MODELLED(OF(FETCH_MISSES)), LOW,
     "Instruction fetches that miss L1"},
    {0x483, "ICACHE_TAG.STALLS", NOT_MODELLED, LOW, "Cycles spent waiting for the instruction TLB"},
    {0x285, "ITLB_MISSES.WALK_COMPLETED_4K", MODELLED_WITH(0, PMUSIM_FETCH_WALKS), LOW,
     "Instruction fetches that miss both TLBs"},
    {0x485, "ITLB_MISSES.WALK_COMPLETED_2M_4M", MODELLED(0), LOW,
     "None, since the TLBs hold 4 KiB pages"},
    {0xE85, "ITLB_MISSES.WALK_COMPLETED", MODELLED_WITH(0, PMUSIM_FETCH_WALKS), LOW,
     "Instruction fetches that miss both TLBs"},
    {0x1085, "ITLB_MISSES.WALK_PENDING", NOT_MODELLED, LOW,
     "Walks for instructions, summed over cycles"},
    {0x2085, "ITLB_MISSES.STLB_HIT", MODELLED_WITH(OF(ITLB_MISSES), PMU_MINUS, PMUSIM_FETCH_WALKS),
     LOW, "Instruction fetches that miss only the first TLB"},
    {0x87, "DECODE.LCP", NOT_MODELLED, LOW, "Cycles lost to length-changing prefixes"},
    {0x19C, "IDQ_UOPS_NOT_DELIVERED.CORE", MODELLED(OF(FETCH_STALLS)), ANY,
     "Five for each cycle with instruction fetch waiting"},
    {0xA1, "UOPS_DISPATCHED", NOT_MODELLED, ANY, "Micro-operations sent to each port"},
    {0xA2, "RESOURCE_STALLS", NOT_MODELLED, ANY, "Cycles spent waiting for a buffer"},
    {0x4A3, "CYCLE_ACTIVITY.STALLS_TOTAL", MODELLED(STALLS), ANY, "Cycles with nothing to execute"},
    {0xCA3, "CYCLE_ACTIVITY.STALLS_L1D_MISS", MODELLED(OF(LOAD_STALLS)), LOW,
     "Cycles spent waiting for a load"},
    {0x14A3, "CYCLE_ACTIVITY.STALLS_MEM_ANY", MODELLED(OF(LOAD_STALLS)), ANY,
     "The same, since a hit costs nothing"},
    {0x1A4, "TOPDOWN.SLOTS_P", EXACT(OF(CYCLES)), ANY, "Five for each cycle"},
    {0x2A4, "TOPDOWN.BACKEND_BOUND_SLOTS", MODELLED(OF(LOAD_STALLS) | OF(STORE_STALLS)), ANY,
     "Five for each cycle spent waiting for data"},
    {0x40A6, "EXE_ACTIVITY.BOUND_ON_STORES", MODELLED(OF(STORE_STALLS)), ANY,
     "Cycles spent waiting for a store"},
    {0xA8, "LSD", NOT_MODELLED, LOW, "Micro-operations from the loop buffer"},
    {0xAB, "DSB2MITE_SWITCHES", NOT_MODELLED, LOW,
     "Switches from the micro-operation cache to the decoders"},
    {0x1B0, "OFFCORE_REQUESTS.DEMAND_DATA_RD", MODELLED(OF(L2_LOAD_MISSES)), LOW,
     "Loads that reach L3"},
    {0x2B0, "OFFCORE_REQUESTS.DEMAND_CODE_RD", MODELLED(OF(L2_FETCH_MISSES)), LOW,
     "Instruction fetches that reach L3"},
    {0x4B0, "OFFCORE_REQUESTS.DEMAND_RFO", MODELLED(OF(L2_STORE_MISSES)), LOW,
     "Stores that reach L3"},
    {0x8B0, "OFFCORE_REQUESTS.ALL_DATA_RD", MODELLED(OF(L2_LOAD_MISSES) | OF(L2_PREFETCHES)), LOW,
     "Loads and prefetches that reach L3"},
    {0x10B0, "OFFCORE_REQUESTS.L3_MISS_DEMAND_DATA_RD", MODELLED_WITH(0, PMUSIM_L3_LOAD_MISSES),
     LOW, "Loads that miss L3"},
    {0x80B0, "OFFCORE_REQUESTS.ALL_REQUESTS", MODELLED(L2_FILLS | OF(L2_WRITEBACKS)), LOW,
     "Requests, prefetches and write-backs that reach L3"},
    {0xB1, "UOPS_EXECUTED", NOT_MODELLED, ANY, "Micro-operations executed"},
    {0x1B7, "OCR", MODELLED(L2_MISSES), LOW, "The requests to L3 that MSR 0x1A6 chooses"},
    {0x1BB, "OCR_1", MODELLED(L2_MISSES), LOW, "Those that MSR 0x1A7 chooses"},
    {0xBD, "TLB_FLUSH", NOT_MODELLED, LOW, "Flushes of the TLBs"},
    {0xC0, "INST_RETIRED.ANY_P", EXACT(OF(INSTRUCTIONS)), ANY, "Instructions"},
    {0x1C0, "INST_RETIRED.PREC_DIST", EXACT(OF(INSTRUCTIONS)), ANY, "The same"},
    {0x2C0, "INST_RETIRED.NOP", EXACT(OF(NO_OPERATIONS)), ANY, "No-ops of any length, and endbr"},
    {0xC1, "ASSISTS", NOT_MODELLED, ANY, "Cases left to microcode"},
    {0x2C2, "UOPS_RETIRED.SLOTS", MODELLED(OF(INSTRUCTIONS)), ANY,
     "Five for each instruction, which fills its cycle"},
    {0xC3, "MACHINE_CLEARS", NOT_MODELLED, ANY, "Restarts of the pipeline"},
    {0xC4, "BR_INST_RETIRED.ALL_BRANCHES", EXACT(OF(BRANCHES)), ANY, "Branches"},
    {0x1C4, "BR_INST_RETIRED.COND_TAKEN",
     EXACT_WITH(OF(TAKEN_BRANCHES), PMUSIM_CONDITIONAL_BRANCHES, PMU_MINUS, PMUSIM_BRANCHES), ANY,
     "Conditional branches that are taken"},
    {0x2C4, "BR_INST_RETIRED.NEAR_CALL", EXACT_WITH(OF(CALLS), PMU_MINUS, PMUSIM_FAR_CALLS), ANY,
     "Near calls"},
    {0x8C4, "BR_INST_RETIRED.NEAR_RETURN", EXACT_WITH(OF(RETURNS), PMU_MINUS, PMUSIM_FAR_RETURNS),
     ANY, "Near returns"},
    {0x10C4, "BR_INST_RETIRED.COND_NTAKEN",
     EXACT_WITH(OF(BRANCHES), PMU_MINUS, PMUSIM_TAKEN_BRANCHES), ANY,
     "Conditional branches that are not taken"},
    {0x11C4, "BR_INST_RETIRED.COND", EXACT_WITH(0, PMUSIM_CONDITIONAL_BRANCHES), ANY,
     "Conditional branches"},
    {0x20C4, "BR_INST_RETIRED.NEAR_TAKEN",
     EXACT_WITH(OF(TAKEN_BRANCHES), PMU_MINUS, PMUSIM_FAR_BRANCHES), ANY,
     "Near branches that are taken"},
    {0x40C4, "BR_INST_RETIRED.FAR_BRANCH", EXACT_WITH(0, PMUSIM_FAR_BRANCHES), ANY,
     "Far branches, system calls and their returns"},
    {0x80C4, "BR_INST_RETIRED.INDIRECT", EXACT_WITH(0, PMUSIM_NEAR_INDIRECT_BRANCHES), ANY,
     "Near indirect jumps and calls"},
    {0xC5, "BR_MISP_RETIRED.ALL_BRANCHES", MODELLED(OF(MISPREDICTS)), ANY, "Mispredicted branches"},
    {0x1C5, "BR_MISP_RETIRED.COND_TAKEN",
     MODELLED_WITH(OF(TAKEN_MISPREDICTS), PMU_MINUS, PMUSIM_RETURN_MISPREDICTS,
                   PMUSIM_INDIRECT_MISPREDICTS),
     ANY, "Mispredicted conditional branches that are taken"},
    {0x2C5, "BR_MISP_RETIRED.INDIRECT_CALL", MODELLED_WITH(0, PMUSIM_INDIRECT_CALL_MISPREDICTS),
     ANY, "Mispredicted indirect calls"},
    {0x8C5, "BR_MISP_RETIRED.RET", MODELLED(OF(RETURN_MISPREDICTS)), ANY, "Mispredicted returns"},
    {0x10C5, "BR_MISP_RETIRED.COND_NTAKEN",
     MODELLED_WITH(OF(MISPREDICTS), PMU_MINUS, PMUSIM_TAKEN_MISPREDICTS), ANY,
     "Mispredicted branches that are not taken"},
    {0x11C5, "BR_MISP_RETIRED.COND", CONDITIONAL_MISPREDICTS, ANY,
     "Mispredicted conditional branches"},
    {0x20C5, "BR_MISP_RETIRED.NEAR_TAKEN", MODELLED(OF(TAKEN_MISPREDICTS)), ANY,
     "Mispredicted taken branches"},
    {0x80C5, "BR_MISP_RETIRED.INDIRECT", MODELLED_WITH(0, PMUSIM_INDIRECT_MISPREDICTS), ANY,
     "Mispredicted indirect jumps and calls"},
    {0xC6, "FRONTEND_RETIRED", NOT_MODELLED, ANY, "Instructions that the front end delayed"},
    {0x1C7, "FP_ARITH_INST_RETIRED.SCALAR_DOUBLE", EXACT_WITH(0, PMUSIM_SCALAR_DOUBLE_ARITHMETIC),
     ANY, "Arithmetic on one double; a fused one counts twice"},
    {0x2C7, "FP_ARITH_INST_RETIRED.SCALAR_SINGLE", EXACT_WITH(0, PMUSIM_SCALAR_SINGLE_ARITHMETIC),
     ANY, "The same, on one single"},
    {0x4C7, "FP_ARITH_INST_RETIRED.128B_PACKED_DOUBLE", EXACT_WITH(0, PMUSIM_DOUBLE_128_ARITHMETIC),
     ANY, "The same, on two doubles"},
    {0x8C7, "FP_ARITH_INST_RETIRED.128B_PACKED_SINGLE", EXACT_WITH(0, PMUSIM_SINGLE_128_ARITHMETIC),
     ANY, "The same, on four singles"},
    {0x10C7, "FP_ARITH_INST_RETIRED.256B_PACKED_DOUBLE",
     EXACT_WITH(0, PMUSIM_DOUBLE_256_ARITHMETIC), ANY, "The same, on four doubles"},
    {0x20C7, "FP_ARITH_INST_RETIRED.256B_PACKED_SINGLE",
     EXACT_WITH(0, PMUSIM_SINGLE_256_ARITHMETIC), ANY, "The same, on eight singles"},
    {0x40C7, "FP_ARITH_INST_RETIRED.512B_PACKED_DOUBLE", NEVER, ANY,
     "None, since there is no AVX-512"},
    {0x80C7, "FP_ARITH_INST_RETIRED.512B_PACKED_SINGLE", NEVER, ANY, "None, likewise"},
    {0x3C7, "FP_ARITH_INST_RETIRED.SCALAR",
     EXACT_WITH(0, PMUSIM_SCALAR_DOUBLE_ARITHMETIC, PMUSIM_SCALAR_SINGLE_ARITHMETIC), ANY,
     "The same, on one element"},
    {0x18C7, "FP_ARITH_INST_RETIRED.4_FLOPS",
     EXACT_WITH(0, PMUSIM_SINGLE_128_ARITHMETIC, PMUSIM_DOUBLE_256_ARITHMETIC), ANY,
     "The same, on four elements"},
    {0x60C7, "FP_ARITH_INST_RETIRED.8_FLOPS", EXACT_WITH(0, PMUSIM_SINGLE_256_ARITHMETIC), ANY,
     "The same, on eight elements"},
    {0xFCC7, "FP_ARITH_INST_RETIRED.VECTOR",
     EXACT_WITH(0, PMUSIM_DOUBLE_128_ARITHMETIC, PMUSIM_SINGLE_128_ARITHMETIC,
                PMUSIM_DOUBLE_256_ARITHMETIC, PMUSIM_SINGLE_256_ARITHMETIC),
     ANY, "The same, on several elements"},
    {0xC9, "RTM_RETIRED", NEVER, ANY, "None, since there are no transactions"},
    {0x1CB, "HW_INTERRUPTS.RECEIVED", EXACT(OF(INTERRUPTS)), ANY, "Hardware interrupts taken"},
    {0x20CC, "MISC_RETIRED.LBR_INSERTS", NOT_MODELLED, ANY, "Last branch records made"},
    {0x40CC, "MISC_RETIRED.PAUSE_INST", EXACT_WITH(0, PMUSIM_PAUSES), ANY, "pause"},
    {0x1CD, "MEM_TRANS_RETIRED.LOAD_LATENCY", MODELLED_WITH(0, PMUSIM_MISSED_LOADS), ANY,
     "Loads that take more cycles than MSR 0x3F6 says"},
    {0x11D0, "MEM_INST_RETIRED.STLB_MISS_LOADS", MODELLED_WITH(0, PMUSIM_LOAD_WALKS), LOW,
     "Loads that miss both TLBs"},
    {0x12D0, "MEM_INST_RETIRED.STLB_MISS_STORES", MODELLED_WITH(0, PMUSIM_STORE_WALKS), LOW,
     "Stores that miss both TLBs"},
    {0x21D0, "MEM_INST_RETIRED.LOCK_LOADS", EXACT_WITH(0, PMUSIM_LOCKED_INSTRUCTIONS), LOW,
     "Locked instructions"},
    {0x41D0, "MEM_INST_RETIRED.SPLIT_LOADS", NOT_MODELLED, LOW, "Loads that cross a line"},
    {0x42D0, "MEM_INST_RETIRED.SPLIT_STORES", NOT_MODELLED, LOW, "Stores that cross a line"},
    {0x81D0, "MEM_INST_RETIRED.ALL_LOADS", EXACT_WITH(0, PMUSIM_LOAD_INSTRUCTIONS), LOW,
     "Instructions that load"},
    {0x82D0, "MEM_INST_RETIRED.ALL_STORES", EXACT_WITH(0, PMUSIM_STORE_INSTRUCTIONS), LOW,
     "Instructions that store"},
    {0x83D0, "MEM_INST_RETIRED.ANY",
     MODELLED_WITH(0, PMUSIM_LOAD_INSTRUCTIONS, PMUSIM_STORE_INSTRUCTIONS), LOW,
     "The sum of those two, in which some instructions count twice"},
    {0x1D1, "MEM_LOAD_RETIRED.L1_HIT", MODELLED_WITH(OF(LOADS), PMU_MINUS, PMUSIM_MISSED_LOADS),
     LOW, "Loads that hit L1"},
    {0x2D1, "MEM_LOAD_RETIRED.L2_HIT",
     MODELLED_WITH(OF(LOAD_MISSES), PMU_MINUS, PMUSIM_L2_LOAD_MISSES), LOW, "Loads that hit L2"},
    {0x4D1, "MEM_LOAD_RETIRED.L3_HIT",
     MODELLED_WITH(OF(L2_LOAD_MISSES), PMU_MINUS, PMUSIM_L3_LOAD_MISSES), LOW, "Loads that hit L3"},
    {0x8D1, "MEM_LOAD_RETIRED.L1_MISS", MODELLED_WITH(0, PMUSIM_MISSED_LOADS), LOW,
     "Loads that miss L1"},
    {0x10D1, "MEM_LOAD_RETIRED.L2_MISS", MODELLED(OF(L2_LOAD_MISSES)), LOW, "Loads that miss L2"},
    {0x20D1, "MEM_LOAD_RETIRED.L3_MISS", MODELLED_WITH(0, PMUSIM_L3_LOAD_MISSES), LOW,
     "Loads that miss L3"},
    {0x40D1, "MEM_LOAD_RETIRED.FB_HIT", MODELLED(0), LOW,
     "None, since a line arrives before the next load"},
    {0x80D1, "MEM_LOAD_RETIRED.LOCAL_PMM", NEVER, LOW, "None, since there is no persistent memory"},
    {0x4D2, "MEM_LOAD_L3_HIT_RETIRED.XSNP_FWD", MODELLED(OF(LINE_TRANSFERS)), LOW,
     "Accesses to a line that another CPU has modified"},
    {0x1D3, "MEM_LOAD_L3_MISS_RETIRED.LOCAL_DRAM", MODELLED_WITH(0, PMUSIM_L3_LOAD_MISSES), LOW,
     "Loads from memory"},
    {0x2D3, "MEM_LOAD_L3_MISS_RETIRED.REMOTE_DRAM", NEVER, LOW, "None, since there is one socket"},
    {0x4D3, "MEM_LOAD_L3_MISS_RETIRED.REMOTE_HITM", NEVER, LOW, "None, likewise"},
    {0x8D3, "MEM_LOAD_L3_MISS_RETIRED.REMOTE_FWD", NEVER, LOW, "None, likewise"},
    {0x10D3, "MEM_LOAD_L3_MISS_RETIRED.REMOTE_PMM", NEVER, LOW, "None, likewise"},
    {0xD4, "MEM_LOAD_MISC_RETIRED", NOT_MODELLED, LOW, "Uncached loads"},
    {0xE6, "BACLEARS", NOT_MODELLED, LOW, "Fetch restarts after a static prediction"},
    {0x2EC, "CPU_CLK_UNHALTED.DISTRIBUTED", EXACT(OF(CYCLES)), ANY, "Cycles, except while halted"},
    {0xEF, "CORE_SNOOP_RESPONSE", NOT_MODELLED, LOW, "Answers to snoops"},
    {0x40F0, "L2_TRANS.L2_WB", MODELLED(OF(L2_WRITEBACKS)), LOW, "Modified lines evicted from L2"},
    {0x1FF1, "L2_LINES_IN.ALL", MODELLED(L2_FILLS), LOW, "Lines brought into L2"},
    {0x1F2, "L2_LINES_OUT.SILENT", NOT_MODELLED, LOW, "Clean lines evicted from L2"},
    {0x2F2, "L2_LINES_OUT.NON_SILENT", MODELLED(OF(L2_WRITEBACKS)), LOW,
     "Modified lines evicted from L2"},
    {0xF4, "SQ_MISC", NOT_MODELLED, LOW, "Cycles with a full queue to L3, and bus locks"},
};

const struct pmu_model icelake_events = {.events = events, .event_count = PMU_LENGTH(events)};

static const uint32_t additive[] = {0x08, 0x32, 0x49, 0x85, 0xC7, 0xD1, 0xD3, 0};

enum {
    RECOVERY_CYCLES = 0x10D,
    ALL_RECOVERY_CYCLES = 0x30D,
    CYCLE_ACTIVITY = 0xA3,
    BOUND_ON_STORES = 0x40A6,
    OFFCORE_RESPONSE_0 = 0x1B7,
    OFFCORE_RESPONSE_1 = 0x1BB,
    LOAD_LATENCY = 0x1CD,
};

static const struct pmu_event *add_responses(struct event_sum *sum, uint64_t wanted)
{
    enum { ANY_RESPONSE = 1 << 16, L3_HIT = 0xF << 18, LOCAL_DRAM = 1 << 26 };
    const uint64_t no_snoop = UINT64_C(3) << 31;
    static const struct {
        uint64_t request;
        enum pmusim_event reaches, misses;
    } kinds[] = {
        {1 << 0, PMUSIM_L2_LOAD_MISSES, PMUSIM_L3_LOAD_MISSES},
        {1 << 1, PMUSIM_L2_STORE_MISSES, PMUSIM_L3_STORE_MISSES},
        {1 << 2, PMUSIM_L2_FETCH_MISSES, PMUSIM_L3_FETCH_MISSES},
        {1 << 4, PMUSIM_L2_PREFETCHES, PMUSIM_L3_PREFETCH_MISSES},
    };
    bool is_any = (wanted & ANY_RESPONSE) != 0;
    bool hits = is_any || ((wanted & L3_HIT) != 0 && (wanted & no_snoop) != 0);
    bool misses = is_any || ((wanted & LOCAL_DRAM) != 0 && (wanted & no_snoop) != 0);
    if (!hits && !misses && (wanted & L3_HIT) != 0) {
        return &pmu_unmodelled_mask; /* only the hits that snooped another core */
    }
    for (size_t i = 0; i < PMU_LENGTH(kinds); i++) {
        if (wanted & kinds[i].request) {
            sum->weights[kinds[i].reaches] = (int8_t)hits;
            sum->weights[kinds[i].misses] = (int8_t)(misses - hits);
        }
    }
    return sum_finish(sum);
}

/* A load's latency depends on the level that has its line, so a threshold stands for a level. */
static const struct pmu_event *add_slow_loads(struct event_sum *sum, uint32_t threshold)
{
    static const enum pmusim_event slow[] = {PMUSIM_LOAD_INSTRUCTIONS, PMUSIM_MISSED_LOADS,
                                             PMUSIM_L2_LOAD_MISSES, PMUSIM_L3_LOAD_MISSES};
    static const uint32_t latencies[] = {ICELAKE_HIT_CYCLES, 14, 70, 250};
    size_t level = 0;
    while (level < PMU_LENGTH(slow) && latencies[level] <= threshold) {
        level++;
    }
    if (level < PMU_LENGTH(slow)) {
        sum->weights[slow[level]] = 1;
    }
    return sum_finish(sum);
}

/* Intel lists these with a counter mask that turns them into cycles, which the rows already are. */
static bool needs_counter_mask(uint32_t code)
{
    return event_number(code) == CYCLE_ACTIVITY || code == BOUND_ON_STORES ||
           code == RECOVERY_CYCLES || code == ALL_RECOVERY_CYCLES;
}

static bool counts_slots(uint32_t code)
{
    return code == 0x400 || code == 0x19C || code == 0x1A4 || code == 0x2A4 || code == 0x2C2;
}

void icelake_choose_event(struct pmu_setup *setup, const struct icelake_extras *extras,
                          struct event_sum *sum)
{
    struct pmusim_counter_settings *settings = &setup->settings;
    uint32_t code = settings->event_code;
    const struct pmu_event *row = masks_find(&icelake_events, code, additive, sum);
    if (code == OFFCORE_RESPONSE_0 || code == OFFCORE_RESPONSE_1) {
        sum_start(sum, row);
        row = add_responses(sum, extras->responses[code == OFFCORE_RESPONSE_1]);
    } else if (code == LOAD_LATENCY) {
        sum_start(sum, row);
        row = add_slow_loads(sum, extras->load_latency);
    } else if (needs_counter_mask(code) && !settings->invert) {
        if (code == RECOVERY_CYCLES && settings->edge) {
            sum_start(sum, row);
            sum->weights[PMUSIM_MISPREDICTS] = 1;
            row = sum_finish(sum);
            settings->edge = false;
        }
        settings->threshold = 0;
    } else if (counts_slots(code)) {
        settings->threshold = (uint8_t)((settings->threshold + ICELAKE_SLOTS - 1) / ICELAKE_SLOTS);
        settings->multiplier = settings->threshold == 0 && !settings->edge ? ICELAKE_SLOTS : 0;
    }
    setup->event = row;
}
