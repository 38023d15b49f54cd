/* The way from real mode to C, for a CPU that another has started. */
#include "runtime/x86/asm.h"

#define CR0_PE 1

/* This part is copied below 1 MiB. */
        .section .rodata
        .code16
LABEL(x86_trampoline)
        lgdtl %cs:gdtr - x86_trampoline
        mov %cr0, %eax
        or $CR0_PE, %eax
        mov %eax, %cr0
        ljmpl $KERNEL_CS, $x86_cpu_start
gdtr:   .word gdt_end - gdt - 1
        .long gdt
LABEL(x86_trampoline_end)

        .balign 8
gdt:    .quad 0, 0x00CF9B000000FFFF, 0x00CF93000000FFFF
gdt_end:

        .text
        .code32
FUNCTION(x86_cpu_start)
        mov $KERNEL_DS, %eax
        mov %eax, %ss
        mov %eax, %ds
        mov %eax, %es
        lgdt x86_cpu_gdt
#ifdef __x86_64__
        mov $CR4_PAE, %eax
        mov %eax, %cr4
        mov x86_cpu_cr3, %eax
        mov %eax, %cr3
        mov $MSR_EFER, %ecx
        mov $EFER_LME, %eax
        xor %edx, %edx
        wrmsr
        mov %cr0, %eax
        or $CR0_PG, %eax
        mov %eax, %cr0
        ljmp $KERNEL_CS, $1f
        .code64
#endif
1:      lidt x86_cpu_idt
        mov x86_cpu_stack, SP
        xor %ebp, %ebp                  /* ends every backtrace */
        call x86_cpu_main
        ud2
END(x86_cpu_start)
