/* The loops that overflows are aimed into. */
#include "semantics/riscv/macros.inc"

/* a0 counts the turns up to a1. */
.macro begin_loop name, events
        loop_row "\name", \events
        step
        mv a1, a0
        step
        li a0, 0
        mark
8:
        step
        addi a0, a0, 1
.endm

.macro end_loop
        step 1, 1, 0
        bne a0, a1, 8b
        mark
        leave
.endm

        .text
begin_loop "the shortest loop", WITHOUT_REFERENCES
end_loop

begin_loop "a loop of accesses and jumps", ALL_EVENTS
        step 0, 0, 1
        sw a0, -8(sp)
        step 1, 1, 0
        j 1f
        nop
1:      step 0, 0, 1
        lw t0, -8(sp)
        step 1, 0, 0
        beqz a0, 1b
        step 1, 1, 0
        bnez a0, 2f
2:      step
        csrr t0, fflags
        step
        mul t1, a0, a0
        step 0, 0, 1
        flw ft0, -8(sp)
end_loop
