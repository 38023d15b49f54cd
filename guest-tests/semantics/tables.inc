/* How the back ends state costs, in the tables of sequences.h. Each defines a
 * macro `leave`, which returns in LEAVE_INSTRUCTIONS instructions. */

#define USER 1
#define KERNEL 2

/* For a loop: bits by enum counter_event. */
#define ALL_EVENTS 0x1F
#define WITHOUT_REFERENCES 0x0F

#if __SIZEOF_POINTER__ == 8
#define POINTER .quad
#define ALIGN_POINTER .balign 8
#else
#define POINTER .long
#define ALIGN_POINTER .balign 4
#endif

.macro text_pointer text
        .pushsection .rodata.names, "a"
.Ltext\@: .asciz "\text"
        .popsection
        POINTER .Ltext\@
.endm

/* Begins a sequence. The counts leave out the return that `done` adds. */
.macro sequence name, instructions, branches=0, taken=0, references=0, levels=USER|KERNEL
        .pushsection sequences, "a"
        ALIGN_POINTER
        text_pointer "\name"
        POINTER .Lsequence\@ + CODE_BIT
        .long \levels
        .long \instructions + LEAVE_INSTRUCTIONS, \branches + 1, \taken + 1, \references
        .popsection
.Lsequence\@:
.endm

/* Ends one that takes `traps` exceptions, each into a handler of the given cost. */
.macro done_after traps, instructions, branches, taken, references
        leave
        .pushsection sequences, "a"
        .long \traps
        .long \traps * \instructions, \traps * \branches, \traps * \taken, \traps * \references, 0
        ALIGN_POINTER
        .popsection
.endm

.macro done
        done_after 0, 0, 0, 0, 0
.endm

/* Describes the next instruction of a loop. */
.macro step branches=0, taken=0, references=0
        .pushsection .rodata.steps, "a"
        POINTER .Lstep\@
        .long \branches, \taken, \references
        ALIGN_POINTER
        .popsection
.Lstep\@:
.endm

/* Adds the place of the next step to the loop's row: at its entry, its body and its end. */
.macro mark
        .pushsection .rodata.steps, "a"
        ALIGN_POINTER
.Lmark\@:
        .section loops, "a"
        POINTER .Lmark\@
        .popsection
.endm

.macro loop_row name, events
        .pushsection loops, "a"
        ALIGN_POINTER
        text_pointer "\name"
        POINTER .Lloop\@ + CODE_BIT
        .long \events
        ALIGN_POINTER
        .popsection
        mark
.Lloop\@:
.endm
