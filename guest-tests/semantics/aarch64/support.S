/* AArch64's part of sequences.h. */
#include "semantics/aarch64/macros.inc"

        .text
FUNCTION(spin)
        subs x0, x0, #1
        b.ne spin
        ret
END(spin)

        .globl undefined_pc, undefined_resume
FUNCTION(undefined)
undefined_pc:
        udf #0
undefined_resume:
        ret
END(undefined)

FUNCTION(run_counting)
        stp x29, x30, [sp, #-48]!
        stp x19, x20, [sp, #16]
        str x21, [sp, #32]
        mov x2, x0
        mov x0, x1
        ldr x21, =aarch64_counter_mask
        ldr w21, [x21]
        msr pmcntenset_el0, x21
        blr x2
        msr pmcntenclr_el0, x21
        ldr x21, [sp, #32]
        ldp x19, x20, [sp, #16]
        ldp x29, x30, [sp], #48
        ret
END(run_counting)

/* A second set of vectors. While bit 63 of x17 is set, it returns from an exception at once if bit
 * 0 is set too, and otherwise goes on at x20. The rest goes to the runtime's. */
FUNCTION(prepare_sequences)
        adr x0, vectors
        msr vbar_el1, x0
        ret
END(prepare_sequences)
        .ltorg

        .balign 0x800
vectors:
        .irp offset, 0x000, 0x200, 0x400
        .balign 0x80
        tbz x17, #63, 2f
        tbnz x17, #0, 1f
        msr elr_el1, x20
1:      eret
2:      b aarch64_exception + \offset
        .irp kind, 0x080, 0x100, 0x180
        .balign 0x80
        b aarch64_exception + \offset + \kind
        .endr
        .endr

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
