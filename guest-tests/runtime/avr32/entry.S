/* Start-up, the handlers' entries, and the way into application mode and back. */
#include "runtime/avr32/asm.h"

        .text
FUNCTION(_start)
        lda.w sp, avr32_kernel_stack + STACK_SIZE
        mov r7, 0
        rcall avr32_start
        rjmp .
END(_start)

/* Makes a struct machine_frame, and leaves the event's number to the caller. */
.macro save mode
        stmts --sp, r0-lr
        mfsr r8, SYSREG_RAR(\mode)
        mfsr r9, SYSREG_RSR(\mode)
        stm --sp, r8, r9
        mov r12, sp
.endm

.macro handle mode, return
        rcall avr32_trap
        ldm sp++, r8, r9
        mtsr SYSREG_RAR(\mode), r8
        mtsr SYSREG_RSR(\mode), r9
        ldmts sp++, r0-lr
        \return
.endm

        .section .text.events, "ax"
        .balign 0x400
FUNCTION(avr32_events)
        .rept 0x80 / 4
        rjmp exception
        nop
        .endr
        .org EVENT_SCALL
        ssrf SR_I0M
        rjmp supervisor_call
        .org EVENT_INT0
        rjmp interrupt_0
        .org EVENT_INT3
        save MODE_INT3
        mov r11, EVENT_INT3
        handle MODE_INT3, rete

interrupt_0:
        save MODE_INT0
        mov r11, EVENT_INT0
        handle MODE_INT0, rete

exception:
        save MODE_EXCEPTION
        mfsr r11, SYSREG_ECR
        lsl r11, 2
        handle MODE_EXCEPTION, rete

supervisor_call:
        save MODE_SUPERVISOR
        lda.w r9, user_mode_left
        cp.w r8, r9
        breq 1f
        mov r11, EVENT_SCALL
        handle MODE_SUPERVISOR, rets

        /* Back to the caller of run_in_user_mode, whose SR and registers are under the frame. */
1:      ld.w r12, sp[16]
        sub sp, -17 * 4
        ld.w r8, sp++
        mtsr SYSREG_SR, r8
        ldm sp++, r0-r7, pc
END(avr32_events)

        .text
FUNCTION(run_in_user_mode)
        stm --sp, r0-r7, lr
        mov r7, sp
        mfsr r8, SYSREG_SR
        st.w --sp, r8
        ssrf SR_I0M
        lda.w r8, avr32_user_stack + STACK_SIZE
        st.w --sp, r8
        ldmts sp++, sp
        lda.w r8, user_mode
        mtsr SYSREG_RAR(MODE_SUPERVISOR), r8
        mov r8, 0
        mtsr SYSREG_RSR(MODE_SUPERVISOR), r8
        mov r8, r12
        mov r12, r11
        rets
END(run_in_user_mode)

/* A walk of the frames ends here. */
FUNCTION(user_mode)
        mov r7, 0
        icall r8
        scall
user_mode_left:
        rjmp .
END(user_mode)

FUNCTION(system_call)
        scall
        retal r12
END(system_call)

        .bss
        .balign 8
        .globl avr32_kernel_stack, avr32_user_stack
avr32_kernel_stack:
        .space STACK_SIZE
avr32_user_stack:
        .space STACK_SIZE
