/* Sequences: the name, then instructions, branches, taken branches and data references. */
#include "semantics/riscv/macros.inc"

        .text
sequence "nothing", 0
done

sequence "arithmetic, compressed or not", 6
        li a0, 7
        mul t1, a0, a0
        div t1, t1, zero
        c.slli a0, 3
        fcvt.s.w ft0, a0
        fmadd.s ft0, ft0, ft0, ft0
done

sequence "a loop of 10 turns", 1+2*10, 10, 9
        li t0, 10
1:      addi t0, t0, -1
        bnez t0, 1b
done

sequence "a branch to the next instruction goes by its condition", 5, 4, 3
        li a0, 1
        bnez a0, 1f
1:      beqz a0, 2f
2:      bltu zero, a0, 3f
3:      j 4f
4:
done

sequence "every kind of call", 1+2+3+4+2+1, 8, 8
        mv s0, ra
        jal leaf
        call leaf
        la a0, leaf
        jalr a0
        jal t0, millicode
        mv ra, s0
done
leaf:   leave
millicode:
        jr t0

sequence "an access counts once, whatever its width and alignment", 2+1+1+7, 0, 0, 7
        la a0, sequence_data
        lui a1, 1
        add a0, a0, a1
        lb t1, 1(a0)
        lhu t1, 3(a0)
        LOAD t1, -2(a0)
        sb t1, 1(a0)
        STORE t1, -1(a0)
        flw ft0, 4(a0)
        fsw ft0, 4(a0)
done

sequence "an atomic operation is a load and a store", 2+2, 0, 0, 4
        la a0, sequence_data
        amoadd.w t1, a0, (a0)
        amoswap.w.aqrl zero, zero, (a0)
done

sequence "a conditional store is a store, even if it fails", 2+3, 0, 0, 3
        la a0, sequence_data
        lr.w t1, (a0)
        sc.w t1, t1, (a0)
        sc.w t1, t1, (a0)
done

sequence "fences and pause are no accesses", 3
        fence
        fence.i
        .word 0x0100000f
done

sequence "code that rewrites the instruction ahead of it", 2+1+1+1+1+1+2, 1, 0, 2
        la a0, 1f
        li a1, 0x15 /* the low byte of c.li a2, 5 */
        sb a1, 0(a0)
        fence.i
1:      c.li a2, 0
        beqz a2, 2f
        li a1, 0x01
        sb a1, 0(a0)
2:
done

sequence "an instruction can lie in two pages", 1+2, 2, 2
        j 1f
        .balign 0x1000
        .space 0x1000 - 6
1:      lui t0, 0x12345
        bnez t0, 2f
        nop
2:
done

sequence "an illegal instruction does not retire", 2
        resume_at 1f
        unimp
1:
done_after 1, SKIP_FAULT

sequence "nor does a fault in the middle of a block", 2+1+2+1+2, 0, 0, 1
        resume_at 1f
        lw t0, 0(sp)
        lw t0, 0(zero)
1:      resume_at 2f
        addi t0, sp, 2
        amoor.w t0, zero, (t0)
2:      resume_at 3f
        ebreak
3:
done_after 3, SKIP_FAULT

sequence "nor does ecall", 2
        resume_at 1f
        ecall
1:
done_after 1, SKIP_FAULT

sequence "nor does a privileged instruction", 2+2+2, 0, 0, 0, USER
        resume_at 1f
        csrr t0, mstatus
1:      resume_at 2f
        rdinstret t0
2:      resume_at 3f
        wfi
3:
done_after 3, SKIP_FAULT

sequence "CSRs, whether or not a write changes the mode", 7, 0, 0, 0, KERNEL
        csrr t0, minstret
        csrrw t0, sscratch, t0
        rdtime t0
        lui t0, STATUS_SUM >> 12
        csrs mstatus, t0
        csrc mstatus, t0
        csrwi frm, 0
done
