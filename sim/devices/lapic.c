/* How the local APIC accepts interrupts and hands them to its core, and its timer. */
#include "sim/devices/cycles.h"
#include "sim/devices/lapic_parts.h"

enum { NMI_VECTOR = 2 };

/* Sets of vectors. */

static bool has(const struct lapic_vectors *set, uint32_t vector)
{
    return set->words[vector / 64] >> vector % 64 & 1;
}

static void put(struct lapic_vectors *set, uint32_t vector, bool member)
{
    uint64_t *word = &set->words[vector / 64];
    *word = (*word & ~(UINT64_C(1) << vector % 64)) | (uint64_t)member << vector % 64;
}

/* Gives 0, which is never a member, for an empty set. */
static uint32_t highest(const struct lapic_vectors *set)
{
    for (uint32_t i = 4; i-- > 0;) {
        if (set->words[i] != 0) {
            return i * 64 + 63 - (uint32_t)__builtin_clzll(set->words[i]);
        }
    }
    return 0;
}

/* Accepting interrupts. */

static void request(struct lapic *apic, uint32_t vector, bool level_triggered)
{
    put(&apic->irr, vector, true);
    put(&apic->tmr, vector, level_triggered);
}

void lapic_signal_error(struct lapic *apic, uint32_t error)
{
    uint32_t entry = apic->lvt[LVT_ERROR];
    apic->new_errors |= error;
    if (entry & LVT_MASK) {
        return;
    }
    if (is_legal(entry)) {
        request(apic, entry & VECTOR, false);
    } else {
        apic->new_errors |= ESR_RECEIVE_ILLEGAL_VECTOR;
    }
}

void lapic_accept(struct lapic *apic, uint32_t entry, bool level_triggered)
{
    if (is_legal(entry)) {
        request(apic, entry & VECTOR, level_triggered);
    } else {
        lapic_signal_error(apic, ESR_RECEIVE_ILLEGAL_VECTOR);
    }
}

static bool is_fixed_level(uint32_t entry)
{
    return (entry & (LVT_MASK | MODE | LVT_LEVEL)) == (MODE_FIXED | LVT_LEVEL);
}

/* A level-triggered LINT0 asks again after each EOI, for as long as the pin is high. */
void lapic_sample_lint0(struct lapic *apic)
{
    uint32_t *entry = &apic->lvt[LVT_LINT0];
    if (apic->lint0 && is_fixed_level(*entry) && !(*entry & LVT_REMOTE_IRR)) {
        *entry |= LVT_REMOTE_IRR;
        lapic_accept(apic, *entry, true);
    }
}

void lapic_set_lint0(struct lapic *apic, bool level)
{
    uint32_t entry = apic->lvt[LVT_LINT0];
    bool rose = level && !apic->lint0;
    apic->lint0 = level;
    if (!rose || (entry & LVT_MASK)) {
        return;
    }
    if (is_fixed_level(entry)) {
        lapic_sample_lint0(apic);
    } else if ((entry & MODE) == MODE_FIXED) {
        lapic_accept(apic, entry, false);
    } else if ((entry & MODE) == MODE_NMI) {
        apic->nmi = true;
    }
}

void lapic_mask_lvtpc(struct lapic *apic, enum lapic_outcome reason)
{
    if (!(apic->lvt[LVT_PC] & LVT_MASK)) {
        apic->lvt[LVT_PC] |= LVT_MASK;
        apic->lvtpc_masked_by = reason;
    }
}

enum lapic_outcome lapic_signal(struct lapic *apic, enum lapic_lvt source)
{
    uint32_t entry = apic->lvt[source];
    if (!(apic->base_msr & BASE_ENABLE)) {
        return LAPIC_GLOBALLY_DISABLED;
    }
    if (!(apic->svr & SVR_ENABLE)) {
        return LAPIC_SOFTWARE_DISABLED;
    }
    if (entry & LVT_MASK) {
        return source == LVT_PC ? apic->lvtpc_masked_by : LAPIC_MASKED_BY_GUEST;
    }

    bool merged = false;
    if ((entry & MODE) == MODE_NMI) {
        merged = apic->nmi;
        apic->nmi = true;
        apic->nmi_from_pmu = true;
    } else if ((entry & MODE) == MODE_FIXED) {
        merged = has(&apic->irr, entry & VECTOR);
        lapic_accept(apic, entry, false);
        if (!is_legal(entry)) {
            return LAPIC_ILLEGAL_VECTOR;
        }
        put(&apic->from_pmu, entry & VECTOR, true);
    } else {
        return LAPIC_ILLEGAL_MODE;
    }
    if (source == LVT_PC && apic->variant.pmi_masks_lvtpc) {
        lapic_mask_lvtpc(apic, LAPIC_MASKED_BY_DELIVERY);
    }
    return merged ? LAPIC_MERGED : LAPIC_RAISED;
}

/* Handing them to the core. */

uint32_t lapic_priority(const struct lapic *apic)
{
    uint32_t in_service = highest(&apic->isr) & PRIORITY_CLASS;
    return apic->tpr >= in_service ? apic->tpr : in_service;
}

bool lapic_is_deliverable(const struct lapic *apic, uint32_t vector)
{
    return is_legal(vector) && (apic->svr & SVR_ENABLE) &&
           (vector & PRIORITY_CLASS) > lapic_priority(apic);
}

/* With the APIC off, LINT0 is the core's INTR pin. */
static bool lint0_is_extint(const struct lapic *apic)
{
    return !(apic->base_msr & BASE_ENABLE) ||
           (apic->lvt[LVT_LINT0] & (LVT_MASK | MODE)) == MODE_EXTINT;
}

bool lapic_lint0_is_masked(const struct lapic *apic)
{
    return (apic->base_msr & BASE_ENABLE) && (apic->lvt[LVT_LINT0] & LVT_MASK);
}

bool lapic_passes_extint(const struct lapic *apic)
{
    return apic->lint0 && lint0_is_extint(apic);
}

uint32_t lapic_lines(const struct lapic *apic)
{
    bool irq = lapic_passes_extint(apic) || lapic_is_deliverable(apic, highest(&apic->irr));
    return (irq ? PMUSIM_LINE_IRQ : 0U) | (apic->nmi ? PMUSIM_LINE_NMI : 0U);
}

uint32_t lapic_line_for(const struct lapic *apic, enum lapic_lvt source)
{
    if (source == LVT_LINT0 && lint0_is_extint(apic)) {
        return PMUSIM_LINE_IRQ;
    }
    uint32_t entry = apic->lvt[source];
    if ((entry & (LVT_MASK | MODE)) == MODE_NMI) {
        return PMUSIM_LINE_NMI;
    }
    if ((entry & (LVT_MASK | MODE | LVT_REMOTE_IRR)) != MODE_FIXED) {
        return 0;
    }
    if (!is_legal(entry)) {
        entry = apic->lvt[LVT_ERROR];
    }
    return !(entry & LVT_MASK) && lapic_is_deliverable(apic, entry & VECTOR) ? PMUSIM_LINE_IRQ : 0;
}

struct pmusim_interrupt lapic_acknowledge(struct lapic *apic, uint32_t line)
{
    if (line == PMUSIM_LINE_NMI) {
        struct pmusim_interrupt nmi = {NMI_VECTOR, apic->nmi_from_pmu};
        apic->nmi = false;
        apic->nmi_from_pmu = false;
        return nmi;
    }
    uint32_t vector = highest(&apic->irr);
    if (!lapic_is_deliverable(apic, vector)) {
        return (struct pmusim_interrupt){apic->svr & VECTOR, false};
    }
    struct pmusim_interrupt interrupt = {vector, has(&apic->from_pmu, vector)};
    put(&apic->irr, vector, false);
    put(&apic->from_pmu, vector, false);
    put(&apic->isr, vector, true);
    return interrupt;
}

void lapic_end_interrupt(struct lapic *apic)
{
    uint32_t vector = highest(&apic->isr);
    put(&apic->isr, vector, false);
    apic->ended_vector = has(&apic->tmr, vector) ? vector : 0;
    if (vector == (apic->lvt[LVT_LINT0] & VECTOR)) {
        apic->lvt[LVT_LINT0] &= ~(uint32_t)LVT_REMOTE_IRR;
        lapic_sample_lint0(apic);
    }
}

/* The timer. */

/* Bits 3, 1 and 0 give a divisor of 2, 4 ... 128, 1. */
static uint32_t divider_shift(const struct lapic *apic)
{
    return (((apic->divide & 8) >> 1 | (apic->divide & 3)) + 1) % 8;
}

uint32_t lapic_current_count(const struct lapic *apic, uint64_t now)
{
    if (apic->timer_expiry == CYCLES_NEVER || (apic->lvt[LVT_TIMER] & LVT_DEADLINE)) {
        return 0;
    }
    return (uint32_t)(((apic->timer_expiry - now - 1) >> divider_shift(apic)) + 1);
}

void lapic_start_timer(struct lapic *apic, uint64_t now, uint64_t count)
{
    apic->timer_expiry = count ? cycles_after(now, count << divider_shift(apic)) : CYCLES_NEVER;
}

void lapic_catch_up(struct lapic *apic, uint64_t now)
{
    if (now < apic->timer_expiry) {
        return;
    }
    uint32_t entry = apic->lvt[LVT_TIMER];
    if ((entry & LVT_PERIODIC) && apic->initial_count != 0) {
        uint64_t period = (uint64_t)apic->initial_count << divider_shift(apic);
        lapic_start_timer(apic, now - (now - apic->timer_expiry) % period, apic->initial_count);
    } else {
        apic->timer_expiry = CYCLES_NEVER;
    }
    if (!(entry & LVT_MASK)) {
        lapic_accept(apic, entry, false);
    }
}

/* Reset. */

void lapic_initialize(struct lapic *apic)
{
    *apic = (struct lapic){
        .variant = apic->variant,
        .number = apic->number,
        .base_msr = apic->base_msr,
        .id = apic->id,
        .timer_expiry = CYCLES_NEVER,
        .lvtpc_masked_by = LAPIC_MASKED_BY_RESET,
        .dfr = DFR_FLAT,
        .svr = VECTOR,
        .lint0 = apic->lint0,
        .nmi = apic->nmi,
        .nmi_from_pmu = apic->nmi_from_pmu,
    };
    for (uint32_t i = 0; i < LVT_ENTRIES; i++) {
        apic->lvt[i] = LVT_MASK;
    }
}

void lapic_reset(struct lapic *apic, struct lapic_variant variant, uint32_t cpu)
{
    *apic = (struct lapic){.variant = variant,
                           .number = cpu,
                           .id = cpu << ID_SHIFT,
                           .base_msr = LAPIC_BASE | BASE_ENABLE};
    lapic_initialize(apic);
    if (cpu == 0) {
        apic->base_msr |= BASE_BSP;
        apic->svr |= SVR_ENABLE;
        apic->lvt[LVT_LINT0] = MODE_EXTINT;
        apic->lvt[LVT_LINT1] = MODE_NMI;
    }
}
