/* Start-up, the handlers' entry, and the way into user mode and back. */
#include "runtime/riscv/asm.h"

#define ALL_RAM (0x80000000 >> 2 | 0x0fffffff)
#define PMP_OPEN 0x1f

/* DWARF has no number for the PC, so that of t6 holds it. */
#define PC_COLUMN 31

        .cfi_sections .debug_frame
        .section .text.start, "ax"
FUNCTION(_start)
        la t0, riscv_exception
        csrw mtvec, t0
        csrw mscratch, zero
        li t0, STATUS_FS_INITIAL
        csrw mstatus, t0
        li t0, ALL_RAM
        csrw pmpaddr15, t0
        li t0, PMP_OPEN << (8 * WORD - 8)
#if WORD == 8
        csrw pmpcfg2, t0
#else
        csrw pmpcfg3, t0
#endif
        csrwi mcountinhibit, BOTH_COUNTERS
        li s0, 0
        bnez a0, 1f
        li t0, 1 << INTERRUPT_TIMER | 1 << INTERRUPT_OVERFLOW
        csrw mie, t0
        la sp, riscv_kernel_stack + STACK_SIZE
        mv a0, a1
        jal riscv_start
        unimp

        /* The other harts wait to be started. */
1:      csrwi mie, 1 << INTERRUPT_SOFTWARE
2:      wfi
        csrr t0, mip
        andi t0, t0, 1 << INTERRUPT_SOFTWARE
        beqz t0, 2b
        csrw mie, zero
        la t0, riscv_hart_start
        LOAD sp, WORD(t0)
        LOAD t1, 0(t0)
        jalr t1
        unimp
END(_start)

.macro each_register operation
        .irp n, 1,3,4,5,6,7,8,9,10,11,12,13,14,15,16,17,18,19,20,21,22,23,24,25,26,27,28,29,30,31
        \operation x\n, WORD * \n(sp)
        .endr
.endm

/* mscratch has the kernel's stack pointer while user mode runs, and otherwise 0. */
        .text
        .balign 4
FUNCTION(riscv_exception)
        .cfi_startproc simple
        .cfi_signal_frame
        .cfi_return_column PC_COLUMN
        .cfi_undefined PC_COLUMN
        .cfi_def_cfa sp, 0
        csrrw sp, mscratch, sp
        bnez sp, 1f
        csrr sp, mscratch
1:      addi sp, sp, -FRAME_SIZE
        each_register STORE
        csrrw t0, mscratch, zero
        csrr t1, mepc
        csrr t2, mstatus
        STORE t0, 2 * WORD(sp)
        STORE t1, FRAME_EPC(sp)
        STORE t2, FRAME_STATUS(sp)
        /* For a debugger, the frame now leads to the interrupted code. */
        .cfi_def_cfa sp, FRAME_SIZE
        .cfi_offset PC_COLUMN, FRAME_EPC - FRAME_SIZE
        .irp n, 1,2,8,9,10,11,12,13,14,15,16,17,18,19,20,21,22,23,24,25,26,27
        .cfi_offset \n, WORD * \n - FRAME_SIZE
        .endr
        la t0, user_mode_left
        bne t0, t1, 2f
        csrr t0, mcause
        bgez t0, leave_user_mode
2:      mv a0, sp
        jal riscv_trap
        LOAD t1, FRAME_EPC(sp)
        LOAD t2, FRAME_STATUS(sp)
        csrw mepc, t1
        csrw mstatus, t2
        li t0, STATUS_MPP
        and t2, t2, t0
        beq t2, t0, 3f
        addi t0, sp, FRAME_SIZE
        csrw mscratch, t0
3:      each_register LOAD
        LOAD sp, 2 * WORD(sp)
        mret
        .cfi_endproc
END(riscv_exception)

.macro each_kept operation
        \operation ra, WORD(sp)
        .irp n, 0,1,2,3,4,5,6,7,8,9,10,11
        \operation s\n, WORD * (\n + 2)(sp)
        .endr
.endm

/* User mode needs no mask: M mode's interrupts are always enabled in a lower mode. */
FUNCTION(run_in_user_mode)
        li a2, 0
        .globl run_in_mode
run_in_mode:
        addi sp, sp, -16 * WORD
        each_kept STORE
        csrrci t0, mstatus, STATUS_MIE
        andi t0, t0, STATUS_MIE
        STORE t0, 0(sp)
        li t0, STATUS_MPP
        csrc mstatus, t0
        csrs mstatus, a2
        la t0, user_mode
        csrw mepc, t0
        csrw mscratch, sp
        la sp, riscv_user_stack + STACK_SIZE
        mv t1, a0
        mv a0, a1
        li s0, 0
        mret
leave_user_mode:
        addi sp, sp, FRAME_SIZE
        LOAD t0, 0(sp)
        each_kept LOAD
        addi sp, sp, 16 * WORD
        csrs mstatus, t0
        ret
END(run_in_user_mode)

/* A walk of the frames ends here. */
FUNCTION(user_mode)
        jalr t1
user_mode_left:
        ecall
        unimp
END(user_mode)

FUNCTION(system_call)
        ecall
        ret
END(system_call)

        .bss
        .balign 16
        .globl riscv_kernel_stack, riscv_user_stack
riscv_kernel_stack:
        .space STACK_SIZE
riscv_user_stack:
        .space STACK_SIZE
