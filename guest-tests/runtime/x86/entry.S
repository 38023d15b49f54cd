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
        .cfi_sections .eh_frame
FUNCTION(x86_trap_entry)
        pusha
        xor %ebp, %ebp
        cld
        push %esp
        /* This leads a debugger's backtrace on into the interrupted code. The CFA is just above the
         * saved EFLAGS. That is the old ESP, unless the saved CS is user mode's: then it holds it. */
        .cfi_startproc simple
        .cfi_signal_frame
        .cfi_def_cfa %esp, 56
        .cfi_offset %eip, -12
        .set slot, -24
        .irp name, eax, ecx, edx, ebx, esp, ebp, esi, edi
        .ifnc \name, esp
        .cfi_offset %\name, slot
        .endif
        .set slot, slot - 4
        .endr
        /* DW_CFA_val_expression for ESP: dup, lit8, minus, deref, lit3, and, lit0, eq, bra +1, deref */
        .cfi_escape 0x16, 4, 12, 0x12, 0x38, 0x1c, 0x06, 0x33, 0x1a, 0x30, 0x29, 0x28, 1, 0, 0x06
        call x86_trap
        add $4, %esp
        .cfi_endproc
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
