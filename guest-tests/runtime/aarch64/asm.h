/* For AArch64 assembly, and the numbers that C shares with it. */
#ifndef RUNTIME_AARCH64_ASM_H
#define RUNTIME_AARCH64_ASM_H

/* clang-format off */
/* NOLINTBEGIN(bugprone-macro-parentheses): this is assembly */
#define FUNCTION(name) .globl name; .type name, %function; .balign 4; name:
#define END(name) .size name, . - name
/* NOLINTEND(bugprone-macro-parentheses) */
/* clang-format on */

#define STACK_SIZE 0x10000
#define FRAME_SIZE 272

#define PSTATE_EL0 0x0
#define PSTATE_EL1 0x5
#define PSTATE_MODE 0xf
#define PSTATE_DAIF 0x3c0

#define VECTOR_SYNCHRONOUS 0
#define VECTOR_IRQ 1
#define VECTOR_FIQ 2
#define VECTOR_SERROR 3

#define CODE_BIT 0

#endif
