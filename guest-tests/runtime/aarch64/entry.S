/* Start-up, the handlers' entries, and the ways to the other exception levels and back. */
#include "runtime/aarch64/asm.h"

#define PC_COLUMN 32

        .cfi_sections .eh_frame
        .text

/* Goes on at EL1, with the stack that x0 names. */
.macro begin_cpu
        mrs x1, CurrentEL
        tbz x1, #3, 1f
        ldr x1, =el2_stack + STACK_SIZE
        mov sp, x1
        ldr x1, =el2_vectors
        msr vbar_el2, x1
        mov x1, #1 << 31 /* EL1 is AArch64 */
        msr hcr_el2, x1
        mov x1, #3 /* and may use the physical timer */
        msr cnthctl_el2, x1
        mov x1, #PSTATE_DAIF | PSTATE_EL1
        msr spsr_el2, x1
        adr x1, 1f
        msr elr_el2, x1
        eret
1:      mov sp, x0
        mov x29, #0
        ldr x1, =aarch64_vectors
        msr vbar_el1, x1
        mov x1, #3 << 20 /* floating point */
        msr cpacr_el1, x1
        isb
.endm

FUNCTION(_start)
        ldr x0, =aarch64_kernel_stack + STACK_SIZE
        begin_cpu
        bl aarch64_start
        udf #0
END(_start)

/* The function to call is at the top of the stack. */
FUNCTION(aarch64_secondary)
        begin_cpu
        ldr x0, [sp]
        blr x0
        udf #0
END(aarch64_secondary)

/* Begins a struct machine_frame on the kernel's stack. */
.macro enter vector
        stp x0, x1, [sp, #-FRAME_SIZE]!
        mov x1, #\vector
        b handle
.endm

.macro vector number
        .balign 0x80
        enter \number
.endm

/* Stores or loads x2 to x29. */
.macro transfer operation
        \operation x2, x3, [sp, #16]
        \operation x4, x5, [sp, #32]
        \operation x6, x7, [sp, #48]
        \operation x8, x9, [sp, #64]
        \operation x10, x11, [sp, #80]
        \operation x12, x13, [sp, #96]
        \operation x14, x15, [sp, #112]
        \operation x16, x17, [sp, #128]
        \operation x18, x19, [sp, #144]
        \operation x20, x21, [sp, #160]
        \operation x22, x23, [sp, #176]
        \operation x24, x25, [sp, #192]
        \operation x26, x27, [sp, #208]
        \operation x28, x29, [sp, #224]
.endm

        .balign 0x800
        .globl aarch64_vectors
aarch64_vectors:
FUNCTION(aarch64_exception)
        .irp number, 0, 1, 2, 3, 0, 1, 2, 3
        vector \number
        .endr

        .balign 0x80 /* from EL0 */
        stp x0, x1, [sp, #-16]!
        mrs x0, elr_el1
        adr x1, user_mode_left
        cmp x0, x1
        ldp x0, x1, [sp], #16
        b.eq leave_user_mode
        enter VECTOR_SYNCHRONOUS
        .irp number, 1, 2, 3
        vector \number
        .endr

handle: transfer stp
        mrs x2, elr_el1
        mrs x3, spsr_el1
        stp x2, x3, [sp, #256]
        mrs x0, sp_el0
        add x2, sp, #FRAME_SIZE
        tst x3, #PSTATE_MODE
        csel x0, x0, x2, eq
        stp x30, x0, [sp, #240]
        /* For a debugger, the frame now leads to the interrupted code. */
        .cfi_startproc simple
        .cfi_signal_frame
        .cfi_return_column PC_COLUMN
        .cfi_def_cfa sp, FRAME_SIZE
        .irp n, 19, 20, 21, 22, 23, 24, 25, 26, 27, 28, 29, 30, 31, PC_COLUMN
        .cfi_offset \n, 8 * \n - FRAME_SIZE
        .endr
        mov x0, sp
        bl aarch64_trap
        ldp x2, x3, [sp, #256]
        msr elr_el1, x2
        msr spsr_el1, x3
        ldr x30, [sp, #240]
        transfer ldp
        .cfi_endproc
        ldp x0, x1, [sp], #FRAME_SIZE
        eret
END(aarch64_exception)

FUNCTION(run_in_user_mode)
        stp x29, x30, [sp, #-112]!
        stp x19, x20, [sp, #16]
        stp x21, x22, [sp, #32]
        stp x23, x24, [sp, #48]
        stp x25, x26, [sp, #64]
        stp x27, x28, [sp, #80]
        mrs x2, daif
        str x2, [sp, #96]
        msr daifset, #3
        ldr x2, =aarch64_user_stack + STACK_SIZE
        msr sp_el0, x2
        msr spsr_el1, xzr
        adr x2, user_mode
        msr elr_el1, x2
        mov x2, x0
        mov x0, x1
        mov x29, #0
        eret
leave_user_mode:
        ldr x2, [sp, #96]
        ldp x19, x20, [sp, #16]
        ldp x21, x22, [sp, #32]
        ldp x23, x24, [sp, #48]
        ldp x25, x26, [sp, #64]
        ldp x27, x28, [sp, #80]
        ldp x29, x30, [sp], #112
        msr daif, x2
        ret
END(run_in_user_mode)

/* A walk of the frames ends here. */
FUNCTION(user_mode)
        blr x2
        svc #0
user_mode_left:
        udf #0
END(user_mode)

FUNCTION(system_call)
        svc #0
        ret
END(system_call)

FUNCTION(run_at_el2)
        hvc #0
        ret
END(run_at_el2)
        .ltorg

/* Only the vector for a call from EL1. */
        .balign 0x800
el2_vectors:
        .space 0x400
FUNCTION(el2_call)
        stp x29, x30, [sp, #-16]!
        mov x2, x0
        mov x0, x1
        blr x2
        ldp x29, x30, [sp], #16
        eret
END(el2_call)

        .bss
        .balign 16
        .globl aarch64_kernel_stack, aarch64_user_stack
aarch64_kernel_stack:
        .space STACK_SIZE
aarch64_user_stack:
        .space STACK_SIZE
el2_stack:
        .space STACK_SIZE
