/* The two hardware loops.
 *
 * Any instruction can be the end of a loop, but few are. So the fast engine looks at the loop
 * registers only after those whose address has ever been in LB0 or LB1. */
#ifndef CPU_ISA_BLACKFIN_INSTRUCTIONS_LOOPS_H
#define CPU_ISA_BLACKFIN_INSTRUCTIONS_LOOPS_H

#include "cpu/isa/blackfin/cpu.h"

static inline bool is_loop_bottom(uint32_t number)
{
    return number == BLACKFIN_LB0 || number == BLACKFIN_LB1;
}

bool blackfin_open_loops(struct blackfin *cpu, struct pmusim_error *error);

/* Call this before `address` goes into LB0 or LB1. If it returns false, code has to be decoded
 * again, and the instruction is to be given up so that it is stepped. */
bool blackfin_expect_loop_end(struct blackfin *cpu, uint32_t address);

bool blackfin_may_end_loop(const struct blackfin *cpu, uint32_t pc);

/* Makes a decoded instruction look at the loop registers. */
void blackfin_emit_loop_end(struct interpreter_decoded *decoded);

/* Counts down the loops that end at `pc`. Returns the top of one that goes on, or else `next`. */
uint32_t blackfin_pass_loop_end(struct interpreter *interpreter, uint32_t pc, uint32_t next);

#endif
