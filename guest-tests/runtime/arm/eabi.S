/* Division, under the names that ARM compilers call. The Cortex-A9 has no instruction for it. */
#include "runtime/arm/asm.h"

        .syntax unified
        .text

/* The quotient is in r0 and the remainder in r1. A divisor of 0 gives 0. */
        .globl __aeabi_uidiv
        .type __aeabi_uidiv, %function
__aeabi_uidiv:
FUNCTION(__aeabi_uidivmod)
        mov r12, r0
        mov r0, #0
        clz r2, r12
        clz r3, r1
        subs r2, r3, r2
        bmi 2f
        cmp r1, #0
        beq 2f
1:      lsl r3, r1, r2
        cmp r12, r3
        adc r0, r0, r0
        it hs
        subhs r12, r12, r3
        subs r2, r2, #1
        bpl 1b
2:      mov r1, r12
        bx lr
END(__aeabi_uidivmod)

.macro negate_if_negative value, sign
        eor \value, \value, \sign, asr #31
        sub \value, \value, \sign, asr #31
.endm

        .globl __aeabi_idiv
        .type __aeabi_idiv, %function
__aeabi_idiv:
FUNCTION(__aeabi_idivmod)
        push {r4-r6, lr}
        mov r4, r0
        mov r5, r1
        negate_if_negative r0, r4
        negate_if_negative r1, r5
        bl __aeabi_uidivmod
        eor r5, r5, r4
        negate_if_negative r0, r5
        negate_if_negative r1, r4
        pop {r4-r6, pc}
END(__aeabi_idivmod)

/* The quotient is in r0 and r1, and the remainder in r2 and r3. */
.macro wide name, quotient
FUNCTION(\name)
        push {r4-r6, r8, r9, lr}
        mov r4, r0
        mov r5, r1
        mov r8, r2
        mov r9, r3
        bl \quotient
        umull r2, r3, r0, r8
        mla r3, r0, r9, r3
        mla r3, r1, r8, r3
        subs r2, r4, r2
        sbc r3, r5, r3
        pop {r4-r6, r8, r9, pc}
END(\name)
.endm

        wide __aeabi_uldivmod, __udivdi3
        wide __aeabi_ldivmod, __divdi3
