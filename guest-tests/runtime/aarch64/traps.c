/* Turns exceptions into portable traps. A trap's `number` is ESR_EL1, or the interrupt's. */
#include "runtime/aarch64/aarch64.h"

enum { CLASS_UNKNOWN = 0x00, CLASS_SVC = 0x15, CLASS_SHIFT = 26 };

static void dispatch(struct machine_frame *frame, enum trap_kind kind, uint32_t number)
{
    struct trap trap = {
        .kind = kind,
        .number = number,
        .user = is_user_frame(frame),
        .pc = frame->pc,
        .sp = frame->sp,
        .value = frame->x[0],
        .frame = frame,
    };
    trap_dispatch(&trap);
    frame->pc = trap.pc;
    frame->x[0] = trap.value;
}

void aarch64_trap(struct machine_frame *frame, uint32_t vector)
{
    if (vector == VECTOR_SYNCHRONOUS || vector == VECTOR_SERROR) {
        uint32_t syndrome = (uint32_t)read_system(esr_el1);
        dispatch(frame,
                 vector == VECTOR_SERROR                    ? TRAP_OTHER
                 : syndrome >> CLASS_SHIFT == CLASS_UNKNOWN ? TRAP_UNDEFINED
                 : syndrome >> CLASS_SHIFT == CLASS_SVC     ? TRAP_SYSTEM_CALL
                                                            : TRAP_PROTECTION,
                 syndrome);
        return;
    }
    uint32_t interrupt = gic_acknowledge(vector == VECTOR_FIQ);
    if (interrupt == INTERRUPT_SPURIOUS + interrupt % 4) {
        return;
    }
    if (interrupt != INTERRUPT_TIMER) {
        dispatch(frame, interrupt == INTERRUPT_PMU ? TRAP_OVERFLOW : TRAP_OTHER, interrupt);
    } else if (aarch64_acknowledge_timer()) {
        dispatch(frame, TRAP_TIMER, interrupt);
    }
    gic_end(interrupt, vector == VECTOR_FIQ);
}

void interrupts_enable(void)
{
    __asm__ volatile("msr daifclr, #2" : : : "memory");
}

void interrupts_disable(void)
{
    __asm__ volatile("msr daifset, #2" : : : "memory");
}

void interrupts_poll(void)
{
    uint64_t masks = read_system(daif);
    __asm__ volatile("msr daifclr, #2; isb" : : : "memory");
    write_system(daif, masks);
}

void interrupts_wait(void)
{
    __asm__ volatile("wfi" : : : "memory");
    interrupts_poll();
}
