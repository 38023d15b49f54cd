/* Start-up, the handlers' entries, and the way into user mode and back. */
#include "runtime/arm/asm.h"

        .syntax unified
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
        bl arm_trap
        mov sp, r4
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
