/* What runs around the x86 sequences. */
#include "semantics/x86/macros.inc"

        .text
/* The registers that a function must keep. */
#ifdef __x86_64__
#define KEPT rbx, r12, r13, r14, r15
#define KEPT_REVERSED r15, r14, r13, r12, rbx
#else
#define KEPT ebx, esi, edi
#define KEPT_REVERSED edi, esi, ebx
#endif

FUNCTION(run_counting)
        push BP
        mov SP, BP
        .irp name, KEPT
        push %\name
        .endr
        BY_WORD_SIZE(pushl 12(%ebp), push %rsi)
        mov BY_WORD_SIZE(8(%ebp), %rdi), BX
        call x86_prepare_switch
        pop DI
        mov (AX), %ecx
        mov 8(AX), %edx
        mov 4(AX), %eax
        push CX
        push DX
        push DI                         /* the argument, for either convention */
        xor %edx, %edx
        wrmsr                           /* enables, and so is not counted */
        call *BX                        /* 1, and a store */
        mov AX, SI                      /* 2 */
        mov WORD_SIZE(SP), %eax         /* 3, and a load */
        mov 2 * WORD_SIZE(SP), %ecx     /* 4, and a load */
        xor %edx, %edx                  /* 5 */
        wrmsr                           /* 6: disables, and so is counted */
        mov SI, (SP)
        call counters_stop
        pop AX
        add $2 * WORD_SIZE, SP
        .irp name, KEPT_REVERSED
        pop %\name
        .endr
        pop BP
        ret
END(run_counting)

FUNCTION(spin)
        mov ARGUMENT, CX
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
        IRET
END(return_at_once)

/* These add EDI to the saved EIP, so a wrong one shows in the count. */
FUNCTION(skip_fault_with_code)
        add $WORD_SIZE, SP
FUNCTION(skip_fault)
        add %edi, (SP)
        IRET
END(skip_fault)

/* The caller of sysenter has put its stack in ECX, and where to go on in EDX. */
FUNCTION(exit_at_once)
        sti
        BY_WORD_SIZE(sysexit, sysexitq)
END(exit_at_once)

#ifdef __x86_64__
FUNCTION(sysret_at_once)
        sysretq
END(sysret_at_once)
#endif

        .section .rodata
        .balign 4
LABEL(spin_instructions)
        .long 2
LABEL(kernel_overhead)
        .long 6, 1, 1, 3, 0
LABEL(user_overhead)                    /* call and int */
        .long 2, 2, 2, 1, 1
LABEL(call_cost)
        .long 1, 1, 1, 1, 0

        .bss
        .balign 4096
LABEL(scratch)
        .skip 8192
