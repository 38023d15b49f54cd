/* Blackfin's performance monitor: PFCTL, and two counters of 32 bits.
 *
 * Chosen where the sources are silent or disagree: a wrap raises the hardware-error interrupt
 * (blackfin_silent_pmu is the other reading), counts survive while PFPWR is clear, and an event
 * that happens in cycles that follow each other has an edge each time. See docs/machines/bf537.md.
 */
#include "common/links.h"
#include "pmu/core/event_table.h"

#define DATA_STALLS (OF(LOAD_STALLS) | OF(STORE_STALLS))
#define STALLS (OF(SYNC_STALLS) | OF(FETCH_STALLS) | DATA_STALLS)

static const struct pmu_event events[] = {
    {0x00, "LOOP0_ITERATIONS", EXACT(OF(LOOP_0_PASSES)), ANY, "Passes through hardware loop 0"},
    {0x01, "LOOP1_ITERATIONS", EXACT(OF(LOOP_1_PASSES)), ANY, "Passes through hardware loop 1"},
    {0x02, "LOOP0_BUFFER_UNUSED", NOT_MODELLED, ANY, "Loop buffer 0 not used to the full"},
    {0x03, "LOOP1_BUFFER_UNUSED", NOT_MODELLED, ANY, "Loop buffer 1 not used to the full"},
    {0x04, "PC_INVARIANT_BRANCHES", EXACT(OF(ABSOLUTE_BRANCHES)), ANY,
     "Branches to an address in a register, returns included"},
    {0x06, "MISPREDICTED_BRANCHES", MODELLED(OF(MISPREDICTS)), ANY,
     "Conditional jumps that go against their hint"},
    {0x09, "TAKEN_BRANCHES", EXACT(OF(TAKEN_BRANCHES)), ANY,
     "Taken branches, hardware loops excepted"},
    {0x0A, "SYNC_STALLS", MODELLED(OF(SYNC_STALLS)), ANY, "Stalls in CSYNC and SSYNC"},
    {0x0B, "EXCPT_INSTRUCTIONS", EXACT(OF(SYSTEM_CALLS)), ANY, "EXCPT instructions"},
    {0x0C, "SYNC_INSTRUCTIONS", EXACT(OF(SYNCS)), ANY, "CSYNC and SSYNC instructions"},
    {0x0D, "INSTRUCTIONS", EXACT(OF(INSTRUCTIONS)), ANY, "Instructions; a bundle is one"},
    {0x0E, "INTERRUPTS", EXACT(OF(INTERRUPTS)), ANY, "Interrupts taken"},
    {0x0F, "MISALIGNED_ADDRESSES", EXACT(OF(ALIGNMENT_FAULTS)), ANY, "Alignment exceptions"},
    {0x10, "DAG_HAZARD_STALLS", NOT_MODELLED, ANY, "Stalls on an address register just written"},
    {0x13, "DATA_HAZARD_STALLS", NOT_MODELLED, ANY, "Stalls on a data register just written"},
    {0x80, "CODE_DMA_STALLS", NOT_MODELLED, ANY, "Fetches held up by DMA"},
    {0x81, "CODE_TAG_STALLS", NOT_MODELLED, ANY, "Stalls on the instruction cache's tags"},
    {0x82, "CODE_FILL_STALLS", MODELLED(OF(FETCH_STALLS)), ANY,
     "Stalls on code from external memory"},
    {0x83, "CODE_FETCHES", MODELLED(OF(FETCHES)), ANY, "64-bit words of code handed to the core"},
    {0x90, "MEMORY_STALLS", MODELLED(DATA_STALLS), ANY, "Stalls on data in external memory"},
    {0x91, "OTHER_DATA_STALLS", NOT_MODELLED, ANY, "Data stalls that 0x90 does not cover"},
    {0x92, "STORE_BUFFER_STALLS", NOT_MODELLED, ANY, "Stalls on a full store buffer"},
    {0x93, "WRITE_BUFFER_STALLS", NOT_MODELLED, ANY,
     "Stalls on a full write buffer as priority drops"},
    {0x95, "DATA_FILL_STALLS", MODELLED(OF(LOAD_STALLS)), ANY,
     "Stalls on loads from external memory"},
    {0x96, "DATA_TAG_STALLS", NOT_MODELLED, ANY, "Stalls on a conflict for the data cache's tags"},
    {0x97, "DATA_COLLISION_STALLS", NOT_MODELLED, ANY, "Stalls on two accesses to one sub-bank"},
    {0x98, "DATA_STALLS", MODELLED(DATA_STALLS), ANY, "Data stalls of any kind; as 0x90"},
    {0x99, "CORE_DATA_STALLS", MODELLED(DATA_STALLS), ANY,
     "Data stalls that reach the core; as 0x90"},
    {0x9A, "BANK_A_FILLS", MODELLED(OF(BANK_A_FILLS)), ANY, "Lines brought into data bank A"},
    {0x9B, "BANK_B_FILLS", MODELLED(OF(BANK_B_FILLS)), ANY, "Lines brought into data bank B"},
    {0x9C, "BANK_A_EVICTIONS", MODELLED(OF(BANK_A_EVICTIONS)), ANY,
     "Lines evicted from data bank A"},
    {0x9D, "BANK_B_EVICTIONS", MODELLED(OF(BANK_B_EVICTIONS)), ANY,
     "Lines evicted from data bank B"},
    {0x9E, "HIGH_PRIORITY_FILLS", MODELLED(OF(BANK_A_FILLS) | OF(BANK_B_FILLS)), ANY,
     "Data fills at high priority, which all are"},
    {0x9F, "LOW_PRIORITY_FILLS", NOT_MODELLED, ANY, "Data fills at low priority"},
};

enum {
    PFPWR = 1 << 0,

    /* Counter 0's fields. Counter 1's are FIELD_DISTANCE bits higher. */
    PEMUSW = 1 << 2,
    PFCEN_USER = 1 << 3,
    PFCEN_SUPERVISOR = 1 << 4,
    PFMON_SHIFT = 5,
    FIELD_DISTANCE = 11,

    PFCNT0 = 1 << 24, /* PFCNT1 is next to it */
};

#define PFCTL_RESERVED (~UINT64_C(0x03FFFFFD))

struct blackfin {
    uint32_t control;
    bool wrap_interrupts;
};

static uint32_t fields_of(const struct blackfin *state, uint32_t counter)
{
    return state->control >> FIELD_DISTANCE * counter;
}

static bool is_stall(uint32_t code)
{
    for (size_t i = 0; i < PMU_LENGTH(events); i++) {
        if (events[i].code == code) {
            return (events[i].events & STALLS) != 0;
        }
    }
    return false;
}

static struct pmu_setup decode(const struct blackfin *state, uint32_t counter)
{
    uint32_t fields = fields_of(state, counter);
    uint32_t code = fields >> PFMON_SHIFT & 0xFF;
    bool counts_edges = (state->control & (uint32_t)PFCNT0 << counter) != 0;
    struct pmu_setup setup = {
        .settings.levels = ((fields & PFCEN_USER) != 0 ? PMUSIM_LEVEL_BIT(PMUSIM_USER) : 0) |
                           ((fields & PFCEN_SUPERVISOR) != 0 ? PMUSIM_LEVEL_BIT(PMUSIM_KERNEL) : 0),
        .settings.event_code = code,
        .settings.interrupts = state->wrap_interrupts && (fields & PEMUSW) == 0,

        /* Only a stall lasts longer than a cycle. It has one edge for each instruction stalled. */
        .settings.threshold = counts_edges && is_stall(code) ? 1 : 0,
    };
    struct pmusim_counter_settings *settings = &setup.settings;

    if (settings->levels == 0 && code == 0) {
        settings->idle = PMUSIM_IDLE_UNPROGRAMMED;
    } else if (settings->levels == 0) {
        settings->idle = PMUSIM_IDLE_NO_LEVEL;
    } else if ((state->control & PFPWR) == 0) {
        settings->idle = PMUSIM_IDLE_NO_POWER;
    }
    return setup;
}

static void apply_control(struct pmu *pmu)
{
    for (uint32_t counter = 0; counter < pmu_counter_count(pmu); counter++) {
        struct pmu_setup setup = decode(pmu_model_state(pmu), counter);
        pmu_set_up(pmu, counter, &setup);
    }
}

static void reset_interrupting(struct pmu *pmu)
{
    struct blackfin *state = pmu_model_state(pmu);
    state->wrap_interrupts = true;
    apply_control(pmu);
}

static uint64_t read_control(struct pmu *pmu, uint32_t index)
{
    (void)index;
    const struct blackfin *state = pmu_model_state(pmu);
    return state->control;
}

static void write_control(struct pmu *pmu, uint32_t index, uint64_t value)
{
    (void)index;
    struct blackfin *state = pmu_model_state(pmu);
    state->control = (uint32_t)value;
    apply_control(pmu);
}

static void overflow(struct pmu *pmu, uint32_t counter)
{
    if ((fields_of(pmu_model_state(pmu), counter) & PEMUSW) != 0) {
        pmusim_warn(pmu_log(pmu), PMUSIM_WARNING_UNMODELLED,
                    "a counter wrapped with PEMUSW set, and the emulation event is not modelled; "
                    "clear that bit of PFCTL for an interrupt");
    }
}

static void links(struct pmu *pmu, uint32_t counter, struct pmusim_chain *chain)
{
    const struct blackfin *state = pmu_model_state(pmu);
    uint32_t control = state->control;
    uint32_t shift = FIELD_DISTANCE * counter;
    LINK(chain, EVENT, HOLDS(control, 0xFFU << PFMON_SHIFT << shift), .name = "PFCTL",
         .field = "PFMON");
    LINK(chain, LEVEL, NEEDS_SET(control, (uint32_t)(PFCEN_USER | PFCEN_SUPERVISOR) << shift),
         .name = "PFCTL", .field = "PFCEN",
         .remedy = "set its lower bit for user mode, the higher for supervisor mode, or both");
    LINK(chain, ENABLE, NEEDS_SET(control, PFPWR), .name = "PFCTL", .field = "PFPWR",
         .remedy = "set PFPWR, without which the performance monitor has no power");
    LINK(chain, COUNT, HOLDS(0, 0), .address = 0xFFE08100 + 4 * counter);
    if (state->wrap_interrupts) {
        LINK(chain, INTERRUPT, NEEDS_CLEAR(control, (uint32_t)PEMUSW << shift), .name = "PFCTL",
             .field = "PEMUSW");
    } else {
        LINK(chain, INTERRUPT, NEEDS(false, control, 0), .name = "PFCTL",
             .cause = "this chip's counters wrap silently",
             .remedy = "poll it, or leave out --no-wrap-interrupt");
    }
}

#define MMR PMUSIM_SPACE_REGISTER

static const struct pmu_register registers[] = {
    {MMR, 0xFFE08000, "PFCTL", 0, read_control, write_control, PFCTL_RESERVED, 0},
    {MMR, 0xFFE08100, "PFCNTR0", 0, pmu_read_counter, pmu_write_counter, 0, 0},
    {MMR, 0xFFE08104, "PFCNTR1", 1, pmu_read_counter, pmu_write_counter, 0, 0},
};

#define BLACKFIN_PMU(reset_function)                                                            \
    {                                                                                           \
        .counter_count = 2, .counter_width = 32, .registers = registers,                        \
        .register_count = PMU_LENGTH(registers), .events = events,                              \
        .event_count = PMU_LENGTH(events), .signal = PMU_SIGNAL_PULSE,                          \
        .state_size = sizeof(struct blackfin), .reset = (reset_function), .overflow = overflow, \
        .links = links,                                                                         \
    }

const struct pmu_model blackfin_pmu = BLACKFIN_PMU(reset_interrupting);
const struct pmu_model blackfin_silent_pmu = BLACKFIN_PMU(apply_control);
