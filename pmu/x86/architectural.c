#include "pmu/x86/architectural.h"

enum { MSR_PMC0 = 0xC1, MSR_SELECT0 = 0x186, MSR_FIXED0 = 0x309, MSR_CLEAR_STATUS = 0x390 };

static struct architectural *state_of(struct pmu *pmu)
{
    return pmu_model_state(pmu);
}

uint64_t architectural_to_global(const struct pmu *pmu, uint32_t counters)
{
    const struct architectural_chip *chip = pmu_variant(pmu);
    return ((uint64_t)(counters >> chip->general_count) << GLOBAL_FIXED_SHIFT | counters) &
           GLOBAL_COUNTERS(chip->general_count, chip->fixed_count);
}

static uint32_t from_global(const struct pmu *pmu, uint64_t value)
{
    const struct architectural_chip *chip = pmu_variant(pmu);
    value &= GLOBAL_COUNTERS(chip->general_count, chip->fixed_count);
    return (uint32_t)(value >> GLOBAL_FIXED_SHIFT << chip->general_count | value);
}

/* The event select that a fixed counter's field stands for. */
static uint32_t fixed_select(uint64_t control, uint32_t fixed, uint32_t code)
{
    uint64_t field = control >> fixed * FIXED_FIELD_BITS;
    uint32_t select = ((field & FIXED_OS) != 0 ? SELECT_OS : 0) |
                      ((field & FIXED_USR) != 0 ? SELECT_USR : 0) |
                      ((field & FIXED_PMI) != 0 ? SELECT_INT : 0);
    return select != 0 ? select | SELECT_EN | code : 0;
}

static void apply_to(struct pmu *pmu, uint32_t counters)
{
    const struct architectural_chip *chip = pmu_variant(pmu);
    const struct architectural *state = state_of(pmu);
    uint32_t enabled = from_global(pmu, state->global_control);
    for (; counters != 0; counters &= counters - 1) {
        uint32_t counter = (uint32_t)__builtin_ctz(counters);
        uint32_t fixed = counter - chip->general_count;
        uint32_t select = counter < chip->general_count
                              ? (uint32_t)state->selects[counter]
                              : fixed_select(state->fixed_control, fixed, chip->fixed_codes[fixed]);
        struct pmu_setup setup = select_decode(select);
        select_require(&setup, (select & SELECT_EN) != 0 && (enabled >> counter & 1) != 0 &&
                                   (state->status & GLOBAL_COUNTERS_FROZEN) == 0);
        setup.settings.has_flag = true;
        chip->set_up(pmu, counter, &setup);
    }
}

void architectural_apply(struct pmu *pmu)
{
    apply_to(pmu, from_global(pmu, UINT64_MAX));
}

void architectural_reset(struct pmu *pmu)
{
    const struct architectural_chip *chip = pmu_variant(pmu);
    debug_reset(pmu);
    /* So a driver for version 1 works. */
    state_of(pmu)->global_control = GLOBAL_COUNTERS(chip->general_count, 0);
    architectural_apply(pmu);
}

void architectural_links(struct pmu *pmu, uint32_t counter, struct pmusim_chain *chain)
{
    const struct architectural_chip *chip = pmu_variant(pmu);
    const struct architectural *state = state_of(pmu);
    if (counter < chip->general_count) {
        select_links(state->selects[counter], MSR_SELECT0 + counter, chain);
        LINK(chain, ENABLE, NEEDS_SET(state->selects[counter], SELECT_EN),
             .address = MSR_SELECT0 + counter, .field = "EN",
             .remedy = "set bit 22 of its own event select");
        LINK(chain, COUNT, HOLDS(0, 0), .address = MSR_PMC0 + counter,
             .alias = pmu_register_name(pmu, MSR_FULL_WIDTH_PMC0 + counter));
    } else {
        uint32_t shift = (counter - chip->general_count) * FIXED_FIELD_BITS;
        LINK(chain, LEVEL,
             NEEDS_SET(state->fixed_control, (uint32_t)(FIXED_OS | FIXED_USR) << shift),
             .name = "FIXED_CTR_CTRL",
             .remedy = "set the lower bit for ring 0, the higher for the others, or both");
        LINK(chain, COUNT, HOLDS(0, 0), .address = MSR_FIXED0 + counter - chip->general_count);
        LINK(chain, INTERRUPT, NEEDS_SET(state->fixed_control, (uint32_t)FIXED_PMI << shift),
             .name = "FIXED_CTR_CTRL", .field = "PMI");
    }
    uint64_t bit = architectural_to_global(pmu, 1U << counter);
    uint64_t status = architectural_read_status(pmu, 0);
    LINK(chain, ENABLE, NEEDS_SET(state->global_control, bit), .name = "PERF_GLOBAL_CTRL",
         .remedy =
             "set it in MSR 0x38F: the general counters' bits begin at 0, the fixed ones' at 32");
    if (chip->version >= 4) {
        LINK(
            chain, ENABLE, NEEDS_CLEAR(status, GLOBAL_COUNTERS_FROZEN), .address = MSR_CLEAR_STATUS,
            .alias = "PERF_GLOBAL_STATUS", .field = "CTR_Frz",
            .cause =
                "an interrupt has frozen the counters, and PERF_GLOBAL_STATUS.CTR_Frz is still set",
            .remedy = "the handler must write bit 59 to MSR 0x390");
    }
    LINK(chain, FLAG, NEEDS_CLEAR(status, bit), .address = MSR_CLEAR_STATUS,
         .alias = "PERF_GLOBAL_STATUS", .remedy = "the handler must write that bit to MSR 0x390");
}

uint64_t architectural_read_select(struct pmu *pmu, uint32_t counter)
{
    return state_of(pmu)->selects[counter];
}

void architectural_write_select(struct pmu *pmu, uint32_t counter, uint64_t value)
{
    state_of(pmu)->selects[counter] = value;
    apply_to(pmu, 1U << counter);
}

uint64_t architectural_read_fixed_control(struct pmu *pmu, uint32_t index)
{
    (void)index;
    return state_of(pmu)->fixed_control;
}

void architectural_write_fixed_control(struct pmu *pmu, uint32_t index, uint64_t value)
{
    (void)index;
    state_of(pmu)->fixed_control = value;
    apply_to(pmu, from_global(pmu, UINT64_MAX << GLOBAL_FIXED_SHIFT));
}

uint64_t architectural_read_global_control(struct pmu *pmu, uint32_t index)
{
    (void)index;
    return state_of(pmu)->global_control;
}

void architectural_write_global_control(struct pmu *pmu, uint32_t index, uint64_t value)
{
    (void)index;
    uint64_t changed = state_of(pmu)->global_control ^ value;
    state_of(pmu)->global_control = value;
    apply_to(pmu, from_global(pmu, changed));
}

uint64_t architectural_read_status(struct pmu *pmu, uint32_t index)
{
    (void)index;
    return architectural_to_global(pmu, pmu_flags(pmu)) | state_of(pmu)->status;
}

static void change_status(struct pmu *pmu, uint64_t status)
{
    uint64_t changed = state_of(pmu)->status ^ status;
    state_of(pmu)->status = status;
    if (changed & GLOBAL_LBR_FROZEN) {
        debug_freeze_lbr(pmu, (status & GLOBAL_LBR_FROZEN) != 0);
    }
    if (changed & GLOBAL_COUNTERS_FROZEN) {
        architectural_apply(pmu);
    }
}

void architectural_clear_status(struct pmu *pmu, uint32_t index, uint64_t value)
{
    (void)index;
    pmu_clear_flags(pmu, from_global(pmu, value));
    change_status(pmu, state_of(pmu)->status & ~value);
}

void architectural_set_status(struct pmu *pmu, uint32_t index, uint64_t value)
{
    (void)index;
    pmu_set_flags(pmu, from_global(pmu, value));
    change_status(pmu, state_of(pmu)->status | (value & ~architectural_to_global(pmu, UINT32_MAX)));
}

uint64_t architectural_read_in_use(struct pmu *pmu, uint32_t index)
{
    (void)index;
    enum { EVENT_NUMBER = 0xFF };
    const struct architectural_chip *chip = pmu_variant(pmu);
    const struct architectural *state = state_of(pmu);
    uint64_t in_use = 0;
    bool interrupts = state->pebs_enable != 0;
    for (uint32_t i = 0; i < chip->general_count; i++) {
        in_use |= (state->selects[i] & EVENT_NUMBER) != 0 ? UINT64_C(1) << i % 64 : 0;
        interrupts |= (state->selects[i] & SELECT_INT) != 0;
    }
    for (uint32_t i = 0; i < chip->fixed_count; i++) {
        uint64_t field = state->fixed_control >> i * FIXED_FIELD_BITS;
        in_use |= (uint64_t)((field & (FIXED_OS | FIXED_USR)) != 0) << (GLOBAL_FIXED_SHIFT + i);
        interrupts |= (field & FIXED_PMI) != 0;
    }
    return in_use | (uint64_t)interrupts << 63;
}

uint64_t architectural_read_pebs_enable(struct pmu *pmu, uint32_t index)
{
    (void)index;
    return state_of(pmu)->pebs_enable;
}

void architectural_write_pebs_enable(struct pmu *pmu, uint32_t index, uint64_t value)
{
    (void)index;
    struct architectural *state = state_of(pmu);
    uint32_t ended = from_global(pmu, state->pebs_enable & ~value);
    state->pebs_enable = value;
    store_begin(&state->debug.store, STORE_PEBS);
    for (; ended != 0; ended &= ended - 1) {
        pmu_end_wait(pmu, (uint32_t)__builtin_ctz(ended));
    }
}

bool architectural_has_pebs(struct pmu *pmu, uint32_t counter)
{
    return (state_of(pmu)->pebs_enable & architectural_to_global(pmu, 1U << counter)) != 0;
}

/* Up to version 3 it clears the enable bits, which the handler has to set again. */
void architectural_freeze(struct pmu *pmu)
{
    const struct architectural_chip *chip = pmu_variant(pmu);
    uint32_t control = state_of(pmu)->debug.control;
    if (chip->version >= 4) {
        change_status(pmu, state_of(pmu)->status | debug_frozen_bits(control));
        return;
    }
    if ((control & DEBUGCTL_FREEZE_LBR) != 0) {
        debug_write_control(pmu, 0, control & ~(uint32_t)DEBUGCTL_LBR);
    }
    if ((control & DEBUGCTL_FREEZE_COUNTERS) != 0) {
        architectural_write_global_control(pmu, 0, 0);
    }
}

void architectural_buffer_interrupt(struct pmu *pmu)
{
    state_of(pmu)->status |= GLOBAL_BUFFER;
    architectural_freeze(pmu);
}
