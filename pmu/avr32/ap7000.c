/* AVR32 AP7 performance counters: PCCR, PCCNT, PCNT0 and PCNT1.
 *
 * Chosen where the manual is silent: the divider applies to PCCNT only, a flag is set even while
 * its interrupt is disabled, and clearing E drops no request. See docs/machines/ap7000.md. */
#include "common/links.h"
#include "pmu/core/event_table.h"

enum { PCCNT, PCNT0, PCNT1, COUNTER_COUNT };
enum { DIVIDER = 64, CPU_CYCLES = 0xff };

#define ACCESSES (OF(LOADS) | OF(STORES))
#define DATA_STALLS (OF(LOAD_STALLS) | OF(STORE_STALLS))

static const struct pmu_event events[] = {
    {0x00, "IFU_IFETCH_MISS", MODELLED(OF(FETCH_MISSES)), ANY, "Instruction cache misses"},
    {0x01, "CYCLES_IFU_MEM_STALL", MODELLED(OF(FETCH_STALLS)), ANY,
     "Cycles with the fetch waiting"},
    {0x02, "CYCLES_DATA_STALL", NOT_MODELLED, ANY, "Cycles spent waiting for an operand"},
    {0x03, "ITLB_MISS", EXACT(OF(FETCH_REFILLS)), ANY, "TLB miss exceptions of fetches"},
    {0x04, "DTLB_MISS", EXACT(OF(DATA_REFILLS)), ANY, "TLB miss exceptions of loads and stores"},
    {0x05, "BR_INST_EXECUTED", EXACT(OF(BRANCHES)), ANY, "Branches, taken or not"},
    {0x06, "BR_INST_MISS_PRED", MODELLED(OF(MISPREDICTS)), ANY, "Mispredicted branches"},
    {0x07, "INSN_EXECUTED", EXACT(OF(INSTRUCTIONS)), ANY, "Instructions"},
    {0x08, "DCACHE_WBUF_FULL", NOT_MODELLED, ANY, "Times that the write buffer was full"},
    {0x09, "CYCLES_DCACHE_WBUF_FULL", NOT_MODELLED, ANY, "Cycles with the write buffer full"},
    {0x0a, "DCACHE_READ_MISS", MODELLED(OF(LOAD_MISSES)), ANY, "Loads that miss the cache"},
    {0x0b, "CYCLES_DCACHE_READ_MISS", MODELLED(OF(LOAD_STALLS)), ANY, "Cycles with a load waiting"},
    {0x0c, "WRITE_ACCESS", EXACT(OF(STORES)), ANY, "Stores"},
    {0x0d, "CYCLES_WRITE_ACCESS", MODELLED(OF(STORES) | OF(STORE_STALLS)), ANY, "Cycles of stores"},
    {0x0e, "READ_ACCESS", EXACT(OF(LOADS)), ANY, "Loads"},
    {0x0f, "CYCLES_READ_ACCESS", MODELLED(OF(LOADS) | OF(LOAD_STALLS)), ANY, "Cycles of loads"},
    {0x10, "CACHE_STALL", MODELLED(OF(LOAD_MISSES) | OF(STORE_MISSES)), ANY, "Data cache misses"},
    {0x11, "CYCLES_CACHE_STALL", MODELLED(DATA_STALLS), ANY, "Cycles with an access waiting"},
    {0x12, "DCACHE_ACCESS", EXACT(ACCESSES), ANY, "Loads and stores"},
    {0x13, "CYCLES_DCACHE_ACCESS", MODELLED(ACCESSES | DATA_STALLS), ANY,
     "Cycles of loads and stores"},
    {0x14, "DCACHE_WB", MODELLED(OF(WRITEBACKS)), ANY, "Lines written back"},
    {0x15, "ACCUMULATOR_HIT", NOT_MODELLED, ANY, "Hits in the multiplier's accumulator cache"},
    {0x16, "ACCUMULATOR_MISS", NOT_MODELLED, ANY, "Misses in the multiplier's accumulator cache"},
    {0x17, "BTB_HIT", MODELLED(OF(TARGET_BUFFER_HITS)), ANY, "Branches that the predictor knows"},
    {0x18, "MICRO_ITLB_MISS", MODELLED(OF(ITLB_MISSES)), ANY, "Fetches that miss the micro-TLB"},
    {0x19, "MICRO_DTLB_MISS", MODELLED(OF(DTLB_LOAD_MISSES) | OF(DTLB_STORE_MISSES)), ANY,
     "Loads and stores that miss the micro-TLB"},
    {CPU_CYCLES, "CPU_CYCLES", EXACT(OF(CYCLES)), 1 << PCCNT, "Cycles: what PCCNT counts"},
};

enum {
    PCCR_E = 1 << 0,
    PCCR_R = 1 << 1,
    PCCR_C = 1 << 2,
    PCCR_S = 1 << 3,
    PCCR_IE_SHIFT = 4, /* these two have a bit for each counter */
    PCCR_FLAG_SHIFT = 8,
    PCCR_CONF_BITS = 6,
    PCCR_CONTROL = 0xfff079,
    PCCR_DEFINED = 0xfff77f,
};

struct avr32_pmu {
    uint32_t control;
};

static struct pmu_setup decode(uint32_t control, uint32_t counter)
{
    uint32_t code = control >> PCCR_CONF_BITS * (counter + 1) & ((1U << PCCR_CONF_BITS) - 1);
    struct pmu_setup setup = {
        .settings = {
            .levels = PMUSIM_LEVEL_BIT(PMUSIM_USER) | PMUSIM_LEVEL_BIT(PMUSIM_KERNEL),
            .event_code = counter == PCCNT ? CPU_CYCLES : code,
            .interrupts = (control >> (PCCR_IE_SHIFT + counter) & 1) != 0,
            .has_flag = true,
            .divider = counter == PCCNT && (control & PCCR_S) != 0 ? DIVIDER : 0,
        }};
    if ((control & PCCR_E) != 0) {
        return setup;
    }
    bool is_programmed = setup.settings.interrupts || (counter != PCCNT && code != 0);
    setup.settings.idle = is_programmed ? PMUSIM_IDLE_DISABLED : PMUSIM_IDLE_UNPROGRAMMED;
    return setup;
}

static void apply_control(struct pmu *pmu)
{
    const struct avr32_pmu *state = pmu_model_state(pmu);
    for (uint32_t counter = 0; counter < pmu_counter_count(pmu); counter++) {
        struct pmu_setup setup = decode(state->control, counter);
        pmu_set_up(pmu, counter, &setup);
    }
}

static uint64_t read_pccr(struct pmu *pmu, uint32_t index)
{
    (void)index;
    const struct avr32_pmu *state = pmu_model_state(pmu);
    return state->control | pmu_flags(pmu) << PCCR_FLAG_SHIFT;
}

static void write_pccr(struct pmu *pmu, uint32_t index, uint64_t value)
{
    (void)index;
    struct avr32_pmu *state = pmu_model_state(pmu);
    /* Flags clear on writing 1, so a read-modify-write drops a pending overflow. */
    pmu_clear_flags(pmu, (uint32_t)value >> PCCR_FLAG_SHIFT & ((1U << COUNTER_COUNT) - 1));
    state->control = (uint32_t)value & PCCR_CONTROL;
    apply_control(pmu);
    for (uint32_t counter = 0; counter < pmu_counter_count(pmu); counter++) {
        if (value & (counter == PCCNT ? PCCR_C : PCCR_R)) {
            pmu_write_counter(pmu, counter, 0);
        }
    }
}

static void links(struct pmu *pmu, uint32_t counter, struct pmusim_chain *chain)
{
    uint64_t pccr = read_pccr(pmu, 0);
    if (counter != PCCNT) {
        LINK(chain, EVENT,
             HOLDS(pccr, ((1U << PCCR_CONF_BITS) - 1) << PCCR_CONF_BITS * (counter + 1)),
             .name = "PCCR", .field = "CONF");
    }
    LINK(chain, ENABLE, NEEDS_SET(pccr, PCCR_E), .name = "PCCR", .field = "E",
         .remedy = "set bit 0 of PCCR, which runs all three counters");
    LINK(chain, COUNT, HOLDS(0, 0), .address = 0x12c + 4 * counter);
    LINK(chain, INTERRUPT, NEEDS_SET(pccr, 1U << (PCCR_IE_SHIFT + counter)), .name = "PCCR",
         .field = "IE");
    LINK(chain, FLAG, NEEDS_CLEAR(pccr, 1U << (PCCR_FLAG_SHIFT + counter)), .name = "PCCR",
         .field = "F", .remedy = "the handler must write that bit as 1");
}

#define SYSREG PMUSIM_SPACE_REGISTER

static const struct pmu_register registers[] = {
    {SYSREG, 0x12c, "PCCNT", PCCNT, pmu_read_counter, pmu_write_counter, 0, 0},
    {SYSREG, 0x130, "PCNT0", PCNT0, pmu_read_counter, pmu_write_counter, 0, 0},
    {SYSREG, 0x134, "PCNT1", PCNT1, pmu_read_counter, pmu_write_counter, 0, 0},
    {SYSREG, 0x138, "PCCR", 0, read_pccr, write_pccr, ~(uint64_t)PCCR_DEFINED, 0},
};

const struct pmu_model avr32_pmu = {
    .counter_count = COUNTER_COUNT,
    .counter_width = 32,
    .registers = registers,
    .register_count = PMU_LENGTH(registers),
    .events = events,
    .event_count = PMU_LENGTH(events),
    .signal = PMU_SIGNAL_LEVEL,
    .state_size = sizeof(struct avr32_pmu),
    .reset = apply_control,
    .links = links,
};
