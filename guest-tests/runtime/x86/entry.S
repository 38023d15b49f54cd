/* The ways into and out of C: boot, traps and user mode. */
#include "runtime/x86/asm.h"

#define MULTIBOOT_HEADER_MAGIC 0x1BADB002
#define TSS_ESP0 4

        .section .multiboot, "a"
        .balign 4
        .long MULTIBOOT_HEADER_MAGIC, 0, -MULTIBOOT_HEADER_MAGIC

        .text
FUNCTION(_start)
        mov $x86_kernel_stack + STACK_SIZE, %esp
        xor %ebp, %ebp                  /* ends every backtrace */
        push %ebx
        push %eax
        call x86_start
        ud2
END(_start)

/* One stub for each vector. Those for which the processor pushes no error code push a 0. */
        .balign TRAP_STUB_SIZE
FUNCTION(x86_trap_stubs)
        .set vector, 0
        .rept VECTOR_COUNT
        .balign TRAP_STUB_SIZE
        .if !(vector == 8 || (vector >= 10 && vector <= 14) || vector == 17)
        push $0
        .endif
        push $vector
        jmp x86_trap_entry
        .set vector, vector + 1
        .endr
END(x86_trap_stubs)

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

/* The semantics suite counts on these two being all that user mode runs besides the function. */
FUNCTION(x86_user_entry)
        call *%eax
        int $VECTOR_LEAVE_USER_MODE
        ud2
END(x86_user_entry)

FUNCTION(system_call)
        mov 4(%esp), %eax
        int $VECTOR_SYSTEM_CALL
        ret
END(system_call)

        .bss
        .balign 16
LABEL(x86_kernel_stack)
        .skip STACK_SIZE
LABEL(x86_user_stack)
        .skip STACK_SIZE
