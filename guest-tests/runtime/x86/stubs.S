/* The Multiboot header, the stubs and the stacks, for both word sizes. */
#include "runtime/x86/asm.h"

#define MULTIBOOT_HEADER_MAGIC 0x1BADB002

        .section .multiboot, "a"
        .balign 4
        .long MULTIBOOT_HEADER_MAGIC, 0, -MULTIBOOT_HEADER_MAGIC

        .text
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

/* The semantics suite counts on these two being all that user mode runs besides the function. */
FUNCTION(x86_user_entry)
        call *AX
        int $VECTOR_LEAVE_USER_MODE
        ud2
END(x86_user_entry)

FUNCTION(system_call)
        mov ARGUMENT, AX
        int $VECTOR_SYSTEM_CALL
        ret
END(system_call)

        .bss
        .balign 16
LABEL(x86_kernel_stack)
        .skip STACK_SIZE
LABEL(x86_user_stack)
        .skip STACK_SIZE
