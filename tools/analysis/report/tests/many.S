/* A bare guest that calls each of FUNCTIONS functions once, in groups of 100. */
    .altmacro
    .macro LEAF number
    call function_\number
    .pushsection .text.leaves, "ax"
function_\number:
    .fill \number % 7, 1, 0x90
    ret
    .popsection
    .endm

    .macro GROUP number
    .pushsection .text.groups, "ax"
group_\number:
    .rept 100
    LEAF %count
    .set count, count + 1
    .endr
    ret
    .popsection
    call group_\number
    .endm

    .text
    .globl _start
_start:
    mov $0x90000, %esp
    .set count, 0
    .rept FUNCTIONS / 100
    GROUP %(count / 100)
    .endr
    xor %eax, %eax
    out %al, $0xf4
