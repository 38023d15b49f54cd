#include "semantics/x86/support.h"

void set_sysenter(void (*entry)(void))
{
    static uint32_t stack[1024];
    write_msr(MSR_SYSENTER_CS, KERNEL_CS);
    write_msr(MSR_SYSENTER_ESP, (uintptr_t)stack + sizeof stack);
    write_msr(MSR_SYSENTER_EIP, (uintptr_t)entry);
}

void set_syscall(void (*entry)(void))
{
    change_msr(MSR_EFER, EFER_SCE, true);
    write_msr(MSR_STAR, (uint64_t)USER_CS_32 << 48 | (uint64_t)KERNEL_CS << 32);
    write_msr(MSR_LSTAR, (uintptr_t)entry);
    write_msr(MSR_FMASK, EFLAGS_IF | EFLAGS_TF);
}

void prepare_sequences(void)
{
    x86_set_gate(VECTOR_DIVIDE, skip_fault, 0);
    x86_set_gate(VECTOR_BOUND, skip_fault, 0);
    x86_set_gate(VECTOR_UNDEFINED, skip_fault, 0);
    x86_set_gate(VECTOR_NO_FPU, skip_fault, 0);
    x86_set_gate(VECTOR_PROTECTION, skip_fault_with_code, 0);
    x86_set_gate(VECTOR_DEBUG, return_at_once, 0);
    x86_set_gate(VECTOR_BREAKPOINT, return_at_once, 3);
    x86_set_gate(VECTOR_INTO, return_at_once, 3);
    x86_set_gate(VECTOR_RETURN, return_at_once, 3);
    x86_set_gate(VECTOR_CLOSED, return_at_once, 0);
    set_sysenter(exit_at_once);
#ifdef __x86_64__
    set_syscall(sysret_at_once);
#endif
}
