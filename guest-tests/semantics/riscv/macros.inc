#include "runtime/riscv/asm.h"

#define CODE_BIT 0
#define LEAVE_INSTRUCTIONS 1
.macro leave
        ret
.endm

#include "semantics/tables.inc"

/* The handler of support.S, as instructions, branches, taken branches and references. */
#define SKIP_FAULT 8, 2, 0, 0

/* Tells the handler, in two instructions, where to go on after the fault that follows. */
.macro resume_at label
        la s7, \label
.endm
