/* For AVR32 assembly. */
#ifndef RUNTIME_AVR32_ASM_H
#define RUNTIME_AVR32_ASM_H

#include "runtime/avr32/registers.h"

/* clang-format off */
/* NOLINTBEGIN(bugprone-macro-parentheses): this is assembly */
#define FUNCTION(name) .globl name; .type name, @function; name:
#define END(name) .size name, . - name
/* NOLINTEND(bugprone-macro-parentheses) */
/* clang-format on */

#define STACK_SIZE 0x10000

/* Where the runtime's interrupt handlers are, from EVBA. */
#define EVENT_INT0 0x104
#define EVENT_INT3 0x108

#endif
