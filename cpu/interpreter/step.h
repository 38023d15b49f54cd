/* Running one instruction at a time. */
#ifndef CPU_INTERPRETER_STEP_H
#define CPU_INTERPRETER_STEP_H

#include "cpu/interpreter/interpreter.h"

/* Fetches, decodes and steps the instruction at the PC. */
enum native_stop step_afresh(struct native *native);

/* Runs a block's instructions one by one, and returns what its ops would have. If `is_exact`, the
 * meter counts them, and this stops early when it is spent or the core is needed. */
uint64_t step_through(struct native *native, const struct native_block *block);

/* The branch at `pc` has retired. Passes it to the predictor, and says if it was mispredicted. */
static inline bool step_predict(struct native *native, const struct native_instruction *branch,
                                uint32_t pc, bool taken, uint32_t next_pc)
{
    return native->timing.state->predicts && timing_branch(&native->timing, branch->branch_kind, pc,
                                                           pc + branch->size, taken, next_pc);
}

/* Passes a taken branch, or the entry to a handler, to the core and the PMU if they want it. */
void step_report_branch(struct native *native, const struct pmusim_branch *branch);

#endif
