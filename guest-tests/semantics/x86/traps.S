/* Sequences that trap. An instruction that faults does not retire, and makes no reference. */
#include "semantics/x86/macros.inc"

        .text
sequence "ud2 in the middle of a block", 2+1+2, 0, 0, 2
        mov scratch, %eax
        nop
        faulting ud2
        nop
        mov %eax, scratch
        done_after 1, 1, SKIP_FAULT

sequence "a fault on the first instruction of a block", 2, 1, 1
        mov $2, %edi
        jmp 1f
1:      ud2
        done_after 1, 1, SKIP_FAULT

sequence "three faults in a row", 1
        mov $2, %edi
        ud2
        ud2
        ud2
        done_after 3, 3, SKIP_FAULT

sequence "a division by zero in the middle of a block", 3+1+3, 0, 0, 2+2
        push AX
        pop AX
        xor %ecx, %ecx
        faulting div %ecx
        push AX
        pop AX
        nop
        done_after 1, 1, SKIP_FAULT

sequence "a division that loads its operand and then faults", 1+1+1, 0, 0, 1
        movl $0, scratch
        faulting idivl scratch
        nop
        done_after 1, 1, SKIP_FAULT

/* Divides by 2, 1, 0, 2, 1, 0: six turns, of which two lose their div. */
sequence "a block that faults in only some of its runs", 2+2*(1+3*5+2)-2, 2*(3+1), 2*2+1
        mov $2, %edi
        mov $2, %ebx
1:      mov $2, %ecx
2:      xor %edx, %edx
        div %ecx
        nop
        dec %ecx
        jns 2b
        dec %ebx
        jnz 1b
        done_after 2, 2, SKIP_FAULT

#ifndef __x86_64__
sequence "bound, within its limits and outside", 3+1+1+1, 0, 0, 2+1
        movl $0, scratch
        movl $9, scratch + 4
        mov $9, %eax
        bound %eax, scratch
        inc %eax
        faulting bound %eax, scratch
        done_after 1, 1, SKIP_FAULT
#endif

sequence "a bad selector in the middle of a block", 1+1+1
        mov $0xFFF8, %eax
        faulting mov %eax, %fs
        nop
        done_after 1, 1, SKIP_FAULT_WITH_CODE

#ifndef __x86_64__
sequence "a far jump that faults is not a branch", 1
        faulting ljmp $0xFFF8, $0
        done_after 1, 1, SKIP_FAULT_WITH_CODE
#endif

sequence "x87 code while CR0.TS is set", 3+1+1, 0, 0, 0, KERNEL
        mov %cr0, AX
        or $CR0_TS, %eax
        mov AX, %cr0
        faulting flds scratch
        clts
        done_after 1, 1, SKIP_FAULT

sequence "rdpmc of a counter that does not exist", 1+1+1, 0, 0, 0, KERNEL
        mov $18, %ecx
        faulting rdpmc
        nop
        done_after 1, 1, SKIP_FAULT_WITH_CODE

sequence "privileged instructions", 1+8, 0, 0, 0, USER
        xor %ecx, %ecx
        faulting cli
        faulting hlt
        faulting rdmsr
        faulting wrmsr
        faulting rdpmc
        faulting mov %cr0, AX
        faulting in $0x80, %al
        faulting lidt scratch
        done_after 8, 8, SKIP_FAULT_WITH_CODE

sequence "a rep that faults does not retire", 3+1, 0, 0, 0, USER
        mov $0x80, %edx
        mov $scratch, %esi
        mov $5, %ecx
        faulting rep outsb
        done_after 1, 1, SKIP_FAULT_WITH_CODE

sequence "int retires, as a taken branch", 3, 1, 1
        nop
        int $VECTOR_RETURN
        nop
        done_after 1, 1, RETURN_AT_ONCE

sequence "int3 does too", 2, 2, 2
        int3
        .byte 0xCD, 3
        done_after 2, 2, RETURN_AT_ONCE

#ifndef __x86_64__
sequence "into retires whether it traps or not, and is no branch", 5
        mov $0x7FFFFFFF, %eax
        inc %eax
        into
        inc %eax
        into
        done_after 1, 1, RETURN_AT_ONCE
#endif

sequence "int in a loop", 1+10*3, 10*2, 10+9
        mov $10, %ecx
1:      int $VECTOR_RETURN
        dec %ecx
        jnz 1b
        done_after 10, 10, RETURN_AT_ONCE

sequence "int through a closed gate faults, and does not retire", 1, 0, 0, 0, USER
        faulting int $VECTOR_CLOSED
        done_after 1, 1, SKIP_FAULT_WITH_CODE

/* The handler is sti and sysexit. AMD's chips have neither call in long mode. */
#ifndef __x86_64__
sequence "sysenter and sysexit are taken branches, and no exception", 3, 1, 1, 0, USER
        mov SP, CX
        mov $1f, %edx
        sysenter
1:      done_after 0, 1, 2, 1, 1, 0
#endif

/* Each instruction that starts with TF set traps: the nop, the jmp and the second popf. */
sequence "single steps", 7, 1, 1, 1+1+2+1+1
        pushf
        pushf
        orl $EFLAGS_TF, (SP)
        popf
        nop
        jmp 1f
1:      popf
        done_after 3, 3, RETURN_AT_ONCE
