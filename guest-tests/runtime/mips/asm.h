/* For MIPS assembly, and the numbers that C shares with it. */
#ifndef RUNTIME_MIPS_ASM_H
#define RUNTIME_MIPS_ASM_H

/* clang-format off */
/* NOLINTBEGIN(bugprone-macro-parentheses): this is assembly */
#define FUNCTION(name) .globl name; .type name, @function; name:
#define END(name) .size name, . - name
/* NOLINTEND(bugprone-macro-parentheses) */
/* clang-format on */

#define STACK_SIZE 0x10000

/* The guest is linked low, where user mode can see it. These add up to its other addresses. */
#define KSEG0 0x80000000
#define KSEG1 0xa0000000

/* clang-format off */
#define CP0_INDEX $0
#define CP0_RANDOM $1
#define CP0_ENTRYLO0 $2
#define CP0_ENTRYLO1 $3
#define CP0_CONTEXT $4
#define CP0_PAGEMASK $5
#define CP0_WIRED $6
#define CP0_HWRENA $7
#define CP0_BADVADDR $8
#define CP0_COUNT $9
#define CP0_ENTRYHI $10
#define CP0_COMPARE $11
#define CP0_STATUS $12
#define CP0_INTCTL $12, 1
#define CP0_CAUSE $13
#define CP0_EPC $14
#define CP0_PRID $15
#define CP0_EBASE $15, 1
#define CP0_CONFIG $16
#define CP0_CONFIG1 $16, 1
#define CP0_PERFORMANCE $25
/* clang-format on */

#define STATUS_IE 0x1
#define STATUS_EXL 0x2
#define STATUS_SUPERVISOR 0x8
#define STATUS_USER 0x10
#define STATUS_IM2 0x400
#define STATUS_IM7 0x8000
#define STATUS_MX 0x01000000
#define STATUS_CU0 0x10000000
#define STATUS_CU1 0x20000000

#define CAUSE_IV 0x00800000
#define CAUSE_PCI 0x04000000
#define CAUSE_TI 0x40000000
#define CAUSE_BD 0x80000000

#define CODE_INTERRUPT 0
#define CODE_MODIFIED 1
#define CODE_TLB_LOAD 2
#define CODE_TLB_STORE 3
#define CODE_ADDRESS_LOAD 4
#define CODE_ADDRESS_STORE 5
#define CODE_SYSCALL 8
#define CODE_BREAK 9
#define CODE_RESERVED 10
#define CODE_COPROCESSOR 11
#define CODE_OVERFLOW 12
#define CODE_TRAP 13
#define CODE_FLOAT 15

/* Offsets in a struct machine_frame, whose first four words are a callee's to use. */
#define FRAME_REGISTERS 16
#define FRAME_HI 144
#define FRAME_LO 148
#define FRAME_EPC 152
#define FRAME_STATUS 156
#define FRAME_SIZE 160

#endif
