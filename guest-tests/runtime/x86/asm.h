/* Macros for x86 assembly files. */
#ifndef RUNTIME_X86_ASM_H
#define RUNTIME_X86_ASM_H

#include "runtime/x86/registers.h"

/* clang-format off */
#define LABEL(name) .globl name; name:
#define FUNCTION(name) .globl name; .type name, @function; name:
#define END(name) .size name, . - name
/* clang-format on */

#endif
