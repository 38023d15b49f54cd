/* The loops that overflows are aimed into. */
#include "semantics/arm/macros.inc"

/* r0 counts the turns up to r1. */
.macro begin_loop name, events
        loop_row "\name", \events
        step
        mov r1, r0
        step
        mov r0, #0
        mark
8:
        step
        add r0, r0, #1
.endm

.macro end_loop
        step
        cmp r0, r1
        step 1, 1, 0
        bne 8b
        mark
        bx lr
.endm

.macro if_then instruction:vararg
#ifdef __thumb__
        step
        \instruction
#endif
.endm

        .text
begin_loop "the shortest loop", WITHOUT_REFERENCES
end_loop

begin_loop "a loop of accesses and branches", ALL_EVENTS
        step 0, 0, 1
        push {r0-r3}
        step 1, 1, 0
        b 1f
        nop
1:      step 0, 0, 1
        ldrd r2, r3, [sp]
        step 1, 1, 0
        b 2f
2:      step 0, 0, 1
        pop {r0-r3}
end_loop

begin_loop "a loop of conditional instructions", ALL_EVENTS
        step 0, 0, 1
        push {r0}
        step
        cmp r0, r0
        if_then itete eq
        step 0, 0, 1
        ldreq r2, [sp]
        step
        strne r2, [r2]
        step
        addeq r2, r2, #1
        step 1, 0, 0
        bxne lr
        if_then itee ne
        step
        ldrne r2, [r2]
        step 0, 0, 1
        popeq {r2}
        step 1, 1, 0
        beq 1f
        nop
1:
end_loop
