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
        mov r1, lr
        bl arcs_record
        ldrd r0, r1, [sp, #16]
        mov lr, r1
        str r0, [sp, #20]
        pop {r0-r3, r12, pc}
END(__gnu_mcount_nc)
