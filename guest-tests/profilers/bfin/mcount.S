/* GCC pushes RETS and calls this, with the function's arguments still in their registers. */
#include "runtime/bfin/asm.h"

        .text
FUNCTION(__mcount)
LABEL(_mcount)
        [--SP] = (R7:0, P5:0);
        LINK 12;
        R0 = [FP + 8 + 14 * 4];
        R1 = RETS;
        CALL _arcs_record;
        UNLINK;
        (R7:0, P5:0) = [SP++];
        RTS;
END(__mcount)
