/* The loops that overflows are aimed into. Each line gives an instruction and its events. */
#include "semantics/x86/macros.inc"

/* Bits by enum counter_event. */
#define ALL_EVENTS 0x1F
#define WITHOUT_BRANCHES 0x13
#define INSTRUCTIONS_ONLY 0x01

.macro step branches, taken, references, instruction:vararg
.Lstep\@: \instruction
        .pushsection .rodata.steps, "a"
        WORD .Lstep\@
        .long \branches, \taken, \references
        .balign WORD_SIZE
        .popsection
.endm

.macro plain references, instruction:vararg
        step 0, 0, \references, \instruction
.endm

.macro taken references, instruction:vararg
        step 1, 1, \references, \instruction
.endm

.macro untaken instruction:vararg
        step 1, 0, 0, \instruction
.endm

/* Adds the place of the next step to the loop's row. */
.macro mark
        .pushsection .rodata.steps, "a"
        .balign WORD_SIZE
.Lmark\@:
        .section loops, "a"
        WORD .Lmark\@
        .popsection
.endm

/* EAX counts the turns up to EBP. */
.macro begin_loop label, name, events
        .pushsection loops, "a"
        .balign WORD_SIZE
        text_pointer "\name"
        WORD \label, \events
        .popsection
        mark
\label:
        plain 0, xor %eax, %eax
        plain BY_WORD_SIZE(1, 0), mov ARGUMENT, BP
        mark
.Ltop_\label:
        plain 0, inc %eax
.endm

.macro end_loop label
        plain 0, cmp %eax, %ebp
        taken 0, jne .Ltop_\label
        mark
        ret
.endm

        .text
begin_loop tight_loop, "a tight loop", ALL_EVENTS
        plain 1, mov scratch, %edx
end_loop tight_loop

begin_loop mixed_loop, "a loop of everything", ALL_EVENTS
        .rept 12
        plain 0, add %eax, %edx
        plain 1, mov scratch, %ecx
        plain 0, nop
        plain 2, add %edx, scratch
        .endr
        taken 1, call 1f
        .subsection 2
#ifdef __x86_64__
1:      plain 1, push %r8
        plain 1, pop %r9
#else
1:      plain 8, pusha
        plain 7, popa
#endif
        taken 1, ret
        .subsection 0
        plain 0, test %eax, %eax
        untaken jz mixed_loop
        untaken jz 2f
2:      taken 0, jnz 3f
3:      plain 0, mov $4f, %edx
        taken 0, jmp *DX
        ud2
4:      plain 0, mov $scratch, %esi
        plain 0, mov $scratch + 64, %edi
        plain 0, mov $1, %ecx /* so that no overflow lands between iterations */
        plain 2, rep movsl
        plain 0, rep movsl
        taken 0, jecxz 5f
5:      plain 1, pushf
        plain 1, popf
        taken 0, jmp 6f
6:
end_loop mixed_loop

/* Longer than a translator's longest block, and than a page. */
begin_loop long_loop, "a loop of 1,204 instructions", WITHOUT_BRANCHES
        .rept 300
        plain 0, add $0x12345, %edx
        plain 1, mov scratch, %ecx
        plain 0, xor %ecx, %edx
        plain 1, mov %edx, scratch
        .endr
        plain 0, nop
end_loop long_loop

/* Each rewrite has the block translated again, so most of a turn is spent in another page. */
        .balign 4096
begin_loop rewriting_loop, "a loop that rewrites its own block", INSTRUCTIONS_ONLY
        plain 1, mov scratch, %ecx
        plain 1, mov %eax, 1f + 1
        plain 0, nop
1:      plain 0, mov $0, %eax           /* the turn would be wrong if this were stale */
        taken 1, call 2f
        .subsection 1
        .balign 4096
2:      .rept 100
        plain 0, nop
        .endr
        taken 1, ret
        .subsection 0
end_loop rewriting_loop
