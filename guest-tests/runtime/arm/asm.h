/* For ARM assembly, and the numbers that C shares with it. The same text builds as ARM or Thumb. */
#ifndef RUNTIME_ARM_ASM_H
#define RUNTIME_ARM_ASM_H

/* clang-format off */
/* NOLINTBEGIN(bugprone-macro-parentheses): this is assembly */
#define FUNCTION(name) .globl name; .type name, %function; name:
#define END(name) .size name, . - name
/* NOLINTEND(bugprone-macro-parentheses) */
/* clang-format on */

#define STACK_SIZE 0x10000

#define MODE_USER 0x10
#define MODE_FIQ 0x11
#define MODE_IRQ 0x12
#define MODE_SUPERVISOR 0x13
#define MODE_ABORT 0x17
#define MODE_UNDEFINED 0x1b
#define MODE_SYSTEM 0x1f

#define PSR_MODE 0x1f
#define PSR_T 0x20
#define PSR_F 0x40
#define PSR_I 0x80

#define VECTOR_UNDEFINED 1
#define VECTOR_SVC 2
#define VECTOR_PREFETCH_ABORT 3
#define VECTOR_DATA_ABORT 4
#define VECTOR_IRQ 6
#define VECTOR_FIQ 7

/* What an address of code has in bit 0, and how far LR is past an undefined instruction. */
#ifdef __thumb__
#define CODE_BIT 1
#define UNDEFINED_OFFSET 2
#else
#define CODE_BIT 0
#define UNDEFINED_OFFSET 4
#endif

#endif
