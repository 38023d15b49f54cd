/* How x86 sequences and loops state their costs. The tables are those of sequences.h. */
#include "runtime/x86/asm.h"

#define USER 1
#define KERNEL 2

#define VECTOR_RETURN 0x40  /* to return_at_once, from any ring */
#define VECTOR_CLOSED 0x41  /* the same, from ring 0 only */

/* The handlers of support.S, as instructions, branches, taken branches and references. */
#define IRET_LOADS BY_WORD_SIZE(3, 5)
#define RETURN_AT_ONCE 1, 1, 1, IRET_LOADS
#define SKIP_FAULT 2, 1, 1, (2+IRET_LOADS)
#define SKIP_FAULT_WITH_CODE 3, 1, 1, (2+IRET_LOADS)

.macro text_pointer text
        .pushsection .rodata.names, "a"
.Ltext\@: .asciz "\text"
        .popsection
        WORD .Ltext\@
.endm

/* Begins a sequence. The counts leave out the `ret` that `done` adds. */
.macro sequence name, instructions, branches=0, taken=0, references=0, levels=USER|KERNEL
        .pushsection sequences, "a"
        .balign WORD_SIZE
        text_pointer "\name"
        WORD .Lsequence\@
        .long \levels
        .long \instructions + 1, \branches + 1, \taken + 1, \references + 1
        .popsection
.Lsequence\@:
.endm

/* Ends one that takes `traps` exceptions, and enters a handler of the given cost `runs` times. */
.macro done_after traps, runs, instructions, branches, taken, references
        ret
        .pushsection sequences, "a"
        .long \traps
        .long \runs * \instructions, \runs * \branches, \runs * \taken, \runs * \references, 0
        .balign WORD_SIZE
        .popsection
.endm

.macro done
        done_after 0, 0, 0, 0, 0, 0
.endm

/* An instruction that faults, after one that tells the handler its length. */
.macro faulting instruction:vararg
        mov $.Lafter\@ - .Lfault\@, %edi
.Lfault\@: \instruction
.Lafter\@:
.endm
