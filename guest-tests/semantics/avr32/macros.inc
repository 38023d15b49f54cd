#include "runtime/avr32/asm.h"

#define CODE_BIT 0
#define LEAVE_INSTRUCTIONS 1
.macro leave
        retal r12
.endm

#include "semantics/tables.inc"

#define OWN_CALL 0x5ca11

/* The handlers of support.S, as instructions, branches, taken branches and references. */
#define RETURN_AT_ONCE 4, 3, 2, 0
#define SKIP_FAULT 3, 2, 2, 0

/* An instruction that faults, after two that tell the handler where to go on. */
.macro faulting instruction:vararg
        lda.w r6, .Lafter\@
        \instruction
.Lafter\@:
.endm
