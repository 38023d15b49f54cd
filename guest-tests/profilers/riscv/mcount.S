/* Code built with -pg calls this like any function, once its own frame is complete. */
#include "runtime/riscv/asm.h"

        .text
        .globl _mcount
_mcount:
FUNCTION(mcount)
        LOAD a0, -WORD(s0)
        mv a1, ra
        j arcs_record
END(mcount)
