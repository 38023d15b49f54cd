/* The ways into and out of 64-bit C: boot, traps and user mode. The rest of this back end is the
 * 32-bit one's. */
#include "runtime/x86/asm.h"

#define TSS_RSP0 4
#define CPUID_LONG_MODE 29
#define LARGE_PAGE_SIZE 0x200000
#define NO_LONG_MODE_STATUS 2

/* Multiboot starts a guest in 32-bit mode. */
        .text
        .code32
FUNCTION(_start)
        mov %eax, %edi
        mov %ebx, %esi
        mov $0x80000001, %eax
        cpuid
        bt $CPUID_LONG_MODE, %edx
        jnc 2f

        mov $CR4_PAE, %eax
        mov %eax, %cr4
        mov $boot_root, %eax
        mov %eax, %cr3
        mov $MSR_EFER, %ecx
        mov $EFER_LME, %eax
        xor %edx, %edx
        wrmsr
        mov %cr0, %eax
        or $CR0_PG, %eax
        mov %eax, %cr0
        lgdt boot_gdtr
        ljmp $KERNEL_CS, $1f

2:      mov $no_long_mode, %esi
        mov $no_long_mode_end - no_long_mode, %ecx
        mov $PORT_UART, %edx
        rep outsb
        mov $NO_LONG_MODE_STATUS, %eax
        out %eax, $PORT_EXIT
        hlt

        .code64
1:      mov $x86_kernel_stack + STACK_SIZE, %esp
        mov %esi, %esi
        xor %ebp, %ebp                  /* ends every backtrace */
        call x86_start
        ud2
END(_start)

/* The processor has aligned the stack, and 7 slots and these 16 leave it one short. */
        .cfi_sections .eh_frame
FUNCTION(x86_trap_entry)
        .irp name, rax, rcx, rdx, rbx, rsp, rbp, rsi, rdi, r8, r9, r10, r11, r12, r13, r14, r15
        push %\name
        .endr
        xor %ebp, %ebp
        cld
        mov %rsp, %rdi
        push %rdi
        /* This leads a debugger's backtrace on into the interrupted code. */
        .cfi_startproc simple
        .cfi_signal_frame
        .cfi_def_cfa %rsp, 8
        .set slot, 0
        .irp name, r15, r14, r13, r12, r11, r10, r9, r8, rdi, rsi, rbp, rsp, rbx, rdx, rcx, rax
        .cfi_offset %\name, slot
        .set slot, slot + 8
        .endr
        .cfi_offset %rip, slot + 16
        .cfi_offset %rsp, slot + 40
        call x86_trap
        pop %rdi
        .cfi_endproc
        .irp name, r15, r14, r13, r12, r11, r10, r9, r8, rdi, rsi, rbp, rbx, rbx, rdx, rcx, rax
        pop %\name
        .endr
        add $16, %rsp
        iretq
END(x86_trap_entry)

/* Traps from user mode use the kernel stack below the registers saved here. */
FUNCTION(run_in_user_mode)
        push %rbp
        mov %rsp, %rbp
        .irp name, rbx, r12, r13, r14, r15
        push %\name
        .endr
        pushf
        mov %rsp, x86_tss + TSS_RSP0
        mov %rdi, %rax
        mov %rsi, %rdi
        push $USER_DS
        push $x86_user_stack + STACK_SIZE
        push $EFLAGS_FIXED | EFLAGS_IF
        push $USER_CS
        push $x86_user_entry
        xor %ebp, %ebp
        iretq
LABEL(x86_leave_user_mode)
        mov $KERNEL_DS, %ecx            /* the trap has left a null selector */
        mov %ecx, %ss
        mov x86_tss + TSS_RSP0, %rsp
        popf
        .irp name, r15, r14, r13, r12, rbx, rbp
        pop %\name
        .endr
        ret
END(run_in_user_mode)

        .section .rodata
no_long_mode:
        .ascii "Bail out! this guest needs a processor with long mode\n"
no_long_mode_end:

/* The first 4 GiB map to themselves, in large pages. */
        .data
        .balign PAGE_SIZE
boot_root:
        .quad boot_gibibytes + PAGE_OPEN
        .balign PAGE_SIZE
boot_gibibytes:
        .irp index, 0, 1, 2, 3
        .quad boot_pages + \index * PAGE_SIZE + PAGE_OPEN
        .endr
        .balign PAGE_SIZE
boot_pages:
        .set address, 0
        .rept 4 * 512
        .quad address + PAGE_LARGE + PAGE_OPEN
        .set address, address + LARGE_PAGE_SIZE
        .endr

boot_gdt:
        .quad 0, 0x00AF9B000000FFFF
boot_gdtr:
        .word . - boot_gdt - 1
        .long boot_gdt
