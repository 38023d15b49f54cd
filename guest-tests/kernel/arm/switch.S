/* Switching between tasks. */
#include "runtime/arm/asm.h"

#define SAVED_BYTES 40

        .syntax unified
        .text
FUNCTION(port_switch)
        push {r3-r11, lr}
        mov r2, sp
        str r2, [r0]
        mov sp, r1
        pop {r3-r11, pc}
END(port_switch)

FUNCTION(port_first_frame)
        sub r0, r0, #SAVED_BYTES
        ldr r1, =task_entry
        str r1, [r0, #SAVED_BYTES - 4]
        bx lr
END(port_first_frame)

/* A walk of the frames ends here. */
FUNCTION(task_entry)
        cpsie f
        bl task_main
        udf #0
END(task_entry)
        .ltorg
