/* Start-up, the handlers' entries, and the way into user mode and back. */
#include "runtime/arm/asm.h"

/* DWARF expressions, which start with the CFA. This one tests the saved mode, and is: dup, lit4,
 * minus, deref, lit15, and, bra. Then 0x08, N, 0x1c subtracts N, and 0x06 loads. */
#define UNLESS_USER_SKIP(bytes) 0x12, 0x34, 0x1c, 0x06, 0x3f, 0x1a, 0x28, bytes, 0
#define CFI_EXPRESSION 0x10
#define CFI_VAL_EXPRESSION 0x16

        .syntax unified
        .cfi_sections .eh_frame
        .text
FUNCTION(_start)
        ldr r0, =arm_kernel_stack + STACK_SIZE
        mov sp, r0
        mov r7, #0
        mov r11, #0
        bl arm_start
        udf #0
END(_start)

/* Begins a struct machine_frame on the kernel's stack. */
.macro enter vector, offset
        sub lr, lr, #\offset
        srsdb sp!, #MODE_SUPERVISOR
        cps #MODE_SUPERVISOR
        push {r0-r12, lr}
        mov r1, #\vector
        b handle
.endm

        .balign 32
        .globl arm_vectors
arm_vectors:
FUNCTION(arm_exception)
        .irp target, _start, undefined, svc, prefetch_abort, data_abort, _start, irq, fiq
        .balign 4
        b \target
        .endr
undefined:
        enter VECTOR_UNDEFINED, UNDEFINED_OFFSET
prefetch_abort:
        enter VECTOR_PREFETCH_ABORT, 4
data_abort:
        enter VECTOR_DATA_ABORT, 8
irq:    enter VECTOR_IRQ, 4
fiq:    enter VECTOR_FIQ, 4
svc:    push {r0}
        ldr r0, =user_mode_left
        cmp lr, r0
        pop {r0}
        beq leave_user_mode
        enter VECTOR_SVC, 0

handle: sub sp, sp, #8
        mov r0, sp
#ifdef __thumb__
        cps #MODE_SYSTEM
        mov r2, sp
        stm r0, {r2, lr}
        cps #MODE_SUPERVISOR
#else
        stm r0, {sp, lr}^
#endif
        mov r4, r0
        bic r2, r0, #7
        mov sp, r2
        /* This leads a debugger's backtrace on into the interrupted code. The CFA is the end of the
         * frame. Code in user mode has its SP and LR at the start of it. */
        .cfi_startproc simple
        .cfi_signal_frame
        .cfi_return_column 15
        .cfi_def_cfa r4, 72
        .irp n, 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12
        .cfi_offset \n, 4 * \n - 64
        .endr
        .cfi_offset 15, -8
        .cfi_escape CFI_VAL_EXPRESSION, 13, 13, UNLESS_USER_SKIP(4), 0x08, 72, 0x1c, 0x06
        .cfi_escape CFI_EXPRESSION, 14, 15, UNLESS_USER_SKIP(3), 0x08, 56, 0x1c, 0x08, 12, 0x1c
        bl arm_trap
        mov sp, r4
        .cfi_endproc
        add sp, sp, #8
        pop {r0-r12, lr}
        clrex
        rfeia sp!
END(arm_exception)

FUNCTION(run_in_user_mode)
        mrs r3, cpsr
        push {r3-r11, lr}
        cpsid if, #MODE_SYSTEM
        ldr r2, =arm_user_stack + STACK_SIZE
        mov sp, r2
        cps #MODE_SUPERVISOR
        mov r2, #MODE_USER | CODE_BIT * PSR_T
        msr spsr_cxsf, r2
        mov r2, r0
        mov r0, r1
        mov r7, #0
        mov r11, #0
        ldr lr, =user_mode
        subs pc, lr, #0
leave_user_mode:
        pop {r3-r11, lr}
        msr cpsr_c, r3
        bx lr
END(run_in_user_mode)

/* A walk of the frames ends here. */
FUNCTION(user_mode)
        blx r2
        svc #0
user_mode_left:
        udf #0
END(user_mode)

/* In Supervisor mode, svc overwrites LR. */
FUNCTION(system_call)
        push {r4, lr}
        svc #0
        pop {r4, pc}
END(system_call)
        .ltorg

        .bss
        .balign 8
        .globl arm_kernel_stack, arm_user_stack
arm_kernel_stack:
        .space STACK_SIZE
arm_user_stack:
        .space STACK_SIZE
