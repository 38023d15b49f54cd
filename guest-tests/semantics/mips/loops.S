/* The loops that overflows are aimed into. */
#include "semantics/mips/macros.inc"

/* v0 counts the turns up to a0. */
.macro begin_loop name, events
        loop_row "\name", \events
        step
        move $v0, $zero
        mark
8:
        step
        addiu $v0, $v0, 1
.endm

.macro end_loop branch, references, slot:vararg
        step 1, 1, 0
        \branch $v0, $a0, 8b
        step 0, 0, \references
        \slot
        mark
        leave
.endm

        .text
begin_loop "the shortest loop", WITHOUT_REFERENCES
end_loop bne, 0, nop

begin_loop "a loop with accesses in delay slots", ALL_EVENTS
        step 0, 0, 1
        sw $v0, -8($sp)
        step 1, 1, 0
        j 1f
        step 0, 0, 1
        lw $t0, -8($sp)
        nop
1:      step 1, 0, 0
        beqz $v0, 1b
        step 0, 0, 1
        sb $v0, -8($sp)
        step 1, 1, 0
        bnez $v0, 2f
        step
        nop
2:      step
        addu $t1, $v0, $v0
end_loop bne, 1, lbu $t0, -8($sp)

begin_loop "a loop of branch-likely", ALL_EVENTS
        step 1, 0, 0
        beql $v0, $zero, 1f
        sw $zero, 0($zero)
        step 1, 1, 0
        bgtzl $v0, 1f
        step 0, 0, 1
        sw $v0, -8($sp)
        nop
1:
end_loop bnel, 1, lw $t0, -8($sp)
