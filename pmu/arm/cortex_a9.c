/* The Cortex-A9's PMU, in CP15 c9: six event counters, and the cycle counter as counter 6. All
 * have 32 bits and count in every mode. The core itself checks PMUSERENR.
 *
 * Left out: the memory-mapped debug view. PMCR's X and DP are kept but do nothing.
 * Chosen: the interrupt needs PMCR.E, and a write to PMCCNTR restarts the divider. With PMSELR
 * above 5, PMXEVTYPER and PMXEVCNTR read as 0 and ignore writes. See docs/machines/cortex-a9.md. */
#include "common/links.h"
#include "pmu/core/event_table.h"

#include <inttypes.h>

enum { EVENT_COUNTERS = 6, CYCLE_COUNTER = EVENT_COUNTERS, DIVIDER = 64 };
enum { SW_INCR = 0x00, CPU_CYCLES = 0x11 };

static const struct pmu_event events[] = {
    {SW_INCR, "SW_INCR", EXACT(0), ANY, "Writes of the counter's bit to PMSWINC"},
    {0x01, "L1I_CACHE_REFILL", MODELLED(OF(FETCH_MISSES)), ANY, "Instruction cache misses"},
    {0x02, "L1I_TLB_REFILL", MODELLED(OF(ITLB_MISSES)), ANY, "Fetches that miss the micro-TLB"},
    {0x03, "L1D_CACHE_REFILL", MODELLED(OF(LOAD_MISSES) | OF(STORE_MISSES)), ANY,
     "Data cache misses"},
    {0x04, "L1D_CACHE", EXACT(OF(LOADS) | OF(STORES)), ANY, "Loads and stores"},
    {0x05, "L1D_TLB_REFILL", MODELLED(OF(DTLB_LOAD_MISSES) | OF(DTLB_STORE_MISSES)), ANY,
     "Loads and stores that miss the micro-TLB"},
    {0x06, "LD_RETIRED", EXACT(OF(LOADS)), ANY, "Loads"},
    {0x07, "ST_RETIRED", EXACT(OF(STORES)), ANY, "Stores"},
    {0x09, "EXC_TAKEN", EXACT(OF(EXCEPTIONS) | OF(INTERRUPTS)), ANY, "Exceptions and interrupts"},
    {0x0A, "EXC_RETURN", EXACT(OF(EXCEPTION_RETURNS)), ANY, "Returns from them"},
    {0x0B, "CID_WRITE_RETIRED", EXACT(OF(CONTEXT_WRITES)), ANY, "Writes to CONTEXTIDR"},
    {0x0C, "PC_WRITE_RETIRED", EXACT(OF(TAKEN_BRANCHES)), ANY, "Instructions that change the PC"},
    {0x0D, "BR_IMMED_RETIRED", EXACT(OF(DIRECT_BRANCHES)), ANY,
     "Branches to an immediate, taken or not"},
    {0x0F, "UNALIGNED_LDST_RETIRED", NOT_MODELLED, ANY, "Unaligned loads and stores"},
    {0x10, "BR_MIS_PRED", MODELLED(OF(MISPREDICTS)), ANY, "Mispredicted branches"},
    {CPU_CYCLES, "CPU_CYCLES", EXACT(OF(CYCLES)), ANY, "Cycles, except while waiting"},
    {0x12, "BR_PRED", EXACT(OF(BRANCHES)), ANY, "Branches, taken or not"},
    {0x40, "JAVA_BYTECODES", NOT_MODELLED, ANY, "Java bytecodes that Jazelle decodes"},
    {0x41, "JAVA_SOFTWARE_BYTECODES", NOT_MODELLED, ANY, "Java bytecodes left to software"},
    {0x42, "JAZELLE_BACKWARD_BRANCHES", NOT_MODELLED, ANY, "Backward branches in Java code"},
    {0x50, "COHERENT_LINEFILL_MISS", NOT_MODELLED, ANY, "Line fills that no other core can serve"},
    {0x51, "COHERENT_LINEFILL_HIT", NOT_MODELLED, ANY, "Line fills that another core serves"},
    {0x60, "ICACHE_STALLS", MODELLED(OF(FETCH_STALLS)), ANY, "Cycles with the fetch waiting"},
    {0x61, "DCACHE_STALLS", MODELLED(OF(LOAD_STALLS) | OF(STORE_STALLS)), ANY,
     "Cycles with a load or a store waiting"},
    {0x62, "MAIN_TLB_STALLS", NOT_MODELLED, ANY, "Cycles spent waiting for a table walk"},
    {0x63, "STREX_PASSED", NOT_MODELLED, ANY, "Exclusive stores that succeed"},
    {0x64, "STREX_FAILED", NOT_MODELLED, ANY, "Exclusive stores that fail"},
    {0x65, "DATA_EVICTIONS", MODELLED(OF(BANK_A_EVICTIONS)), ANY,
     "Lines pushed out of the data cache"},
    {0x66, "ISSUE_NO_DISPATCH", NOT_MODELLED, ANY, "Cycles in which nothing is dispatched"},
    {0x67, "ISSUE_EMPTY", NOT_MODELLED, ANY, "Cycles with the issue stage empty"},
    {0x68, "INST_RENAMED", EXACT(OF(INSTRUCTIONS)), ANY, "Instructions; none is renamed in vain"},
    {0x6E, "PREDICTABLE_RETURNS", EXACT(OF(RETURNS)), ANY, "Returns from a subroutine"},
    {0x70, "MAIN_UNIT_INST", NOT_MODELLED, ANY, "Instructions in the main pipeline"},
    {0x71, "SECOND_UNIT_INST", NOT_MODELLED, ANY, "Instructions in the second pipeline"},
    {0x72, "LOAD_STORE_INST", NOT_MODELLED, ANY, "Instructions in the load and store unit"},
    {0x73, "FLOAT_INST", NOT_MODELLED, ANY, "Floating-point instructions"},
    {0x74, "NEON_INST", NOT_MODELLED, ANY, "NEON instructions"},
    {0x80, "PLD_STALLS", NOT_MODELLED, ANY, "Cycles with every preload slot in use"},
    {0x81, "WRITE_STALLS", MODELLED(OF(STORE_STALLS)), ANY, "Cycles with a store waiting"},
    {0x82, "MAIN_TLB_FETCH_STALLS", NOT_MODELLED, ANY, "Cycles with the fetch waiting for a walk"},
    {0x83, "MAIN_TLB_DATA_STALLS", NOT_MODELLED, ANY, "Cycles with an access waiting for a walk"},
    {0x84, "MICRO_TLB_FETCH_STALLS", NOT_MODELLED, ANY, "Cycles lost to the instruction micro-TLB"},
    {0x85, "MICRO_TLB_DATA_STALLS", NOT_MODELLED, ANY, "Cycles lost to the data micro-TLB"},
    {0x86, "DMB_STALLS", NOT_MODELLED, ANY, "Cycles spent waiting for a DMB"},
    {0x8A, "INTEGER_CLOCK", EXACT(OF(CYCLES)), ANY, "Cycles with the integer core's clock running"},
    {0x8B, "DATA_ENGINE_CLOCK", NOT_MODELLED, ANY, "Cycles with the data engine's clock running"},
    {0x90, "ISB", NOT_MODELLED, ANY, "ISB instructions"},
    {0x91, "DSB", NOT_MODELLED, ANY, "DSB instructions"},
    {0x92, "DMB", NOT_MODELLED, ANY, "DMB instructions"},
    {0x93, "EXTERNAL_INTERRUPTS", EXACT(OF(INTERRUPTS)), ANY, "IRQs and FIQs taken"},
    {0xA0, "PLE_LINES_COMPLETED", NOT_MODELLED, ANY, "Lines that the preload engine fetched"},
    {0xA1, "PLE_LINES_SKIPPED", NOT_MODELLED, ANY, "Lines that it skipped"},
    {0xA2, "PLE_FIFO_FLUSHES", NOT_MODELLED, ANY, "Flushes of its queue"},
    {0xA3, "PLE_REQUESTS_COMPLETED", NOT_MODELLED, ANY, "Requests that it completed"},
    {0xA4, "PLE_FIFO_OVERFLOWS", NOT_MODELLED, ANY, "Overflows of its queue"},
    {0xA5, "PLE_REQUESTS", NOT_MODELLED, ANY, "Requests that it was given"},
};

enum {
    PMCR_E = 1 << 0,
    PMCR_P = 1 << 1,
    PMCR_C = 1 << 2,
    PMCR_D = 1 << 3,
    PMCR_X = 1 << 4,
    PMCR_DP = 1 << 5,
    PMCR_RESERVED = 0x1F << 6,
    PMCR_IDENTITY = 0x41090000 | EVENT_COUNTERS << 11,
};

enum { EVENT_COUNTER_BITS = (1 << EVENT_COUNTERS) - 1, CYCLE_COUNTER_BIT = 31 };
enum { PMSELR_SEL = 0x1F, PMXEVTYPER_EVENT = 0xFF, PMUSERENR_EN = 1 };

/* The two sets that have a register for setting bits and one for clearing them. */
enum { ENABLED, INTERRUPTING, SET_COUNT };

struct cortex_a9 {
    uint32_t control;
    uint32_t sets[SET_COUNT]; /* a bit for each counter */
    uint32_t selected;
    uint32_t types[EVENT_COUNTERS];
    uint32_t user_enable;
};

/* Registers hold the cycle counter's bit at 31. */
static uint32_t to_counters(uint64_t bits)
{
    return (uint32_t)((bits & EVENT_COUNTER_BITS) | (bits >> CYCLE_COUNTER_BIT & 1)
                                                        << CYCLE_COUNTER);
}

static uint32_t to_bits(uint32_t counters)
{
    return (counters & EVENT_COUNTER_BITS) | (counters >> CYCLE_COUNTER) << CYCLE_COUNTER_BIT;
}

static bool is_in(const struct cortex_a9 *chip, uint32_t set, uint32_t counter)
{
    return (chip->sets[set] >> counter & 1) != 0;
}

static struct pmu_setup decode(const struct cortex_a9 *chip, uint32_t counter)
{
    bool counts_cycles = counter == CYCLE_COUNTER;
    bool running = (chip->control & PMCR_E) != 0;
    bool enabled = is_in(chip, ENABLED, counter);
    struct pmu_setup setup = {
        .settings.levels = PMUSIM_LEVEL_BIT(PMUSIM_USER) | PMUSIM_LEVEL_BIT(PMUSIM_KERNEL),
        .settings.event_code = counts_cycles ? CPU_CYCLES : chip->types[counter],
        .settings.interrupts = running && is_in(chip, INTERRUPTING, counter),
        .settings.has_flag = true,
        .settings.divider = counts_cycles && (chip->control & PMCR_D) != 0 ? DIVIDER : 0,
    };

    bool has_event = !counts_cycles && chip->types[counter] != SW_INCR;
    if (!enabled && !has_event && !is_in(chip, INTERRUPTING, counter)) {
        setup.settings.idle = PMUSIM_IDLE_UNPROGRAMMED;
    } else if (!enabled || !running) {
        setup.settings.idle = PMUSIM_IDLE_DISABLED;
    }
    return setup;
}

static void apply(struct pmu *pmu)
{
    for (uint32_t counter = 0; counter < pmu_counter_count(pmu); counter++) {
        struct pmu_setup setup = decode(pmu_model_state(pmu), counter);
        pmu_set_up(pmu, counter, &setup);
    }
}

static struct cortex_a9 *chip_of(struct pmu *pmu)
{
    return pmu_model_state(pmu);
}

static void links(struct pmu *pmu, uint32_t counter, struct pmusim_chain *chain)
{
    const struct cortex_a9 *chip = chip_of(pmu);
    uint32_t bit = to_bits(1U << counter);
    if (counter == CYCLE_COUNTER) {
        LINK(chain, COUNT, HOLDS(0, 0), .name = "PMCCNTR");
    } else {
        LINK(chain, EVENT, HOLDS(chip->types[counter], PMXEVTYPER_EVENT), .name = "PMXEVTYPER",
             .selector = "PMSELR");
        LINK(chain, COUNT, HOLDS(0, 0), .name = "PMXEVCNTR", .selector = "PMSELR");
    }
    LINK(chain, ENABLE, NEEDS_SET(chip->control, PMCR_E), .name = "PMCR", .field = "E",
         .remedy = "set bit 0 of PMCR (c9, c12, 0), which runs all counters");
    LINK(chain, ENABLE, NEEDS_SET(to_bits(chip->sets[ENABLED]), bit), .name = "PMCNTENSET",
         .alias = "PMCNTENCLR", .remedy = "write that bit to PMCNTENSET (c9, c12, 1)");
    LINK(chain, INTERRUPT, NEEDS_SET(to_bits(chip->sets[INTERRUPTING]), bit), .name = "PMINTENSET",
         .alias = "PMINTENCLR", .remedy = "write that bit to PMINTENSET (c9, c14, 1)");
    LINK(chain, FLAG, NEEDS_CLEAR(to_bits(pmu_flags(pmu)), bit), .name = "PMOVSR",
         .remedy = "the handler must write that bit to PMOVSR (c9, c12, 3)");
}

static uint64_t read_control(struct pmu *pmu, uint32_t index)
{
    (void)index;
    return PMCR_IDENTITY | chip_of(pmu)->control;
}

static void write_control(struct pmu *pmu, uint32_t index, uint64_t value)
{
    (void)index;
    for (uint32_t counter = 0; counter < pmu_counter_count(pmu); counter++) {
        if ((value & (counter == CYCLE_COUNTER ? PMCR_C : PMCR_P)) != 0) {
            pmu_write_counter(pmu, counter, 0);
        }
    }
    chip_of(pmu)->control = value & (PMCR_E | PMCR_D | PMCR_X | PMCR_DP);
    apply(pmu);
}

static uint64_t read_set(struct pmu *pmu, uint32_t set)
{
    return to_bits(chip_of(pmu)->sets[set]);
}

static void add_to_set(struct pmu *pmu, uint32_t set, uint64_t value)
{
    chip_of(pmu)->sets[set] |= to_counters(value);
    apply(pmu);
}

static void remove_from_set(struct pmu *pmu, uint32_t set, uint64_t value)
{
    chip_of(pmu)->sets[set] &= ~to_counters(value);
    apply(pmu);
}

static uint64_t read_flags(struct pmu *pmu, uint32_t index)
{
    (void)index;
    return to_bits(pmu_flags(pmu));
}

static void clear_flags(struct pmu *pmu, uint32_t index, uint64_t value)
{
    (void)index;
    pmu_clear_flags(pmu, to_counters(value));
}

static void increment(struct pmu *pmu, uint32_t index, uint64_t value)
{
    (void)index;
    const struct cortex_a9 *chip = chip_of(pmu);
    uint64_t counters = (chip->control & PMCR_E) != 0 ? value & chip->sets[ENABLED] : 0;
    for (uint32_t counter = 0; counter < EVENT_COUNTERS; counter++) {
        if ((counters >> counter & 1) != 0 && chip->types[counter] == SW_INCR) {
            pmu_increment_counter(pmu, counter);
        }
    }
}

static uint64_t read_selection(struct pmu *pmu, uint32_t index)
{
    (void)index;
    return chip_of(pmu)->selected;
}

static void write_selection(struct pmu *pmu, uint32_t index, uint64_t value)
{
    (void)index;
    chip_of(pmu)->selected = (uint32_t)value;
}

static bool selection_exists(struct pmu *pmu)
{
    uint32_t selected = chip_of(pmu)->selected;

    /* Later PMUs keep the cycle counter's filter at 31, and shared drivers write it regardless. */
    if (selected >= EVENT_COUNTERS && selected != CYCLE_COUNTER_BIT) {
        pmusim_warn(pmu_log(pmu), PMUSIM_WARNING_GUEST,
                    "PMSELR selects counter %" PRIu32 ", but the Cortex-A9 has counters 0 to 5; "
                    "it reads as 0 and ignores writes",
                    selected);
    }
    return selected < EVENT_COUNTERS;
}

static uint64_t read_type(struct pmu *pmu, uint32_t index)
{
    (void)index;
    const struct cortex_a9 *chip = chip_of(pmu);
    return selection_exists(pmu) ? chip->types[chip->selected] : 0;
}

static void write_type(struct pmu *pmu, uint32_t index, uint64_t value)
{
    (void)index;
    struct cortex_a9 *chip = chip_of(pmu);
    if (selection_exists(pmu)) {
        chip->types[chip->selected] = (uint32_t)value;
        apply(pmu);
    }
}

static uint64_t read_count(struct pmu *pmu, uint32_t index)
{
    (void)index;
    return selection_exists(pmu) ? pmu_read_counter(pmu, chip_of(pmu)->selected) : 0;
}

static void write_count(struct pmu *pmu, uint32_t index, uint64_t value)
{
    (void)index;
    if (selection_exists(pmu)) {
        pmu_write_counter(pmu, chip_of(pmu)->selected, value);
    }
}

static uint64_t read_user_enable(struct pmu *pmu, uint32_t index)
{
    (void)index;
    return chip_of(pmu)->user_enable;
}

static void write_user_enable(struct pmu *pmu, uint32_t index, uint64_t value)
{
    (void)index;
    chip_of(pmu)->user_enable = (uint32_t)value;
}

#define C9(crm, opc2) PMUSIM_SPACE_REGISTER, (0x9000 | (crm) << 4 | (opc2))
#define ALL_BUT(bits) (~(uint64_t)(bits))

/* Drivers write all ones to the registers with a bit for each counter, so none is reserved. */
static const struct pmu_register registers[] = {
    {C9(12, 0), "PMCR", 0, read_control, write_control, PMCR_RESERVED, 0},
    {C9(12, 1), "PMCNTENSET", ENABLED, read_set, add_to_set, 0, 0},
    {C9(12, 2), "PMCNTENCLR", ENABLED, read_set, remove_from_set, 0, 0},
    {C9(12, 3), "PMOVSR", 0, read_flags, clear_flags, 0, 0},
    {C9(12, 4), "PMSWINC", 0, pmu_read_constant, increment, 0, 0},
    {C9(12, 5), "PMSELR", 0, read_selection, write_selection, ALL_BUT(PMSELR_SEL), 0},
    {C9(13, 0), "PMCCNTR", CYCLE_COUNTER, pmu_read_counter, pmu_write_counter, 0, 0},
    {C9(13, 1), "PMXEVTYPER", 0, read_type, write_type, ALL_BUT(PMXEVTYPER_EVENT), 0},
    {C9(13, 2), "PMXEVCNTR", 0, read_count, write_count, 0, 0},
    {C9(14, 0), "PMUSERENR", 0, read_user_enable, write_user_enable, ALL_BUT(PMUSERENR_EN), 0},
    {C9(14, 1), "PMINTENSET", INTERRUPTING, read_set, add_to_set, 0, 0},
    {C9(14, 2), "PMINTENCLR", INTERRUPTING, read_set, remove_from_set, 0, 0},
};

const struct pmu_model cortex_a9_pmu = {
    .counter_count = EVENT_COUNTERS + 1,
    .counter_width = 32,
    .registers = registers,
    .register_count = PMU_LENGTH(registers),
    .events = events,
    .event_count = PMU_LENGTH(events),
    .signal = PMU_SIGNAL_LEVEL,
    .state_size = sizeof(struct cortex_a9),
    .reset = apply,
    .links = links,
};
