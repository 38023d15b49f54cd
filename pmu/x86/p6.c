/* The performance counters of the Pentium III and the Pentium M: two of 40 bits, each with an event
 * select. The Pentium M adds events, a stack of last branches and the Debug Store.
 *
 * Chosen: reserved bits do not fault, bit 22 of PerfEvtSel1 is kept but does nothing, and event
 * 0xCE exists, though Intel lists it for the Pentium II alone. See docs/machines/p6.md,
 * docs/machines/pentium-m.md.
 */
#include "pmu/x86/debug.h"
#include "pmu/x86/select.h"
#include "pmu/x86/tables.h"

static const struct pmu_event events[] = {
    {0x03, "LD_BLOCKS", NOT_MODELLED, ANY, "Loads held up by an earlier store"},
    {0x04, "SB_DRAINS", NOT_MODELLED, ANY, "Cycles spent emptying the store buffer"},
    {0x05, "MISALIGN_MEM_REF", NOT_MODELLED, ANY, "Accesses that cross an 8-byte boundary"},
    {0x06, "SEGMENT_REG_LOADS", EXACT(OF(SEGMENT_LOADS)), ANY,
     "Instructions that load a segment register"},
    {0x07, "EMON_KNI_PREF_DISPATCHED.NTA", EXACT_WITH(0, PMUSIM_NON_TEMPORAL_PREFETCHES), ANY,
     "prefetchnta"},
    {0x107, "EMON_KNI_PREF_DISPATCHED.L1", EXACT_WITH(0, PMUSIM_FIRST_LEVEL_PREFETCHES), ANY,
     "prefetcht0"},
    {0x207, "EMON_KNI_PREF_DISPATCHED.L2", EXACT_WITH(0, PMUSIM_OUTER_LEVEL_PREFETCHES), ANY,
     "prefetcht1 and prefetcht2"},
    {0x307, "EMON_KNI_PREF_DISPATCHED.STORES", NOT_MODELLED, ANY, "Streaming stores"},
    {0x10, "FP_COMP_OPS_EXE",
     MODELLED_WITH(OF(FLOAT_OPERATIONS), PMUSIM_INTEGER_MULTIPLIES, PMUSIM_INTEGER_DIVIDES),
     ONLY(0), "x87 arithmetic, and integer multiplies and divides (counter 0 only)"},
    {0x11, "FP_ASSIST", NOT_MODELLED, ONLY(1),
     "Floating-point cases left to microcode (counter 1 only)"},
    {0x12, "MUL", EXACT_WITH(0, PMUSIM_INTEGER_MULTIPLIES, PMUSIM_FLOAT_MULTIPLIES), ONLY(1),
     "Multiplies, integer and floating-point (counter 1 only)"},
    {0x13, "DIV", EXACT_WITH(OF(DIVIDES), PMUSIM_FLOAT_DIVIDES, PMU_MINUS, PMUSIM_X87_DIVIDES),
     ONLY(1), "Divides, integer and floating-point (counter 1 only)"},
    {0x14, "CYCLES_DIV_BUSY", NOT_MODELLED, ONLY(0),
     "Cycles with the divider in use (counter 0 only)"},
    {0x21, "L2_ADS", NOT_MODELLED, ANY, "Addresses sent to L2"},
    {0x22, "L2_DBUS_BUSY", NOT_MODELLED, ANY, "Cycles with L2's data bus in use"},
    {0x23, "L2_DBUS_BUSY_RD", NOT_MODELLED, ANY, "Cycles with L2's data bus carrying reads"},
    {0x24, "L2_LINES_IN", MODELLED(L2_FILLS), ANY, "Lines brought into L2"},
    {0x25, "L2_M_LINES_INM", MODELLED(OF(L2_STORE_MISSES)), ANY, "Modified lines brought into L2"},
    {0x26, "L2_LINES_OUT", NOT_MODELLED, ANY, "Lines evicted from L2"},
    {0x27, "L2_M_LINES_OUTM", MODELLED(OF(L2_WRITEBACKS)), ANY, "Modified lines evicted from L2"},
    {0x28, "L2_IFETCH", MODELLED(OF(FETCH_MISSES)), ANY, "Instruction fetches that reach L2"},
    {0x128, "L2_IFETCH.I_STATE", MODELLED(OF(L2_FETCH_MISSES)), ANY,
     "Instruction fetches that miss L2"},
    {0x29, "L2_LD", MODELLED(OF(LOAD_MISSES)), ANY, "Loads that reach L2"},
    {0x129, "L2_LD.I_STATE", MODELLED(OF(L2_LOAD_MISSES)), ANY, "Loads that miss L2"},
    {0x2A, "L2_ST", MODELLED(OF(STORE_MISSES)), ANY, "Stores that reach L2"},
    {0x12A, "L2_ST.I_STATE", MODELLED(OF(L2_STORE_MISSES)), ANY, "Stores that miss L2"},
    {0x2E, "L2_RQSTS", MODELLED(L2_REQUESTS), ANY, "Requests of any kind that reach L2"},
    {0x12E, "L2_RQSTS.I_STATE", MODELLED(L2_MISSES), ANY, "Requests of any kind that miss L2"},
    {0x43, "DATA_MEM_REFS", EXACT(OF(LOADS) | OF(STORES)), ANY, "Loads and stores"},
    {0x45, "DCU_LINES_IN", MODELLED(DATA_MISSES), ANY, "Lines brought into the L1 data cache"},
    {0x46, "DCU_M_LINES_IN", MODELLED(OF(STORE_MISSES)), ANY,
     "Modified lines brought into the L1 data cache"},
    {0x47, "DCU_M_LINES_OUT", MODELLED(OF(WRITEBACKS)), ANY,
     "Modified lines evicted from the L1 data cache"},
    {0x48, "DCU_MISS_OUTSTANDING", NOT_MODELLED, ANY, "Open L1 data misses, summed over cycles"},
    {0x4B, "EMON_KNI_PREF_MISS", NOT_MODELLED, ANY,
     "SSE prefetches and streaming stores that miss"},
    {0x60, "BUS_REQ_OUTSTANDING", NOT_MODELLED, ANY, "Open bus reads, summed over cycles"},
    {0x61, "BUS_BNR_DRV", NOT_MODELLED, ANY, "Bus clocks with this processor driving BNR#"},
    {0x62, "BUS_DRDY_CLOCKS", NOT_MODELLED, ANY, "Bus clocks with DRDY# active"},
    {0x63, "BUS_LOCK_CLOCKS", NOT_MODELLED, ANY, "Bus clocks with LOCK# active"},
    {0x64, "BUS_DATA_RCV", NOT_MODELLED, ANY, "Bus clocks with data coming in"},
    {0x65, "BUS_TRAN_BRD", NOT_MODELLED, ANY, "Bus transactions: burst reads"},
    {0x66, "BUS_TRAN_RFO", NOT_MODELLED, ANY, "Bus transactions: reads for ownership"},
    {0x67, "BUS_TRANS_WB", NOT_MODELLED, ANY, "Bus transactions: write-backs"},
    {0x68, "BUS_TRAN_IFETCH", NOT_MODELLED, ANY, "Bus transactions: instruction fetches"},
    {0x69, "BUS_TRAN_INVAL", NOT_MODELLED, ANY, "Bus transactions: invalidations"},
    {0x6A, "BUS_TRAN_PWR", NOT_MODELLED, ANY, "Bus transactions: partial writes"},
    {0x6B, "BUS_TRANS_P", NOT_MODELLED, ANY, "Bus transactions: partial reads and writes"},
    {0x6C, "BUS_TRANS_IO", NOT_MODELLED, ANY, "Bus transactions: port I/O"},
    {0x6D, "BUS_TRAN_DEF", NOT_MODELLED, ANY, "Bus transactions: deferred"},
    {0x6E, "BUS_TRAN_BURST", NOT_MODELLED, ANY, "Bus transactions: bursts"},
    {0x6F, "BUS_TRAN_MEM", NOT_MODELLED, ANY, "Bus transactions: memory"},
    {0x70, "BUS_TRAN_ANY", NOT_MODELLED, ANY, "Bus transactions: all"},
    {0x79, "CPU_CLK_UNHALTED", EXACT(OF(CYCLES)), ANY, "Cycles, except while halted"},
    {0x7A, "BUS_HIT_DRV", NOT_MODELLED, ANY, "Bus clocks with this processor driving HIT#"},
    {0x7B, "BUS_HITM_DRV", NOT_MODELLED, ANY, "Bus clocks with this processor driving HITM#"},
    {0x7E, "BUS_SNOOP_STALL", NOT_MODELLED, ANY, "Bus clocks lost to snooping"},
    {0x80, "IFU_IFETCH", MODELLED(OF(FETCHES)), ANY, "Instruction fetches"},
    {0x81, "IFU_IFETCH_MISS", MODELLED(OF(FETCH_MISSES)), ANY, "Instruction fetches that miss L1"},
    {0x85, "ITLB_MISS", MODELLED(OF(ITLB_MISSES)), ANY, "Instruction fetches that miss the TLB"},
    {0x86, "IFU_MEM_STALL", MODELLED(OF(FETCH_STALLS)), ANY,
     "Cycles with instruction fetch waiting"},
    {0x87, "ILD_STALL", NOT_MODELLED, ANY, "Cycles with the length decoder waiting"},
    {0xA2, "RESOURCE_STALLS", NOT_MODELLED, ANY, "Cycles spent waiting for a free buffer entry"},
    {0xB1, "MMX_SAT_INSTR_EXEC", NOT_MODELLED, ANY, "MMX instructions that use saturation"},
    {0xB2, "MMX_UOPS_EXEC", NOT_MODELLED, ANY, "MMX micro-operations"},
    {0xB3, "MMX_INSTR_TYPE_EXEC", NOT_MODELLED, ANY, "MMX instructions of the chosen kinds"},
    {0xC0, "INST_RETIRED", EXACT(OF(INSTRUCTIONS)), ANY, "Instructions"},
    {0xC1, "FLOPS", EXACT(OF(FLOAT_OPERATIONS)), ONLY(0),
     "x87 arithmetic instructions (counter 0 only)"},
    {0xC2, "UOPS_RETIRED", NOT_MODELLED, ANY, "Micro-operations"},
    {0xC4, "BR_INST_RETIRED", EXACT(OF(BRANCHES)), ANY, "Branches"},
    {0xC5, "BR_MISS_PRED_RETIRED", MODELLED(OF(MISPREDICTS)), ANY, "Mispredicted branches"},
    {0xC6, "CYCLES_INT_MASKED", EXACT(OF(MASKED_CYCLES)), ANY, "Cycles with interrupts disabled"},
    {0xC7, "CYCLES_INT_PENDING_AND_MASKED", EXACT(OF(MASKED_PENDING_CYCLES)), ANY,
     "Cycles with interrupts disabled and one waiting"},
    {0xC8, "HW_INT_RX", EXACT(OF(INTERRUPTS)), ANY, "Hardware interrupts taken"},
    {0xC9, "BR_TAKEN_RETIRED", EXACT(OF(TAKEN_BRANCHES)), ANY, "Taken branches"},
    {0xCA, "BR_MISS_PRED_TAKEN_RET", MODELLED(OF(TAKEN_MISPREDICTS)), ANY,
     "Mispredicted taken branches"},
    {0xCC, "FP_MMX_TRANS", NOT_MODELLED, ANY, "Switches between x87 and MMX code"},
    {0xCD, "MMX_ASSIST", NOT_MODELLED, ANY, "MMX state changes left to microcode"},
    {0xCE, "MMX_INSTR_RET", EXACT(OF(MMX_INSTRUCTIONS)), ANY, "MMX instructions"},
    {0xD0, "INST_DECODED", EXACT(OF(INSTRUCTIONS)), ANY, "Instructions; none is decoded in vain"},
    {0xD2, "PARTIAL_RAT_STALLS", NOT_MODELLED, ANY, "Stalls on a partly written register"},
    {0xD4, "SEG_RENAME_STALLS", NOT_MODELLED, ANY, "Stalls on renaming a segment register"},
    {0xD5, "SEG_REG_RENAMES", NOT_MODELLED, ANY, "Segment register renames"},
    {0xD6, "RET_SEG_RENAMES", NOT_MODELLED, ANY, "Segment register renames that retire"},
    {0xE0, "BR_INST_DECODED", EXACT(OF(BRANCHES)), ANY, "Branches; none is decoded in vain"},
    {0xE2, "BTB_MISSES", NOT_MODELLED, ANY, "Branches unknown to the branch target buffer"},
    {0xE4, "BR_BOGUS", NOT_MODELLED, ANY, "Predictions for what was not a branch"},
    {0xE6, "BACLEARS", NOT_MODELLED, ANY, "Fetch restarts after a static prediction"},
};

static const struct pmu_model family = {.events = events, .event_count = PMU_LENGTH(events)};

static const struct pmu_event pentium_3_events[] = {
    {0xD8, "EMON_KNI_INST_RETIRED",
     EXACT(OF(SSE_PACKED_INSTRUCTIONS) | OF(SSE_SCALAR_INSTRUCTIONS)), ANY,
     "SSE instructions, packed and scalar"},
    {0x1D8, "EMON_KNI_INST_RETIRED.SCALAR", EXACT(OF(SSE_SCALAR_INSTRUCTIONS)), ANY,
     "Scalar SSE instructions"},
    {0xD9, "EMON_KNI_COMP_INST_RET",
     EXACT_WITH(0, PMUSIM_SINGLE_128_ARITHMETIC, PMUSIM_SCALAR_SINGLE_ARITHMETIC), ANY,
     "SSE arithmetic, packed and scalar"},
    {0x1D9, "EMON_KNI_COMP_INST_RET.SCALAR", EXACT_WITH(0, PMUSIM_SCALAR_SINGLE_ARITHMETIC), ANY,
     "Scalar SSE arithmetic"},
};

static const struct pmu_event pentium_m_events[] = {
    {0x58, "EMON_EST_TRANS", NOT_MODELLED, ANY, "Changes of clock or voltage"},
    {0x59, "EMON_THERMAL_TRIP", NOT_MODELLED, ANY, "Cycles slowed down by heat"},
    BRANCH_EXECUTION_EVENTS,
    {0xD3, "EMON_SYNCH_UOPS", NOT_MODELLED, ANY, "Micro-operations that bring ESP up to date"},
    {0xD7, "EMON_ESP_UOPS", NOT_MODELLED, ANY, "Micro-operations on ESP"},
    {0xD8, "EMON_SSE_SSE2_INST_RETIRED.SINGLE",
     EXACT_WITH(0, PMUSIM_PACKED_SINGLE_INSTRUCTIONS, PMUSIM_SCALAR_SINGLE_INSTRUCTIONS), ANY,
     "SSE instructions on singles"},
    {0x1D8, "EMON_SSE_SSE2_INST_RETIRED.SCALAR_SINGLE",
     EXACT_WITH(0, PMUSIM_SCALAR_SINGLE_INSTRUCTIONS), ANY, "SSE instructions on one single"},
    {0x2D8, "EMON_SSE_SSE2_INST_RETIRED.PACKED_DOUBLE",
     EXACT_WITH(0, PMUSIM_PACKED_DOUBLE_INSTRUCTIONS), ANY, "SSE instructions on two doubles"},
    {0x3D8, "EMON_SSE_SSE2_INST_RETIRED.SCALAR_DOUBLE",
     EXACT_WITH(0, PMUSIM_SCALAR_DOUBLE_INSTRUCTIONS), ANY, "SSE instructions on one double"},
    {0xD9, "EMON_SSE_SSE2_COMP_INST_RETIRED.PACKED_SINGLE",
     EXACT_WITH(0, PMUSIM_SINGLE_128_ARITHMETIC), ANY, "SSE arithmetic on four singles"},
    {0x1D9, "EMON_SSE_SSE2_COMP_INST_RETIRED.SCALAR_SINGLE",
     EXACT_WITH(0, PMUSIM_SCALAR_SINGLE_ARITHMETIC), ANY, "SSE arithmetic on one single"},
    {0x2D9, "EMON_SSE_SSE2_COMP_INST_RETIRED.PACKED_DOUBLE",
     EXACT_WITH(0, PMUSIM_DOUBLE_128_ARITHMETIC), ANY, "SSE arithmetic on two doubles"},
    {0x3D9, "EMON_SSE_SSE2_COMP_INST_RETIRED.SCALAR_DOUBLE",
     EXACT_WITH(0, PMUSIM_SCALAR_DOUBLE_ARITHMETIC), ANY, "SSE arithmetic on one double"},
    {0xDA, "EMON_FUSED_UOPS_RET", NOT_MODELLED, ANY, "Fused micro-operations"},
    {0xDB, "EMON_UNFUSION", NOT_MODELLED, ANY, "Fused micro-operations split by an exception"},
    {0xF0, "EMON_PREF_RQSTS_UP", NOT_MODELLED, ANY, "Prefetches toward higher addresses"},
    {0xF8, "EMON_PREF_RQSTS_DN", NOT_MODELLED, ANY, "Prefetches toward lower addresses"},
};

enum { COUNTER_COUNT = 2 };

struct p6 {
    struct debug debug;
    uint32_t selects[COUNTER_COUNT];
};

static void apply_selects(struct pmu *pmu)
{
    const struct p6 *p6 = pmu_model_state(pmu);
    for (uint32_t counter = 0; counter < pmu_counter_count(pmu); counter++) {
        struct pmu_setup setup = select_decode(p6->selects[counter]);
        select_require(&setup, (p6->selects[0] & SELECT_EN) != 0);
        pmu_set_up(pmu, counter, &setup);
    }
}

static void links(struct pmu *pmu, uint32_t counter, struct pmusim_chain *chain)
{
    const struct p6 *p6 = pmu_model_state(pmu);
    select_links(p6->selects[counter], 0x186 + counter, chain);
    LINK(chain, ENABLE, NEEDS_SET(p6->selects[0], SELECT_EN), .address = 0x186, .field = "EN",
         .remedy = "set bit 22 of PerfEvtSel0 (MSR 0x186), which runs both counters");
    LINK(chain, COUNT, HOLDS(0, 0), .address = 0xC1 + counter);
}

static void reset(struct pmu *pmu)
{
    debug_reset(pmu);
    apply_selects(pmu);
}

static uint64_t read_select(struct pmu *pmu, uint32_t counter)
{
    const struct p6 *p6 = pmu_model_state(pmu);
    return p6->selects[counter];
}

static void write_select(struct pmu *pmu, uint32_t counter, uint64_t value)
{
    struct p6 *p6 = pmu_model_state(pmu);
    p6->selects[counter] = (uint32_t)value;
    apply_selects(pmu);
}

/* clang-format off */
#define COUNTER_REGISTERS                                                                          \
    {RDPMC, 0, "PerfCtr0", 0, pmu_read_counter, NULL, 0, 0},                                       \
    {RDPMC, 1, "PerfCtr1", 1, pmu_read_counter, NULL, 0, 0},                                       \
    {MSR, 0x0C1, "PerfCtr0", 0, pmu_read_counter, select_write_counter, 0, 0},                     \
    {MSR, 0x0C2, "PerfCtr1", 1, pmu_read_counter, select_write_counter, 0, 0},                     \
    {MSR, 0x186, "PerfEvtSel0", 0, read_select, write_select, SELECT_RESERVED, 0},                 \
    {MSR, 0x187, "PerfEvtSel1", 1, read_select, write_select, SELECT_RESERVED, 0}
/* clang-format on */

static const struct pmu_register registers[] = {
    COUNTER_REGISTERS,
    DEBUGCTL_REGISTER(0x7F),
    {MSR, 0x1DB, "LastBranchFromIP", 0, lbr_read_from, NULL, 0, 0},
    {MSR, 0x1DC, "LastBranchToIP", 0, lbr_read_to, NULL, 0, 0},
    LAST_EXCEPTION_REGISTERS(0x1DD),
};

const struct pmu_model p6_pmu = {
    .counter_count = COUNTER_COUNT,
    .counter_width = 40,
    .registers = registers,
    .register_count = PMU_LENGTH(registers),
    .events = pentium_3_events,
    .event_count = PMU_LENGTH(pentium_3_events),
    .parent = &family,
    .variant = &(const struct debug_chip){.stack_depth = 1},
    .signal = PMU_SIGNAL_PULSE,
    .state_size = sizeof(struct p6),
    .reset = reset,
    .links = links,
    DEBUG_HOOKS,
};

static const struct pmu_register pentium_m_registers[] = {
    COUNTER_REGISTERS,
    DEBUGCTL_REGISTER(0x1FF),
    PACKED_BRANCH_REGISTER(0x40, 0),
    PACKED_BRANCH_REGISTER(0x40, 1),
    PACKED_BRANCH_REGISTER(0x40, 2),
    PACKED_BRANCH_REGISTER(0x40, 3),
    PACKED_BRANCH_REGISTER(0x40, 4),
    PACKED_BRANCH_REGISTER(0x40, 5),
    PACKED_BRANCH_REGISTER(0x40, 6),
    PACKED_BRANCH_REGISTER(0x40, 7),
    END_OF_STACK_REGISTER(0x48),
    TOP_OF_STACK_REGISTER(0x1C9),
    LAST_EXCEPTION_REGISTERS(0x1DD),
    DEBUG_STORE_REGISTERS,
};

static const struct debug_chip pentium_m = {
    .stack_depth = 8,
    .store_bits = 3 << 6,
    .stop_bit = 1 << 8,
    .field_size = 4,
    .marks_predicted = true,
};

const struct pmu_model pentium_m_pmu = {
    .counter_count = COUNTER_COUNT,
    .counter_width = 40,
    .registers = pentium_m_registers,
    .register_count = PMU_LENGTH(pentium_m_registers),
    .events = pentium_m_events,
    .event_count = PMU_LENGTH(pentium_m_events),
    .parent = &family,
    .variant = &pentium_m,
    .signal = PMU_SIGNAL_PULSE,
    .state_size = sizeof(struct p6),
    .reset = reset,
    .links = links,
    DEBUG_HOOKS,
};
