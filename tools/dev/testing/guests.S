/* Small guests for end-to-end tests. Each GUEST is the entry of an ELF file. */
#include "runtime/x86/asm.h"

#define UART_DATA 0x3f8
#define UART_LINE_STATUS 0x3fd
#define DATA_READY 1

.macro GUEST name
    .globl \name
    .type \name, @function
\name:
.endm

/* Two instructions. */
.macro exit code
    mov $\code, %eax
    out %eax, $PORT_EXIT
.endm

/* Three instructions. */
.macro print character
    mov $UART_DATA, %edx
    mov $\character, %al
    out %al, %dx
.endm

    .text

/* 1 + 2 * 1000 + 3 * 3 + 2 instructions, of which 1000 are branches. */
GUEST hello
    mov $1000, %ecx
1:  dec %ecx
    jnz 1b
    print 'h'
    print 'i'
    print '\n'
    exit 0

GUEST exit_7
    exit 7

GUEST exit_256
    exit 256

/* Copies its input to its output, up to a tilde. */
GUEST echo
    mov $UART_LINE_STATUS, %edx
    in %dx, %al
    test $DATA_READY, %al
    jz echo
    mov $UART_DATA, %edx
    in %dx, %al
    cmp $'~', %al
    je 1f
    out %al, %dx
    jmp echo
1:  exit 0

/* Prints a line, so that a test can tell that it runs, and never ends. */
GUEST spin
    print '\n'
1:  jmp 1b

/* Its third instruction has 10 times 4,096 iterations. */
GUEST long_rep
    mov $0x200000, %edi
    mov $10 * 4096, %ecx
    rep stosb
    exit 0

GUEST flood
    print 'x'
1:  out %al, %dx
    jmp 1b

GUEST halt
    hlt

GUEST halt_with_interrupts_on
    sti
    hlt

GUEST triple_fault
    lidt no_gates
    mov $0x1234abcd, %ebx
    ud2

/* A failed TAP check whose name holds every byte but a newline, and some that only look like UTF-8. */
GUEST every_byte
    mov $UART_DATA, %edx
    mov $bytes, %esi
    mov $(bytes_end - bytes), %ecx
    rep outsb
    exit 0

    .data
no_gates:
    .word 0
    .long 0
bytes:
    .ascii "not ok 1 - ]]></failure>&amp;\\x41 "
    .byte 0xc3, 0xa9             /* a valid letter */
    .byte 0xef, 0xbf, 0xbf       /* U+FFFF */
    .byte 0xed, 0xa0, 0x80       /* a surrogate */
    .byte 0xf4, 0x90, 0x80, 0x80 /* beyond Unicode */
    .byte 0xc0, 0x80             /* too long a form */
    .set byte, 0
    .rept 256
    .if byte != 10
    .byte byte
    .endif
    .set byte, byte + 1
    .endr
    .byte 0xe2, 0x82 /* cut short */
bytes_end:

/* Probes 200 absent pages, and then selects an event that does not exist. */
GUEST probe_then_misuse
    mov $200, %ecx
    mov $0x80000000, %ebx
1:  mov (%ebx), %eax
    add $0x1000, %ebx
    loop 1b
    mov $0x186, %ecx
    mov $0x430072, %eax
    xor %edx, %edx
    wrmsr
    exit 0
    hlt

GUEST locked_register
    .byte 0xf0, 0x0f, 0xa3, 0xc0 /* lock bt %eax, %eax */

/* Ring 3 calls ring 0, for which no TSS has a stack. */
GUEST gate_without_tss
    lgdt 2f
    push $0x1b
    push %esp
    push $0x13
    push $1f
    lret
1:  lcall $0x23, $0

    .data
2:  .word 0x27
    .long 2b
    .word 0
    .quad 0x00cf9b000000ffff, 0x00cffb000000ffff, 0x00cff3000000ffff
    .quad 0x0000ec0000080000 /* the gate */
    .text
