/* MIPS's part of sequences.h. */
#include "semantics/mips/macros.inc"

        .text
FUNCTION(spin)
        addiu $a0, $a0, -1
        bnez $a0, spin
        nop
        leave
END(spin)

FUNCTION(undefined)
        .globl undefined_pc, undefined_resume
undefined_pc:
        .long 0x0000003f
undefined_resume:
        leave
END(undefined)

/* In supervisor mode, which no counter counts. */
.macro write_controls row
        .irp n, 0, 1, 2, 3
        lui $t0, %hi(mips_counter_controls + 16 * \row + 4 * \n)
        lw $t0, %lo(mips_counter_controls + 16 * \row + 4 * \n)($t0)
        mtc0 $t0, CP0_PERFORMANCE, 2 * \n
        .endr
.endm

.macro each_kept operation
        .irp n, 16,17,18,19,20,21,22,23,30,31
        \operation $\n, 4 * (\n - 10)($sp)
        .endr
.endm

FUNCTION(run_counting)
        addiu $sp, $sp, -88
        each_kept sw
        mfc0 $t1, CP0_STATUS
        sw $t1, 16($sp)
        move $t9, $a0
        li $s6, STATUS_CU0 | STATUS_SUPERVISOR
        mtc0 $s6, CP0_STATUS
        write_controls 0
        mtc0 $t1, CP0_STATUS
        jalr $t9
        move $a0, $a1
        mtc0 $s6, CP0_STATUS
        write_controls 1
        lw $t1, 16($sp)
        mtc0 $t1, CP0_STATUS
        each_kept lw
        jr $ra
        addiu $sp, $sp, 88
END(run_counting)

/* A second set of vectors. An exception in a sequence, which is linked before this file, goes on
 * at s7. A refill goes into the entry that s5 names. */
FUNCTION(prepare_sequences)
        la $t0, vectors + KSEG0
        mtc0 $t0, CP0_EBASE
        li $t0, CAUSE_IV
        mtc0 $t0, CP0_CAUSE
        leave
END(prepare_sequences)

        .section .text.sequence_vectors, "ax"
        .balign 0x1000
vectors:
        la $k0, sequence_data
        srl $k0, $k0, 6
        ori $k0, $k0, 0x1e
        mtc0 $k0, CP0_ENTRYLO0
        mtc0 $zero, CP0_ENTRYLO1
        mtc0 $s5, CP0_INDEX
        tlbwi
        eret

        .org 0x180
        la $k0, own_code
        mfc0 $k1, CP0_EPC
        sltu $k0, $k1, $k0
        beqz $k0, 1f
        nop
        mtc0 $s7, CP0_EPC
        nop
        eret
1:      b 2f
        nop
        .org 0x200
2:      la $k0, mips_exception
        jr $k0
        mfc0 $k1, CP0_STATUS

        .text
own_code:

        .bss
        .balign 0x1000
        .globl sequence_data
sequence_data:
        .space 0x1000

        .section .rodata
        .balign 4
        .globl spin_instructions, kernel_overhead, user_overhead, call_cost
spin_instructions:
        .long 3
kernel_overhead:
        .long 3, 1, 1, 0, 0
user_overhead:
        .long 3, 1, 1, 0, 1
call_cost:
        .long 2, 1, 1, 0, 0
