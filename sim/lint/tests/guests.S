/* Small P6 guests, right and wrong. Each GUEST is the entry point of an ELF file of its own.
 * The handlers save nothing, so the code that they interrupt keeps to EBX. */
#include "runtime/x86/asm.h"

#define COUNT (P6_INST_RETIRED | EVNTSEL_OS)
#define SAMPLE (COUNT | EVNTSEL_INT | EVNTSEL_EN)

.macro GUEST name
    .globl \name
    .type \name, @function
\name:
.endm

/* Four instructions. */
.macro write_msr number, value
    mov $\number, %ecx
    mov $\value, %eax
    xor %edx, %edx
    wrmsr
.endm

.macro read_counter index
    mov $\index, %ecx
    rdpmc
.endm

/* Two instructions a turn. */
.macro work turns
    mov $\turns, %ebx
1:  dec %ebx
    jnz 1b
.endm

.macro exit
    xor %eax, %eax
    out %al, $PORT_EXIT
.endm

.macro prepare lvtpc=VECTOR_OVERFLOW, handler=reload_and_acknowledge
    mov $stack_top, %esp
    mov $\handler, %eax
    call install_handler
    movl $(APIC_SOFTWARE_ENABLE | VECTOR_SPURIOUS), APIC_BASE + APIC_SPURIOUS
    movl $\lvtpc, APIC_BASE + APIC_LVTPC
.endm

.macro sample period, select=SAMPLE
    movl $-\period, reload
    write_msr MSR_PERFCTR0, -\period
    write_msr MSR_EVNTSEL0, \select
.endm

    .text

/* Wrong. */

GUEST enable_left_clear
    write_msr MSR_PERFCTR0, -100
    write_msr MSR_EVNTSEL0, (COUNT | EVNTSEL_INT)
    work 1000
    read_counter 0
    out %al, $PORT_EXIT

GUEST enable_in_the_wrong_select
    write_msr MSR_EVNTSEL1, (COUNT | EVNTSEL_EN)
    work 1000
    read_counter 1
    exit

GUEST no_level
    prepare
    sample 100, (P6_INST_RETIRED | EVNTSEL_INT | EVNTSEL_EN)
    sti
    work 1000
    write_msr MSR_EVNTSEL0, 0
    exit

GUEST unknown_event
    write_msr MSR_EVNTSEL0, (COUNT | EVNTSEL_EN)
    write_msr MSR_EVNTSEL0, (0x3C | EVNTSEL_OS | EVNTSEL_EN)
    exit

GUEST reserved_bits
    mov $3, %ebx
1:  write_msr MSR_EVNTSEL0, (COUNT | EVNTSEL_EN | 1 << 21)
    dec %ebx
    jnz 1b
    exit

GUEST masked_lvtpc
    prepare (VECTOR_OVERFLOW | LVT_MASKED)
    sample 100
    sti
    work 1000
    exit

GUEST interrupts_left_off
    prepare
    sample 100
    work 1000
    write_msr MSR_EVNTSEL0, 0
    exit

GUEST no_eoi
    prepare handler=reload_only
    sample 100
    sti
    work 1000
    exit

GUEST halts_with_interrupts_off
    prepare
    sample 10
    work 10
    hlt

GUEST overflows_twice_with_interrupts_off
    prepare
    sample 100
    work 60
    write_msr MSR_PERFCTR0, -100
    work 60
    sti
    work 10
    exit

/* After the reload come two instructions, the second of which is the iret. */
GUEST period_1
    prepare
    sti
    sample 1
    work 1000
    exit

GUEST period_2
    prepare
    sti
    sample 2
    work 1000
    exit

GUEST nmi_period_1
    prepare LVT_NMI
    sample 1
    work 1000
    exit

GUEST user_period_1
    prepare
    sample 1
    mov %esp, tss + 4
    mov $TSS_SELECTOR, %eax
    ltr %ax
    mov $USER_DS, %eax
    mov %eax, %ds
    push %eax
    push $0
    push $(EFLAGS_FIXED | EFLAGS_IF)
    push $USER_CS
    push $1f
    iret
1:  jmp 1b

/* Right. */

GUEST period_3
    prepare
    sti
    sample 3
    work 1000
    exit

/* Every interrupt comes at the same PC: the guest gets 100 instructions of each period. */
GUEST period_in_step_with_the_loop
    prepare
    sti
    sample 102
    work 10000
    write_msr MSR_EVNTSEL0, 0
    exit

GUEST overflows_in_a_critical_section
    prepare
    sample 100
    mov $100, %esi
2:  call critical_section
    dec %esi
    jnz 2b
    exit

GUEST programs_then_enables_then_stops
    write_msr MSR_EVNTSEL1, (P6_BR_INST_RETIRED | EVNTSEL_OS)
    write_msr MSR_EVNTSEL0, COUNT
    read_counter 0
    work 1000
    write_msr MSR_EVNTSEL0, (COUNT | EVNTSEL_EN)
    work 1000
    write_msr MSR_EVNTSEL1, P6_BR_INST_RETIRED
    write_msr MSR_EVNTSEL0, COUNT
    read_counter 0
    read_counter 1
    exit

/* As Linux does: the enable bit alone in select 0, and an event that counts nothing to stop. */
GUEST uses_counter_1_alone
    write_msr MSR_EVNTSEL1, (COUNT | EVNTSEL_EN)
    write_msr MSR_EVNTSEL0, EVNTSEL_EN
    work 1000
    write_msr MSR_EVNTSEL0, 0
    write_msr MSR_EVNTSEL1, 0x2E
    read_counter 1
    write_msr MSR_EVNTSEL0, EVNTSEL_EN
    exit

GUEST two_counters_overflow_together
    prepare handler=reload_both
    write_msr MSR_PERFCTR1, -100
    write_msr MSR_EVNTSEL1, (COUNT | EVNTSEL_INT)
    sti
    sample 100
    work 1000
    exit

GUEST exits_just_after_an_overflow
    prepare
    sample 10
    work 50
    exit

/* What they share. */

critical_section:
    cli
    work 60
    sti
    ret

reload_both:
    mov $MSR_PERFCTR1, %ecx
    mov reload, %eax
    wrmsr
reload_and_acknowledge:
    mov $MSR_PERFCTR0, %ecx
    mov reload, %eax
    wrmsr
    movl $0, APIC_BASE + APIC_EOI
    iret

reload_only:
    mov $MSR_PERFCTR0, %ecx
    mov reload, %eax
    wrmsr
    iret

/* Points the NMI and the overflow vector at EAX. */
install_handler:
    .irp vector, VECTOR_NMI, VECTOR_OVERFLOW
    mov %eax, idt + 8 * \vector + 4
    mov %ax, idt + 8 * \vector
    movw $KERNEL_CS, idt + 8 * \vector + 2
    movw $0x8E00, idt + 8 * \vector + 4
    .endr
    mov $tss, %eax
    or %eax, gdt + TSS_SELECTOR + 2
    lgdt gdt_pointer
    lidt idt_pointer
    ljmp $KERNEL_CS, $1f
1:  mov $KERNEL_DS, %eax
    mov %eax, %ds
    mov %eax, %ss
    ret

    .data
    .balign 8
gdt:
    .quad 0
    .quad 0x00CF9A000000FFFF, 0x00CF92000000FFFF
    .quad 0x00CFFA000000FFFF, 0x00CFF2000000FFFF
    .quad 0x0000890000000067
gdt_pointer:
    .word . - gdt - 1
    .long gdt
idt_pointer:
    .word 8 * VECTOR_COUNT - 1
    .long idt
tss:
    .long 0, 0, KERNEL_DS
    .space 92

    .bss
    .balign 8
idt:
    .space 8 * VECTOR_COUNT
reload:
    .space 4
    .space 1024
stack_top:
