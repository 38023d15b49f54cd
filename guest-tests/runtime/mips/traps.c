/* Turns exceptions into portable traps. */
#include "runtime/machine.h"
#include "runtime/mips/mips.h"

static enum trap_kind kind_of(uint32_t cause)
{
    switch (exception_code(cause)) {
    case CODE_INTERRUPT: /* One source is served at a time. The other interrupts again. */
        return cause & CAUSE_PCI ? TRAP_OVERFLOW : cause & CAUSE_TI ? TRAP_TIMER : TRAP_OTHER;
    case CODE_RESERVED:
        return TRAP_UNDEFINED;
    case CODE_MODIFIED:
    case CODE_TLB_LOAD:
    case CODE_TLB_STORE:
    case CODE_ADDRESS_LOAD:
    case CODE_ADDRESS_STORE:
    case CODE_COPROCESSOR:
        return TRAP_PROTECTION;
    case CODE_SYSCALL:
        return TRAP_SYSTEM_CALL;
    default:
        return TRAP_OTHER;
    }
}

__attribute__((weak)) void mips_trap(struct machine_frame *frame)
{
    uint32_t cause = read_cp0(CP0_CAUSE);
    struct trap trap = {
        .kind = kind_of(cause),
        .number = exception_code(cause),
        .user = (frame->status & STATUS_USER) != 0,
        .pc = frame->epc + (exception_code(cause) == CODE_SYSCALL ? 4 : 0),
        .sp = frame->registers[REGISTER_SP],
        .value = frame->registers[REGISTER_V0],
        .frame = frame,
    };
    if (trap.kind == TRAP_TIMER && !mips_acknowledge_timer()) {
        return;
    }
    trap_dispatch(&trap);
    frame->epc = trap.pc + (trap.pc == (uintptr_t)mips_wait_instruction ? 4 : 0);
    frame->registers[REGISTER_V0] = trap.value;
}

void interrupts_enable(void)
{
    __asm__ volatile("ei; ehb" : : : "memory");
}

void interrupts_disable(void)
{
    __asm__ volatile("di; ehb" : : : "memory");
}

void interrupts_poll(void)
{
    uint32_t status = read_cp0(CP0_STATUS);
    interrupts_enable();
    write_cp0(CP0_STATUS, status);
}
