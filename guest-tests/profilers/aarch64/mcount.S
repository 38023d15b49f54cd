/* Code built with -pg calls this as any function, once it has made its frame. */
#include "runtime/aarch64/asm.h"

        .text
        .globl _mcount
        .type _mcount, %function
_mcount:
FUNCTION(mcount)
        ldr x0, [x29, #8]
        mov x1, x30
        b arcs_record
END(mcount)
