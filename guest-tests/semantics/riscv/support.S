/* RISC-V's part of sequences.h. */
#include "semantics/riscv/macros.inc"

        .text
FUNCTION(spin)
        addi a0, a0, -1
        bnez a0, spin
        leave
END(spin)

FUNCTION(undefined)
        .globl undefined_pc, undefined_resume
undefined_pc:
        unimp
undefined_resume:
        leave
END(undefined)

.macro each_kept operation
        \operation ra, WORD(sp)
        .irp n, 0,1,2,3,4,5,6,7,8,9,10,11
        \operation s\n, WORD * (\n + 2)(sp)
        .endr
.endm

FUNCTION(run_counting)
        addi sp, sp, -16 * WORD
        each_kept STORE
        mv t1, a0
        mv a0, a1
        csrci mcountinhibit, BOTH_COUNTERS
        jalr t1
        csrsi mcountinhibit, BOTH_COUNTERS
        each_kept LOAD
        addi sp, sp, 16 * WORD
        ret
END(run_counting)

FUNCTION(prepare_sequences)
        la t0, vector
        csrw mtvec, t0
        leave
END(prepare_sequences)

/* An exception in a sequence, which is linked before this file, goes on at s7. No other code uses
 * gp or tp. */
        .balign 4
vector:
        csrr gp, mcause
        bltz gp, 1f
        csrr gp, mepc
        la tp, vector
        bgeu gp, tp, 1f
        csrw mepc, s7
        mret
1:      j riscv_exception

        .bss
        .balign 0x1000
        .globl sequence_data
sequence_data:
        .space 0x2000

        .section .rodata
        .balign 4
        .globl spin_instructions, kernel_overhead, user_overhead, call_cost
spin_instructions:
        .long 2
kernel_overhead:
        .long 2, 1, 1, 0, 0
user_overhead:
        .long 1, 1, 1, 0, 1
call_cost:
        .long 1, 1, 1, 0, 0
