/* Sequences: the name, then instructions, branches, taken branches and data references. */
#include "semantics/arm/macros.inc"

#ifdef __thumb__
#define OWN_SET .thumb
#define OTHER_SET .arm
#else
#define OWN_SET .arm
#define OTHER_SET .thumb
#endif

        .bss
        .balign 0x1000
data:   .space 0x2000

        .text
sequence "nothing", 0
done

sequence "arithmetic", 4
        movs r0, #7
        mul r1, r0, r0
        umull r2, r3, r0, r1
        ubfx r2, r1, #1, #3
done

sequence "a loop of 10 turns", 1+2*10, 10, 9
        mov r0, #10
1:      subs r0, r0, #1
        bne 1b
done

sequence "an instruction whose condition fails counts, but its access does not", 3+4+IT, 0, 0, 2
        address_of r0, data
        cmp r0, r0
        itete eq
        ldreq r1, [r0]
        ldrne r1, [r0]
        stmeq r0, {r1, r2}
        strdne r2, r3, [r0]
done

sequence "a branch to the next instruction goes by its condition", 4, 3, 2
        cmp r0, r0
        beq 1f
1:      bne 2f
2:      b 3f
3:
done

sequence "so does one to a register that points there", 2+1+2+2*IT, 2, 1
        address_of r0, 1f + CODE_BIT
        cmp r0, r0
        it eq
        bxeq r0
1:      it ne
        bxne r0
done

sequence "every kind of call", 1+2+2+2+1+2+1+2*IT+1, 7, 6, 2
        push {r4, lr}
        bl leaf
        address_of r0, leaf
        blx r0
        cmp r0, r0
        it eq
        bleq leaf
        it ne
        blxne r0
        pop {r4, lr}
done
        .type leaf, %function
leaf:   bx lr

sequence "every kind of return", 1+3+3+2+5+IT+1, 9, 8, 2+2+2+2
        push {r4, lr}
        bl 1f
        bl 2f
        bl 3f
        bl 4f
        pop {r4, lr}
done
1:      push {r4, lr}
        pop {r4, pc}
2:      str lr, [sp, #-4]!
        ldr pc, [sp], #4
3:      mov pc, lr
4:      push {r4, lr}
        cmp r0, r0
        it ne
        popne {r4, pc}
        pop {r4, pc}

sequence "a call into the other instruction set", 1+2+1, 2, 2, 2
        push {r4, lr}
        blx other_leaf
        pop {r4, lr}
done
        .balign 4
        OTHER_SET
        .type other_leaf, %function
other_leaf:
        bx lr
        .balign 4
        OWN_SET

#ifdef __thumb__
sequence "compare-and-branch and table branches", 4, 3, 2, 1
        movs r0, #0
        cbnz r0, 1f
        cbz r0, 1f
        nop
1:      tbb [pc, r0]
        .byte 1, 0
done

sequence "an IT block across the end of a page", 1+6, 1, 1, 1
        b 1f
        .balign 0x1000
        .space 0x1000 - 8
1:      cmp r0, r0
        itete eq
        moveq r1, r0
        ldrne r1, [sp]
        ldreq r1, [sp]
        movne r1, r0
done
#else
sequence "any write to the PC is a branch", 4, 2, 2, 1
        mov r0, #0
        add pc, pc, r0
        nop
        ldr pc, [pc, #-4]
        .long 1f
1:      teq r0, r0
done
#endif

sequence "an access counts once, however wide, and across a page too", 2+7, 0, 0, 7
        address_of r0, data + 0xff8
        ldrsb r1, [r0, #1]
        ldrh r1, [r0, #7]
        ldr r1, [r0, #6]
        str r1, [r0, #5]
        ldrd r2, r3, [r0, #4]
        stm r0, {r1-r4}
        ldrt r1, [r0]
done

sequence "an exclusive store is a store, even if it fails", 2+4, 0, 0, 3
        address_of r0, data
        ldrex r1, [r0]
        strex r2, r1, [r0]
        clrex
        strex r2, r1, [r0]
done

sequence "hints and barriers are no accesses", 6
        pld [sp]
        dmb
        isb
        yield
        sev
        wfe
done

sequence "an undefined instruction does not retire", 2
        faulting udf #0
done_after 1, SKIP_FAULT

sequence "nor does a fault in the middle of a block", 2+1+2+2+1, 0, 0, 2
        address_of r0, data + 2
        ldr r1, [r0]
        faulting ldrex r1, [r0]
        faulting bkpt #0
        str r1, [r0]
done_after 2, SKIP_FAULT

sequence "nor a counter's register in user mode", 2, 0, 0, 0, USER
        faulting mrc p15, 0, r0, c9, c13, 0
done_after 1, SKIP_FAULT

sequence "svc retires, and is no branch", 5, 0, 0, 2
        push {r4, lr}
        mov r5, #OWN_CALL
        svc #0
        mov r5, #0
        pop {r4, lr}
done_after 1, RETURN_AT_ONCE

sequence "system registers, with a condition too", 3+2+IT, 0, 0, 0, KERNEL
        mrs r0, cpsr
        msr cpsr_c, r0
        cmp r0, r0
        ite eq
        mrceq p15, 0, r0, c9, c13, 0
        mcrne p15, 0, r0, c12, c0, 0
done
