/* Sequences: the name, then instructions, branches, taken branches and data references. */
#include "semantics/avr32/macros.inc"

        .bss
        .balign 0x400
data:   .space 0x800

        .text
sequence "nothing", 0
done

sequence "short and long forms", 6
        mov r0, 1
        mov r1, 100000
        add r0, r1
        add r2, r0, r1 << 2
        divu r2, r1, r0
        nop
done

sequence "an instruction with a condition counts whether or not that holds", 6
        cp.w r0, r0
        moveq r1, 1
        movne r1, r0
        subeq r1, 1
        subfne r1, 1
        srne r1
done

sequence "a loop of 10 turns", 1+2*10, 10, 9
        mov r0, 10
1:      sub r0, 1
        brne 1b
done

sequence "a branch to the next instruction goes by its condition", 4, 3, 2
        cp.w r0, r0
        breq 1f
1:      brne 2f
2:      rjmp 3f
3:
done

sequence "every kind of call", 1+1+3+1+3+3+1+5, 10, 10, 5
        st.w --sp, lr
        rcall leaf
        lda.w r0, leaf
        icall r0
        mcall leaf_address
        lda.w r0, leaf_address
        mcall r0[0]
        lddpc r0, leaf_address
        nop
        icall r0
        ld.w lr, sp++
done
        .balign 4
leaf_address:
        .long leaf
leaf:   retal 0

sequence "a return that is not taken is a branch all the same", 2+3+1, 3, 2, 2
        st.w --sp, lr
        rcall 1f
        ld.w lr, sp++
done
1:      cp.w r0, r0
        retne 0
        reteq 1

sequence "returns that load or move the PC", 1+3+3+4+1, 2+2+3, 2+2+2, 2+2+2
        st.w --sp, lr
        rcall 1f
        rcall 2f
        rcall 3f
        ld.w lr, sp++
done
1:      pushm lr
        popm pc, r12=0
2:      st.w --sp, lr
        ld.w pc, sp++
3:      cp.w r0, r0
        movne pc, lr
        moveq pc, lr

sequence "any write to the PC is a branch", 8, 5, 3
        sub pc, -2
        mov r0, 2
        add pc, r0
        cp.w r0, r0
        subne pc, -4
        subfne pc, -4
        subeq pc, -4
        nop
done

sequence "an access counts once, whatever its width", 2+10, 0, 0, 10
        lda.w r0, data
        ld.ub r1, r0[1]
        ld.sh r1, r0[2]
        ld.w r1, r0++
        ld.d r2, r0[0]
        st.b r0[1], r1
        st.h r0[2], r1
        st.w --r0, r1
        st.d r0[4], r2
        ldins.b r1:t, r0[0]
        sthh.w r0[0], r1:t, r2:b
done

sequence "so does one that is misaligned and crosses a page", 2+4, 0, 0, 4
        lda.w r0, data + 0x3fc
        ld.w r1, r0[2]
        st.w r0[1], r1
        ld.d r2, r0[0]
        st.d r0[0], r2
done

sequence "a list counts each register", 2+5, 0, 0, 6+6+3+3
        lda.w r0, data + 0x3f8
        pushm r0-r3, r8-r9
        popm r0-r3, r8-r9
        stm r0, r1-r3
        ldm r0++, r1-r3
        nop
done

sequence "an exchange is a load and a store", 3, 0, 0, 2
        lda.w r0, data
        xchg r1, r0, r2
done

sequence "a conditional store that fails is no access", 4
        lda.w r0, data
        csrf SR_L
        stcond r0[0], r1
done

sequence "hints are no accesses", 2+4
        lda.w r0, data
        pref r0[0]
        cache r0[0], 12
        sync 0
        frs
done

sequence "code that rewrites the instruction ahead of it", 2+2+2+1+2, 1, 0, 2
        lda.w r0, 1f
        mov r1, 0x3012 /* mov r2, 1 */
        st.h r0[0], r1
1:      mov r2, 0
        cp.w r2, 1
        brne 2f
        mov r1, 0x3002
        st.h r0[0], r1
2:
done

sequence "an illegal opcode does not retire", 2
        faulting .short 0xd7f3
done_after 1, SKIP_FAULT

sequence "nor does a misaligned access in the middle of a block", 2+1+2+2+1, 0, 0, 2
        lda.w r0, data
        ld.w r1, r0[0]
        faulting ld.uh r1, r0[1]
        faulting st.d r0[2], r2
        st.w r0[0], r1
done_after 2, SKIP_FAULT

sequence "nor a privileged instruction", 2+2, 0, 0, 0, USER
        faulting mfsr r0, SYSREG_PCCNT
        faulting ssrf SR_GM
done_after 2, SKIP_FAULT

sequence "a jump to an odd address retires", 2+3, 1, 1
        lda.w r0, leaf + 1
        faulting mov pc, r0
done_after 1, SKIP_FAULT

sequence "scall retires, as a branch", 3, 1, 1
        mov r6, OWN_CALL
        scall
        mov r6, 0
done_after 1, RETURN_AT_ONCE

sequence "system registers", 4, 0, 0, 0, KERNEL
        mfsr r0, SYSREG_SR
        mtsr SYSREG_SR, r0
        mfsr r0, SYSREG_COUNT
        mfsr r0, SYSREG_PCNT0
done
