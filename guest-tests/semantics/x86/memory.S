/* Sequences of data references. */
#include "semantics/x86/macros.inc"

/* One instruction that makes `references`, with ESI and EDI pointing at memory. */
.macro single references, instruction:vararg
sequence "\instruction", 3, 0, 0, \references
        mov $scratch, %esi
        mov $scratch + 1024, %edi
        \instruction
        done
.endm

        .text
        single 1, mov (%esi), %eax
        single 1, mov %al, (%esi)
        single 1, mov scratch, %eax
        single 1, mov %eax, scratch
        single 1, movl $1, (%esi)
        single 1, movzwl 1(%esi), %eax
        single 1, mov 4094(%esi), %eax
        single 1, mov %eax, 4094(%esi)
        single 1, add (%esi), %eax
        single 2, add %eax, (%esi)
        single 1, cmp %eax, (%esi)
        single 1, cmpl $1, (%esi)
        single 1, testb $1, (%esi)
        single 1, test %eax, (%esi)
        single 2, incl (%esi)
        single 2, negl (%esi)
        single 2, notl (%esi)
        single 2, shll $3, (%esi)
        single 2, rorl (%esi)
        single 2, shld $3, %eax, (%esi)
        single 1, mull (%esi)
        single 1, imul $3, (%esi), %eax
        single 1, btl $3, (%esi)
        single 2, btsl $3, (%esi)
        single 1, bsf (%esi), %eax
        single 2, xchg %eax, (%esi)
        single 2, xadd %eax, (%esi)
        single 2, lock orl $1, (%esi)
        single 2, cmpxchg %ecx, (%esi)
        single 2, cmpxchg8b (%esi)
        single 1, sete (%esi)
        single 1, cmove (%esi), %eax
        single 1, cmovne (%esi), %eax
        single 0, lea (%esi), %eax
        single 0, nopl (%esi)
        single 0, prefetchnta (%esi)
        single 1, mov %ds, (%esi)
        single 1, sgdt (%esi)
        single 1, stmxcsr (%esi)
        single 1, fnstcw (%esi)
        single 1, fxsave (%esi)
        single 1, movups (%esi), %xmm0
        single 1, movaps %xmm0, (%esi)
        single 1, movss %xmm0, (%esi)
        single 1, movlps %xmm0, (%esi)
        single 1, movntps %xmm0, (%esi)
        single 1, xorps (%esi), %xmm0
        single 2, movsl
        single 2, cmpsb
        single 1, stosw
        single 1, lodsl
        single 1, scasb

sequence "xlat", 2, 0, 0, 1
        mov $scratch, %ebx
        xlat
        done

sequence "x87 operands of every width", 6, 0, 0, 6
        flds scratch
        fstpl scratch
        fldt scratch
        fstpt scratch
        fildll scratch
        fistps scratch
        done

sequence "MMX operands", 4, 0, 0, 3
        movq scratch, %mm0
        paddb scratch, %mm0
        movd %mm0, scratch
        emms
        done

sequence "push and pop of registers and immediates", 6, 0, 0, 6
        push AX
        push $1
        pushw $2
        pop %ax
        pop AX
        pop CX
        done

sequence "push and pop of memory", 2, 0, 0, 4
        BY_WORD_SIZE(pushl, pushq) scratch
        BY_WORD_SIZE(popl, popq) scratch
        done

sequence "pushf and popf", 2, 0, 0, 2
        pushf
        popf
        done

sequence "a segment load does not count its descriptor", 4, 0, 0, 2
        push %fs
        pop %fs
        mov %gs, %eax
        mov %eax, %gs
        done

#ifndef __x86_64__
sequence "pusha", 2, 0, 0, 8
        pusha
        add $32, SP
        done

sequence "popa, which skips the slot of ESP", 2, 0, 0, 7
        sub $32, SP
        popa
        done
#endif

sequence "enter and leave", 2, 0, 0, 2
        enter $16, $0
        leave
        done

/* It pushes EBP, copies 2 frame pointers and pushes the new one. */
sequence "enter with a nesting level", 3, 0, 0, (1+2*2+1)+1
        mov SP, BP
        enter $16, $3
        leave
        done

sequence "a device's register is memory like any other", 5, 0, 0, 2, KERNEL
        mov $APIC_BASE, %edx
        mov APIC_TPR(DX), %eax
        nop
        mov %eax, APIC_TPR(DX)
        nop
        done
