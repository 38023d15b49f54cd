/* Turns the event controller's levels into portable traps, and masks them. */
#include "runtime/bfin/bfin.h"

enum {
    SEQSTAT_CAUSE = 0x3F,
    SEQSTAT_ERROR_SHIFT = 14,
    SEQSTAT_ERROR = 0x1F,
    IDLE_SIZE = 2,

    ALL_LEVELS = 0xFFFF,
    ONLY_KERNEL_LEVEL = 1 << LEVEL_KERNEL,
};

static uint32_t imask_when_disabled;

void bfin_init_traps(void)
{
    interrupts_disable();
    mmr_write(EVT(LEVEL_EXCEPTION), (uintptr_t)bfin_exception_entry);
    for (uint32_t level = LEVEL_HARDWARE_ERROR; level < LEVEL_KERNEL; level++) {
        mmr_write(EVT(level), (uintptr_t)bfin_interrupt_entry);
    }
    mmr_write(EVT(LEVEL_KERNEL), (uintptr_t)bfin_leave_user_mode);
}

static uint32_t levels_in_service(void)
{
    return mmr_read(IPEND) & ~(1U << LEVEL_HOLD);
}

static struct trap describe(struct machine_frame *frame, uint32_t levels, uint32_t usp)
{
    bool user = (levels & (levels - 1)) == 0;
    return (struct trap){
        .user = user,
        .pc = frame->pc,
        .sp = user ? usp : (uintptr_t)(frame + 1),
        .value = frame->r0,
        .frame = frame,
    };
}

static void resume(const struct trap *trap)
{
    trap->frame->pc = trap->pc;
    trap->frame->r0 = trap->value;
}

static enum trap_kind kind_of_exception(uint32_t cause)
{
    switch (cause) {
    case CAUSE_SYSTEM_CALL:
        return TRAP_SYSTEM_CALL;
    case CAUSE_UNDEFINED:
    case CAUSE_ILLEGAL_BUNDLE:
        return TRAP_UNDEFINED;
    case CAUSE_DATA_PROTECTION:
    case CAUSE_SUPERVISOR_ONLY:
        return TRAP_PROTECTION;
    default:
        return TRAP_OTHER;
    }
}

void bfin_exception(struct machine_frame *frame, uint32_t seqstat, uint32_t usp)
{
    struct trap trap = describe(frame, levels_in_service(), usp);
    trap.number = seqstat & SEQSTAT_CAUSE;
    if (trap.number == CAUSE_LEAVE_USER_MODE && trap.user) {
        /* This interrupt is taken as the handler returns, before user mode runs again. */
        bfin_write_imask(ONLY_KERNEL_LEVEL);
        __asm__ volatile("RAISE 15;");
        return;
    }
    trap.kind = kind_of_exception(trap.number);
    trap_dispatch(&trap);
    resume(&trap);
}

void bfin_interrupt(struct machine_frame *frame, uint32_t seqstat, uint32_t usp)
{
    uint32_t levels = levels_in_service();
    struct trap trap = describe(frame, levels, usp);
    for (trap.number = LEVEL_HARDWARE_ERROR; (levels >> trap.number & 1) == 0; trap.number++) {
    }
    if (trap.number == LEVEL_HARDWARE_ERROR &&
        (seqstat >> SEQSTAT_ERROR_SHIFT & SEQSTAT_ERROR) == HARDWARE_ERROR_OVERFLOW) {
        trap.kind = TRAP_OVERFLOW;
        bfin_handle_overflow(&trap);
    } else {
        trap.kind = trap.number == LEVEL_TIMER ? TRAP_TIMER : TRAP_OTHER;
        trap_dispatch(&trap);
    }
    if (trap.pc == (uintptr_t)bfin_idle_instruction) {
        trap.pc += IDLE_SIZE;
    }
    resume(&trap);
}

static bool interrupts_are_enabled(void)
{
    return (mmr_read(IMASK) & 1U << LEVEL_TIMER) != 0;
}

static void restore_interrupts(bool enabled)
{
    bfin_write_imask(enabled ? ALL_LEVELS : imask_when_disabled);
}

void bfin_keep_overflow_unmasked(bool unmasked)
{
    imask_when_disabled = unmasked ? 1U << LEVEL_HARDWARE_ERROR : 0;
    restore_interrupts(interrupts_are_enabled());
}

void interrupts_enable(void)
{
    restore_interrupts(true);
}

void interrupts_disable(void)
{
    restore_interrupts(false);
}

void interrupts_poll(void)
{
    bool enabled = interrupts_are_enabled();
    interrupts_enable();
    restore_interrupts(enabled);
}

void interrupts_wait(void)
{
    bfin_idle(ALL_LEVELS);
    interrupts_disable();
}

uintptr_t run_in_user_mode(guest_function *function, uintptr_t argument)
{
    bool enabled = interrupts_are_enabled();
    uintptr_t result = bfin_enter_user_mode(function, argument, ALL_LEVELS);
    restore_interrupts(enabled);
    return result;
}
