/* Start-up, the handlers' entry, and the way into user mode and back. */
#include "runtime/mips/asm.h"

/* Two pages of 64 MiB that are cached, dirty, valid and global. */
#define PAGE_MASK 0x07ffe000
#define PAGE_FLAGS 0x1f

        .set noreorder
        .set noat
        .cfi_sections .eh_frame

.macro map_memory
        mtc0 $zero, CP0_INDEX
        mtc0 $zero, CP0_ENTRYHI
        li $t0, PAGE_MASK
        mtc0 $t0, CP0_PAGEMASK
        li $t0, PAGE_FLAGS
        mtc0 $t0, CP0_ENTRYLO0
        li $t0, 0x04000000 >> 6 | PAGE_FLAGS
        mtc0 $t0, CP0_ENTRYLO1
        li $t0, 1
        mtc0 $t0, CP0_WIRED
        ehb
        tlbwi
        mtc0 $zero, CP0_PAGEMASK
.endm

        .text
FUNCTION(_start)
        li $t0, STATUS_IM7
        mtc0 $t0, CP0_STATUS
        map_memory
        la $t0, 1f
        jr.hb $t0
        move $fp, $zero
1:      la $sp, mips_kernel_stack + STACK_SIZE - 16
        jal mips_start
        nop
        break
END(_start)

FUNCTION(mips_map_and_call)
        map_memory
        jr.hb $t9
        move $fp, $zero
END(mips_map_and_call)

        .globl mips_entry
        .set mips_entry, _start + KSEG0

.macro each_register operation
        .irp n, 1,2,3,4,5,6,7,8,9,10,11,12,13,14,15,16,17,18,19,20,21,22,23,24,25,28,30,31
        \operation $\n, FRAME_REGISTERS + 4 * \n($sp)
        .endr
.endm

        .section .text.vectors, "ax"
        .balign 0x1000
FUNCTION(mips_vectors)
        .irp offset, 0, 0x180, 0x200
        .org \offset
        la $k0, mips_exception
        jr $k0
        mfc0 $k1, CP0_STATUS
        .endr
END(mips_vectors)

/* With Status in k1. */
        .text
FUNCTION(mips_exception)
        andi $k0, $k1, STATUS_USER
        beqz $k0, 1f
        move $k0, $sp
        lui $sp, %hi(kernel_sp)
        lw $sp, %lo(kernel_sp)($sp)
1:      addiu $sp, $sp, -FRAME_SIZE
        sw $k0, FRAME_REGISTERS + 4 * 29($sp)
        sw $k1, FRAME_STATUS($sp)
        each_register sw
        mfhi $t0
        mflo $t1
        mfc0 $t2, CP0_EPC
        sw $t0, FRAME_HI($sp)
        sw $t1, FRAME_LO($sp)
        sw $t2, FRAME_EPC($sp)
        la $t0, user_mode_left
        bne $t0, $t2, 2f
        mfc0 $t0, CP0_CAUSE
        andi $t0, $t0, 0x7c
        bnez $t0, leave_user_mode
        nop
        /* This leads a debugger's backtrace on into the interrupted code. Column 66 is the PC's. */
        .cfi_startproc simple
        .cfi_signal_frame
        .cfi_return_column 66
        .cfi_def_cfa 29, FRAME_SIZE
        .irp n, 1,2,3,4,5,6,7,8,9,10,11,12,13,14,15,16,17,18,19,20,21,22,23,24,25,28,29,30,31
        .cfi_offset \n, FRAME_REGISTERS + 4 * \n - FRAME_SIZE
        .endr
        .cfi_offset 66, FRAME_EPC - FRAME_SIZE
2:      jal mips_trap
        move $a0, $sp
        lw $t0, FRAME_HI($sp)
        .cfi_endproc
        lw $t1, FRAME_LO($sp)
        lw $t2, FRAME_EPC($sp)
        lw $t3, FRAME_STATUS($sp)
        mthi $t0
        mtlo $t1
        mtc0 $t2, CP0_EPC
        mtc0 $t3, CP0_STATUS
        each_register lw
        lw $sp, FRAME_REGISTERS + 4 * 29($sp)
        eret
END(mips_exception)

.macro each_kept operation
        .irp n, 16,17,18,19,20,21,22,23,30,31
        \operation $\n, 4 * (\n - 14)($sp)
        .endr
.endm

FUNCTION(run_in_user_mode)
        addiu $sp, $sp, -72
        each_kept sw
        mfc0 $t0, CP0_STATUS
        sw $t0, 0($sp)
        ori $t0, $t0, STATUS_USER | STATUS_EXL | STATUS_IE
        mtc0 $t0, CP0_STATUS
        lui $t0, %hi(kernel_sp)
        sw $sp, %lo(kernel_sp)($t0)
        la $t0, user_mode
        mtc0 $t0, CP0_EPC
        la $sp, mips_user_stack + STACK_SIZE - 16
        move $t9, $a0
        move $fp, $zero
        eret
leave_user_mode:
        addiu $sp, $sp, FRAME_SIZE
        lw $t0, 0($sp)
        mtc0 $t0, CP0_STATUS
        each_kept lw
        jr $ra
        addiu $sp, $sp, 72
END(run_in_user_mode)

/* A walk of the frames ends here. */
FUNCTION(user_mode)
        jalr $t9
        move $a0, $a1
user_mode_left:
        syscall
        break
END(user_mode)

FUNCTION(system_call)
        move $v0, $a0
        syscall
        jr $ra
        nop
END(system_call)

/* An interrupt that comes just before the wait returns past it. */
FUNCTION(interrupts_wait)
        ei
        .globl mips_wait_instruction
mips_wait_instruction:
        wait
        di
        jr.hb $ra
        nop
END(interrupts_wait)

FUNCTION(mips_write_controls)
        mfc0 $t1, CP0_STATUS
        li $t0, STATUS_CU0 | STATUS_SUPERVISOR
        mtc0 $t0, CP0_STATUS
        .irp n, 0, 1, 2, 3
        lw $t0, 4 * \n($a0)
        mtc0 $t0, CP0_PERFORMANCE, 2 * \n
        .endr
        mtc0 $t1, CP0_STATUS
        jr.hb $ra
        nop
END(mips_write_controls)

        .bss
        .balign 8
        .globl mips_kernel_stack, mips_user_stack
mips_kernel_stack:
        .space STACK_SIZE
mips_user_stack:
        .space STACK_SIZE
kernel_sp:
        .space 4
