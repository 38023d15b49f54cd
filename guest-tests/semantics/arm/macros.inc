#include "runtime/arm/asm.h"

        .syntax unified

#define LEAVE_INSTRUCTIONS 1
.macro leave
        bx lr
.endm

#include "semantics/tables.inc"

/* `it` is an instruction in Thumb only. */
#define IT CODE_BIT

/* The handlers of support.S, as instructions, branches, taken branches and references. */
#define SKIP_FAULT 3, 2, 2, 0
#define RETURN_AT_ONCE 4, 3, 2, 0

#define OWN_CALL 0x5c

.macro address_of register, symbol
        movw \register, #:lower16:\symbol
        movt \register, #:upper16:\symbol
.endm

/* An instruction that faults, after two that tell the handler where to go on. */
.macro faulting instruction:vararg
        address_of r6, .Lafter\@
        \instruction
.Lafter\@:
.endm
