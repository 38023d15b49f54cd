/* The loops that overflows are aimed into. */
#include "semantics/aarch64/macros.inc"

/* x0 counts the turns up to x1. */
.macro begin_loop name, events
        loop_row "\name", \events
        step
        mov x1, x0
        step
        mov x0, #0
        mark
8:      step
        add x0, x0, #1
.endm

.macro end_loop
        step
        cmp x0, x1
        step 1, 1, 0
        b.ne 8b
        mark
        ret
.endm

        .text
begin_loop "the shortest loop", WITHOUT_REFERENCES
end_loop

begin_loop "a loop of accesses and branches", ALL_EVENTS
        step 0, 0, 1
        stp x0, x1, [sp, #-16]!
        step 1, 1, 0
        b 1f
        nop
1:      step 0, 0, 1
        ldr x2, [sp]
        step
        cmp w2, w0
        step 1, 0, 0
        cbz x2, 8b
        step 1, 0, 0
        b.ne 8b
        step 1, 1, 0
        tbz x2, #63, 2f
2:      step 0, 0, 1
        ldp x2, x3, [sp], #16
end_loop
