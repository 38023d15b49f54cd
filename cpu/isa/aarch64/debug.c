/* Self-hosted debug: software step, breakpoints and watchpoints. While either of the first two may
 * fire, the core runs one instruction at a time. While a watchpoint may, it steps each access.
 *
 * Left out: breakpoints on a context, and the links to them. */
#include "cpu/isa/aarch64/cpu.h"

enum { MDSCR_SS = 1 << 0, MDSCR_KDE = 1 << 13, MDSCR_MDE = 1 << 15, OS_LOCKED = 1 << 1 };
enum { POINT_ENABLED = 1 << 0, POINT_AT_EL1 = 1 << 1, POINT_AT_EL0 = 1 << 2, POINT_HMC = 1 << 13 };

/* Whether debug exceptions are enabled at this level, were PSTATE.D clear. */
static bool may_be_enabled(const struct aarch64_cpu *cpu, bool *is_masked)
{
    bool goes_to_el2 = (cpu->state.mdcr & MDCR_TDE) || (cpu->words[HCR_EL2] & HCR_TGE);
    uint32_t target = goes_to_el2 ? 2 : 1;
    uint32_t level = aarch64_level(cpu);
    *is_masked = level == target && (cpu->words[DAIF] & PSTATE_D);
    return !(cpu->words[OSLSR_EL1] & OS_LOCKED) && cpu->words[OSDLR_EL1] == 0 &&
           (level < target || (level == target && (cpu->words[MDSCR_EL1] & MDSCR_KDE)));
}

static bool is_enabled(const struct aarch64_cpu *cpu)
{
    bool is_masked = false;
    return may_be_enabled(cpu, &is_masked) && !is_masked;
}

bool aarch64_is_debugged(const struct aarch64_cpu *cpu)
{
    bool is_masked = false;
    return (cpu->words[MDSCR_EL1] & (MDSCR_SS | (cpu->state.has_breakpoints ? MDSCR_MDE : 0))) &&
           may_be_enabled(cpu, &is_masked);
}

bool aarch64_is_stepping(const struct aarch64_cpu *cpu)
{
    return (cpu->words[MDSCR_EL1] & MDSCR_SS) && is_enabled(cpu);
}

/* A bit for each level at which a breakpoint or a watchpoint is enabled. */
static uint32_t levels_of(uint64_t control)
{
    uint32_t levels = ((control & POINT_AT_EL0) ? 1 : 0) | ((control & POINT_AT_EL1) ? 2 : 0) |
                      ((control & POINT_HMC) ? 4 : 0);
    return (control & POINT_ENABLED) ? levels : 0;
}

void aarch64_update_debug_points(struct aarch64_cpu *cpu)
{
    cpu->state.has_breakpoints = false;
    cpu->state.watched_levels = 0;
    for (uint32_t i = 0; i < BREAKPOINTS; i++) {
        cpu->state.has_breakpoints |= levels_of(cpu->words[DBGBCR0_EL1 + i]) != 0;
    }
    for (uint32_t i = 0; i < WATCHPOINTS; i++) {
        cpu->state.watched_levels |= (uint8_t)levels_of(cpu->words[DBGWCR0_EL1 + i]);
    }
}

static bool is_armed(const struct aarch64_cpu *cpu, uint64_t control, uint32_t level)
{
    return bit(levels_of(control), level) && (cpu->words[MDSCR_EL1] & MDSCR_MDE) && is_enabled(cpu);
}

/* EL1 can make accesses as EL0. */
bool aarch64_is_watched(const struct aarch64_cpu *cpu)
{
    bool is_masked = false;
    return cpu->state.watched_levels % (2U << aarch64_level(cpu)) != 0 &&
           (cpu->words[MDSCR_EL1] & MDSCR_MDE) && may_be_enabled(cpu, &is_masked);
}

/* It watches an aligned range of 2^MASK bytes, or else those bytes of a doubleword that BAS names.
 */
static bool watches(uint64_t base, uint32_t control, uint64_t address)
{
    uint32_t range_bits = bits(control, 28, 24);
    return range_bits != 0 ? (address ^ base) >> range_bits == 0
                           : address - base < 8 && bit(control, 5 + (uint32_t)(address - base));
}

bool aarch64_check_access(struct engine *engine, const struct access *access, bool is_store)
{
    enum { ON_LOADS = 1 << 3, ON_STORES = 1 << 4 };
    struct aarch64_cpu *cpu = aarch64_of(engine);
    uint32_t level = access->is_user ? 0 : aarch64_level(cpu);
    for (uint32_t i = 0; cpu->state.watched_levels != 0 && i < WATCHPOINTS; i++) {
        uint32_t control = (uint32_t)cpu->words[DBGWCR0_EL1 + i];
        bool applies =
            (control & (is_store ? ON_STORES : ON_LOADS)) && is_armed(cpu, control, level);
        for (uint32_t byte = 0; applies && byte < access->size; byte++) {
            uint64_t address = access->address + byte;
            if (watches(cpu->words[DBGWVR0_EL1 + i], control, aarch64_untag(cpu, address))) {
                cpu->fault =
                    (struct exception){.kind = CLASS_WATCHPOINT,
                                       .details = FAULT_DEBUG | (is_store ? FAULT_WRITE : 0),
                                       .address = address};
                return false;
            }
        }
    }
    return true;
}

struct exception aarch64_debug_exception(struct aarch64_cpu *cpu)
{
    enum { BREAKPOINT_TYPE = 0xe << 20 }; /* 0 for an address */
    struct exception exception = {.kind = CLASS_STEP, .details = FAULT_DEBUG};
    if (aarch64_is_stepping(cpu) && !(cpu->state.control & PSTATE_SS)) {
        exception.is_raised = true;
        return exception;
    }
    exception.kind = CLASS_BREAKPOINT;
    for (uint32_t i = 0; i < BREAKPOINTS; i++) {
        uint64_t control = cpu->words[DBGBCR0_EL1 + i];
        exception.is_raised |= cpu->words[DBGBVR0_EL1 + i] == cpu->general->pc &&
                               !(control & BREAKPOINT_TYPE) &&
                               is_armed(cpu, control, aarch64_level(cpu));
    }
    return exception;
}
