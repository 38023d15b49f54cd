#include "runtime/mips/asm.h"

        .set noreorder
        .set noat

#define CODE_BIT 0
#define LEAVE_INSTRUCTIONS 2
.macro leave
        jr $ra
        nop
.endm

#include "semantics/tables.inc"

/* The handlers of support.S, as instructions, branches, taken branches and references. */
#define SKIP_FAULT 9, 1, 0, 0
#define REFILL 9, 0, 0, 0

/* The refill handler maps any even page to sequence_data. */
#define UNMAPPED 0x40000000

/* Tells the handler, in two instructions, where to go on after the fault that follows. */
.macro resume_at label
        la $s7, \label
.endm
