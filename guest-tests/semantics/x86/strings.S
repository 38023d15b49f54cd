/* Sequences of repeated string instructions: one instruction each, and no branch. */
#include "semantics/x86/macros.inc"

/* `references` is for one iteration. ESI and EDI point at equal bytes, and EAX equals them. */
.macro repeated count, references, source, instruction:vararg
sequence "\instruction with a count of \count", 6, 0, 0, \count*\references
        mov $\source, %esi
        mov $zeros, %edi
        mov $\count, %ecx
        xor %eax, %eax
        \instruction
        nop
        done
.endm

        .text
        .irp count, 0, 1, 37
        .irp size, b, w, l
        repeated \count, 2, zeros, rep movs\size
        repeated \count, 1, zeros, rep stos\size
        repeated \count, 1, zeros, rep lods\size
        repeated \count, 2, zeros, repe cmps\size
        repeated \count, 2, ones, repne cmps\size
        repeated \count, 1, zeros, repe scas\size
        .endr
        .endr

        .irp count, 0, 1, 37
sequence "repne scasb with a count of \count", 4, 0, 0, \count
        mov $ones, %edi
        mov $\count, %ecx
        xor %eax, %eax
        repne scasb
        done

sequence "rep insb and rep outsb with a count of \count", 7, 0, 0, 2*\count, KERNEL
        mov $0x80, %edx
        mov $scratch, %edi
        mov $\count, %ecx
        rep insb
        mov $scratch, %esi
        mov $\count, %ecx
        rep outsb
        done
        .endr

/* The first 1 is the `at`th byte, and the count is 10. */
        .irp at, 1, 4, 10
sequence "repe cmpsb ends at a difference in byte \at", 4, 0, 0, 2*\at
        mov $ones + 1 - \at, %esi
        mov $zeros, %edi
        mov $10, %ecx
        repe cmpsb
        done

sequence "repne cmpsb ends at a match in byte \at", 4, 0, 0, 2*\at
        mov $ones + 1 - \at, %esi
        mov $ones, %edi
        mov $10, %ecx
        repne cmpsb
        done

sequence "repe scasb ends at a difference in byte \at", 4, 0, 0, \at
        mov $ones + 1 - \at, %edi
        mov $10, %ecx
        mov $0, %al
        repe scasb
        done

sequence "repne scasb ends at a match in byte \at", 4, 0, 0, \at
        mov $ones + 1 - \at, %edi
        mov $10, %ecx
        mov $1, %al
        repne scasb
        done
        .endr

sequence "repne scasb with no limit, as in strlen", 4, 0, 0, 6
        mov $ones - 5, %edi
        mov $-1, %ecx
        mov $1, %al
        repne scasb
        done

sequence "rep movsl downward and across a page", 6, 0, 0, 2*20
        mov $scratch + 4096 + 40, %esi
        mov $scratch + 4096 + 42, %edi
        mov $20, %ecx
        std
        rep movsl
        cld
        done

sequence "two reps in a row, the second with nothing left to do", 4, 0, 0, 5
        mov $scratch, %edi
        mov $5, %ecx
        rep stosb
        rep stosb
        done

sequence "a rep that is the target of a branch", 3+4*4, 4, 3, 4*3
        mov $scratch, %edi
        mov $4, %edx
        mov $3, %ecx
1:      rep stosb
        mov $3, %ecx
        dec %edx
        jnz 1b
        done

/* 3, 2 and 1 iterations. */
sequence "a rep whose count changes from turn to turn", 3+3*4, 3, 2, 3+2+1
        mov $scratch, %edi
        mov $3, %ecx
        mov %ecx, %edx
1:      rep stosb
        dec %edx
        mov %edx, %ecx
        jnz 1b
        done

#ifndef __x86_64__
sequence "rep with 16-bit addresses counts in CX", 3, 0, 0, 3
        xor %esi, %esi
        mov $0x10003, %ecx
        .byte 0x67
        rep lodsb
        done
#endif

sequence "rep ret is just a return", 2, 2, 2, 2
        call 1f
        done
1:      rep ret

        .data
zeros:  .fill 256, 1, 0
ones:   .fill 256, 1, 1
