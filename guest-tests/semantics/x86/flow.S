/* Sequences of plain instructions and branches. */
#include "semantics/x86/macros.inc"

        .text
sequence "an empty function", 0
        done

sequence "prefixes and long encodings make one instruction each", 5
        nop
        pause
        .byte 0x66, 0x0F, 0x1F, 0x84, 0, 0, 0, 0, 0     /* a nop with a memory operand */
        lea 0x12345678(AX, BX, 8), %ecx
        .byte 0x2E, 0x3E, 0x26, 0x66, 0xFF, 0xC0        /* inc %ax */
        done

sequence "a straight run of 700 instructions", 700
        .rept 700
        inc %eax
        .endr
        done

        .balign 4096
        .skip 4096 - 12
sequence "an instruction that straddles two pages", 4
        .rept 4
        mov $0x11223344, %eax
        .endr
        done

sequence "500 turns of dec and jnz", 1+2*500, 500, 499
        mov $500, %ecx
1:      dec %ecx
        jnz 1b
        done

sequence "nested loops", 1+5*(1+2*3+2), 5*(3+1), 5*2+4
        mov $5, %edx
1:      mov $3, %ecx
2:      dec %ecx
        jnz 2b
        dec %edx
        jnz 1b
        done

sequence "a branch taken in every other turn", 1+10*4+5, 10*2, 5+9
        mov $10, %ecx
1:      test $1, %ecx
        jz 2f
        nop
2:      dec %ecx
        jnz 1b
        done

sequence "a jump into the middle of a block that has run", 1+3*4+3, 3, 2
        mov $3, %ecx
        nop
        nop
        nop
1:      nop
        nop
        dec %ecx
        jnz 1b
        done

sequence "jmp to the next instruction is taken", 1, 1, 1
        jmp 1f
1:      done

sequence "jcc to the next instruction is taken if its condition holds", 3, 2, 1
        xor %eax, %eax
        jz 1f
1:      jnz 2f
2:      done

/* Each of the 16 conditions once. Their two halves are opposites, so 8 hold whatever the flags. */
.macro all_conditions
        .irp condition, o, no, b, ae, e, ne, be, a, s, ns, p, np, l, ge, le, g
        j\condition 1f
1:
        .endr
.endm

sequence "every condition, to the next instruction", 2+16, 16, 8
        mov $0x80000000, %eax
        cmp $1, %eax
        all_conditions
        done

sequence "the conditions that hold after 1 - 2, to the next instruction", 2+6, 6, 6
        mov $1, %eax
        cmp $2, %eax
        .irp condition, b, be, s, p, l, le
        j\condition 1f
1:
        .endr
        done

sequence "and those that do not", 2+6, 6, 0
        mov $1, %eax
        cmp $2, %eax
        .irp condition, o, e, a, ns, ge, g
        j\condition 1f
1:
        .endr
        done

sequence "jcc with a 32-bit displacement", 3, 2, 1
        xor %eax, %eax
        jnz 1f
        jz 1f
        .skip 200, 0xCC
1:      done

sequence "loop", 1+7, 7, 6
        mov $7, %ecx
1:      loop 1b
        done

sequence "loop to the next instruction", 1+2, 2, 1
        mov $2, %ecx
        loop 1f
1:      loop 2f
2:      done

sequence "loope and loopne", 2+3+1+1, 3+1, 2
        mov $3, %ecx
        cmp %eax, %eax
1:      loope 1b
        mov $3, %ecx
2:      loopne 2b
        done

sequence "a loope that runs out keeps the flags of a comparison just before it", 5, 2, 1
        mov $1, %ecx
        mov $0x7f, %al
        cmp $0x80, %al
1:      loope 1b
        jo 2f
        nop
2:
done

sequence "a loopne that runs out keeps the carry from before it", 6, 3, 2
        test %eax, %eax
        jmp 1f
1:      mov $1, %ecx
        cmp $2, %ecx
        loopne 1b
        jc 2f
        nop
2:      done

#ifndef __x86_64__
sequence "jecxz and jcxz to the next instruction", 5, 3, 2
        mov $0x10000, %ecx
        jecxz 1f
1:      jcxz 2f
2:      xor %ecx, %ecx
        jecxz 3f
3:      done

sequence "cmov and setcc are not branches", 4
        xor %eax, %eax
        cmovz %ecx, %edx
        cmovnz %ecx, %edx
        setz %al
        done
#endif

sequence "jumps through a register and through memory", 5, 2, 2, 2
        mov $1f, %eax
        jmp *AX
1:      mov $2f, %eax
        mov AX, scratch
        jmp *scratch
2:      done

leaf:   ret
leaf_with_argument:
        ret $WORD_SIZE

sequence "call and ret", 2, 2, 2, 2
        call leaf
        done

sequence "call of the next instruction", 2, 1, 1, 2
        call 1f
1:      pop AX
        done

sequence "calls through a register and through memory", 6, 4, 4, 2+1+3
        mov $leaf, %eax
        call *AX
        mov AX, scratch
        call *scratch
        done

sequence "ret with an operand", 3, 2, 2, 3
        push AX
        call leaf_with_argument
        done

recurse:
        dec %ecx
        jz 1f
        call recurse
1:      ret

sequence "recursion 20 deep", 1+20*4, 20*3, 20*2+1, 20*2
        mov $20, %ecx
        call recurse
        done

far_leaf:
        lretl

#ifndef __x86_64__
sequence "far jmp, call and ret", 3, 3, 3, 2+2, KERNEL
        ljmp $KERNEL_CS, $1f
1:      lcall $KERNEL_CS, $far_leaf
        done

sequence "far jmp, call and ret", 3, 3, 3, 2+2, USER
        ljmp $USER_CS, $1f
1:      lcall $USER_CS, $far_leaf
        done
#endif

sequence "a far pointer in memory is one operand", 4, 2, 2, 2+(1+2)+2
        movl $far_leaf, scratch
        mov %cs, scratch + 4
        lcalll *scratch
        done

#ifndef __x86_64__
sequence "iret within a ring", 4, 1, 1, 3+3
        pushf
        push %cs
        push $1f
        IRET
1:      done

sequence "cpuid and rdtsc", 3
        xor %eax, %eax
        cpuid
        rdtsc
        done
#endif

sequence "rdmsr, rdpmc, control registers and ports", 8, 0, 0, 0, KERNEL
        mov $MSR_APIC_BASE, %ecx
        rdmsr
        xor %ecx, %ecx
        rdpmc
        mov %cr0, AX
        mov AX, %cr0
        in $0x80, %al
        out %al, $0x80
        done

sequence "sti, cli and a load of SS, which end blocks", 7, 0, 0, 0, KERNEL
        sti
        nop
        cli
        mov %ss, %eax
        mov %eax, %ss
        nop
        nop
        done
