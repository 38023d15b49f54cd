#include "runtime/bfin/asm.h"

        .text
FUNCTION(_subject)
        P1 = 2;
1:      LSETUP (2f, 2f) LC0 = P1;
2:      CSYNC;
        R0 += -1;
        CC = R0 == 0;
        IF !CC JUMP 1b (BP);
        RTS;
END(_subject)

/* Three instructions, and as many more as its argument says. */
FUNCTION(_nops)
        P1 = R0;
        LSETUP (1f, 1f) LC1 = P1;
1:      NOP;
        RTS;
END(_nops)
