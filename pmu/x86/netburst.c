/* The Pentium 4's PMU, without Hyper-Threading: 18 counters of 40 bits. Each has a CCCR, which
 * picks one of the ESCRs wired to it, and the ESCR picks the event.
 *
 * Left out: FORCE_OVF, and tagging for execution_event. Chosen: reserved bits do not fault, and a
 * counter counts whatever its active-thread field says. See docs/machines/netburst.md. */
#include "pmu/x86/debug.h"
#include "pmu/x86/netburst_events.h"
#include "pmu/x86/select.h"
#include "pmu/x86/tables.h"

enum { COUNTER_COUNT = 18, PEBS_COUNTER = 16, FIRST_ESCR = 0xA0, ESCR_SLOTS = 0x42 };

enum {
    ESCR_USR = 1 << 2,
    ESCR_OS = 1 << 3,
    ESCR_MASK_SHIFT = 9,
    ESCR_MASK = 0xFFFF,
    ESCR_EVENT_SHIFT = 25,
};

enum {
    CCCR_EXTENDED_CASCADE = 1 << 11,
    CCCR_ENABLE = 1 << 12,
    CCCR_ESCR_SHIFT = 13,
    CCCR_ESCR_CHOICES = 8,
    CCCR_ANY_THREAD = 3 << 16,
    CCCR_COMPARE = 1 << 18,
    CCCR_COMPLEMENT = 1 << 19,
    CCCR_THRESHOLD_SHIFT = 20,
    CCCR_THRESHOLD = 0xF,
    CCCR_EDGE = 1 << 24,
    CCCR_FORCE_OVF = 1 << 25,
    CCCR_OVF_PMI = 1 << 26,
    CCCR_CASCADE = 1 << 30,
};
#define CCCR_OVF (UINT32_C(1) << 31)

enum { PEBS_ENABLE = 1 << 25 };

#define ESCR_RESERVED (~UINT64_C(0x7FFFFFFF))
#define CCCR_RESERVED (~UINT64_C(0xCFFFF800))

/* The unit that each value of a CCCR's ESCR field picks, for the four groups of counters. */
enum { BPU, MS, FLAME, IQ };
static const uint8_t units[][CCCR_ESCR_CHOICES] = {
    [BPU] = {UNIT_BPU, UNIT_IS, UNIT_MOB, UNIT_ITLB, UNIT_PMH, UNIT_IX, UNIT_FSB, UNIT_BSU},
    [MS] = {UNIT_MS, UNIT_TC, UNIT_TBPU},
    [FLAME] = {UNIT_FLAME, UNIT_FIRM, UNIT_SAAT, UNIT_U2L, 0, UNIT_DAC},
    [IQ] = {UNIT_IQ, UNIT_ALF, UNIT_RAT, UNIT_SSU, UNIT_CRU_0, UNIT_CRU_2, UNIT_CRU_4},
};

static const struct wiring {
    uint8_t group;
    uint8_t side;             /* whether it sees the first or the second ESCR of each unit */
    uint8_t starter;          /* the counter whose overflow starts it, under CASCADE */
    uint8_t extended_starter; /* the same under bit 11, or 0 */
} wiring[COUNTER_COUNT] = {
    {BPU, 0, 2, 0},   {BPU, 0, 3, 0},   {BPU, 1, 0, 0},  {BPU, 1, 1, 0},    {MS, 0, 6, 0},
    {MS, 0, 7, 0},    {MS, 1, 4, 0},    {MS, 1, 5, 0},   {FLAME, 0, 10, 0}, {FLAME, 0, 11, 0},
    {FLAME, 1, 8, 0}, {FLAME, 1, 9, 0}, {IQ, 0, 14, 16}, {IQ, 0, 15, 0},    {IQ, 1, 12, 0},
    {IQ, 1, 13, 17},  {IQ, 0, 14, 17},  {IQ, 1, 15, 16},
};

struct netburst {
    struct debug debug;
    uint32_t cccrs[COUNTER_COUNT];
    uint32_t escrs[ESCR_SLOTS];
    uint32_t pebs_enable;
    uint32_t matrix_vert;
};

static struct netburst *netburst_of(struct pmu *pmu)
{
    return pmu_model_state(pmu);
}

static bool is_started(const struct netburst *chip, uint32_t counter)
{
    const struct wiring *wires = &wiring[counter];
    uint32_t cccr = chip->cccrs[counter];
    return (cccr & CCCR_ENABLE) != 0 ||
           ((cccr & CCCR_CASCADE) != 0 && (chip->cccrs[wires->starter] & CCCR_OVF) != 0) ||
           ((cccr & CCCR_EXTENDED_CASCADE) != 0 && wires->extended_starter != 0 &&
            (chip->cccrs[wires->extended_starter] & CCCR_OVF) != 0);
}

static struct netburst_tags tags_of(const struct netburst *chip)
{
    struct netburst_tags tags = {0, chip->pebs_enable, chip->matrix_vert};
    for (uint32_t side = 0; side < 2; side++) {
        uint32_t escr = chip->escrs[UNIT_RAT - FIRST_ESCR + side];
        if (escr >> ESCR_EVENT_SHIFT == NETBURST_UOPS_TYPE) {
            tags.uop_types |= escr >> ESCR_MASK_SHIFT & ESCR_MASK;
        }
    }
    return tags;
}

/* The chip counts the cycles with more events than the threshold, or with no more. */
static void decode_comparison(uint32_t cccr, struct pmusim_counter_settings *settings)
{
    if ((cccr & CCCR_COMPARE) != 0) {
        settings->threshold = (uint8_t)((cccr >> CCCR_THRESHOLD_SHIFT & CCCR_THRESHOLD) + 1);
        settings->invert = (cccr & CCCR_COMPLEMENT) != 0;
        settings->edge = (cccr & CCCR_EDGE) != 0;
    }
}

/* Gives 0 if the CCCR selects an ESCR that does not exist. */
static uint32_t unit_of(const struct netburst *chip, uint32_t counter)
{
    const struct wiring *wires = &wiring[counter];
    uint32_t unit =
        units[wires->group][(chip->cccrs[counter] >> CCCR_ESCR_SHIFT) % CCCR_ESCR_CHOICES];

    /* The manual puts four bus events in the FSB's ESCRs, and yet gives them the ITLB's number. */
    const uint64_t bus_events = 1U << 0x04 | 1U << 0x06 | 1U << 0x08 | 1U << 0x16;
    uint32_t bus_event = chip->escrs[UNIT_FSB - FIRST_ESCR + wires->side] >> ESCR_EVENT_SHIFT;
    return unit == UNIT_ITLB && (bus_events >> bus_event & 1) != 0 ? UNIT_FSB : unit;
}

static uint32_t escr_of(const struct netburst *chip, uint32_t counter)
{
    uint32_t unit = unit_of(chip, counter);
    return unit != 0 ? chip->escrs[unit - FIRST_ESCR + wiring[counter].side] : 0;
}

static struct pmu_setup decode(const struct netburst *chip, uint32_t counter, struct event_sum *sum)
{
    uint32_t cccr = chip->cccrs[counter];
    struct pmu_setup setup = {.settings = {.interrupts = (cccr & CCCR_OVF_PMI) != 0,
                                           .has_flag = true,
                                           .interrupts_late = true}};
    struct pmusim_counter_settings *settings = &setup.settings;
    if ((cccr & ~CCCR_OVF) == 0) {
        settings->idle = PMUSIM_IDLE_UNPROGRAMMED;
        return setup;
    }

    uint32_t unit = unit_of(chip, counter);
    uint32_t escr = escr_of(chip, counter);
    settings->event_code =
        NETBURST_CODE(unit, escr >> ESCR_EVENT_SHIFT, escr >> ESCR_MASK_SHIFT & ESCR_MASK);
    settings->levels = select_levels((escr & ESCR_USR) != 0, (escr & ESCR_OS) != 0);
    decode_comparison(cccr, settings);
    if (settings->levels == 0) {
        settings->idle = PMUSIM_IDLE_NO_LEVEL;
    }
    select_require(&setup, is_started(chip, counter));
    struct netburst_tags tags = tags_of(chip);
    netburst_choose_event(&setup, &tags, sum);
    return setup;
}

static void links(struct pmu *pmu, uint32_t counter, struct pmusim_chain *chain)
{
    const struct netburst *chip = netburst_of(pmu);
    uint32_t cccr = chip->cccrs[counter];
    uint32_t escr = escr_of(chip, counter);
    uint32_t unit = unit_of(chip, counter);
    bool selects = unit != 0 && (cccr & ~CCCR_OVF) != 0;
    bool cascades = (cccr & (CCCR_CASCADE | CCCR_EXTENDED_CASCADE)) != 0;
    LINK(chain, EVENT, NEEDS(selects, cccr, (CCCR_ESCR_CHOICES - 1) << CCCR_ESCR_SHIFT),
         .address = 0x360 + counter, .field = "ESCR_select",
         .remedy = "have it select an ESCR that is wired to this counter");
    if (selects) {
        uint32_t address = 0x300 + unit + wiring[counter].side;
        LINK(chain, EVENT,
             NEEDS(escr != 0, escr, ~ESCR_RESERVED >> ESCR_MASK_SHIFT << ESCR_MASK_SHIFT),
             .address = address, .field = "event",
             .selector = pmu_register_name(pmu, 0x360 + counter),
             .remedy = "write it, or check bits 15:13 of the CCCR, and that this counter is wired "
                       "to your ESCR");
        LINK(chain, LEVEL, NEEDS_SET(escr, ESCR_USR | ESCR_OS), .address = address,
             .remedy = "set T0_USR (bit 2), T0_OS (bit 3) or both");
    }
    LINK(chain, ENABLE, NEEDS(is_started(chip, counter), cccr, CCCR_ENABLE),
         .address = 0x360 + counter, .field = "enable",
         .cause = cascades ? "the counter that it cascades from has not overflowed"
                           : "the enable bit of its CCCR is clear",
         .remedy =
             cascades ? "see docs/machines/netburst.md for which counter starts which" : "set it");
    LINK(chain, COUNT, HOLDS(0, 0), .address = 0x300 + counter);
    LINK(chain, INTERRUPT, NEEDS_SET(cccr, CCCR_OVF_PMI), .address = 0x360 + counter,
         .field = "OVF_PMI");
    LINK(chain, FLAG, NEEDS_CLEAR(cccr, CCCR_OVF), .address = 0x360 + counter, .field = "OVF",
         .remedy = "the handler must write that bit as 0");
}

/* Counters share ESCRs and start each other, so any write may change any of them. */
static void apply(struct pmu *pmu)
{
    for (uint32_t counter = 0; counter < pmu_counter_count(pmu); counter++) {
        struct event_sum sum;
        struct pmu_setup setup = decode(netburst_of(pmu), counter, &sum);
        pmu_set_up(pmu, counter, &setup);
    }
}

static void reset(struct pmu *pmu)
{
    debug_reset(pmu);
    apply(pmu);
}

static uint64_t read_low_half(struct pmu *pmu, uint32_t counter)
{
    return (uint32_t)pmu_read_counter(pmu, counter);
}

static uint64_t read_cccr(struct pmu *pmu, uint32_t counter)
{
    return netburst_of(pmu)->cccrs[counter];
}

static void write_cccr(struct pmu *pmu, uint32_t counter, uint64_t value)
{
    const struct pmusim_log *log = pmu_log(pmu);
    if ((value & CCCR_FORCE_OVF) != 0) {
        pmusim_warn(log, PMUSIM_WARNING_UNMODELLED,
                    "FORCE_OVF (bit 25 of a CCCR) is not modelled, and has no effect");
    }
    if ((value & CCCR_ENABLE) != 0 && (value & CCCR_ANY_THREAD) != CCCR_ANY_THREAD) {
        pmusim_warn(log, PMUSIM_WARNING_GUEST,
                    "a CCCR is enabled without bits 17:16 set, which a real chip needs to count");
    }
    netburst_of(pmu)->cccrs[counter] = (uint32_t)value;
    if ((value & CCCR_OVF) == 0) {
        pmu_clear_flags(pmu, 1U << counter);
    }
    apply(pmu);
}

static uint64_t read_escr(struct pmu *pmu, uint32_t slot)
{
    return netburst_of(pmu)->escrs[slot];
}

static void write_escr(struct pmu *pmu, uint32_t slot, uint64_t value)
{
    netburst_of(pmu)->escrs[slot] = (uint32_t)value;
    apply(pmu);
}

static uint64_t read_pebs_enable(struct pmu *pmu, uint32_t index)
{
    (void)index;
    return netburst_of(pmu)->pebs_enable;
}

static void write_pebs_enable(struct pmu *pmu, uint32_t index, uint64_t value)
{
    (void)index;
    struct netburst *chip = netburst_of(pmu);
    chip->pebs_enable = (uint32_t)value;
    store_begin(&chip->debug.store, STORE_PEBS);
    if ((value & PEBS_ENABLE) == 0) {
        pmu_end_wait(pmu, PEBS_COUNTER);
    }
    apply(pmu);
}

static uint64_t read_matrix_vert(struct pmu *pmu, uint32_t index)
{
    (void)index;
    return netburst_of(pmu)->matrix_vert;
}

static void write_matrix_vert(struct pmu *pmu, uint32_t index, uint64_t value)
{
    (void)index;
    netburst_of(pmu)->matrix_vert = (uint32_t)value;
    apply(pmu);
}

static void overflow(struct pmu *pmu, uint32_t counter)
{
    struct netburst *chip = netburst_of(pmu);
    chip->cccrs[counter] |= CCCR_OVF;
    if (counter == PEBS_COUNTER && (chip->pebs_enable & PEBS_ENABLE) != 0) {
        pmu_await_count(pmu, counter);
    }
    apply(pmu);
}

static void take_sample(struct pmu *pmu, uint32_t counter)
{
    struct netburst *chip = netburst_of(pmu);
    store_sample_registers(pmu, &chip->debug.store, counter);
    chip->cccrs[counter] &= ~CCCR_OVF;
    pmu_clear_flags(pmu, 1U << counter);
    apply(pmu);
}

/* clang-format off */
#define COUNTER(group, number, counter)                                                            \
    {RDPMC, counter, #group "_COUNTER" #number, counter, pmu_read_counter, NULL, 0, 0},            \
    {RDPMC, 1U << 31 | (counter), #group "_COUNTER" #number, counter, read_low_half, NULL, 0, 0},  \
    {MSR, 0x300 + (counter), #group "_COUNTER" #number, counter, pmu_read_counter,                 \
     pmu_write_counter, 0, 0},                                                                     \
    {MSR, 0x360 + (counter), #group "_CCCR" #number, counter, read_cccr, write_cccr,               \
     CCCR_RESERVED, 0}
#define COUNTERS(group, first)                                                                     \
    COUNTER(group, 0, first), COUNTER(group, 1, (first) + 1),                                      \
    COUNTER(group, 2, (first) + 2), COUNTER(group, 3, (first) + 3)
#define ESCR(name, low_byte)                                                                       \
    {MSR, 0x300 + (low_byte), name, (low_byte) - FIRST_ESCR, read_escr, write_escr,                \
     ESCR_RESERVED, 0}
#define ESCRS(unit) ESCR(#unit "_ESCR0", UNIT_##unit), ESCR(#unit "_ESCR1", UNIT_##unit + 1)

static const struct pmu_register registers[] = {
    COUNTERS(BPU, 0), COUNTERS(MS, 4), COUNTERS(FLAME, 8), COUNTERS(IQ, 12),
    COUNTER(IQ, 4, 16), COUNTER(IQ, 5, 17),
    ESCRS(BSU), ESCRS(FSB), ESCRS(FIRM), ESCRS(FLAME), ESCRS(DAC), ESCRS(MOB), ESCRS(PMH),
    ESCRS(SAAT), ESCRS(U2L), ESCRS(BPU), ESCRS(IS), ESCRS(ITLB), ESCRS(IQ), ESCRS(RAT),
    ESCRS(SSU), ESCRS(MS), ESCRS(TBPU), ESCRS(TC), ESCRS(IX), ESCRS(ALF),
    ESCR("CRU_ESCR0", UNIT_CRU_0), ESCR("CRU_ESCR1", UNIT_CRU_0 + 1),
    ESCR("CRU_ESCR2", UNIT_CRU_2), ESCR("CRU_ESCR3", UNIT_CRU_2 + 1),
    ESCR("CRU_ESCR4", UNIT_CRU_4), ESCR("CRU_ESCR5", UNIT_CRU_4 + 1),
    {MSR, 0x3F1, "PEBS_ENABLE", 0, read_pebs_enable, write_pebs_enable, ~UINT64_C(0x701FFFF), 0},
    {MSR, 0x3F2, "PEBS_MATRIX_VERT", 0, read_matrix_vert, write_matrix_vert, ~UINT64_C(0x1F), 0},
    DEBUGCTL_REGISTER(0x1F),
    PACKED_BRANCH_REGISTER(0x1DB, 0), PACKED_BRANCH_REGISTER(0x1DB, 1),
    PACKED_BRANCH_REGISTER(0x1DB, 2), PACKED_BRANCH_REGISTER(0x1DB, 3),
    TOP_OF_STACK_REGISTER(0x1DA),
    LAST_EXCEPTION_REGISTERS(0x1D7),
    DEBUG_STORE_REGISTERS,
};
/* clang-format on */

static const struct debug_chip pentium_4 = {
    .stack_depth = 4,
    .store_bits = 3 << 2,
    .stop_bit = 1 << 4,
    .field_size = 4,
    .marks_predicted = true,
    .has_pebs = true,
};

const struct pmu_model netburst_pmu = {
    .counter_count = COUNTER_COUNT,
    .counter_width = 40,
    .registers = registers,
    .register_count = PMU_LENGTH(registers),
    .parent = &netburst_events,
    .variant = &pentium_4,
    .signal = PMU_SIGNAL_PULSE,
    .state_size = sizeof(struct netburst),
    .reset = reset,
    .links = links,
    .overflow = overflow,
    .awaited_count = take_sample,
    DEBUG_HOOKS,
};
