/* Loops of known shape, each of which takes a number of rounds. */
    .macro FUNCTION name
    .globl \name
    .type \name, @function
\name:
    .endm

    .macro END name
    ret
    .size \name, . - \name
    .endm

    .macro WORK name, instructions
FUNCTION \name
    .rept \instructions - 1
    nop
    .endr
END \name
    .endm

    .text
WORK parse, 72
WORK print, 24
WORK copy, 200

FUNCTION parse_and_print
    mov 4(%esp), %ecx
1:  call parse
    call print
    dec %ecx
    jnz 1b
END parse_and_print

FUNCTION guess
    imul $1103515245, %eax
    add $12345, %eax
    js 1f
    nop
1:
END guess

FUNCTION guess_and_copy
    mov 4(%esp), %ecx
    mov $1, %eax
1:  call guess
    call copy
    dec %ecx
    jnz 1b
END guess_and_copy
