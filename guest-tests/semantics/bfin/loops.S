/* The loops that overflows are aimed into. R0 counts the turns up to R1. */
#include "semantics/bfin/macros.inc"

.macro begin_loop name, events
        loop_row "\name", \events
        step
        R1 = R0;
        step
        R0 = 0;
        mark
8:      step
        R0 += 1;
.endm

.macro end_loop
        step
        CC = R0 == R1;
        step 1, 1
        IF !CC JUMP 8b (bp);
        mark
        RTS;
.endm

        .text
begin_loop "the shortest loop", WITHOUT_REFERENCES
end_loop

begin_loop "a loop of accesses and branches", ALL_EVENTS
        step 0, 0, 2
        [--SP] = (R7:6);
        step 1, 1
        JUMP 1f;
        NOP;
1:      step
        CC = R0 < R0;
        step 1, 0
        IF CC JUMP 1b;
        step 0, 0, 1
        R2 = R2 + R3 (NS) || R3 = [SP] || NOP;
        step 0, 0, 2
        (R7:6) = [SP++];
end_loop

loop_row "a hardware loop", 1
        step
        P0 = R0;
        step
        R0 = 0;
        step
        LSETUP (1f, 2f) LC0 = P0;
        mark
        step
1:      R0 += 1;
        step
2:      NOP;
        mark
        RTS;
