#include "runtime/aarch64/asm.h"

#define LEAVE_INSTRUCTIONS 1

.macro leave
        ret
.endm

#include "semantics/tables.inc"

/* The handlers of support.S, as instructions, branches, taken branches and references. */
#define SKIP_FAULT 4, 3, 1, 0
#define RETURN_AT_ONCE 3, 3, 2, 0

/* An instruction that faults, after two that tells the handler where to go on. */
.macro faulting instruction:vararg
        mov x17, #1 << 63
        adr x20, .Lafter\@
        \instruction
.Lafter\@:
        mov x17, #0
.endm
