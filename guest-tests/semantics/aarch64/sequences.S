/* Sequences: the name, then instructions, branches, taken branches and data references. */
#include "semantics/aarch64/macros.inc"

.macro address_of register, symbol
        adrp \register, \symbol
        add \register, \register, #:lo12:\symbol
.endm

        .arch armv8-a+simd
        .bss
        .balign 0x1000
data:   .space 0x2000

        .text
sequence "nothing", 0
        done

sequence "arithmetic", 5
        mov x0, #7
        mul x1, x0, x0
        udiv x2, x1, x0
        cmp x2, x0
        csinc x2, x1, x0, eq
        done

sequence "a loop of 10 turns", 1+2*10, 10, 9
        mov x0, #10
1:      subs x0, x0, #1
        b.ne 1b
        done

sequence "a branch to the next instruction goes by its condition", 1+1+7, 7, 4
        mov x0, #2
        cmp x0, x0
        b.eq 1f
1:      b.ne 2f
2:      cbz x0, 3f
3:      cbnz w0, 4f
4:      tbz x0, #1, 5f
5:      tbz x0, #40, 6f
6:      b 7f
7:
        done

sequence "every kind of call and return", 1+2+1+2+1+1+1+1, 5, 5, 2
        stp x29, x30, [sp, #-16]!
        bl leaf
        adr x0, leaf
        blr x0
        adr x0, 1f
        br x0
        nop
1:      nop
        ldp x29, x30, [sp], #16
        done
leaf:   ret

sequence "an access counts once, however wide, and across a page too", 2+8, 0, 0, 8
        address_of x0, data + 0xff8
        ldrsb x1, [x0, #1]
        ldur x1, [x0, #4]
        stur w1, [x0, #6]
        ldp x2, x3, [x0]
        stp q0, q1, [x0]
        ld4 {v0.16b-v3.16b}, [x0]
        ldtr x1, [x0]
        ldr x1, .
        done

sequence "an exclusive store is a store, even if it fails", 2+4, 0, 0, 3
        address_of x0, data
        ldxr x1, [x0]
        stxr w2, x1, [x0]
        clrex
        stlxp w2, x1, x3, [x0]
        done

sequence "dc zva is one store", 2+1, 0, 0, 1, KERNEL
        address_of x0, data
        dc zva, x0
        done

sequence "hints, barriers and maintenance are no accesses", 8, 0, 0, 0, KERNEL
        prfm pldl1keep, [sp]
        dmb sy
        isb
        yield
        sev
        wfe
        ic iallu
        tlbi vmalle1
        done

sequence "an undefined instruction does not retire", 3
        faulting udf #0
        done_after 1, SKIP_FAULT

sequence "nor does a fault in the middle of a block", 2+1+3+3+1, 0, 0, 2
        address_of x0, data + 2
        ldrh w1, [x0]
        faulting ldxr x1, [x0]
        faulting brk #0
        strh w1, [x0]
        done_after 2, SKIP_FAULT

sequence "nor a counter's register in user mode", 3, 0, 0, 0, USER
        faulting mrs x0, pmccntr_el0
        done_after 1, SKIP_FAULT

sequence "svc retires, and is no branch", 3
        mov x17, #-1
        svc #0
        mov x17, #0
        done_after 1, RETURN_AT_ONCE

sequence "system registers", 6, 0, 0, 0, KERNEL
        mrs x0, daif
        msr daifset, #15
        msr daif, x0
        mrs x0, tpidr_el1
        mrs x0, cntvct_el0
        mrs x0, pmccntr_el0
        done
