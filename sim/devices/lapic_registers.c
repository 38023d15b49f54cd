/* The local APIC's registers, in its page of memory and as MSRs. */
#include "common/x86_registers.h"
#include "sim/devices/cycles.h"
#include "sim/devices/lapic_parts.h"

#define BASE_ADDRESS UINT64_C(0xffffff000)
#define ID_FIELD 0xff000000U /* of ID, LDR and the ICR's high half */
#define DFR_RESERVED 0x0fffffffU
#define VERSION_EXTENDED 0x80000000U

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
    REG_SELF_IPI = 0x3f0,
    REG_EXTENDED_FEATURES = 0x400,
    REG_EXTENDED_CONTROL = 0x410,
    REG_EXTENDED_LVT = 0x500,
    REG_STRIDE = 0x10,
};

enum {
    VERSION_P6 = 0x00040011,
    VERSION_XAPIC = 0x00050014,
    EXTENDED_FEATURES = 0x00040007,
    EXTENDED_CONTROL_WRITABLE = 7,

    SVR_WRITABLE = 0x3ff,
    SVR_SET_ON_P6 = 0xf,
    ICR_WRITABLE = VECTOR | MODE | ICR_LOGICAL | ICR_ASSERT | ICR_LEVEL | ICR_SHORTHAND,
    DIVIDE_WRITABLE = 0xb,
};

static uint32_t lvt_writable(const struct lapic *apic, enum lapic_lvt index)
{
    switch (index) {
    case LVT_TIMER:
        return VECTOR | LVT_MASK | LVT_PERIODIC | (apic->variant.x2apic ? LVT_DEADLINE : 0);
    case LVT_LINT0:
    case LVT_LINT1:
        return VECTOR | LVT_MASK | MODE | LVT_POLARITY | LVT_LEVEL;
    case LVT_ERROR:
        return VECTOR | LVT_MASK;
    default:
        return VECTOR | LVT_MASK | MODE;
    }
}

/* Gives LVT_ENTRIES if no entry is there. */
static enum lapic_lvt lvt_at(const struct lapic *apic, uint32_t offset)
{
    uint32_t extended = (offset - REG_EXTENDED_LVT) / REG_STRIDE;
    if (apic->variant.extended_lvts && extended < LVT_ENTRIES - LVT_EXTENDED) {
        return LVT_EXTENDED + extended;
    }
    uint32_t index = (offset - REG_LVT) / REG_STRIDE;
    bool exists = index < LVT_EXTENDED && (index != LVT_THERMAL || apic->variant.xapic);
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

static bool has_register(const struct lapic *apic, uint32_t offset)
{
    switch (offset) {
    case REG_APR:
    case REG_REMOTE_READ:
    case REG_DFR:
    case REG_ICR_HIGH:
        return !lapic_is_x2apic(apic);
    case REG_SELF_IPI:
        return lapic_is_x2apic(apic);
    case REG_EXTENDED_FEATURES:
    case REG_EXTENDED_CONTROL:
        return apic->variant.extended_lvts;
    case REG_ID:
    case REG_VERSION:
    case REG_ICR_LOW:
    case REG_INITIAL_COUNT:
    case REG_CURRENT_COUNT:
    case REG_DIVIDE:
        return true;
    default:
        return (offset >= REG_TPR && offset <= REG_ESR) || lvt_at(apic, offset) != LVT_ENTRIES;
    }
}

static uint32_t read_register(const struct lapic *apic, uint64_t now, uint32_t offset)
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
        return lapic_is_x2apic(apic) ? apic->number : apic->id;
    case REG_VERSION:
        return (apic->variant.xapic ? VERSION_XAPIC : VERSION_P6) |
               (apic->variant.extended_lvts ? VERSION_EXTENDED : 0);
    case REG_TPR:
        return apic->tpr;
    case REG_PPR:
        return lapic_priority(apic);
    case REG_LDR:
        return lapic_logical_id(apic);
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
        return lapic_current_count(apic, now);
    case REG_DIVIDE:
        return apic->divide;
    case REG_EXTENDED_FEATURES:
        return EXTENDED_FEATURES;
    case REG_EXTENDED_CONTROL:
        return apic->extended_control;
    default:
        return 0;
    }
}

static void write_lvt(struct lapic *apic, enum lapic_lvt index, uint32_t value)
{
    uint32_t remote_irr = value & LVT_LEVEL ? apic->lvt[index] & LVT_REMOTE_IRR : 0;
    uint32_t forced_mask = apic->svr & SVR_ENABLE ? 0 : LVT_MASK;
    uint32_t before = apic->lvt[index];
    apic->lvt[index] = (value & lvt_writable(apic, index)) | remote_irr | forced_mask;
    if ((before ^ apic->lvt[index]) & LVT_DEADLINE) {
        apic->timer_expiry = CYCLES_NEVER;
        apic->initial_count = 0;
    }
    if (index == LVT_PC) {
        apic->lvtpc_masked_by = value & LVT_MASK ? LAPIC_MASKED_BY_GUEST : LAPIC_MASKED_BY_DISABLE;
    } else if (index == LVT_LINT0) {
        lapic_sample_lint0(apic);
    }
}

static void write_svr(struct lapic *apic, uint32_t value)
{
    apic->svr = (value & SVR_WRITABLE) | (apic->variant.xapic ? 0 : SVR_SET_ON_P6);
    if (!(value & SVR_ENABLE)) {
        lapic_mask_lvtpc(apic, LAPIC_MASKED_BY_DISABLE);
        for (uint32_t i = 0; i < LVT_ENTRIES; i++) {
            apic->lvt[i] |= LVT_MASK;
        }
    }
}

static void write_divide(struct lapic *apic, uint64_t now, uint32_t value)
{
    uint32_t count = lapic_current_count(apic, now);
    bool restarts = value != apic->divide && count != 0;
    apic->divide = value;
    if (restarts) {
        lapic_start_timer(apic, now, count);
    }
}

static void send(struct lapic *apic, uint32_t command)
{
    if (is_vectored(command) && !is_legal(command)) {
        lapic_signal_error(apic, ESR_SEND_ILLEGAL_VECTOR);
    }
    uint32_t destination =
        lapic_is_x2apic(apic) ? apic->icr_high : apic_destination(apic->icr_high >> ID_SHIFT);
    apic->sent = (struct apic_message){command, destination};
    apic->has_sent = true;
}

static void write_register(struct lapic *apic, uint64_t now, uint32_t offset, uint32_t value)
{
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
        lapic_end_interrupt(apic);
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
        send(apic, apic->icr_low);
        break;
    case REG_SELF_IPI:
        send(apic, ICR_SELF | value);
        break;
    case REG_ICR_HIGH:
        apic->icr_high = value & ID_FIELD;
        break;
    case REG_INITIAL_COUNT:
        if (!(apic->lvt[LVT_TIMER] & LVT_DEADLINE)) {
            apic->initial_count = value;
            lapic_start_timer(apic, now, value);
        }
        break;
    case REG_DIVIDE:
        write_divide(apic, now, value & DIVIDE_WRITABLE);
        break;
    case REG_EXTENDED_CONTROL:
        apic->extended_control = value & EXTENDED_CONTROL_WRITABLE;
        break;
    default:
        break;
    }
}

/* The page of memory. */

bool lapic_decodes(const struct lapic *apic, uint64_t address)
{
    return (apic->base_msr & (BASE_ENABLE | BASE_X2APIC)) == BASE_ENABLE &&
           address - (apic->base_msr & BASE_ADDRESS) < LAPIC_PAGE_SIZE;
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

static bool check_register(struct lapic *apic, uint32_t offset, const struct pmusim_log *log)
{
    if (!has_register(apic, offset)) {
        pmusim_warn(log, PMUSIM_WARNING_GUEST,
                    "the local APIC has no register at offset 0x%03x; it reads as 0 and ignores "
                    "writes",
                    offset);
        lapic_signal_error(apic, ESR_ILLEGAL_REGISTER);
    }
    return has_register(apic, offset);
}

uint32_t lapic_read(struct lapic *apic, uint64_t now, uint32_t offset, uint32_t size,
                    const struct pmusim_log *log)
{
    /* A compiler may narrow a load, so part of a register still reads as one would expect. */
    uint32_t byte = offset % REG_STRIDE;
    check_access(offset, size, log);
    return byte < 4 && check_register(apic, offset - byte, log)
               ? read_register(apic, now, offset - byte) >> 8 * byte
               : 0;
}

void lapic_write(struct lapic *apic, uint64_t now, uint32_t offset, uint32_t size, uint32_t value,
                 const struct pmusim_log *log)
{
    if (check_access(offset, size, log) && check_register(apic, offset, log)) {
        write_register(apic, now, offset, value);
    }
}

/* MSRs. */

static bool has_msr(const struct lapic *apic, uint64_t number)
{
    return number == LAPIC_BASE_MSR || number == X86_CR8_REGISTER || apic->variant.x2apic;
}

static uint32_t offset_of_msr(uint64_t number)
{
    return (uint32_t)(number - LAPIC_FIRST_X2APIC_MSR) * REG_STRIDE;
}

/* x2APIC mode is entered only from xAPIC mode, and left only by disabling the APIC. */
static bool accepts_base(const struct lapic *apic, uint64_t value)
{
    uint64_t modes = BASE_ENABLE | (apic->variant.x2apic ? BASE_X2APIC : 0);
    uint64_t from = apic->base_msr & modes;
    uint64_t to = value & modes;
    return (value & ~(BASE_ADDRESS | BASE_BSP | modes)) == 0 &&
           ((to & BASE_X2APIC) ? to != BASE_X2APIC && from != 0
                               : to == 0 || !lapic_is_x2apic(apic));
}

/* As an MSR, a register refuses a write if it is read-only, or if a reserved bit is set. */
static bool accepts_register(const struct lapic *apic, uint32_t offset, uint64_t value)
{
    enum lapic_lvt entry = lvt_at(apic, offset);
    if (entry != LVT_ENTRIES) {
        return (value & ~(uint64_t)(lvt_writable(apic, entry) | LVT_BUSY | LVT_REMOTE_IRR)) == 0;
    }
    switch (offset) {
    case REG_EOI:
    case REG_ESR:
        return value == 0;
    case REG_TPR:
    case REG_SELF_IPI:
        return value <= VECTOR;
    case REG_SVR:
        return value <= SVR_WRITABLE;
    case REG_ICR_LOW:
        return ((uint32_t)value & ~(uint32_t)(ICR_WRITABLE | LVT_BUSY)) == 0;
    case REG_INITIAL_COUNT:
        return value <= UINT32_MAX;
    case REG_DIVIDE:
        return (value & ~(uint64_t)DIVIDE_WRITABLE) == 0;
    default:
        return offset == REG_EXTENDED_CONTROL && has_register(apic, offset) &&
               value <= EXTENDED_CONTROL_WRITABLE;
    }
}

enum pmusim_access lapic_probe_msr(const struct lapic *apic, uint64_t number, uint64_t value)
{
    if (!has_msr(apic, number)) {
        return PMUSIM_ACCESS_ABSENT;
    }
    bool is_taken =
        number == LAPIC_BASE_MSR
            ? accepts_base(apic, value)
            : number == LAPIC_DEADLINE_MSR ||
                  (lapic_is_x2apic(apic) && accepts_register(apic, offset_of_msr(number), value));
    return is_taken ? PMUSIM_ACCESS_OK : PMUSIM_ACCESS_REFUSED;
}

enum pmusim_access lapic_read_msr(const struct lapic *apic, uint64_t now, uint64_t number,
                                  uint64_t *value)
{
    uint32_t offset = offset_of_msr(number);
    if (!has_msr(apic, number)) {
        return PMUSIM_ACCESS_ABSENT;
    }
    if (number == LAPIC_BASE_MSR) {
        *value = apic->base_msr;
    } else if (number == X86_CR8_REGISTER) {
        *value = apic->tpr >> 4;
    } else if (number == LAPIC_DEADLINE_MSR) {
        bool is_armed = (apic->lvt[LVT_TIMER] & LVT_DEADLINE) && apic->timer_expiry != CYCLES_NEVER;
        *value = is_armed ? apic->timer_expiry : 0;
    } else if (lapic_is_x2apic(apic) && has_register(apic, offset) && offset != REG_EOI &&
               offset != REG_SELF_IPI) {
        *value = read_register(apic, now, offset) |
                 (offset == REG_ICR_LOW ? (uint64_t)apic->icr_high << 32 : 0);
    } else {
        return PMUSIM_ACCESS_REFUSED;
    }
    return PMUSIM_ACCESS_OK;
}

static void write_base(struct lapic *apic, uint64_t value)
{
    if ((apic->base_msr ^ value) & BASE_X2APIC) {
        apic->icr_high = 0;
    }
    apic->base_msr = value;
    if (!(value & BASE_ENABLE)) {
        apic->id = apic->number << ID_SHIFT;
        lapic_initialize(apic);
    }
}

enum pmusim_access lapic_write_msr(struct lapic *apic, uint64_t now, uint64_t number,
                                   uint64_t value)
{
    if (!has_msr(apic, number)) {
        return PMUSIM_ACCESS_ABSENT;
    }
    if (number == LAPIC_BASE_MSR) {
        write_base(apic, value);
    } else if (number == X86_CR8_REGISTER) {
        apic->tpr = (uint32_t)value << 4;
    } else if (number != LAPIC_DEADLINE_MSR) {
        uint32_t offset = offset_of_msr(number);
        apic->icr_high = offset == REG_ICR_LOW ? (uint32_t)(value >> 32) : apic->icr_high;
        write_register(apic, now, offset, (uint32_t)value);
    } else if (apic->lvt[LVT_TIMER] & LVT_DEADLINE) {
        apic->timer_expiry = value != 0 ? value : CYCLES_NEVER;
        lapic_catch_up(apic, now);
    }
    return PMUSIM_ACCESS_OK;
}
