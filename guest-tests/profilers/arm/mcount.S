/* Code built with -pg pushes LR and calls this, which keeps the arguments and pops it again. */
#include "runtime/arm/asm.h"

        .syntax unified
        .text
        .globl mcount
        .type mcount, %function
mcount:
FUNCTION(__gnu_mcount_nc)
        push {r0-r3, lr}
        ldr r0, [sp, #20]
        bic r0, r0, #1
        bic r1, lr, #1
        bl arcs_record
        pop {r0-r3, r12, lr}
        bx r12
END(__gnu_mcount_nc)
