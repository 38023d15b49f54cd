/* What runs around the x86 sequences. */
#include "semantics/x86/macros.inc"

        .text
FUNCTION(run_counting)
        push %ebp
        mov %esp, %ebp
        push %ebx
        push %esi
        push %edi
        call x86_stop_value
        push %eax
        call x86_start_value
        push 12(%ebp)
        mov 8(%ebp), %esi
        mov $MSR_EVNTSEL0, %ecx
        xor %edx, %edx
        wrmsr                           /* enables, and so is not counted */
        call *%esi                      /* 1, and a store */
        mov %eax, %esi                  /* 2 */
        mov 4(%esp), %eax               /* 3, and a load */
        mov $MSR_EVNTSEL0, %ecx         /* 4 */
        xor %edx, %edx                  /* 5 */
        wrmsr                           /* 6: disables, and so is counted */
        mov %esi, %eax
        add $8, %esp
        pop %edi
        pop %esi
        pop %ebx
        pop %ebp
        ret
END(run_counting)

FUNCTION(spin)
        mov 4(%esp), %ecx
1:      dec %ecx
        jnz 1b
        ret
END(spin)

FUNCTION(undefined)
        xor %eax, %eax
LABEL(undefined_pc)
        ud2
LABEL(undefined_resume)
        ret
END(undefined)

FUNCTION(return_at_once)
        iret
END(return_at_once)

/* These add EDI to the saved EIP, so a wrong one shows in the count. */
FUNCTION(skip_fault_with_code)
        add $4, %esp
FUNCTION(skip_fault)
        add %edi, (%esp)
        iret
END(skip_fault)

/* The caller of sysenter has put its stack in ECX, and where to go on in EDX. */
FUNCTION(exit_at_once)
        sti
        sysexit
END(exit_at_once)

        .section .rodata
        .balign 4
LABEL(spin_instructions)
        .long 2
LABEL(kernel_overhead)
        .long 6, 1, 1, 2, 0
LABEL(user_overhead)                    /* call and int */
        .long 2, 2, 2, 1, 1
LABEL(call_cost)
        .long 1, 1, 1, 1, 0

        .bss
        .balign 4096
LABEL(scratch)
        .skip 8192
