/* Sequences that only 64-bit code can run. */
#include "semantics/x86/macros.inc"

        .text
sequence "REX prefixes and 64-bit immediates make one instruction each", 5
        movabs $0x1122334455667788, %r11
        inc %r11
        mov %r11b, %sil
        movslq %r11d, %rax
        .byte 0x66, 0x41, 0xB8, 0x34, 0x12              /* mov $0x1234, %r8w */
        done

sequence "operands relative to RIP", 4, 0, 0, 1+2+1
        mov scratch(%rip), %r8
        addq $1, scratch(%rip)
        lea scratch(%rip), %r13
        imul $1000, (%r13), %r9
        done

sequence "64-bit absolute addresses", 2, 0, 0, 2
        movabs scratch, %rax
        movabs %rax, scratch
        done

sequence "movsxd, cmpxchg16b and the upper XMM registers", 4, 0, 0, 1+2+1
        mov $scratch, %r12d
        movslq (%r12), %rax
        lock cmpxchg16b (%r12)
        movdqa (%r12), %xmm12
        done

sequence "operands of SSE2, SSE3 and SSSE3", 6, 0, 0, 6
        movsd scratch, %xmm0
        cmpltsd scratch, %xmm0
        lddqu scratch, %xmm1
        pshufb scratch, %xmm1
        palignr $3, scratch, %xmm1
        movnti %rax, scratch
        done

sequence "pause, fences and endbr64", 4
        pause
        lfence
        mfence
        endbr64
        done

sequence "rep movsq and rep stosq", 6, 0, 0, 2*5+3
        mov $scratch, %esi
        mov $scratch + 512, %edi
        mov $5, %ecx
        rep movsq
        mov $3, %ecx
        rep stosq
        done

sequence "rep with 32-bit addresses counts in ECX", 3, 0, 0, 3
        mov $scratch, %esi
        movabs $0x100000003, %rcx
        .byte 0x67
        rep lodsb
        done

sequence "jrcxz and jecxz to the next instruction", 5, 3, 2
        movabs $0x100000000, %rcx
        jrcxz 1f
1:      jecxz 2f
2:      xor %ecx, %ecx
        jrcxz 3f
3:      done

sequence "a call and a jump through the upper registers", 5, 3, 3, 2
        mov $2f, %r9d
        call *%r9
        mov $1f, %r10d
        jmp *%r10
1:      done
2:      ret

sequence "iretq within a ring", 9, 1, 1, 5+5
        mov %rsp, %rax
        mov %ss, %edx
        push %rdx
        push %rax
        pushf
        mov %cs, %edx
        push %rdx
        push $1f
        iretq
1:      done

sequence "lretq", 4, 1, 1, 2+2
        mov %cs, %edx
        push %rdx
        push $1f
        lretq
1:      done

/* In 32-bit code, 0x40 is an instruction and not a prefix. */
sequence "a far call into compatibility mode", 3+3+1, 2, 2, 2+(1+2)+2, USER
        movl $1f, scratch
        movw $USER_CS_32, scratch + 4
        lcalll *scratch
        done
        .code32
1:      inc %eax
        inc %eax
        nop
        lret
        .code64

/* The handler is just sysretq. */
sequence "syscall and sysret are taken branches, and no exception", 3, 1, 1, 0, USER
        nop
        syscall
        nop
        done_after 0, 1, 1, 1, 1, 0

sequence "swapgs and CR8", 4, 0, 0, 0, KERNEL
        swapgs
        swapgs
        mov %cr8, %rax
        mov %rax, %cr8
        done

sequence "instructions that 64-bit code lacks", 4
        faulting .byte 0x60                             /* pusha */
        faulting .byte 0xCE                             /* into */
        faulting .byte 0x06                             /* push %es */
        faulting .byte 0x37                             /* aaa */
        done_after 4, 4, SKIP_FAULT

sequence "an address that is not canonical", 2+2+1, 0, 0, 2
        mov scratch, %eax
        movabs $0x800000000000, %rdx
        faulting mov (%rdx), %eax
        faulting mov %eax, (%rdx)
        mov %eax, scratch
        done_after 2, 2, SKIP_FAULT_WITH_CODE
