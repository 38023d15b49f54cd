/* Guests that write more code than can stay translated, and run it. Each GUEST is an entry. */
#include "runtime/x86/asm.h"

#define CODE 0x1000000
#define STACK 0x800000
#define RET 0xc3

.macro GUEST name
    .globl \name
\name:
.endm

/* Calls `count` copies of the four bytes `word` twice, with EBX at 0 first. Eight instructions, and
 * two returns. */
.macro run_copies word, count
    mov $CODE, %edi
    mov $\word, %eax
    mov $\count, %ecx
    rep stosl
    movb $RET, (%edi)
    xor %ebx, %ebx
    call CODE
    call CODE
.endm

/* Two instructions. */
.macro exit_with_ebx
    mov %ebx, %eax
    out %eax, $PORT_EXIT
.endm

    .text

/* pusha; popa; inc %ebx; nop. Their fifteen accesses take much host code. */
GUEST bulky
    mov $STACK, %esp
    run_copies 0x90436160, 200000
    exit_with_ebx
