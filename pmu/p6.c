/* The Pentium III's performance counters: two of 40 bits, each with an event select.
 *
 * Left out: last-branch recording and stepping by branches, whose registers are only present.
 * Chosen: reserved bits do not fault, bit 22 of PerfEvtSel1 is kept but does nothing, and event
 * 0xCE exists, though Intel lists it for the Pentium II alone. See docs/p6.md. */
#include "pmu/model.h"

#define OF(event) PMUSIM_EVENT_BIT(PMUSIM_##event)
#define EXACT(events) (events), PMUSIM_EXACT
#define NOT_MODELLED 0, PMUSIM_NOT_MODELLED
#define ONLY(counter) (1U << (counter))
#define ANY 0

static const struct pmu_event events[] = {
    {0x03, "LD_BLOCKS", NOT_MODELLED, ANY, "Loads held up by an earlier store"},
    {0x04, "SB_DRAINS", NOT_MODELLED, ANY, "Cycles spent emptying the store buffer"},
    {0x05, "MISALIGN_MEM_REF", NOT_MODELLED, ANY, "Accesses that cross an 8-byte boundary"},
    {0x06, "SEGMENT_REG_LOADS", EXACT(OF(SEGMENT_LOADS)), ANY,
     "Instructions that load a segment register"},
    {0x07, "EMON_KNI_PREF_DISPATCHED", NOT_MODELLED, ANY,
     "SSE prefetches and streaming stores issued"},
    {0x10, "FP_COMP_OPS_EXE", NOT_MODELLED, ONLY(0),
     "Operations in the floating-point unit (counter 0 only)"},
    {0x11, "FP_ASSIST", NOT_MODELLED, ONLY(1),
     "Floating-point cases left to microcode (counter 1 only)"},
    {0x12, "MUL", EXACT(OF(MULTIPLIES)), ONLY(1), "Multiplies, integer and x87 (counter 1 only)"},
    {0x13, "DIV", EXACT(OF(DIVIDES)), ONLY(1), "Divides, integer and x87 (counter 1 only)"},
    {0x14, "CYCLES_DIV_BUSY", NOT_MODELLED, ONLY(0),
     "Cycles with the divider in use (counter 0 only)"},
    {0x21, "L2_ADS", NOT_MODELLED, ANY, "Addresses sent to L2"},
    {0x22, "L2_DBUS_BUSY", NOT_MODELLED, ANY, "Cycles with L2's data bus in use"},
    {0x23, "L2_DBUS_BUSY_RD", NOT_MODELLED, ANY, "Cycles with L2's data bus carrying reads"},
    {0x24, "L2_LINES_IN", NOT_MODELLED, ANY, "Lines brought into L2"},
    {0x25, "L2_M_LINES_INM", NOT_MODELLED, ANY, "Modified lines brought into L2"},
    {0x26, "L2_LINES_OUT", NOT_MODELLED, ANY, "Lines evicted from L2"},
    {0x27, "L2_M_LINES_OUTM", NOT_MODELLED, ANY, "Modified lines evicted from L2"},
    {0x28, "L2_IFETCH", NOT_MODELLED, ANY, "Instruction fetches that reach L2"},
    {0x29, "L2_LD", NOT_MODELLED, ANY, "Loads that reach L2"},
    {0x2A, "L2_ST", NOT_MODELLED, ANY, "Stores that reach L2"},
    {0x2E, "L2_RQSTS", NOT_MODELLED, ANY, "Requests of any kind that reach L2"},
    {0x43, "DATA_MEM_REFS", EXACT(OF(LOADS) | OF(STORES)), ANY, "Loads and stores"},
    {0x45, "DCU_LINES_IN", NOT_MODELLED, ANY, "Lines brought into the L1 data cache"},
    {0x46, "DCU_M_LINES_IN", NOT_MODELLED, ANY, "Modified lines brought into the L1 data cache"},
    {0x47, "DCU_M_LINES_OUT", NOT_MODELLED, ANY, "Modified lines evicted from the L1 data cache"},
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
    {0x80, "IFU_IFETCH", NOT_MODELLED, ANY, "Instruction fetches"},
    {0x81, "IFU_IFETCH_MISS", NOT_MODELLED, ANY, "Instruction fetches that miss L1"},
    {0x85, "ITLB_MISS", NOT_MODELLED, ANY, "Instruction fetches that miss the TLB"},
    {0x86, "IFU_MEM_STALL", NOT_MODELLED, ANY, "Cycles with instruction fetch waiting"},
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
    {0xC5, "BR_MISS_PRED_RETIRED", NOT_MODELLED, ANY, "Mispredicted branches"},
    {0xC6, "CYCLES_INT_MASKED", EXACT(OF(MASKED_CYCLES)), ANY, "Cycles with interrupts disabled"},
    {0xC7, "CYCLES_INT_PENDING_AND_MASKED", EXACT(OF(MASKED_PENDING_CYCLES)), ANY,
     "Cycles with interrupts disabled and one waiting"},
    {0xC8, "HW_INT_RX", EXACT(OF(INTERRUPTS)), ANY, "Hardware interrupts taken"},
    {0xC9, "BR_TAKEN_RETIRED", EXACT(OF(TAKEN_BRANCHES)), ANY, "Taken branches"},
    {0xCA, "BR_MISS_PRED_TAKEN_RET", NOT_MODELLED, ANY, "Mispredicted taken branches"},
    {0xCC, "FP_MMX_TRANS", NOT_MODELLED, ANY, "Switches between x87 and MMX code"},
    {0xCD, "MMX_ASSIST", NOT_MODELLED, ANY, "MMX state changes left to microcode"},
    {0xCE, "MMX_INSTR_RET", EXACT(OF(MMX_INSTRUCTIONS)), ANY, "MMX instructions"},
    {0xD0, "INST_DECODED", EXACT(OF(INSTRUCTIONS)), ANY, "Instructions; none is decoded in vain"},
    {0xD2, "PARTIAL_RAT_STALLS", NOT_MODELLED, ANY, "Stalls on a partly written register"},
    {0xD4, "SEG_RENAME_STALLS", NOT_MODELLED, ANY, "Stalls on renaming a segment register"},
    {0xD5, "SEG_REG_RENAMES", NOT_MODELLED, ANY, "Segment register renames"},
    {0xD6, "RET_SEG_RENAMES", NOT_MODELLED, ANY, "Segment register renames that retire"},
    {0xD8, "EMON_KNI_INST_RETIRED",
     EXACT(OF(SSE_PACKED_INSTRUCTIONS) | OF(SSE_SCALAR_INSTRUCTIONS)), ANY,
     "SSE instructions, packed and scalar"},
    {0x1D8, "EMON_KNI_INST_RETIRED.SCALAR", EXACT(OF(SSE_SCALAR_INSTRUCTIONS)), ANY,
     "Scalar SSE instructions"},
    {0xD9, "EMON_KNI_COMP_INST_RET", NOT_MODELLED, ANY, "SSE arithmetic instructions"},
    {0xE0, "BR_INST_DECODED", EXACT(OF(BRANCHES)), ANY, "Branches; none is decoded in vain"},
    {0xE2, "BTB_MISSES", NOT_MODELLED, ANY, "Branches unknown to the branch target buffer"},
    {0xE4, "BR_BOGUS", NOT_MODELLED, ANY, "Predictions for what was not a branch"},
    {0xE6, "BACLEARS", NOT_MODELLED, ANY, "Fetch restarts after a static prediction"},
};

enum { COUNTER_COUNT = 2, COUNTER_WIDTH = 40 };

enum {
    SELECT_EVENT = 0xFFFF, /* with its unit mask */
    SELECT_USR = 1 << 16,
    SELECT_OS = 1 << 17,
    SELECT_EDGE = 1 << 18,
    SELECT_INT = 1 << 20,
    SELECT_EN = 1 << 22,
    SELECT_INV = 1 << 23,
    SELECT_CMASK_SHIFT = 24,
};

/* L2 requests to lines in none of the four states: what Linux selects to stop a counter. */
enum { NO_OP_EVENT = 0x2E };

enum { DEBUGCTL_LBR = 1 << 0, DEBUGCTL_BTF = 1 << 1 };

#define SELECT_RESERVED UINT64_C(0xFFFFFFFF00200000)
#define DEBUGCTL_RESERVED (~UINT64_C(0x7F))

struct p6 {
    uint32_t selects[COUNTER_COUNT];
    uint32_t debug_control;
};

static struct pmu_setup decode_select(uint32_t select, bool enabled)
{
    struct pmu_setup setup = {
        .settings.levels = ((select & SELECT_USR) != 0 ? PMUSIM_LEVEL_BIT(PMUSIM_USER) : 0) |
                           ((select & SELECT_OS) != 0 ? PMUSIM_LEVEL_BIT(PMUSIM_KERNEL) : 0),
        .settings.event_code = select & SELECT_EVENT,
        .settings.width = COUNTER_WIDTH,
        .settings.interrupts = (select & SELECT_INT) != 0,
        .settings.threshold = (uint8_t)(select >> SELECT_CMASK_SHIFT),
        .settings.invert = (select & SELECT_INV) != 0,
        .settings.edge = (select & SELECT_EDGE) != 0,
    };
    struct pmusim_counter_settings *settings = &setup.settings;
    bool has_event = settings->event_code != 0 && settings->event_code != NO_OP_EVENT;

    if (settings->levels == 0 && !has_event) {
        settings->idle = PMUSIM_IDLE_UNPROGRAMMED;
    } else if (settings->levels == 0) {
        settings->idle = PMUSIM_IDLE_NO_LEVEL;
        setup.cause = "its event select has no privilege level";
        setup.remedy = "set USR (bit 16), OS (bit 17) or both";
    } else if (!enabled) {
        settings->idle = PMUSIM_IDLE_DISABLED;
        setup.cause = "the enable bit is clear";
        setup.remedy = "set bit 22 of PerfEvtSel0 (MSR 0x186), which runs both counters";
    }
    return setup;
}

static void apply_selects(struct pmu *pmu)
{
    const struct p6 *p6 = pmu_model_state(pmu);
    bool enabled = (p6->selects[0] & SELECT_EN) != 0;
    for (uint32_t counter = 0; counter < COUNTER_COUNT; counter++) {
        struct pmu_setup setup = decode_select(p6->selects[counter], enabled);
        pmu_set_up(pmu, counter, &setup);
    }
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

static void write_counter(struct pmu *pmu, uint32_t counter, uint64_t value)
{
    /* EDX is ignored: bits 39:32 are copies of bit 31. */
    pmu_write_counter(pmu, counter, (uint64_t)(int64_t)(int32_t)value);
}

static uint64_t read_debug_control(struct pmu *pmu, uint32_t index)
{
    (void)index;
    const struct p6 *p6 = pmu_model_state(pmu);
    return p6->debug_control;
}

static void write_debug_control(struct pmu *pmu, uint32_t index, uint64_t value)
{
    (void)index;
    struct p6 *p6 = pmu_model_state(pmu);
    p6->debug_control = (uint32_t)value;
    if ((value & DEBUGCTL_LBR) != 0) {
        pmusim_warn(&pmu_host(pmu)->log, PMUSIM_WARNING_UNMODELLED,
                    "last-branch recording (DebugCtl.LBR) is not modelled; its MSRs read as 0");
    }
    if ((value & DEBUGCTL_BTF) != 0) {
        pmusim_warn(&pmu_host(pmu)->log, PMUSIM_WARNING_UNMODELLED,
                    "stepping by branches (DebugCtl.BTF) is not modelled; the bit has no effect");
    }
}

static uint64_t read_last_branch(struct pmu *pmu, uint32_t index)
{
    (void)pmu;
    (void)index;
    return 0;
}

#define MSR PMUSIM_SPACE_REGISTER
#define RDPMC PMUSIM_SPACE_COUNTER

static const struct pmu_register registers[] = {
    {RDPMC, 0, "PerfCtr0", 0, pmu_read_counter, NULL, 0, 0},
    {RDPMC, 1, "PerfCtr1", 1, pmu_read_counter, NULL, 0, 0},
    {MSR, 0x0C1, "PerfCtr0", 0, pmu_read_counter, write_counter, 0, 0},
    {MSR, 0x0C2, "PerfCtr1", 1, pmu_read_counter, write_counter, 0, 0},
    {MSR, 0x186, "PerfEvtSel0", 0, read_select, write_select, SELECT_RESERVED, 0},
    {MSR, 0x187, "PerfEvtSel1", 1, read_select, write_select, SELECT_RESERVED, 0},
    {MSR, 0x1D9, "DebugCtl", 0, read_debug_control, write_debug_control, DEBUGCTL_RESERVED, 0},
    {MSR, 0x1DB, "LastBranchFromIP", 0, read_last_branch, NULL, 0, 0},
    {MSR, 0x1DC, "LastBranchToIP", 0, read_last_branch, NULL, 0, 0},
    {MSR, 0x1DD, "LastIntFromIP", 0, read_last_branch, NULL, 0, 0},
    {MSR, 0x1DE, "LastIntToIP", 0, read_last_branch, NULL, 0, 0},
};

const struct pmu_model p6_pmu = {
    .registers = registers,
    .register_count = PMU_LENGTH(registers),
    .events = events,
    .event_count = PMU_LENGTH(events),
    .signal = PMU_SIGNAL_PULSE,
    .state_size = sizeof(struct p6),
    .reset = apply_selects,
};
