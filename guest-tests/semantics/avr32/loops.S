/* The loops that overflows are aimed into. */
#include "semantics/avr32/macros.inc"

/* r12 counts the turns up to r11. */
.macro begin_loop name, events
        loop_row "\name", \events
        step
        mov r11, r12
        step
        mov r12, 0
        mark
8:
        step
        sub r12, -1
.endm

.macro end_loop
        step
        cp.w r12, r11
        step 1, 1, 0
        brne 8b
        mark
        retal r12
.endm

        .text
begin_loop "the shortest loop", WITHOUT_REFERENCES
end_loop

begin_loop "a loop of accesses and branches", ALL_EVENTS
        step 0, 0, 1
        st.w --sp, r0
        step 0, 0, 4
        pushm r0-r3
        step 1, 1, 0
        rjmp 1f
        nop
1:      step
        cp.w r0, r0
        step 1, 0, 0
        retne 0
        step 0, 0, 2
        xchg r1, sp, r2
        step 0, 0, 4
        popm r0-r3
        step 1, 1, 0
        sub pc, -2
        step 0, 0, 1
        ld.w r0, sp++
end_loop
