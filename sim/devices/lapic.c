#include "sim/devices/lapic.h"

#include "sim/devices/cycles.h"

#define BASE_DEFAULT UINT64_C(0xfee00000)
#define BASE_ADDRESS UINT64_C(0xffffff000)
#define ID_FIELD 0xff000000U /* of ID, LDR and the ICR's high half */
#define DFR_FLAT 0xffffffffU
#define DFR_RESERVED 0x0fffffffU

enum {
    REG_ID = 0x020,
    REG_VERSION = 0x030,
    REG_TPR = 0x080,
    REG_APR = 0x090,
    REG_PPR = 0x0a0,
    REG_EOI = 0x0b0,
    REG_REMOTE_READ = 0x0c0,
    REG_LDR = 0x0d0,
    REG_DFR = 0x0e0,
    REG_SVR = 0x0f0,
    REG_ISR = 0x100,
    REG_TMR = 0x180,
    REG_IRR = 0x200,
    REG_ESR = 0x280,
    REG_ICR_LOW = 0x300,
    REG_ICR_HIGH = 0x310,
    REG_LVT = 0x320,
    REG_INITIAL_COUNT = 0x380,
    REG_CURRENT_COUNT = 0x390,
    REG_DIVIDE = 0x3e0,
    REG_STRIDE = 0x10,
};

enum {
    BASE_BSP = 1 << 8,
    BASE_ENABLE = 1 << 11,

    VERSION_P6 = 0x00040011,
    VERSION_XAPIC = 0x00050014,

    ID_SHIFT = 24,
    BROADCAST = 0xff,

    VECTOR = 0xff,
    PRIORITY_CLASS = 0xf0,
    FIRST_LEGAL_VECTOR = 16,
    NMI_VECTOR = 2,

    SVR_ENABLE = 1 << 8,
    SVR_WRITABLE = 0x3ff,

    ESR_SEND_ILLEGAL_VECTOR = 1 << 5,
    ESR_RECEIVE_ILLEGAL_VECTOR = 1 << 6,
    ESR_ILLEGAL_REGISTER = 1 << 7,

    MODE = 7 << 8,
    MODE_FIXED = 0 << 8,
    MODE_LOWEST_PRIORITY = 1 << 8,
    MODE_NMI = 4 << 8,
    MODE_INIT = 5 << 8,
    MODE_STARTUP = 6 << 8,
    MODE_EXTINT = 7 << 8,

    LVT_POLARITY = 1 << 13,
    LVT_REMOTE_IRR = 1 << 14,
    LVT_LEVEL = 1 << 15,
    LVT_MASK = 1 << 16,
    LVT_PERIODIC = 1 << 17,

    ICR_LOGICAL = 1 << 11,
    ICR_ASSERT = 1 << 14,
    ICR_LEVEL = 1 << 15,
    ICR_SHORTHAND = 3 << 18,
    ICR_ALL_BUT_SELF = 3 << 18,
    ICR_WRITABLE = VECTOR | MODE | ICR_LOGICAL | ICR_ASSERT | ICR_LEVEL | ICR_SHORTHAND,

    DIVIDE_WRITABLE = 0xb,
};

static const uint32_t lvt_writable[LVT_ENTRIES] = {
    [LVT_TIMER] = VECTOR | LVT_MASK | LVT_PERIODIC,
    [LVT_THERMAL] = VECTOR | LVT_MASK | MODE,
    [LVT_PC] = VECTOR | LVT_MASK | MODE,
    [LVT_LINT0] = VECTOR | LVT_MASK | MODE | LVT_POLARITY | LVT_LEVEL,
    [LVT_LINT1] = VECTOR | LVT_MASK | MODE | LVT_POLARITY | LVT_LEVEL,
    [LVT_ERROR] = VECTOR | LVT_MASK,
};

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

static bool is_legal(uint32_t entry)
{
    return (entry & VECTOR) >= FIRST_LEGAL_VECTOR;
}

static void request(struct lapic *apic, uint32_t vector, bool level_triggered)
{
    put(&apic->irr, vector, true);
    put(&apic->tmr, vector, level_triggered);
}

static void signal_error(struct lapic *apic, uint32_t error)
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

static void accept_fixed(struct lapic *apic, uint32_t entry, bool level_triggered)
{
    if (is_legal(entry)) {
        request(apic, entry & VECTOR, level_triggered);
    } else {
        signal_error(apic, ESR_RECEIVE_ILLEGAL_VECTOR);
    }
}

static bool is_fixed_level(uint32_t entry)
{
    return (entry & (LVT_MASK | MODE | LVT_LEVEL)) == (MODE_FIXED | LVT_LEVEL);
}

/* A level-triggered LINT0 asks again after each EOI, for as long as the pin is high. */
static void sample_lint0(struct lapic *apic)
{
    uint32_t *entry = &apic->lvt[LVT_LINT0];
    if (apic->lint0 && is_fixed_level(*entry) && !(*entry & LVT_REMOTE_IRR)) {
        *entry |= LVT_REMOTE_IRR;
        accept_fixed(apic, *entry, true);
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
        sample_lint0(apic);
    } else if ((entry & MODE) == MODE_FIXED) {
        accept_fixed(apic, entry, false);
    } else if ((entry & MODE) == MODE_NMI) {
        apic->nmi = true;
    }
}

static void mask_lvtpc(struct lapic *apic, enum lapic_outcome reason)
{
    if (!(apic->lvt[LVT_PC] & LVT_MASK)) {
        apic->lvt[LVT_PC] |= LVT_MASK;
        apic->lvtpc_masked_by = reason;
    }
}

enum lapic_outcome lapic_signal_pmi(struct lapic *apic)
{
    uint32_t entry = apic->lvt[LVT_PC];
    if (!(apic->base_msr & BASE_ENABLE)) {
        return LAPIC_GLOBALLY_DISABLED;
    }
    if (!(apic->svr & SVR_ENABLE)) {
        return LAPIC_SOFTWARE_DISABLED;
    }
    if (entry & LVT_MASK) {
        return apic->lvtpc_masked_by;
    }

    bool merged = false;
    if ((entry & MODE) == MODE_NMI) {
        merged = apic->nmi;
        apic->nmi = true;
        apic->nmi_from_pmu = true;
    } else if ((entry & MODE) == MODE_FIXED) {
        merged = has(&apic->irr, entry & VECTOR);
        accept_fixed(apic, entry, false);
        if (!is_legal(entry)) {
            return LAPIC_ILLEGAL_VECTOR;
        }
        put(&apic->from_pmu, entry & VECTOR, true);
    } else {
        return LAPIC_ILLEGAL_MODE;
    }
    if (apic->variant.pmi_masks_lvtpc) {
        mask_lvtpc(apic, LAPIC_MASKED_BY_DELIVERY);
    }
    return merged ? LAPIC_MERGED : LAPIC_RAISED;
}

/* Handing them to the core. */

static uint32_t processor_priority(const struct lapic *apic)
{
    uint32_t in_service = highest(&apic->isr) & PRIORITY_CLASS;
    return apic->tpr >= in_service ? apic->tpr : in_service;
}

static bool is_deliverable(const struct lapic *apic, uint32_t vector)
{
    return is_legal(vector) && (apic->svr & SVR_ENABLE) &&
           (vector & PRIORITY_CLASS) > processor_priority(apic);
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
    bool irq = lapic_passes_extint(apic) || is_deliverable(apic, highest(&apic->irr));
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
    return !(entry & LVT_MASK) && is_deliverable(apic, entry & VECTOR) ? PMUSIM_LINE_IRQ : 0;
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
    if (!is_deliverable(apic, vector)) {
        return (struct pmusim_interrupt){apic->svr & VECTOR, false};
    }
    struct pmusim_interrupt interrupt = {vector, has(&apic->from_pmu, vector)};
    put(&apic->irr, vector, false);
    put(&apic->from_pmu, vector, false);
    put(&apic->isr, vector, true);
    return interrupt;
}

static void end_interrupt(struct lapic *apic)
{
    uint32_t vector = highest(&apic->isr);
    put(&apic->isr, vector, false);
    if (vector == (apic->lvt[LVT_LINT0] & VECTOR)) {
        apic->lvt[LVT_LINT0] &= ~(uint32_t)LVT_REMOTE_IRR;
        sample_lint0(apic);
    }
}

/* The timer. */

/* Bits 3, 1 and 0 give a divisor of 2, 4 ... 128, 1. */
static uint32_t divider_shift(const struct lapic *apic)
{
    return (((apic->divide & 8) >> 1 | (apic->divide & 3)) + 1) % 8;
}

static uint32_t current_count(const struct lapic *apic, uint64_t now)
{
    if (apic->timer_expiry == CYCLES_NEVER) {
        return 0;
    }
    return (uint32_t)(((apic->timer_expiry - now - 1) >> divider_shift(apic)) + 1);
}

static void start_timer(struct lapic *apic, uint64_t now, uint64_t count)
{
    apic->timer_expiry = count ? cycles_after(now, count << divider_shift(apic)) : CYCLES_NEVER;
}

static void write_divide(struct lapic *apic, uint64_t now, uint32_t value)
{
    if (value != apic->divide) {
        uint32_t count = current_count(apic, now);
        apic->divide = value;
        start_timer(apic, now, count);
    }
}

void lapic_catch_up(struct lapic *apic, uint64_t now)
{
    if (now < apic->timer_expiry || apic->initial_count == 0) {
        return;
    }
    uint32_t entry = apic->lvt[LVT_TIMER];
    if (entry & LVT_PERIODIC) {
        uint64_t period = (uint64_t)apic->initial_count << divider_shift(apic);
        start_timer(apic, now - (now - apic->timer_expiry) % period, apic->initial_count);
    } else {
        apic->timer_expiry = CYCLES_NEVER;
    }
    if (!(entry & LVT_MASK)) {
        accept_fixed(apic, entry, false);
    }
}

/* Interprocessor interrupts. */

static bool ipi_is_for_self(const struct lapic *apic)
{
    if (apic->icr_low & ICR_SHORTHAND) {
        return (apic->icr_low & ICR_SHORTHAND) != ICR_ALL_BUT_SELF;
    }
    uint32_t destination = apic->icr_high >> ID_SHIFT;
    uint32_t logical_id = apic->ldr >> ID_SHIFT;
    if (destination == BROADCAST) {
        return true;
    }
    if (!(apic->icr_low & ICR_LOGICAL)) {
        return destination == apic->id >> ID_SHIFT;
    }
    if (apic->dfr == DFR_FLAT) {
        return destination & logical_id;
    }
    return destination >> 4 == logical_id >> 4 && (destination & logical_id & 0xf);
}

static void send_ipi(struct lapic *apic, const struct pmusim_log *log)
{
    uint32_t command = apic->icr_low;
    uint32_t mode = command & MODE;
    bool fixed = mode == MODE_FIXED || mode == MODE_LOWEST_PRIORITY;
    if (fixed && !is_legal(command)) {
        signal_error(apic, ESR_SEND_ILLEGAL_VECTOR);
    }

    /* A running processor ignores a start-up, and an INIT de-assert only serves bus arbitration. */
    bool deassert = mode == MODE_INIT && (command & (ICR_LEVEL | ICR_ASSERT)) == ICR_LEVEL;
    if (!ipi_is_for_self(apic) || mode == MODE_STARTUP || deassert) {
        return;
    }
    if (mode == MODE_NMI) {
        apic->nmi = true;
    } else if (!fixed) {
        pmusim_warn(log, PMUSIM_WARNING_UNMODELLED,
                    "an IPI to this processor with delivery mode %u was ignored; only fixed, "
                    "lowest priority and NMI are modelled",
                    mode >> 8);
    } else if (apic->svr & SVR_ENABLE) {
        accept_fixed(apic, command, false);
    }
}

/* Registers. */

static void power_on(struct lapic *apic)
{
    *apic = (struct lapic){
        .variant = apic->variant,
        .base_msr = apic->base_msr,
        .timer_expiry = CYCLES_NEVER,
        .lvt = {LVT_MASK, LVT_MASK, LVT_MASK, LVT_MASK, LVT_MASK, LVT_MASK},
        .lvtpc_masked_by = LAPIC_MASKED_BY_RESET,
        .dfr = DFR_FLAT,
        .svr = VECTOR,
        .lint0 = apic->lint0,
        .nmi = apic->nmi,
        .nmi_from_pmu = apic->nmi_from_pmu,
    };
}

void lapic_reset(struct lapic *apic, struct lapic_variant variant)
{
    *apic = (struct lapic){.variant = variant, .base_msr = BASE_DEFAULT | BASE_ENABLE | BASE_BSP};
    power_on(apic);
    apic->svr |= SVR_ENABLE;
    apic->lvt[LVT_LINT0] = MODE_EXTINT;
    apic->lvt[LVT_LINT1] = MODE_NMI;
}

bool lapic_accepts_base(uint64_t value)
{
    return (value & ~(BASE_ADDRESS | BASE_ENABLE | BASE_BSP)) == 0;
}

void lapic_write_base(struct lapic *apic, uint64_t value)
{
    apic->base_msr = value;
    if (!(value & BASE_ENABLE)) {
        power_on(apic);
    }
}

bool lapic_decodes(const struct lapic *apic, uint64_t address)
{
    return (apic->base_msr & BASE_ENABLE) &&
           address - (apic->base_msr & BASE_ADDRESS) < LAPIC_PAGE_SIZE;
}

/* Gives LVT_ENTRIES if no entry is there. */
static enum lapic_lvt lvt_at(const struct lapic *apic, uint32_t offset)
{
    uint32_t index = (offset - REG_LVT) / REG_STRIDE;
    bool exists = index < LVT_ENTRIES && (index != LVT_THERMAL || apic->variant.xapic);
    return exists ? (enum lapic_lvt)index : LVT_ENTRIES;
}

static uint32_t read_vectors(const struct lapic *apic, uint32_t offset)
{
    const struct lapic_vectors *set = offset < REG_TMR   ? &apic->isr
                                      : offset < REG_IRR ? &apic->tmr
                                                         : &apic->irr;
    uint32_t index = offset / REG_STRIDE % 8;
    return (uint32_t)(set->words[index / 2] >> index % 2 * 32);
}

static uint32_t read_register(struct lapic *apic, uint64_t now, uint32_t offset,
                              const struct pmusim_log *log)
{
    if (offset >= REG_ISR && offset < REG_ESR) {
        return read_vectors(apic, offset);
    }
    enum lapic_lvt entry = lvt_at(apic, offset);
    if (entry != LVT_ENTRIES) {
        return apic->lvt[entry];
    }
    switch (offset) {
    case REG_ID:
        return apic->id;
    case REG_VERSION:
        return apic->variant.xapic ? VERSION_XAPIC : VERSION_P6;
    case REG_TPR:
        return apic->tpr;
    case REG_PPR:
        return processor_priority(apic);
    case REG_LDR:
        return apic->ldr;
    case REG_DFR:
        return apic->dfr;
    case REG_SVR:
        return apic->svr;
    case REG_ESR:
        return apic->esr;
    case REG_ICR_LOW:
        return apic->icr_low;
    case REG_ICR_HIGH:
        return apic->icr_high;
    case REG_INITIAL_COUNT:
        return apic->initial_count;
    case REG_CURRENT_COUNT:
        return current_count(apic, now);
    case REG_DIVIDE:
        return apic->divide;
    case REG_APR:
    case REG_EOI:
    case REG_REMOTE_READ:
        return 0;
    default:
        pmusim_warn(log, PMUSIM_WARNING_GUEST,
                    "the local APIC has no register at offset 0x%03x; it reads as 0 and ignores "
                    "writes",
                    offset);
        signal_error(apic, ESR_ILLEGAL_REGISTER);
        return 0;
    }
}

static bool check_access(uint32_t offset, uint32_t size, const struct pmusim_log *log)
{
    bool whole = size == 4 && offset % REG_STRIDE == 0;
    if (!whole) {
        pmusim_warn(log, PMUSIM_WARNING_GUEST,
                    "a %u-byte access at offset 0x%03x of the local APIC is undefined; use 4 bytes "
                    "at a multiple of 16",
                    size, offset);
    }
    return whole;
}

uint32_t lapic_read(struct lapic *apic, uint64_t now, uint32_t offset, uint32_t size,
                    const struct pmusim_log *log)
{
    /* A compiler may narrow a load, so part of a register still reads as one would expect. */
    uint32_t byte = offset % REG_STRIDE;
    check_access(offset, size, log);
    return byte < 4 ? read_register(apic, now, offset - byte, log) >> 8 * byte : 0;
}

static void write_lvt(struct lapic *apic, enum lapic_lvt index, uint32_t value)
{
    uint32_t remote_irr = value & LVT_LEVEL ? apic->lvt[index] & LVT_REMOTE_IRR : 0;
    uint32_t forced_mask = apic->svr & SVR_ENABLE ? 0 : LVT_MASK;
    apic->lvt[index] = (value & lvt_writable[index]) | remote_irr | forced_mask;
    if (index == LVT_PC) {
        apic->lvtpc_masked_by = value & LVT_MASK ? LAPIC_MASKED_BY_GUEST : LAPIC_MASKED_BY_DISABLE;
    } else if (index == LVT_LINT0) {
        sample_lint0(apic);
    }
}

static void write_svr(struct lapic *apic, uint32_t value)
{
    apic->svr = value & SVR_WRITABLE;
    if (!(value & SVR_ENABLE)) {
        mask_lvtpc(apic, LAPIC_MASKED_BY_DISABLE);
        for (uint32_t i = 0; i < LVT_ENTRIES; i++) {
            apic->lvt[i] |= LVT_MASK;
        }
    }
}

void lapic_write(struct lapic *apic, uint64_t now, uint32_t offset, uint32_t size, uint32_t value,
                 const struct pmusim_log *log)
{
    if (!check_access(offset, size, log)) {
        return;
    }
    enum lapic_lvt entry = lvt_at(apic, offset);
    if (entry != LVT_ENTRIES) {
        write_lvt(apic, entry, value);
        return;
    }
    switch (offset) {
    case REG_ID:
        apic->id = value & ID_FIELD;
        break;
    case REG_TPR:
        apic->tpr = value & VECTOR;
        break;
    case REG_EOI:
        end_interrupt(apic);
        break;
    case REG_LDR:
        apic->ldr = value & ID_FIELD;
        break;
    case REG_DFR:
        apic->dfr = value | DFR_RESERVED;
        break;
    case REG_SVR:
        write_svr(apic, value);
        break;
    case REG_ESR:
        apic->esr = apic->new_errors;
        apic->new_errors = 0;
        break;
    case REG_ICR_LOW:
        apic->icr_low = value & ICR_WRITABLE;
        send_ipi(apic, log);
        break;
    case REG_ICR_HIGH:
        apic->icr_high = value & ID_FIELD;
        break;
    case REG_INITIAL_COUNT:
        apic->initial_count = value;
        start_timer(apic, now, value);
        break;
    case REG_DIVIDE:
        write_divide(apic, now, value & DIVIDE_WRITABLE);
        break;
    default: /* Read-only, or missing, which is the same error as for a read. */
        read_register(apic, now, offset, log);
        break;
    }
}
