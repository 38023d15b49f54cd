/* What monitor.c counts. Each takes a number of turns, or an address. */
#include "runtime/bfin/asm.h"

        .text
FUNCTION(_nested_loops)
        P0 = R0;
        P1 = 3;
        LSETUP (1f, 3f) LC0 = P0;
1:      LSETUP (2f, 2f) LC1 = P1;
2:      CSYNC;
3:      NOP;
        RTS;
END(_nested_loops)

/* Its jump is hinted as not taken. */
FUNCTION(_against_the_hint)
        R0 += -1;
        CC = R0 == 0;
        IF !CC JUMP _against_the_hint;
        RTS;
END(_against_the_hint)

FUNCTION(_load_word)
        P0 = R0;
        R0 = [P0];
        RTS;
END(_load_word)

/* Reads one word of each of 64 lines. */
FUNCTION(_walk)
        P0 = R0;
        P1 = 64;
        P2 = 32;
        LSETUP (1f, 1f) LC0 = P1;
1:      R0 = [P0 ++ P2];
        RTS;
END(_walk)

FUNCTION(_read_cycles)
        R1 = CYCLES;
        NOP;
        NOP;
        R0 = CYCLES;
        R0 = R0 - R1;
        RTS;
END(_read_cycles)

/* Leaves two jumps in the trace buffer. */
FUNCTION(_trace_two_jumps)
        LOAD_NUMBER(P0, TBUFCTL);
        R1 = 3;
        R2 = 1;
        [P0] = R1;
LABEL(_first_jump)
        JUMP.S _second_jump;
        NOP;
LABEL(_second_jump)
        JUMP.S _last_target;
        NOP;
LABEL(_last_target)
        [P0] = R2;
        RTS;
END(_trace_two_jumps)
