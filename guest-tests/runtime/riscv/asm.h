/* For RISC-V assembly of either width, and the numbers that C shares with it. */
#ifndef RUNTIME_RISCV_ASM_H
#define RUNTIME_RISCV_ASM_H

/* clang-format off */
/* NOLINTBEGIN(bugprone-macro-parentheses): this is assembly */
#define FUNCTION(name) .globl name; .type name, @function; name:
#define END(name) .size name, . - name
/* NOLINTEND(bugprone-macro-parentheses) */
/* clang-format on */

#if __riscv_xlen == 64
#define WORD 8
#define LOAD ld
#define STORE sd
#else
#define WORD 4
#define LOAD lw
#define STORE sw
#endif

#define STACK_SIZE 0x10000

#define CLINT_MSIP 0x2000000
#define CLINT_MTIMECMP 0x2004000

#define STATUS_SIE 0x2
#define STATUS_MIE 0x8
#define STATUS_MPIE 0x80
#define STATUS_MPP_SUPERVISOR 0x800
#define STATUS_MPP 0x1800
#define STATUS_FS_INITIAL 0x2000
#define STATUS_FS 0x6000
#define STATUS_MPRV 0x20000
#define STATUS_SUM 0x40000
#define STATUS_MXR 0x80000

/* The codes of mcause. An interrupt's is also its bit in mie and mip. */
#define CAUSE_FETCH_ACCESS 1
#define CAUSE_ILLEGAL 2
#define CAUSE_BREAKPOINT 3
#define CAUSE_LOAD_MISALIGNED 4
#define CAUSE_LOAD_ACCESS 5
#define CAUSE_STORE_MISALIGNED 6
#define CAUSE_STORE_ACCESS 7
#define CAUSE_USER_ECALL 8
#define CAUSE_SUPERVISOR_ECALL 9
#define CAUSE_MACHINE_ECALL 11
#define CAUSE_FETCH_PAGE 12
#define CAUSE_LOAD_PAGE 13
#define CAUSE_STORE_PAGE 15
#define INTERRUPT_SOFTWARE 3
#define INTERRUPT_TIMER 7
#define INTERRUPT_OVERFLOW 13

/* The runtime's counters in mcountinhibit. */
#define FIRST_COUNTER 3
#define BOTH_COUNTERS 0x18

/* Offsets in a struct machine_frame. */
#define FRAME_EPC (32 * WORD)
#define FRAME_STATUS (33 * WORD)
#define FRAME_SIZE (36 * WORD)

#endif
