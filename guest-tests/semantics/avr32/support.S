/* The AVR32's part of sequences.h. */
#include "semantics/avr32/macros.inc"

        .text
FUNCTION(spin)
        sub r12, 1
        brne spin
        retal r12
END(spin)

FUNCTION(undefined)
        .globl undefined_pc, undefined_resume
undefined_pc:
        .short 0xd7f3
undefined_resume:
        retal r12
END(undefined)

FUNCTION(run_counting)
        stm --sp, r0-r7, lr
        mov r7, sp
        mov r8, r12
        mov r12, r11
        lda.w r9, avr32_counter_control
        ld.w r9, r9[0]
        st.w --sp, r9
        sbr r9, 0
        mtsr SYSREG_PCCR, r9
        icall r8
        ld.w r9, sp++
        mtsr SYSREG_PCCR, r9
        ldm sp++, r0-r7, pc
END(run_counting)

/* A second table of events. It skips a faulting instruction, and returns from `scall` at once if r6
 * holds OWN_CALL. The rest goes to the runtime's. */
FUNCTION(prepare_sequences)
        lda.w r8, events
        mtsr SYSREG_EVBA, r8
        retal r12
END(prepare_sequences)

        .section .text.sequence_events, "ax"
        .balign 0x400
events:
        .rept 0x80 / 4
        rjmp skip_fault
        nop
        .endr
        .org EVENT_SCALL
        rjmp supervisor_call
        .org EVENT_INT0
        rjmp avr32_events + EVENT_INT0
        .org EVENT_INT3
        rjmp avr32_events + EVENT_INT3

skip_fault:
        mtsr SYSREG_RAR(MODE_EXCEPTION), r6
        rete

supervisor_call:
        cp.w r6, OWN_CALL
        brne avr32_events + EVENT_SCALL
        rets

        .section .rodata
        .balign 4
        .globl spin_instructions, kernel_overhead, user_overhead, call_cost
spin_instructions:
        .long 2
kernel_overhead:
        .long 3, 1, 1, 1, 0
user_overhead:
        .long 3, 2, 2, 0, 1
call_cost:
        .long 1, 1, 1, 0, 0
