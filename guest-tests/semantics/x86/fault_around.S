/* A load faults just before code that runs on into an absent page. The handler maps both pages, and
 * needs no invlpg for that. The guest exits with 0 if it then runs the code that is really there. */
    .set DIRECTORY, 0x200000
    .set TABLE, 0x201000
    .set ABSENT_DATA, 0x300000
    .set DATA_ENTRY, TABLE + (ABSENT_DATA >> 10)
    .set PRESENT, 1
    .set PAGE_FAULT_GATE, idt + 14 * 8

    .text
    .globl _start
_start:
    mov $0x90000, %esp
    mov $TABLE, %edi
    mov $3, %eax
    mov $1024, %ecx
1:  stosl
    add $4096, %eax
    loop 1b
    movl $TABLE + 3, DIRECTORY
    mov $absent_code, %ebx
    shr $10, %ebx
    andl $~PRESENT, TABLE(%ebx)
    andl $~PRESENT, DATA_ENTRY

    lgdt gdt_register
    lidt idt_register
    mov $map_both, %eax
    mov %ax, PAGE_FAULT_GATE
    movl $0x8e000008, PAGE_FAULT_GATE + 2
    shr $16, %eax
    mov %ax, PAGE_FAULT_GATE + 6

    mov $DIRECTORY, %eax
    mov %eax, %cr3
    mov %cr0, %eax
    or $0x80000000, %eax
    mov %eax, %cr0
    ljmp $8, $end_of_page

map_both:
    orl $PRESENT, TABLE(%ebx)
    orl $PRESENT, DATA_ENTRY
    add $4, %esp
    iret

    .balign 4096
    .skip 4096 - 8
end_of_page:
    nop
    mov ABSENT_DATA, %eax
    .byte 0xb8, 7 /* mov $7, %eax */
absent_code:
    .byte 0, 0, 0
    shr $8, %eax
    out %al, $0xf4

    .data
    .balign 4096
idt:
    .skip 256
gdt:
    .quad 0, 0x00cf9b000000ffff, 0x00cf93000000ffff
idt_register:
    .word 255
    .long idt
gdt_register:
    .word 23
    .long gdt
