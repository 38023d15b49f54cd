/* ARM's part of sequences.h. */
#include "semantics/arm/macros.inc"

        .text
FUNCTION(spin)
        subs r0, r0, #1
        bne spin
        bx lr
END(spin)

        .globl undefined_pc, undefined_resume
FUNCTION(undefined)
undefined_pc:
        udf #0
undefined_resume:
        bx lr
END(undefined)

FUNCTION(run_counting)
        push {r3-r11, lr}
        mov r2, r0
        mov r0, r1
        address_of r10, arm_counter_mask
        ldr r10, [r10]
        mcr p15, 0, r10, c9, c12, 1
        blx r2
        mcr p15, 0, r10, c9, c12, 2
        pop {r3-r11, pc}
END(run_counting)

/* A second set of vectors. After a fault it goes on at r6, and it returns from `svc` at once if r5
 * holds OWN_CALL. The rest goes to the runtime's. */
FUNCTION(prepare_sequences)
        address_of r0, vectors
        mcr p15, 0, r0, c12, c0, 0
        bx lr
END(prepare_sequences)

        .balign 32
vectors:
        .irp target, skip_fault, skip_fault, call, skip_fault, skip_fault, skip_fault, irq, fiq
        .balign 4
        b \target
        .endr
irq:    b arm_exception + 4 * VECTOR_IRQ
fiq:    b arm_exception + 4 * VECTOR_FIQ
other:  b arm_exception + 4 * VECTOR_SVC

skip_fault:
        mov lr, r6
        subs pc, lr, #0

call:   cmp r5, #OWN_CALL
        bne other
        subs pc, lr, #0

        .section .rodata
        .balign 4
        .globl spin_instructions, kernel_overhead, user_overhead, call_cost
spin_instructions:
        .long 2
kernel_overhead:
        .long 2, 1, 1, 0, 0
user_overhead:
        .long 2, 1, 1, 0, 1
call_cost:
        .long 1, 1, 1, 0, 0
