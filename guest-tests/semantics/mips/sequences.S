/* Sequences: the name, then instructions, branches, taken branches and data references. */
#include "semantics/mips/macros.inc"

        .text
sequence "nothing", 0
done

sequence "arithmetic", 6
        li $t0, 7
        mult $t0, $t0
        mflo $t1
        div $zero, $t1, $t0
        movz $t2, $t1, $t0
        ext $t2, $t1, 1, 3
done

sequence "a loop of 10 turns, each with its delay slot", 1+3*10, 10, 9
        li $t0, 10
1:      addiu $t0, $t0, -1
        bnez $t0, 1b
        nop
done

sequence "a branch past its own slot goes by its condition", 1+2+2+2, 3, 2
        li $t0, 1
        bnez $t0, 1f
        nop
1:      beqz $t0, 2f
        nop
2:      b 3f
        nop
3:
done

sequence "a branch that is never taken still has a slot", 4, 2, 0
        bne $t0, $t0, 1f
        nop
        bltz $zero, 1f
        nop
1:
done

sequence "a branch-likely that is not taken skips its slot", 1+1+2+1, 3, 1, 1
        li $t0, 1
        beql $t0, $zero, 1f
        lw $t1, 0($sp)
        bnel $t0, $zero, 1f
        lw $t1, 0($sp)
        nop
1:      bltzl $t0, 1b
        lw $t1, 0($sp)
done

sequence "every kind of call", 1+4+4+2+4+4+2+1, 9, 8
        move $s0, $ra
        jal leaf
        nop
        bal leaf
        nop
        la $t9, leaf
        jalr $t9
        nop
        bgezal $t9, leaf
        nop
        bltzal $t9, leaf
        nop
        move $ra, $s0
done
leaf:   leave

sequence "an access counts once, whatever its width", 2+9, 0, 0, 9
        la $t0, sequence_data
        lb $t1, 1($t0)
        lhu $t1, 2($t0)
        lw $t1, 4($t0)
        lwl $t1, 1($t0)
        lwr $t1, 2($t0)
        sb $t1, 1($t0)
        sw $t1, 4($t0)
        swl $t1, 1($t0)
        swr $t1, 2($t0)
done

sequence "a conditional store is a store, even if it fails", 2+3, 0, 0, 3
        la $t0, sequence_data
        ll $t1, 0($t0)
        sc $t1, 0($t0)
        sc $t1, 0($t0)
done

sequence "hints are no accesses", 3
        pref 0, 0($sp)
        sync
        synci 0($sp)
done

sequence "code that rewrites the instruction ahead of it", 2+2+1+1+1+2+2, 1, 0, 2
        la $t0, 1f
        li $t1, 0x240a0001 /* li $t2, 1 */
        sw $t1, 0($t0)
        synci 0($t0)
1:      li $t2, 0
        beqz $t2, 2f
        addiu $t1, $t1, -1
        sw $t1, 0($t0)
        synci 0($t0)
2:
done

sequence "a branch at the end of a page has its slot on the next", 2+1+2, 2, 2
        b 1f
        nop
        .balign 0x1000
        .space 0x1000 - 8
1:      li $t0, 1
        bnez $t0, 2f
        nop
        nop
2:
done

sequence "a reserved instruction does not retire", 2
        resume_at 1f
        .long 0x0000003f
1:
done_after 1, SKIP_FAULT

sequence "nor does a fault in the middle of a block", 2+1+2+1+2+1+2+1, 0, 0, 3
        resume_at 1f
        lw $t0, 0($sp)
        lh $t0, 1($sp)
1:      resume_at 2f
        lui $t0, 0x7fff
        add $t0, $t0, $t0
2:      resume_at 3f
        lw $t0, 0($sp)
        teq $t0, $t0
3:      resume_at 4f
        lw $t0, 0($sp)
        break
4:
done_after 4, SKIP_FAULT

sequence "after a fault in its slot, a branch has retired and is not taken", 2+1+2+1, 2, 0
        resume_at 1f
        b 2f
        sw $t0, 2($sp)
1:      resume_at 2f
        bnez $sp, 1b
        syscall
2:
done_after 2, SKIP_FAULT

sequence "nor does a privileged instruction retire", 2+2, 0, 0, 0, USER
        resume_at 1f
        mfc0 $t0, CP0_PERFORMANCE, 1
1:      resume_at 2f
        lw $t0, -4($zero)
2:
done_after 2, SKIP_FAULT

sequence "syscall retires, and is no branch", 3
        resume_at 1f
        syscall
1:
done_after 1, SKIP_FAULT

/* The two pages evict each other, so the first one misses on every run. */
sequence "a TLB miss in a delay slot runs the branch again", 3+3+3+1, 4, 2, 3
        li $s5, 5
        lui $t0, UNMAPPED >> 16
        li $t1, 1
        bnez $t1, 1f
        lw $t2, 0($t0)
        nop
1:      bgtzl $t1, 2f
        sw $t2, 0x2000($t0)
        nop
2:      lw $t2, 0x2004($t0)
done_after 2, REFILL

sequence "CP0 registers, in a slot too", 5, 1, 1, 0, KERNEL
        mfc0 $t0, CP0_COUNT
        mfc0 $t0, CP0_PERFORMANCE, 1
        b 1f
        mfc0 $t0, CP0_STATUS
        nop
1:      mtc0 $t0, CP0_STATUS
done
