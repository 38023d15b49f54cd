/* PMUv3, as AArch64 sees it: six event counters of 32 bits, and the cycle counter of 64 as counter
 * 6. The core itself checks PMUSERENR_EL0 and the traps of MDCR_EL2.
 *
 * Left out: the memory-mapped view. PMCR_EL0.X is kept but does nothing.
 * Chosen: the core is in Non-secure state. PMCEID has a bit for each event that is modelled. A
 * write to PMCCNTR_EL0 restarts the divider. A counter that is absent, or that EL2 has kept for
 * itself, reads as 0 and ignores writes. See docs/machines/aarch64.md. */
#include "common/aarch64_registers.h"
#include "common/links.h"
#include "pmu/arm/pmuv3_events.h"

#include <inttypes.h>

enum { EVENT_COUNTERS = 6, CYCLE_COUNTER = EVENT_COUNTERS, CYCLE_COUNTER_BIT = 31, DIVIDER = 64 };
enum {
    PMCR_E = 1 << 0,
    PMCR_P = 1 << 1,
    PMCR_C = 1 << 2,
    PMCR_D = 1 << 3,
    PMCR_X = 1 << 4,
    PMCR_DP = 1 << 5,
    PMCR_LC = 1 << 6,
    PMCR_N_SHIFT = 11,
};
enum { MDCR_HPMN = 0x1f, MDCR_HPME = 1 << 7, MDCR_TRAPS = 0xf60, MDCR_HPMD = 1 << 17 };
enum { FILTER_NSH = 27, FILTER_NSU, FILTER_NSK, FILTER_U, FILTER_P };
enum { PMSELR_SEL = 0x1f, PMUSERENR_BITS = 0xf, SELECTED = 32 };
#define FILTER_BITS 0xfc000000U

struct chip {
    uint32_t identity;   /* in PMCR_EL0 */
    uint32_t event_bits; /* of PMEVTYPER */
    uint32_t mdcr_bits;
    const struct pmu_model *events;
};

/* The two sets that have a register for setting bits and one for clearing them. */
enum { ENABLED, INTERRUPTING, SET_COUNT };

struct pmuv3 {
    uint32_t control;
    uint32_t sets[SET_COUNT]; /* a bit for each counter */
    uint32_t selected;
    uint32_t types[EVENT_COUNTERS + 1];
    uint32_t user_enable;
    uint32_t mdcr;
    uint32_t high_cycles; /* while PMCR_EL0.LC is clear, the counter itself has only the low half */
};

static struct pmuv3 *state_of(struct pmu *pmu)
{
    return pmu_model_state(pmu);
}

static const struct chip *chip_of(const struct pmu *pmu)
{
    return pmu_variant(pmu);
}

static bool has(uint32_t bits, uint32_t number)
{
    return (bits >> number & 1) != 0;
}

static uint32_t current_level(const struct pmu *pmu)
{
    const struct pmu_host *host = pmu_host(pmu);
    return (uint32_t)(host->read_register(host->context, AARCH64_PSTATE) & PSTATE_EL) >>
           PSTATE_EL_SHIFT;
}

static bool is_hypervisors(const struct pmuv3 *state, uint32_t counter)
{
    return counter != CYCLE_COUNTER && counter >= (state->mdcr & MDCR_HPMN);
}

/* How many event counters the current level has. */
static uint32_t visible_count(struct pmu *pmu)
{
    uint32_t shared = state_of(pmu)->mdcr & MDCR_HPMN;
    return shared < EVENT_COUNTERS && current_level(pmu) < 2 ? shared : EVENT_COUNTERS;
}

/* Registers hold the cycle counter's bit at 31. */
static uint32_t to_bits(uint32_t counters)
{
    return counters % (1U << EVENT_COUNTERS) | (counters >> CYCLE_COUNTER) << CYCLE_COUNTER_BIT;
}

static uint32_t visible_counters(struct pmu *pmu, uint64_t bits)
{
    return (uint32_t)(bits % (1U << visible_count(pmu)) | (bits >> CYCLE_COUNTER_BIT & 1)
                                                              << CYCLE_COUNTER);
}

static uint32_t visible_bits(struct pmu *pmu, uint32_t counters)
{
    return to_bits(visible_counters(pmu, to_bits(counters)));
}

/* Settings. */

static pmusim_level_set levels_of(const struct pmuv3 *state, uint32_t counter)
{
    uint32_t type = state->types[counter];
    bool is_barred_at_el2 = (state->mdcr & MDCR_HPMD) && !is_hypervisors(state, counter) &&
                            (counter != CYCLE_COUNTER || (state->control & PMCR_DP));
    return (has(type, FILTER_U) == has(type, FILTER_NSU) ? PMUSIM_LEVEL_BIT(PMUSIM_USER) : 0) |
           (has(type, FILTER_P) == has(type, FILTER_NSK) ? PMUSIM_LEVEL_BIT(PMUSIM_KERNEL) : 0) |
           (has(type, FILTER_NSH) && !is_barred_at_el2 ? PMUSIM_LEVEL_BIT(PMUSIM_SUPERVISOR) : 0);
}

static uint32_t event_of(const struct pmuv3 *state, uint32_t counter)
{
    return counter == CYCLE_COUNTER ? CPU_CYCLES : state->types[counter] & ~FILTER_BITS;
}

static bool is_switched_on(const struct pmuv3 *state, uint32_t counter)
{
    return is_hypervisors(state, counter) ? state->mdcr & MDCR_HPME : state->control & PMCR_E;
}

static bool is_counting(const struct pmuv3 *state, uint32_t counter)
{
    return is_switched_on(state, counter) && has(state->sets[ENABLED], counter);
}

static void apply(struct pmu *pmu, uint32_t counters)
{
    const struct pmuv3 *state = state_of(pmu);
    for (; counters != 0; counters &= counters - 1) {
        uint32_t counter = (uint32_t)__builtin_ctz(counters);
        bool is_long = counter == CYCLE_COUNTER && (state->control & PMCR_LC);
        bool is_divided = counter == CYCLE_COUNTER && !is_long && (state->control & PMCR_D);
        bool may_interrupt = has(state->sets[INTERRUPTING], counter);
        struct pmu_setup setup = {
            .settings.levels = levels_of(state, counter),
            .settings.event_code = event_of(state, counter),
            .settings.interrupts = is_switched_on(state, counter) && may_interrupt,
            .settings.has_flag = true,
            .settings.width = is_long ? 64 : 0,
            .settings.divider = is_divided ? DIVIDER : 0,
        };
        if (!has(state->sets[ENABLED], counter) && state->types[counter] == 0 && !may_interrupt) {
            setup.settings.idle = PMUSIM_IDLE_UNPROGRAMMED;
        } else if (!is_counting(state, counter)) {
            setup.settings.idle = PMUSIM_IDLE_DISABLED;
        } else if (setup.settings.levels == 0) {
            setup.settings.idle = PMUSIM_IDLE_NO_LEVEL;
        }
        pmu_set_up(pmu, counter, &setup);
    }
}

enum { ALL_COUNTERS = (2 << CYCLE_COUNTER) - 1 };

static void reset(struct pmu *pmu)
{
    state_of(pmu)->mdcr = EVENT_COUNTERS;
    apply(pmu, ALL_COUNTERS);
}

static void overflow(struct pmu *pmu, uint32_t counter)
{
    struct pmuv3 *state = state_of(pmu);
    if (counter == CYCLE_COUNTER) {
        state->high_cycles += !(state->control & PMCR_LC);
    } else if (counter % 2 == 0 && event_of(state, counter + 1) == CHAIN &&
               is_counting(state, counter + 1)) {
        pmu_increment_counter(pmu, counter + 1);
    }
}

/* Counts and types. Their `index` is a counter, or SELECTED. */

/* The counter, or more than CYCLE_COUNTER if there is none. */
static uint32_t reach(struct pmu *pmu, uint32_t index, bool is_type)
{
    uint32_t number = index == SELECTED ? state_of(pmu)->selected : index;
    if (number == CYCLE_COUNTER_BIT && is_type) {
        return CYCLE_COUNTER;
    }
    if (number < visible_count(pmu)) {
        return number;
    }
    pmusim_warn(pmu_log(pmu), PMUSIM_WARNING_GUEST,
                "the guest used event counter %" PRIu32 ", but PMCR_EL0.N is %" PRIu32
                "; it reads as 0 and ignores writes",
                number, visible_count(pmu));
    return UINT32_MAX;
}

static uint64_t read_count(struct pmu *pmu, uint32_t index)
{
    uint32_t counter = reach(pmu, index, false);
    return counter < EVENT_COUNTERS ? pmu_read_counter(pmu, counter) : 0;
}

static void write_count(struct pmu *pmu, uint32_t index, uint64_t value)
{
    uint32_t counter = reach(pmu, index, false);
    if (counter < EVENT_COUNTERS) {
        pmu_write_counter(pmu, counter, value);
    }
}

static uint64_t read_type(struct pmu *pmu, uint32_t index)
{
    uint32_t counter = reach(pmu, index, true);
    return counter <= CYCLE_COUNTER ? state_of(pmu)->types[counter] : 0;
}

static void write_type(struct pmu *pmu, uint32_t index, uint64_t value)
{
    uint32_t counter = reach(pmu, index, true);
    if (counter <= CYCLE_COUNTER) {
        state_of(pmu)->types[counter] =
            (uint32_t)value &
            (FILTER_BITS | (counter != CYCLE_COUNTER ? chip_of(pmu)->event_bits : 0));
        apply(pmu, 1U << counter);
    }
}

static uint64_t read_cycles(struct pmu *pmu, uint32_t index)
{
    (void)index;
    return (uint64_t)state_of(pmu)->high_cycles << 32 | pmu_read_counter(pmu, CYCLE_COUNTER);
}

static void write_cycles(struct pmu *pmu, uint32_t index, uint64_t value)
{
    (void)index;
    state_of(pmu)->high_cycles = (state_of(pmu)->control & PMCR_LC) ? 0 : (uint32_t)(value >> 32);
    pmu_write_counter(pmu, CYCLE_COUNTER, value);
}

/* Controls. */

static uint64_t read_control(struct pmu *pmu, uint32_t index)
{
    (void)index;
    return chip_of(pmu)->identity | visible_count(pmu) << PMCR_N_SHIFT | state_of(pmu)->control;
}

static void write_control(struct pmu *pmu, uint32_t index, uint64_t value)
{
    (void)index;
    struct pmuv3 *state = state_of(pmu);
    bool changes_width = ((state->control ^ value) & PMCR_LC) != 0;
    uint64_t cycles = (uint64_t)state->high_cycles << 32 | pmu_counter_value(pmu, CYCLE_COUNTER);
    for (uint32_t counter = 0; (value & PMCR_P) && counter < visible_count(pmu); counter++) {
        pmu_write_counter(pmu, counter, 0);
    }
    if (value & PMCR_C) {
        write_cycles(pmu, 0, cycles = 0);
    }
    state->control = value & (PMCR_E | PMCR_D | PMCR_X | PMCR_DP | PMCR_LC);
    apply(pmu, ALL_COUNTERS);
    if (changes_width && cycles > UINT32_MAX) {
        write_cycles(pmu, 0, cycles);
    }
}

static uint64_t read_set(struct pmu *pmu, uint32_t set)
{
    return visible_bits(pmu, state_of(pmu)->sets[set]);
}

static void add_to_set(struct pmu *pmu, uint32_t set, uint64_t value)
{
    state_of(pmu)->sets[set] |= visible_counters(pmu, value);
    apply(pmu, visible_counters(pmu, value));
}

static void remove_from_set(struct pmu *pmu, uint32_t set, uint64_t value)
{
    state_of(pmu)->sets[set] &= ~visible_counters(pmu, value);
    apply(pmu, visible_counters(pmu, value));
}

static uint64_t read_flags(struct pmu *pmu, uint32_t index)
{
    (void)index;
    return visible_bits(pmu, pmu_flags(pmu));
}

static void write_flags(struct pmu *pmu, uint32_t sets_them, uint64_t value)
{
    (sets_them ? pmu_set_flags : pmu_clear_flags)(pmu, visible_counters(pmu, value));
}

static void increment(struct pmu *pmu, uint32_t index, uint64_t value)
{
    (void)index;
    static const enum pmusim_level levels[] = {PMUSIM_USER, PMUSIM_KERNEL, PMUSIM_SUPERVISOR};
    const struct pmuv3 *state = state_of(pmu);
    for (uint32_t counter = 0; counter < visible_count(pmu); counter++) {
        if (has((uint32_t)value, counter) && event_of(state, counter) == SW_INCR &&
            is_counting(state, counter) &&
            has(levels_of(state, counter), levels[current_level(pmu)])) {
            pmu_increment_counter(pmu, counter);
        }
    }
}

/* The upper half is for the events from 0x4000 on, of which none is modelled. */
static uint64_t read_event_bits(struct pmu *pmu, uint32_t first)
{
    uint64_t bits = 0;
    for (uint32_t i = 0; i < 32; i++) {
        const struct pmu_event *event = pmu_find_event(chip_of(pmu)->events, first + i);
        bits |= (uint64_t)(event != NULL && event->fidelity != PMUSIM_NOT_MODELLED) << i;
    }
    return bits;
}

/* The registers that hold what they are given. Their `index` is their offset in the state. */

static uint32_t *word_at(struct pmu *pmu, uint32_t offset)
{
    return (uint32_t *)state_of(pmu) + offset / sizeof(uint32_t);
}

static uint64_t read_word(struct pmu *pmu, uint32_t offset)
{
    return *word_at(pmu, offset);
}

static void write_word(struct pmu *pmu, uint32_t offset, uint64_t value)
{
    *word_at(pmu, offset) = (uint32_t)value;
}

static void write_mdcr(struct pmu *pmu, uint32_t offset, uint64_t value)
{
    write_word(pmu, offset, value & chip_of(pmu)->mdcr_bits);
    apply(pmu, ALL_COUNTERS);
}

#define AT(crm, op2) PMUSIM_SPACE_REGISTER, SYSTEM_REGISTER(3, 3, 9, crm, op2)
#define AT_EL1(op2) PMUSIM_SPACE_REGISTER, SYSTEM_REGISTER(3, 0, 9, 14, op2)
#define COUNT_ADDRESS(n) SYSTEM_REGISTER(3, 3, 14, 8 + (n) / 8, (n) % 8)
#define TYPE_ADDRESS(n) SYSTEM_REGISTER(3, 3, 14, 12 + (n) / 8, (n) % 8)
#define ALL_BUT(bits) (~(uint64_t)(bits))
#define WORD(member) offsetof(struct pmuv3, member), read_word
#define TYPE_RESERVED ALL_BUT(FILTER_BITS | UINT16_MAX)
/* clang-format off */
#define COUNTER(n) \
    {PMUSIM_SPACE_REGISTER, COUNT_ADDRESS(n), "PMEVCNTR" #n "_EL0", n, read_count, write_count, 0, 0}, \
    {PMUSIM_SPACE_REGISTER, TYPE_ADDRESS(n), "PMEVTYPER" #n "_EL0", n, read_type, write_type, TYPE_RESERVED, 0}
/* clang-format on */

/* Drivers write all ones to the registers with a bit for each counter, and later versions' LP to
 * PMCR_EL0, so those have no reserved bits. */
static const struct pmu_register registers[] = {
    {AT(12, 0), "PMCR_EL0", 0, read_control, write_control, 0, 0},
    {AT(12, 1), "PMCNTENSET_EL0", ENABLED, read_set, add_to_set, 0, 0},
    {AT(12, 2), "PMCNTENCLR_EL0", ENABLED, read_set, remove_from_set, 0, 0},
    {AT(12, 3), "PMOVSCLR_EL0", false, read_flags, write_flags, 0, 0},
    {AT(14, 3), "PMOVSSET_EL0", true, read_flags, write_flags, 0, 0},
    {AT(13, 0), "PMCCNTR_EL0", 0, read_cycles, write_cycles, 0, 0},
    {PMUSIM_SPACE_REGISTER, TYPE_ADDRESS(CYCLE_COUNTER_BIT), "PMCCFILTR_EL0", CYCLE_COUNTER_BIT,
     read_type, write_type, TYPE_RESERVED, 0},
    COUNTER(0),
    COUNTER(1),
    COUNTER(2),
    COUNTER(3),
    COUNTER(4),
    COUNTER(5),
    {AT(12, 4), "PMSWINC_EL0", 0, NULL, increment, 0, 0},
    {AT(12, 5), "PMSELR_EL0", WORD(selected), write_word, ALL_BUT(PMSELR_SEL), 0},
    {AT(12, 6), "PMCEID0_EL0", 0x00, read_event_bits, NULL, 0, 0},
    {AT(12, 7), "PMCEID1_EL0", 0x20, read_event_bits, NULL, 0, 0},
    {AT(13, 1), "PMXEVTYPER_EL0", SELECTED, read_type, write_type, TYPE_RESERVED, 0},
    {AT(13, 2), "PMXEVCNTR_EL0", SELECTED, read_count, write_count, 0, 0},
    {AT(14, 0), "PMUSERENR_EL0", WORD(user_enable), write_word, ALL_BUT(PMUSERENR_BITS), 0},
    {AT_EL1(1), "PMINTENSET_EL1", INTERRUPTING, read_set, add_to_set, 0, 0},
    {AT_EL1(2), "PMINTENCLR_EL1", INTERRUPTING, read_set, remove_from_set, 0, 0},
    {PMUSIM_SPACE_REGISTER, ADDRESS_MDCR_EL2, "MDCR_EL2", WORD(mdcr), write_mdcr, 0, 0},
};

static void links(struct pmu *pmu, uint32_t counter, struct pmusim_chain *chain)
{
    const struct pmuv3 *state = state_of(pmu);
    uint32_t bit = to_bits(1U << counter);
    uint32_t type = state->types[counter];
    uint32_t type_address = TYPE_ADDRESS(counter == CYCLE_COUNTER ? CYCLE_COUNTER_BIT : counter);
    if (counter == CYCLE_COUNTER) {
        LINK(chain, COUNT, HOLDS(0, 0), .name = "PMCCNTR_EL0");
    } else {
        LINK(chain, EVENT, HOLDS(type, chip_of(pmu)->event_bits), .address = type_address,
             .alias = "PMXEVTYPER_EL0");
        LINK(chain, COUNT, HOLDS(0, 0), .address = COUNT_ADDRESS(counter),
             .alias = "PMXEVCNTR_EL0");
    }
    LINK(chain, LEVEL, NEEDS(levels_of(state, counter) != 0, type, FILTER_BITS),
         .address = type_address, .alias = "PMXEVTYPER_EL0",
         .cause = "its filter bits leave out every exception level",
         .remedy = "clear U to count at EL0 and P to count at EL1: a 1 there excludes the level");
    if (is_hypervisors(state, counter)) {
        LINK(chain, ENABLE, NEEDS_SET(state->mdcr, MDCR_HPME), .name = "MDCR_EL2", .field = "HPME",
             .remedy = "set it, since HPMN keeps this counter for EL2, or raise HPMN");
    } else {
        LINK(chain, ENABLE, NEEDS_SET(state->control, PMCR_E), .name = "PMCR_EL0", .field = "E",
             .remedy = "set bit 0 of PMCR_EL0, which runs all counters");
    }
    LINK(chain, ENABLE, NEEDS_SET(to_bits(state->sets[ENABLED]), bit), .name = "PMCNTENSET_EL0",
         .alias = "PMCNTENCLR_EL0", .remedy = "write that bit to PMCNTENSET_EL0");
    LINK(chain, INTERRUPT, NEEDS_SET(to_bits(state->sets[INTERRUPTING]), bit),
         .name = "PMINTENSET_EL1", .alias = "PMINTENCLR_EL1",
         .remedy = "write that bit to PMINTENSET_EL1");
    LINK(chain, FLAG, NEEDS_CLEAR(to_bits(pmu_flags(pmu)), bit), .name = "PMOVSCLR_EL0",
         .alias = "PMOVSSET_EL0", .remedy = "the handler must write that bit to PMOVSCLR_EL0");
}

#define PMUV3(chip_events, ...)                                                           \
    {                                                                                     \
        .counter_count = EVENT_COUNTERS + 1, .counter_width = 32, .registers = registers, \
        .register_count = PMU_LENGTH(registers), .parent = &(chip_events),                \
        .variant = &(const struct chip){__VA_ARGS__, .events = &(chip_events)},           \
        .signal = PMU_SIGNAL_LEVEL, .state_size = sizeof(struct pmuv3), .reset = reset,   \
        .has_no_unit_masks = true, .overflow = overflow, .links = links,                  \
    }

const struct pmu_model cortex_a53_pmu =
    PMUV3(cortex_a53_events, .identity = 0x41030000, .event_bits = 0x3ff,
          .mdcr_bits = MDCR_HPMN | MDCR_HPME | MDCR_TRAPS);

const struct pmu_model neoverse_n1_pmu =
    PMUV3(neoverse_n1_events, .identity = 0x410c0000, .event_bits = 0xffff,
          .mdcr_bits = MDCR_HPMN | MDCR_HPME | MDCR_TRAPS | MDCR_HPMD);
