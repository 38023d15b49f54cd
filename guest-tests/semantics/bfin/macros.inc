#include "runtime/bfin/asm.h"

#define CODE_BIT 0
#define LEAVE_INSTRUCTIONS 1
.macro leave
        RTS;
.endm

#include "semantics/tables.inc"

/* The handler of support.S, as instructions, branches, taken branches and references. It goes on at
 * P5 while P4 holds OWN_TRAP. */
#define OWN_TRAP 0x5ca1
#define SKIP 10, 2, 1, 4

/* Three instructions that prepare for a trap, which is to resume at the next label 9. */
#define EXPECT_TRAP P4 = OWN_TRAP (Z); LOAD_ADDRESS(P5, 9f)
