/* Functions in every shape that the unwinder has to know, and a caller that runs them all. */
#include "runtime/x86/asm.h"

.macro prologue
        push %ebp
        mov %esp, %ebp
.endm

        .text
plain:  prologue
        pop %ebp
        ret

with_locals:
        prologue
        push %ebx
        sub $0x208, %esp
        movl $plain + 1, (%esp)         /* looks like a return address */
        call plain
        add $0x208, %esp
        pop %ebx
        pop %ebp
        ret

with_leave:
        push %ebp
        mov $0x55, %eax                 /* GCC schedules other work in here */
        .byte 0x8B, 0xEC                /* mov %esp, %ebp, in its other encoding */
        sub $8, %esp
        leave
        mov $0xC3, %cl
        rep ret

with_enter:
        enter $16, $0
        call plain
        leave
        ret

realigning:
        prologue
        push %esi
        and $-64, %esp
        mov $32, %eax
        sub %eax, %esp
        lea -4(%ebp), %esp
        pop %esi
        pop %ebp
        ret

popping_its_argument:
        prologue
        mov %ebp, %esp
        pop %ebp
        ret $4

tail_calling:
        prologue
        pop %ebp
        inc %eax
        jmp with_locals

tail_calling_through_register:
        prologue
        mov $plain, %eax
        pop %ebp
        inc %ecx
        jmp *%eax

tail_calling_through_argument:
        mov 4(%esp), %eax
        test %eax, %eax
        jz 1f
        jmp *%eax
1:      ud2

tail_calling_through_memory:
        jmp *cases + 8

shrink_wrapped:
        test %eax, %eax
        jz 1f
        prologue
        call plain
        pop %ebp
1:      xor %eax, %eax
        ret

frameless:
        push %ebp
        push %ebx
        pushf
        pushw $1
        pushw $2
        sub $12, %esp
        mov $3, %ebp
1:      lea 1(%ebp), %ebx
        dec %ebp
        jnz 1b
        lea 16(%esp), %esp
        popf
        pop %ebx
        pop %ebp
        ret

/* The way out is the taken side of a branch. */
frameless_loop:
        mov $3, %ecx
1:      dec %ecx
        jz 2f
        jmp 1b
2:      ret

frameless_switch:
        cmp $1, %eax
        ja case_1
        jmp *cases(, %eax, 4)
case_0: inc %eax
case_1: ret

frameless_long:
        .rept 200
        add $0x5DC3C955, %eax
        .endr
        ret

/* Operands whose bytes spell prologues and returns, in each length of encoding. */
odd_encodings:
        push %esi
        mov $scratch - 0xC3, %esi
        testb $0xC3, 0xC3(%esi)
        testl $0xC3C3C3C3, 0xC3(%esi)
        testw $0xC3C3, %ax
        notl 0xC3(%esi)
        movw $0xC35D, 0xC3(%esi)
        mov scratch, %al
        imul $-0x3D, %ebx, %eax
        shld $0xC3, %eax, %edx
        bt $0xC3, %ebx
        lock incl scratch(, %eiz, 2)
        mov $0xC3, %ah                  /* not ESP */
        mov %ah, %ch                    /* nor EBP */
        movaps %xmm5, %xmm4
        shufps $0xC3, %xmm3, %xmm0
        pop %esi
        ret

/* The callee would never return, and the next function is not the rest of this one. */
ending_in_a_call:
        prologue
        test %eax, %eax
        jz 1f
        jmp 2f
1:      call plain
        ret
2:      test %eax, %eax
        jnz 3f
        call plain
        prologue
3:      pop %ebp
        ret

FUNCTION(all_shapes)
        prologue
        call plain
        call with_locals
        call with_leave
        call with_enter
        call realigning
        push $0
        call popping_its_argument
        call tail_calling
        call tail_calling_through_register
        push $with_leave
        call tail_calling_through_argument
        add $4, %esp
        call tail_calling_through_memory
        mov $1, %eax
        call shrink_wrapped
        call shrink_wrapped
        call frameless
        call frameless_loop
        call frameless_switch           /* case 0 */
        call frameless_switch           /* case 1 */
        call frameless_long
        call odd_encodings
        mov $1, %eax
        call ending_in_a_call
        pop %ebp
        ret
END(all_shapes)

        .data
        .balign 4
cases:  .long case_0, case_1, frameless
scratch:
        .long 0
