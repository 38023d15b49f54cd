/* Switching between tasks. */
#include "runtime/mips/asm.h"

#define SAVED_BYTES 40

.macro each_kept operation
        .set offset, 0
        .irp n, 16,17,18,19,20,21,22,23,30,31
        \operation $\n, offset($sp)
        .set offset, offset + 4
        .endr
.endm

        .set noreorder
        .text
FUNCTION(port_switch)
        addiu $sp, $sp, -SAVED_BYTES
        each_kept sw
        sw $sp, 0($a0)
        move $sp, $a1
        each_kept lw
        jr $ra
        addiu $sp, $sp, SAVED_BYTES
END(port_switch)

/* The top 16 bytes are a callee's to use. */
FUNCTION(port_first_frame)
        addiu $v0, $a0, -SAVED_BYTES - 16
        la $t0, task_entry
        jr $ra
        sw $t0, SAVED_BYTES - 4($v0)
END(port_first_frame)

/* A walk of the frames ends here. */
FUNCTION(task_entry)
        ei
        jal task_main
        nop
        break
END(task_entry)
