/* Called just after a function has set up its frame. GCC expects every register to be kept. */
#include "runtime/x86/asm.h"

        .text
FUNCTION(mcount)
        push %rbp
        mov %rsp, %rbp
        .irp name, rax, rcx, rdx, rsi, rdi, r8, r9, r10, r11
        push %\name
        .endr
        mov (%rbp), %rdi
        mov 8(%rdi), %rdi
        mov 8(%rbp), %rsi
        call arcs_record
        .irp name, r11, r10, r9, r8, rdi, rsi, rdx, rcx, rax
        pop %\name
        .endr
        pop %rbp
        ret
END(mcount)
