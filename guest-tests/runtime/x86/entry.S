/* The ways into and out of 32-bit C: boot, traps and user mode. */
#include "runtime/x86/asm.h"

#define TSS_ESP0 4

        .text
FUNCTION(_start)
        mov $x86_kernel_stack + STACK_SIZE, %esp
        xor %ebp, %ebp                  /* ends every backtrace */
        push %ebx
        push %eax
        call x86_start
        ud2
END(_start)

/* Both modes keep USER_DS in the data segment registers, so there are none to save. */
FUNCTION(x86_trap_entry)
        pusha
        xor %ebp, %ebp
        cld
        push %esp
        call x86_trap
        add $4, %esp
        popa
        add $8, %esp
        iret
END(x86_trap_entry)

/* Traps from user mode use the kernel stack below the registers saved here. */
FUNCTION(run_in_user_mode)
        push %ebp
        mov %esp, %ebp
        push %ebx
        push %esi
        push %edi
        pushf
        mov %esp, x86_tss + TSS_ESP0
        mov 12(%ebp), %eax
        mov %eax, x86_user_stack + STACK_SIZE - 4
        mov 8(%ebp), %eax
        push $USER_DS
        push $x86_user_stack + STACK_SIZE - 4
        push $EFLAGS_FIXED | EFLAGS_IF
        push $USER_CS
        push $x86_user_entry
        xor %ebp, %ebp
        iret
LABEL(x86_leave_user_mode)
        mov x86_tss + TSS_ESP0, %esp
        popf
        pop %edi
        pop %esi
        pop %ebx
        pop %ebp
        ret
END(run_in_user_mode)
