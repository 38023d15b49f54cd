/* Macros for Blackfin assembly files. C's name `x` is `_x` here. */
#ifndef RUNTIME_BFIN_ASM_H
#define RUNTIME_BFIN_ASM_H

#include "runtime/bfin/registers.h"

/* clang-format off */
/* NOLINTBEGIN(bugprone-macro-parentheses): this is assembly */
#define LABEL(name) .globl name; name:
#define FUNCTION(name) .globl name; .type name, STT_FUNC; name:
#define END(name) .size name, . - name

/* Two instructions each. */
#define LOAD_ADDRESS(reg, symbol) reg.L = symbol; reg.H = symbol
#define LOAD_NUMBER(reg, value) reg.L = ((value) & 0xFFFF); reg.H = (((value) >> 16) & 0xFFFF)
/* NOLINTEND(bugprone-macro-parentheses) */
/* clang-format on */

#endif
