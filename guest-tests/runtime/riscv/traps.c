/* Turns exceptions and interrupts into portable traps. */
#include "runtime/riscv/riscv.h"

static enum trap_kind kind_of(uintptr_t cause)
{
    switch (cause) {
    case TOP_BIT | INTERRUPT_OVERFLOW:
        return TRAP_OVERFLOW;
    case TOP_BIT | INTERRUPT_TIMER:
        return TRAP_TIMER;
    case CAUSE_ILLEGAL:
        return TRAP_UNDEFINED;
    case CAUSE_FETCH_ACCESS:
    case CAUSE_LOAD_ACCESS:
    case CAUSE_STORE_ACCESS:
    case CAUSE_FETCH_PAGE:
    case CAUSE_LOAD_PAGE:
    case CAUSE_STORE_PAGE:
        return TRAP_PROTECTION;
    case CAUSE_USER_ECALL:
    case CAUSE_SUPERVISOR_ECALL:
    case CAUSE_MACHINE_ECALL:
        return TRAP_SYSTEM_CALL;
    default:
        return TRAP_OTHER;
    }
}

void riscv_trap(struct machine_frame *frame)
{
    uintptr_t cause = read_csr(mcause);
    enum trap_kind kind = kind_of(cause);
    struct trap trap = {
        .kind = kind,
        .number = (uint32_t)(cause & ~TOP_BIT),
        .user = (frame->status & STATUS_MPP) != STATUS_MPP,
        .pc = frame->epc + (kind == TRAP_SYSTEM_CALL ? 4 : 0),
        .sp = frame->registers[REGISTER_SP],
        .value = frame->registers[REGISTER_A0],
        .frame = frame,
    };
    if (kind == TRAP_TIMER) {
        riscv_acknowledge_timer();
    }
    trap_dispatch(&trap);
    frame->epc = trap.pc;
    frame->registers[REGISTER_A0] = trap.value;
}

void interrupts_enable(void)
{
    set_csr(mstatus, STATUS_MIE);
}

void interrupts_disable(void)
{
    clear_csr(mstatus, STATUS_MIE);
}

void interrupts_poll(void)
{
    uintptr_t masked = ~read_csr(mstatus) & STATUS_MIE;
    interrupts_enable();
    clear_csr(mstatus, masked);
}

/* wfi ends when an interrupt is pending, even while it is masked. */
void interrupts_wait(void)
{
    for (uintptr_t pending = 0; pending == 0; pending = read_csr(mip) & read_csr(mie)) {
        __asm__ volatile("wfi" : : : "memory");
    }
    interrupts_poll();
}
