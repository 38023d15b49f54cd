/* The MIPS 34K's performance counters: four of 32 bits, in CP0 register 25. Even and odd counters
 * have different events under one number.
 *
 * All threads share them. One that is filtered counts while a thread that it names is running.
 *
 * Chosen: the interrupt is a level, held while a counter has both bit 31 and IE set, and PCTD is
 * kept but does nothing. See docs/machines/mips34k.md. */
#include "common/links.h"
#include "pmu/core/event_table.h"

enum { COUNTER_COUNT = 4 };
enum { EVEN = 0x5, ODD = 0xA, BOTH = EVEN | ODD };

#define ACCESSES (OF(LOADS) | OF(STORES))
#define DTLB_MISSES (OF(DTLB_LOAD_MISSES) | OF(DTLB_STORE_MISSES))
#define DATA_STALLS (OF(LOAD_STALLS) | OF(STORE_STALLS))

/* A row of one of the two tables, whose description says which. */
#define ON_EVEN(description) EVEN, description " (counters 0 and 2)"
#define ON_ODD(description) ODD, description " (counters 1 and 3)"

static const struct pmu_event events[] = {
    {0, "CYCLES", EXACT(OF(CYCLES)), BOTH, "Cycles, except while waiting"},
    {1, "INSTRUCTIONS", EXACT(OF(INSTRUCTIONS)), BOTH, "Instructions"},
    {2, "BRANCHES", EXACT(OF(BRANCHES)), ON_EVEN("Branches and jumps, taken or not")},
    {2, "BRANCH_MISPREDICTS", MODELLED(OF(MISPREDICTS)), ON_ODD("Mispredicted branches")},
    {3, "JR_31", EXACT(OF(RETURNS)), ON_EVEN("Returns by jr $31")},
    {3, "JR_31_MISPREDICTS", MODELLED(OF(RETURN_MISPREDICTS)), ON_ODD("Mispredicted returns")},
    {4, "JR_OTHER", EXACT(OF(INDIRECT_JUMPS)), ON_EVEN("Other jumps to a register")},
    {4, "JR_31_UNPREDICTED", NOT_MODELLED, ON_ODD("Returns that had no prediction")},
    {5, "ITLB_ACCESSES", MODELLED(OF(FETCHES)), ON_EVEN("Fetches through the micro-TLB")},
    {5, "ITLB_MISSES", MODELLED(OF(ITLB_MISSES)), ON_ODD("Fetches that miss the micro-TLB")},
    {6, "DTLB_ACCESSES", EXACT(ACCESSES), ON_EVEN("Loads and stores")},
    {6, "DTLB_MISSES", MODELLED(DTLB_MISSES), ON_ODD("Accesses that miss the micro-TLB")},
    {7, "JTLB_FETCHES", MODELLED(OF(ITLB_MISSES)), ON_EVEN("Fetches that reach the joint TLB")},
    {7, "JTLB_FETCH_MISSES", EXACT(OF(FETCH_REFILLS)), ON_ODD("Fetches that no TLB entry matches")},
    {8, "JTLB_DATA_ACCESSES", MODELLED(DTLB_MISSES), ON_EVEN("Accesses that reach the joint TLB")},
    {8, "JTLB_DATA_MISSES", EXACT(OF(DATA_REFILLS)), ON_ODD("Accesses that no TLB entry matches")},
    {9, "ICACHE_ACCESSES", MODELLED(OF(FETCHES)), ON_EVEN("Instruction fetches")},
    {9, "ICACHE_MISSES", MODELLED(OF(FETCH_MISSES)), ON_ODD("Instruction cache misses")},
    {10, "DCACHE_ACCESSES", EXACT(ACCESSES), ON_EVEN("Loads and stores")},
    {10, "DCACHE_WRITEBACKS", MODELLED(OF(WRITEBACKS)), ON_ODD("Lines written back")},
    {11, "DCACHE_MISSES", MODELLED(OF(LOAD_MISSES) | OF(STORE_MISSES)), BOTH, "Data cache misses"},
    {13, "STORE_MISSES", MODELLED(OF(STORE_MISSES)), ON_EVEN("Stores that miss the data cache")},
    {13, "LOAD_MISSES", MODELLED(OF(LOAD_MISSES)), ON_ODD("Loads that miss the data cache")},
    {14, "INTEGER_INSTRUCTIONS", EXACT(OF(INTEGER_INSTRUCTIONS)),
     ON_EVEN("All instructions but the FPU's")},
    {14, "FPU_INSTRUCTIONS", EXACT(OF(FLOAT_OPERATIONS)),
     ON_ODD("The FPU's, but for loads and stores")},
    {15, "LOADS", EXACT(OF(LOADS)), ON_EVEN("Loads")},
    {15, "STORES", EXACT(OF(STORES)), ON_ODD("Stores")},
    {16, "J_AND_JAL", EXACT(OF(DIRECT_BRANCHES)), ON_EVEN("The instructions j and jal")},
    {16, "MIPS16_INSTRUCTIONS", NOT_MODELLED, ON_ODD("MIPS16 instructions")},
    {17, "NO_OPERATIONS", EXACT(OF(NO_OPERATIONS)),
     ON_EVEN("Instructions whose result goes to $0")},
    {17, "MULTIPLIES_AND_DIVIDES", EXACT(OF(MULTIPLIES) | OF(DIVIDES)),
     ON_ODD("Integer multiplies and divides")},
    {18, "STALLS", MODELLED(OF(FETCH_STALLS) | DATA_STALLS | OF(BRANCH_STALLS)),
     ON_EVEN("Stall cycles")},
    {18, "REPLAY_TRAPS", NOT_MODELLED, ON_ODD("Instructions issued again")},
    {19, "SC", EXACT(OF(STORE_CONDITIONALS)), ON_EVEN("Conditional stores")},
    {19, "SC_FAILURES", NOT_MODELLED, ON_ODD("Conditional stores that fail")},
    {20, "PREFETCHES", EXACT(OF(PREFETCHES)), ON_EVEN("Prefetch instructions")},
    {20, "PREFETCH_HITS", NOT_MODELLED, ON_ODD("Prefetches of a line that is there")},
    {21, "L2_WRITEBACKS", MODELLED(OF(L2_WRITEBACKS)), ON_EVEN("Lines written back from L2")},
    {21, "L2_ACCESSES", MODELLED(OF(FETCH_MISSES) | OF(LOAD_MISSES) | OF(STORE_MISSES)),
     ON_ODD("Requests that reach L2")},
    {22, "L2_MISSES", MODELLED(OF(L2_FETCH_MISSES) | OF(L2_LOAD_MISSES) | OF(L2_STORE_MISSES)),
     ON_EVEN("Requests that miss L2")},
    {22, "L2_CORRECTED_ERRORS", NOT_MODELLED, ON_ODD("Errors that L2 corrected")},
    {23, "EXCEPTIONS", EXACT(OF(EXCEPTIONS) | OF(INTERRUPTS)),
     ON_EVEN("Exceptions and interrupts")},
    {23, "SINGLE_THREADED_CYCLES", EXACT(OF(CYCLES)),
     ON_ODD("Cycles in which only one thread may run")},
    {24, "CACHE_FIXUPS", NOT_MODELLED, ON_EVEN("Cycles spent recovering from a miss")},
    {24, "REFETCHES", NOT_MODELLED, ON_ODD("Instructions fetched again")},
    {25, "FETCH_STALLS", MODELLED(OF(FETCH_STALLS)), ON_EVEN("Cycles with the fetch waiting")},
    {25, "ALU_STALLS", NOT_MODELLED, ON_ODD("Cycles with the ALU waiting")},
    {26, "DSP_INSTRUCTIONS", NOT_MODELLED, ON_EVEN("DSP instructions")},
    {26, "DSP_SATURATIONS", NOT_MODELLED, ON_ODD("DSP results that saturate")},
    {27, "MDU_SATURATIONS", NOT_MODELLED, ON_ODD("The multiplier's results that saturate")},
    {28, "POLICY_EVENTS", NOT_MODELLED, ON_EVEN("Signals of the thread scheduler")},
    {28, "CP2_EVENTS", NOT_MODELLED, ON_ODD("Signals of coprocessor 2")},
    {29, "ISPRAM_EVENTS", NOT_MODELLED, ON_EVEN("Signals of the code scratchpad")},
    {29, "DSPRAM_EVENTS", NOT_MODELLED, ON_ODD("Signals of the data scratchpad")},
    {30, "COREXTEND_EVENTS", NOT_MODELLED, ON_EVEN("Signals of a chip maker's own instructions")},
    {31, "YIELD_EVENTS", NOT_MODELLED, ON_EVEN("Signals of the yield logic")},
    {31, "ITC_EVENTS", NOT_MODELLED, ON_ODD("Signals of inter-thread storage")},
    {32, "ITC_LOADS", NOT_MODELLED, ON_EVEN("Loads from inter-thread storage")},
    {32, "ITC_STORES", NOT_MODELLED, ON_ODD("Stores to inter-thread storage")},
    {33, "UNCACHED_LOADS", NOT_MODELLED, ON_EVEN("Uncached loads")},
    {33, "UNCACHED_STORES", NOT_MODELLED, ON_ODD("Uncached stores")},
    {34, "FORKS", NOT_MODELLED, ON_EVEN("The instruction fork")},
    {34, "YIELDS", NOT_MODELLED, ON_ODD("The instruction yield")},
    {35, "CP2_ARITHMETIC", NOT_MODELLED, ON_EVEN("Coprocessor 2's operations")},
    {35, "CP2_TRANSFERS", NOT_MODELLED, ON_ODD("Moves to and from coprocessor 2")},
    {37, "ICACHE_MISS_STALLS", MODELLED(OF(FETCH_STALLS)),
     ON_EVEN("Cycles with the fetch waiting")},
    {37, "DCACHE_MISS_STALLS", MODELLED(DATA_STALLS), ON_ODD("Cycles with an access waiting")},
    {39, "DCACHE_MISS_CYCLES", MODELLED(DATA_STALLS), ON_EVEN("Cycles with a data miss open")},
    {39, "L2_MISS_CYCLES", NOT_MODELLED, ON_ODD("Cycles with an L2 miss open")},
    {40, "UNCACHED_STALLS", NOT_MODELLED, ON_EVEN("Cycles spent waiting for uncached memory")},
    {40, "ITC_STALLS", NOT_MODELLED, ON_ODD("Cycles spent waiting for inter-thread storage")},
    {41, "MDU_STALLS", NOT_MODELLED, ON_EVEN("Cycles spent waiting for the multiplier")},
    {41, "FPU_STALLS", NOT_MODELLED, ON_ODD("Cycles spent waiting for the FPU")},
    {42, "CP2_STALLS", NOT_MODELLED, ON_EVEN("Cycles spent waiting for coprocessor 2")},
    {42, "COREXTEND_STALLS", NOT_MODELLED,
     ON_ODD("Cycles lost to a chip maker's own instructions")},
    {43, "ISPRAM_STALLS", NOT_MODELLED, ON_EVEN("Cycles spent waiting for the code scratchpad")},
    {43, "DSPRAM_STALLS", NOT_MODELLED, ON_ODD("Cycles spent waiting for the data scratchpad")},
    {44, "CACHE_OPERATION_STALLS", NOT_MODELLED, ON_EVEN("Cycles lost to cache operations")},
    {45, "LOAD_USE_STALLS", NOT_MODELLED, ON_EVEN("Cycles spent waiting for a load's result")},
    {45, "ADDRESS_STALLS", NOT_MODELLED, ON_ODD("Cycles spent waiting for an address")},
    {46, "CP0_READ_STALLS", NOT_MODELLED, ON_EVEN("Cycles spent waiting for CP0")},
    {46, "MISPREDICT_STALLS", MODELLED(OF(BRANCH_STALLS)), ON_ODD("Cycles lost to mispredicts")},
    {47, "RELAX_STALLS", NOT_MODELLED, ON_EVEN("Cycles that the thread scheduler leaves idle")},
    {48, "FILL_BUFFER_REFETCHES", NOT_MODELLED, ON_EVEN("Fetches made again for want of a buffer")},
    {48, "FILL_BUFFER_CYCLES", NOT_MODELLED, ON_ODD("Cycles with a fetch buffer in use")},
    {49, "EJTAG_TRIGGERS", NOT_MODELLED, BOTH, "EJTAG's triggers on code and on data"},
    {50, "STORE_BUFFER_FILL", NOT_MODELLED, BOTH, "How full the fill and store buffer is"},
    {51, "STORE_BUFFER_FULL", NOT_MODELLED, BOTH, "That buffer is over half full, or stalls"},
    {52, "LOAD_QUEUE_FILL", NOT_MODELLED, BOTH, "How full the load queue is"},
    {53, "LOAD_QUEUE_FULL", NOT_MODELLED, BOTH, "That queue is over half full, or stalls"},
    {54, "WRITE_BUFFER_FILL", NOT_MODELLED, BOTH, "How full the write-back buffer is"},
    {55, "WRITE_BUFFER_FULL", NOT_MODELLED, BOTH, "That buffer is over half full, or stalls"},
    {62, "READ_LATENCY", NOT_MODELLED, ON_EVEN("Cycles from a miss to its first word")},
    {62, "READ_REQUESTS", NOT_MODELLED, ON_ODD("Reads whose latency was counted")},
};

enum {
    CONTROL_EXL = 1 << 0,
    CONTROL_K = 1 << 1,
    CONTROL_S = 1 << 2,
    CONTROL_U = 1 << 3,
    CONTROL_IE = 1 << 4,
    CONTROL_EVENT_SHIFT = 5,
    CONTROL_EVENT = 0x7F << CONTROL_EVENT_SHIFT,
    CONTROL_VPEID = 0xF << 16,
    CONTROL_FILTER = 3 << 20,
    CONTROL_TCID = 0xFF << 22,

    FILTER_BY_VPE = 1 << 20,
    FILTER_BY_TC = 2 << 20,
};

#define CONTROL_W (UINT32_C(1) << 30)
#define CONTROL_M (UINT32_C(1) << 31)
#define CONTROL_RESERVED (~UINT64_C(0xFFFF8FFF))

struct mips34k {
    uint32_t controls[COUNTER_COUNT];
    struct pmusim_thread thread;
    uint32_t vpes_run; /* a bit for each that has ever run */
    uint32_t tcs_run;
};

static pmusim_level_set decode_levels(uint32_t control)
{
    return ((control & CONTROL_EXL) != 0 ? PMUSIM_LEVEL_BIT(PMUSIM_EXCEPTION_LEVEL) : 0) |
           ((control & CONTROL_K) != 0 ? PMUSIM_LEVEL_BIT(PMUSIM_KERNEL) : 0) |
           ((control & CONTROL_S) != 0 ? PMUSIM_LEVEL_BIT(PMUSIM_SUPERVISOR) : 0) |
           ((control & CONTROL_U) != 0 ? PMUSIM_LEVEL_BIT(PMUSIM_USER) : 0);
}

/* Whether the filter lets one of these threads through. */
static bool passes(uint32_t control, uint32_t vpes, uint32_t tcs)
{
    uint32_t filter = control & CONTROL_FILTER;
    uint32_t tc = (control & CONTROL_TCID) >> 22;
    return filter == FILTER_BY_VPE  ? vpes >> ((control & CONTROL_VPEID) >> 16) & 1
           : filter == FILTER_BY_TC ? tc < PMUSIM_MAX_THREADS && (tcs >> tc & 1)
                                    : true;
}

static const struct pmu_event *find_event(uint32_t counter, uint32_t code)
{
    for (size_t i = 0; i < PMU_LENGTH(events); i++) {
        if (events[i].code == code && (events[i].counters >> counter & 1) != 0) {
            return &events[i];
        }
    }
    return NULL;
}

static struct pmu_setup decode_control(const struct mips34k *chip, uint32_t counter)
{
    enum { SINGLE_THREADED_CYCLES = 23 };
    uint32_t control = chip->controls[counter];
    uint32_t code = (control & CONTROL_EVENT) >> CONTROL_EVENT_SHIFT;
    struct pmu_setup setup = {
        .event = find_event(counter, code),
        .settings.levels = decode_levels(control),
        .settings.event_code = code,
        .settings.interrupts = (control & CONTROL_IE) != 0,
        .settings.has_flag = true,
        .settings.top_bit_is_flag = true,
    };
    struct pmusim_counter_settings *settings = &setup.settings;

    if (settings->levels == 0 && settings->event_code == 0 && !settings->interrupts) {
        settings->idle = PMUSIM_IDLE_UNPROGRAMMED;
    } else if (settings->levels == 0) {
        settings->idle = PMUSIM_IDLE_NO_LEVEL;
    } else if (!passes(control, chip->vpes_run, chip->tcs_run)) {
        settings->idle = PMUSIM_IDLE_DISABLED;
    } else if (!passes(control, 1U << chip->thread.group, 1U << chip->thread.number) ||
               (code == SINGLE_THREADED_CYCLES && counter % 2 != 0 && !chip->thread.is_alone)) {
        settings->levels = 0; /* while this thread runs */
    }
    return setup;
}

static uint64_t read_control(struct pmu *pmu, uint32_t counter)
{
    const struct mips34k *chip = pmu_model_state(pmu);
    return chip->controls[counter] | (counter + 1 < pmu_counter_count(pmu) ? CONTROL_M : 0);
}

static void write_control(struct pmu *pmu, uint32_t counter, uint64_t value)
{
    struct mips34k *chip = pmu_model_state(pmu);
    chip->controls[counter] = (uint32_t)value & ~(CONTROL_M | CONTROL_W);
    struct pmu_setup setup = decode_control(chip, counter);
    pmu_set_up(pmu, counter, &setup);
}

static void switch_thread(struct pmu *pmu, struct pmusim_thread thread)
{
    struct mips34k *chip = pmu_model_state(pmu);
    chip->thread = thread;
    chip->vpes_run |= 1U << thread.group;
    chip->tcs_run |= 1U << thread.number;
    for (uint32_t counter = 0; counter < pmu_counter_count(pmu); counter++) {
        write_control(pmu, counter, chip->controls[counter]);
    }
}

static void reset(struct pmu *pmu)
{
    switch_thread(pmu, (struct pmusim_thread){.is_alone = true});
}

static void links(struct pmu *pmu, uint32_t counter, struct pmusim_chain *chain)
{
    const struct mips34k *chip = pmu_model_state(pmu);
    uint32_t control = (uint32_t)read_control(pmu, counter);
    uint32_t address = 25 * 8 + 2 * counter;
    LINK(chain, EVENT, HOLDS(control, CONTROL_EVENT), .address = address, .field = "Event");
    LINK(chain, LEVEL, NEEDS_SET(control, CONTROL_EXL | CONTROL_K | CONTROL_S | CONTROL_U),
         .address = address, .remedy = "set EXL (bit 0), K (bit 1), S (bit 2) or U (bit 3)");
    LINK(chain, ENABLE,
         NEEDS(passes(control, chip->vpes_run, chip->tcs_run), control, CONTROL_FILTER),
         .address = address, .field = "MT_EN",
         .cause = "its filter names a VPE or a thread context that has never run",
         .remedy = "start that thread, or clear bits 21:20");
    LINK(chain, COUNT, HOLDS(0, 0), .address = address + 1);
    LINK(chain, INTERRUPT, NEEDS_SET(control, CONTROL_IE), .address = address, .field = "IE");
    LINK(chain, FLAG, NEEDS_CLEAR(pmu_flags(pmu) >> counter << 31, 1U << 31),
         .address = address + 1,
         .remedy = "load it with 0x80000000 minus the period, in the handler too");
}

#define CP0_25(select) PMUSIM_SPACE_REGISTER, (25 * 8 + (select))

static const struct pmu_register registers[] = {
    {CP0_25(0), "PerfCtl0", 0, read_control, write_control, CONTROL_RESERVED, 0},
    {CP0_25(1), "PerfCnt0", 0, pmu_read_counter, pmu_write_counter, 0, 0},
    {CP0_25(2), "PerfCtl1", 1, read_control, write_control, CONTROL_RESERVED, 0},
    {CP0_25(3), "PerfCnt1", 1, pmu_read_counter, pmu_write_counter, 0, 0},
    {CP0_25(4), "PerfCtl2", 2, read_control, write_control, CONTROL_RESERVED, 0},
    {CP0_25(5), "PerfCnt2", 2, pmu_read_counter, pmu_write_counter, 0, 0},
    {CP0_25(6), "PerfCtl3", 3, read_control, write_control, CONTROL_RESERVED, 0},
    {CP0_25(7), "PerfCnt3", 3, pmu_read_counter, pmu_write_counter, 0, 0},
};

const struct pmu_model mips34k_pmu = {
    .counter_count = COUNTER_COUNT,
    .counter_width = 32,
    .registers = registers,
    .register_count = PMU_LENGTH(registers),
    .events = events,
    .event_count = PMU_LENGTH(events),
    .signal = PMU_SIGNAL_LEVEL,
    .state_size = sizeof(struct mips34k),
    .reset = reset,
    .links = links,
    .switch_thread = switch_thread,
};
