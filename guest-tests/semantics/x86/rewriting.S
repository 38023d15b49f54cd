/* Sequences that change their own code. Each puts it back first or last, so it can run again. */
#include "semantics/x86/macros.inc"

#define FOUR_NOPS 0x90909090
#define ONE_LEA 0x0026748D              /* lea 0(%esi, %eiz), %esi: four bytes too */
#define JUMP_OVER_TWO 0x909002EB
#define PUSH_POP_TWICE 0x58505850

        .text
        .balign 4096
patched:
        .long FOUR_NOPS
        ret

        .balign 4096
/* A store, a call and a ret each time, around 4, 1, 1 and 4 instructions. */
sequence "code in another page, rewritten to the same size", 4*3+(4+1+1+4), 4*2+1, 4*2+1, 4*3+4
        .irp code, FOUR_NOPS, ONE_LEA, JUMP_OVER_TWO, PUSH_POP_TWICE
        movl $\code, patched
        call patched
        .endr
        done

neighbour:
        .long FOUR_NOPS
        ret

sequence "another block of the same page", 2*3+(4+1), 2*2, 2*2, 2*3
        .irp code, FOUR_NOPS, ONE_LEA
        movl $\code, neighbour
        call neighbour
        .endr
        done

sequence "the next instruction of the running block", 1+1+1+1+1, 0, 0, 2
        nop
        movl $ONE_LEA, 1f
1:      .long FOUR_NOPS
        movl $FOUR_NOPS, 1b
        nop
        done

sequence "a later instruction of the running block", 1+10+4+1, 0, 0, 1+4+1
        movl $PUSH_POP_TWICE, 1f
        .rept 10
        nop
        .endr
1:      .long ONE_LEA
        movl $ONE_LEA, 1b
        done

sequence "a branch written into the running block", 1+1+1+1, 1, 1, 2
        movl $JUMP_OVER_TWO, 1f
        nop
1:      .long FOUR_NOPS
        movl $FOUR_NOPS, 1b
        done

/* 4 nops in the first and third turns, and a lea in the second and fourth. */
        .balign 4
        .skip 3                         /* aligns the store; the next sequence's is not */
sequence "an earlier instruction of the running block", 1+(4+1+4+1)+4*3, 4, 3, 4*2
        mov $4, %ecx
1:      .long FOUR_NOPS
        xorl $FOUR_NOPS ^ ONE_LEA, 1b
        dec %ecx
        jnz 1b
        done

/* An emulator that restarts the inc after storing its first byte adds 2, and runs the last nop. */
sequence "an unaligned store that begins just before the running block", 8, 2, 2, 2+1+1
        jmp 2f
        .balign 4
        .skip 2
1:      .byte 0
2:      nop
        nop
        nop
        incl 1b
        cmpb $1, 1b
        movb $0, 1b
        je 3f
        nop
3:      done

/* The exchange must give the old first byte, and not the one that it has stored. */
sequence "an unaligned exchange that begins just before the running block", 9, 2, 2, 2+1
        jmp 2f
        .balign 4
        .skip 2
1:      .byte 7
2:      nop
        nop
        nop
        mov $0x90909008, %eax
        xchg %eax, 1b
        movb $7, 1b
        cmp $7, %al
        je 3f
        nop
3:      done

sequence "an instruction that rewrites its own operand", 3, 0, 0, 2
        nop
1:      xorb $0, 1b + BY_WORD_SIZE(6, 7)
        nop
        done

sequence "a store that leaves the running block as it was", 3, 0, 0, 2
        mov 1f, %eax
        mov %eax, 1f
1:      .long ONE_LEA
        done

#ifndef __x86_64__
sequence "a push into the running block", 2+1+1+1+1, 0, 0, 2, USER
        mov SP, %edx
        mov $1f + 4, SP
        push $ONE_LEA
        mov %edx, SP
1:      .long FOUR_NOPS
        movl $FOUR_NOPS, 1b
        done
#endif

sequence "a rep that rewrites the code after it", 3+1+4+1, 0, 0, 4+1
        mov $1f, %edi
        mov $4, %ecx
        mov $0x90, %al
        rep stosb
1:      .long ONE_LEA
        movl $ONE_LEA, 1b
        done

sequence "data in the running block's page", 1+5*3, 5, 4, 5*2
        mov $5, %ecx
1:      incl 2f
        dec %ecx
        jnz 1b
        done
2:      .long 0

sequence "a fault written into the running block", 2+2+1, 0, 0, 2
        mov $2, %edi
        movw $0x0B0F, 1f                /* ud2 */
1:      .long FOUR_NOPS
        movl $FOUR_NOPS, 1b
        done_after 1, 1, SKIP_FAULT

/* Between its calls, the page is written as data. */
sequence "code built in a data page", 2*4+(4+1), 2*2, 2*2, 2*4
        .irp code, FOUR_NOPS, ONE_LEA
        movl $\code, scratch + 4096
        movb $0xC3, scratch + 4096 + 4
        call scratch + 4096
        .endr
        done
