/* RISC-V's hardware performance monitor: Zicntr, Zihpm, Sscofpmf and Smcntrpmf. Counter 0 is
 * mcycle, 2 is minstret, and 3 to 31 are programmable. Number 1 stands for `time`, which is the
 * board's, and never counts here. The hart checks mcounteren and scounteren.
 *
 * Chosen: all counters have 64 bits and start from 0, mcycle and minstret run from reset, any event
 * can be on any number of counters, and LCOFIP is set at once. See docs/machines/rv64.md. */
#include "common/links.h"
#include "pmu/core/event_table.h"
#include "pmu/riscv/events.h"

enum { COUNTER_CYCLE, COUNTER_TIME, COUNTER_INSTRET, FIRST_PROGRAMMABLE, COUNTER_COUNT = 32 };

enum {
    CSR_SIP = 0x144,
    CSR_MCOUNTINHIBIT = 0x320,
    CSR_MCYCLECFG = 0x321,
    CSR_MHPMEVENT = 0x320, /* plus the counter; 0x322 is minstretcfg */
    CSR_MIP = 0x344,
    CSR_MCOUNTER = 0xb00,
    CSR_COUNTER = 0xc00,
    CSR_SCOUNTOVF = 0xda0,
    SELECTOR_HIGH = 0x400,
    COUNTER_HIGH = 0x80,

    MIP_LCOFIP = 1 << 13,
};

#define SELECTOR_OF (UINT64_C(1) << 63)
#define SELECTOR_MINH (UINT64_C(1) << 62)
#define SELECTOR_SINH (UINT64_C(1) << 61)
#define SELECTOR_UINH (UINT64_C(1) << 60)
#define SELECTOR_FILTERS (SELECTOR_MINH | SELECTOR_SINH | SELECTOR_UINH)
#define SELECTOR_EVENT ((UINT64_C(1) << 56) - 1)

struct hpm {
    uint64_t selectors[COUNTER_COUNT];
    uint32_t inhibits;
};

static bool is_64_bit(const struct pmu *pmu)
{
    return *(const bool *)pmu_variant(pmu);
}

static pmusim_level_set decode_levels(uint64_t selector)
{
    return ((selector & SELECTOR_MINH) ? 0 : PMUSIM_LEVEL_BIT(PMUSIM_KERNEL)) |
           ((selector & SELECTOR_SINH) ? 0 : PMUSIM_LEVEL_BIT(PMUSIM_SUPERVISOR)) |
           ((selector & SELECTOR_UINH) ? 0 : PMUSIM_LEVEL_BIT(PMUSIM_USER));
}

static void set_up(struct pmu *pmu, uint32_t counter)
{
    static const uint64_t fixed_events[] = {RISCV_EVENT_CYCLES, 0, RISCV_EVENT_INSTRUCTIONS};
    const struct hpm *hpm = pmu_model_state(pmu);
    uint64_t selector = hpm->selectors[counter];
    bool is_programmable = counter >= FIRST_PROGRAMMABLE;
    uint64_t event = is_programmable ? selector & SELECTOR_EVENT : fixed_events[counter];
    struct pmu_setup setup = {.settings.has_flag = is_programmable};
    struct pmusim_counter_settings *settings = &setup.settings;
    if (event == 0) {
        settings->idle = PMUSIM_IDLE_UNPROGRAMMED;
    } else {
        settings->event_code = event < UINT32_MAX ? (uint32_t)event : UINT32_MAX;
        settings->levels = decode_levels(selector);
        settings->interrupts = is_programmable && !(selector & SELECTOR_OF);
        settings->idle = settings->levels == 0            ? PMUSIM_IDLE_NO_LEVEL
                         : (hpm->inhibits >> counter & 1) ? PMUSIM_IDLE_DISABLED
                                                          : PMUSIM_IDLE_NONE;
    }

    /* OpenSBI leaves a counter so for each event that Linux tries out while it boots. */
    setup.is_tentative =
        settings->idle == PMUSIM_IDLE_DISABLED && (selector & SELECTOR_FILTERS) == SELECTOR_MINH;
    pmu_set_up(pmu, counter, &setup);
}

static void reset(struct pmu *pmu)
{
    for (uint32_t counter = 0; counter < COUNTER_COUNT; counter++) {
        set_up(pmu, counter);
    }
}

/* OF is both the flag and the mask of the next interrupt. */
static void overflow(struct pmu *pmu, uint32_t counter)
{
    struct hpm *hpm = pmu_model_state(pmu);
    if (counter >= FIRST_PROGRAMMABLE) {
        hpm->selectors[counter] |= SELECTOR_OF;
        set_up(pmu, counter);
    }
}

/* Registers. On RV32, the index of a high half is its counter plus HIGH. */

enum { HIGH = COUNTER_COUNT };

static uint64_t part_of(const struct pmu *pmu, uint32_t index, uint64_t whole)
{
    return is_64_bit(pmu) ? whole : (uint32_t)(whole >> (index & HIGH));
}

static uint64_t with_part(const struct pmu *pmu, uint32_t index, uint64_t whole, uint64_t part)
{
    uint64_t mask = is_64_bit(pmu) ? UINT64_MAX : (uint64_t)UINT32_MAX << (index & HIGH);
    return (whole & ~mask) | (part << (index & HIGH) & mask);
}

static uint64_t read_counter(struct pmu *pmu, uint32_t index)
{
    return part_of(pmu, index, pmu_read_counter(pmu, index % HIGH));
}

/* A write replaces the increment of its own instruction, in the other half too. */
static void write_counter(struct pmu *pmu, uint32_t index, uint64_t value)
{
    uint32_t counter = index % HIGH;
    const struct pmusim_counter_settings *settings = pmu_settings(pmu, counter);
    bool has_counted = (settings->events & (OF(INSTRUCTIONS) | OF(CYCLES))) != 0 &&
                       (settings->levels & PMUSIM_LEVEL_BIT(PMUSIM_KERNEL)) != 0;
    uint64_t before = pmu_counter_value(pmu, counter) - has_counted;
    uint64_t after = with_part(pmu, index, before, value);
    pmu_write_counter(pmu, counter, after);
}

static uint64_t read_selector(struct pmu *pmu, uint32_t index)
{
    const struct hpm *hpm = pmu_model_state(pmu);
    return part_of(pmu, index, hpm->selectors[index % HIGH]);
}

/* VSINH and VUINH read as 0, since there is no hypervisor. */
static void write_selector(struct pmu *pmu, uint32_t index, uint64_t value)
{
    struct hpm *hpm = pmu_model_state(pmu);
    uint32_t counter = index % HIGH;
    uint64_t *selector = &hpm->selectors[counter];
    *selector =
        with_part(pmu, index, *selector, value) &
        (SELECTOR_FILTERS | (counter >= FIRST_PROGRAMMABLE ? SELECTOR_OF | SELECTOR_EVENT : 0));
    if (!(*selector & SELECTOR_OF)) {
        pmu_clear_flags(pmu, 1U << counter);
    }
    set_up(pmu, counter);
}

static uint64_t read_inhibits(struct pmu *pmu, uint32_t index)
{
    (void)index;
    const struct hpm *hpm = pmu_model_state(pmu);
    return hpm->inhibits;
}

static void write_inhibits(struct pmu *pmu, uint32_t index, uint64_t value)
{
    (void)index;
    struct hpm *hpm = pmu_model_state(pmu);
    uint32_t changes = (hpm->inhibits ^ (uint32_t)value) & ~(1U << COUNTER_TIME);
    hpm->inhibits ^= changes;
    for (; changes != 0; changes &= changes - 1) {
        set_up(pmu, (uint32_t)__builtin_ctz(changes));
    }
}

static uint64_t read_overflows(struct pmu *pmu, uint32_t index)
{
    (void)index;
    const struct hpm *hpm = pmu_model_state(pmu);
    uint64_t overflows = 0;
    for (uint32_t counter = 0; counter < COUNTER_COUNT; counter++) {
        overflows |= hpm->selectors[counter] / SELECTOR_OF << counter;
    }
    return overflows;
}

/* The hart has the other bits of mip, and passes on only the writes that change this one. */
static uint64_t read_pending(struct pmu *pmu, uint32_t index)
{
    (void)index;
    return pmu_line_is_raised(pmu) ? MIP_LCOFIP : 0;
}

static void write_pending(struct pmu *pmu, uint32_t index, uint64_t value)
{
    (void)index;
    pmu_set_line(pmu, (value & MIP_LCOFIP) != 0);
}

static void links(struct pmu *pmu, uint32_t counter, struct pmusim_chain *chain)
{
    const struct hpm *hpm = pmu_model_state(pmu);
    if (counter == COUNTER_TIME) {
        LINK(chain, EVENT, NEEDS(false, 0, 0), .name = "time", .cause = "time is the board's");
        LINK(chain, COUNT, HOLDS(0, 0), .name = "time");
        return;
    }
    uint32_t shift = is_64_bit(pmu) ? 0 : 32;
    uint32_t low = counter == COUNTER_CYCLE ? CSR_MCYCLECFG : CSR_MHPMEVENT + counter;
    uint32_t high = low + (is_64_bit(pmu) ? 0 : SELECTOR_HIGH);
    uint64_t selector = hpm->selectors[counter];
    if (!is_64_bit(pmu) && (selector & SELECTOR_EVENT) > UINT32_MAX) {
        LINK(chain, EVENT, HOLDS(selector >> shift, SELECTOR_EVENT >> shift), .address = high,
             .field = "EVENT", .remedy = "clear them: every event fits the low half");
    } else if (counter >= FIRST_PROGRAMMABLE) {
        LINK(chain, EVENT,
             NEEDS((selector & SELECTOR_EVENT) != 0, part_of(pmu, 0, selector),
                   part_of(pmu, 0, SELECTOR_EVENT)),
             .address = low, .field = "EVENT", .cause = "its selector is 0, which is no event",
             .remedy = "choose one from `pmusim list events`");
    }
    LINK(chain, LEVEL,
         NEEDS(decode_levels(selector) != 0, selector >> shift, SELECTOR_FILTERS >> shift),
         .address = high, .cause = "MINH, SINH and UINH are all set, and each inhibits a mode",
         .remedy = "clear the bit of each mode that is to count");
    LINK(chain, ENABLE, NEEDS_CLEAR(hpm->inhibits, 1U << counter), .address = CSR_MCOUNTINHIBIT);
    LINK(chain, COUNT, HOLDS(0, 0), .address = CSR_MCOUNTER + counter,
         .upper =
             is_64_bit(pmu) ? NULL : pmu_register_name(pmu, CSR_MCOUNTER + COUNTER_HIGH + counter));
    if (counter < FIRST_PROGRAMMABLE) {
        LINK(chain, INTERRUPT, NEEDS(false, selector >> shift, 0), .address = high,
             .cause = "mcycle and minstret have no overflow interrupt",
             .remedy = "sample with a counter from 3 to 31, and event 1 or 2");
        return;
    }
    LINK(chain, INTERRUPT, NEEDS_CLEAR(selector >> shift, SELECTOR_OF >> shift), .address = high,
         .field = "OF",
         .remedy = "clear it, in the handler too: an overflow sets it, and it masks the next");
    LINK(chain, FLAG, NEEDS_CLEAR(read_pending(pmu, 0), MIP_LCOFIP), .address = CSR_MIP,
         .alias = "sip", .field = "LCOFIP", .remedy = "clear it in the handler");
}

/* clang-format off */
#define CSR PMUSIM_SPACE_REGISTER
#define COUNTER(n, name, selector, selector_name) \
    {CSR, CSR_MCOUNTER + (n), "m" name, n, read_counter, write_counter, 0, 0}, \
    {CSR, CSR_COUNTER + (n), name, n, read_counter, NULL, 0, 0}, \
    {CSR, selector, selector_name, n, read_selector, write_selector, 0, 0},
#define HIGH_HALVES(n, name, selector, selector_name) \
    {CSR, CSR_MCOUNTER + COUNTER_HIGH + (n), "m" name "h", HIGH + (n), read_counter, write_counter, 0, 0}, \
    {CSR, CSR_COUNTER + COUNTER_HIGH + (n), name "h", HIGH + (n), read_counter, NULL, 0, 0}, \
    {CSR, (selector) + SELECTOR_HIGH, selector_name "h", HIGH + (n), read_selector, write_selector, 0, 0},
#define HPM(X, n) X(n, "hpmcounter" #n, CSR_MHPMEVENT + (n), "mhpmevent" #n)
#define EACH_COUNTER(X) \
    X(COUNTER_CYCLE, "cycle", CSR_MCYCLECFG, "mcyclecfg") \
    X(COUNTER_INSTRET, "instret", CSR_MHPMEVENT + COUNTER_INSTRET, "minstretcfg") \
    HPM(X, 3) HPM(X, 4) HPM(X, 5) HPM(X, 6) HPM(X, 7) HPM(X, 8) HPM(X, 9) HPM(X, 10) HPM(X, 11) HPM(X, 12) \
    HPM(X, 13) HPM(X, 14) HPM(X, 15) HPM(X, 16) HPM(X, 17) HPM(X, 18) HPM(X, 19) HPM(X, 20) HPM(X, 21) HPM(X, 22) \
    HPM(X, 23) HPM(X, 24) HPM(X, 25) HPM(X, 26) HPM(X, 27) HPM(X, 28) HPM(X, 29) HPM(X, 30) HPM(X, 31)

/* RV64 has the first part of this table. */
static const struct pmu_register registers[] = {
    {CSR, CSR_MCOUNTINHIBIT, "mcountinhibit", 0, read_inhibits, write_inhibits, 0, 0},
    {CSR, CSR_SCOUNTOVF, "scountovf", 0, read_overflows, NULL, 0, 0},
    {CSR, CSR_MIP, "mip", 0, read_pending, write_pending, 0, 0},
    {CSR, CSR_SIP, "sip", 0, read_pending, write_pending, 0, 0},
    EACH_COUNTER(COUNTER)
    EACH_COUNTER(HIGH_HALVES)
};

enum { HIGH_HALF_COUNT = 3 * (COUNTER_COUNT - 1) };

#define MODEL(has_64_bits) { \
    .counter_count = COUNTER_COUNT, \
    .counter_width = 64, \
    .registers = registers, \
    .register_count = PMU_LENGTH(registers) - ((has_64_bits) ? HIGH_HALF_COUNT : 0), \
    .parent = &riscv_events, \
    .has_no_unit_masks = true, \
    .variant = &(const bool){has_64_bits}, \
    .signal = PMU_SIGNAL_LATCH, \
    .state_size = sizeof(struct hpm), \
    .reset = reset, \
    .links = links, \
    .overflow = overflow, \
}
/* clang-format on */

const struct pmu_model rv32_pmu = MODEL(false);
const struct pmu_model rv64_pmu = MODEL(true);
