/* Macros for x86 assembly files. */
#ifndef RUNTIME_X86_ASM_H
#define RUNTIME_X86_ASM_H

#include "runtime/x86/registers.h"

/* clang-format off */
/* NOLINTBEGIN(bugprone-macro-parentheses): this is assembly */
#define LABEL(name) .globl name; name:
#define FUNCTION(name) .globl name; .type name, @function; name:
#define END(name) .size name, . - name

/* For code that is assembled for both word sizes. */
#ifdef __x86_64__
#define BY_WORD_SIZE(narrow, wide) wide
#else
#define BY_WORD_SIZE(narrow, wide) narrow
#endif
#define WORD_SIZE __SIZEOF_POINTER__
#define WORD BY_WORD_SIZE(.long, .quad)
#define AX BY_WORD_SIZE(%eax, %rax)
#define BX BY_WORD_SIZE(%ebx, %rbx)
#define CX BY_WORD_SIZE(%ecx, %rcx)
#define DX BY_WORD_SIZE(%edx, %rdx)
#define SI BY_WORD_SIZE(%esi, %rsi)
#define DI BY_WORD_SIZE(%edi, %rdi)
#define BP BY_WORD_SIZE(%ebp, %rbp)
#define SP BY_WORD_SIZE(%esp, %rsp)
#define ARGUMENT BY_WORD_SIZE(4(%esp), %rdi) /* the first, on entry to a function */
#define IRET BY_WORD_SIZE(iret, iretq)
/* NOLINTEND(bugprone-macro-parentheses) */
/* clang-format on */

#endif
