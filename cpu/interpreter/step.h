/* Running one instruction at a time. */
#ifndef CPU_INTERPRETER_STEP_H
#define CPU_INTERPRETER_STEP_H

#include "cpu/interpreter/interpreter.h"

/* Fetches, decodes and steps the instruction at the PC. */
enum interpreter_stop step_afresh(struct interpreter *interpreter);

/* Runs a block's instructions one by one. It returns what running the whole block would: the next
 * PC, or the result of op_abandon. If `interpreter->is_exact`, each instruction is added to the
 * totals at once, and this stops early when the budget is spent or the core is needed. */
uint64_t step_through(struct interpreter *interpreter, const struct interpreter_block *block);

/* The branch at `pc` has retired. Passes it to the predictor, and says if it was mispredicted. */
static inline bool step_predict(struct interpreter *interpreter,
                                const struct interpreter_instruction *branch, uint32_t pc,
                                bool taken, uint32_t next_pc)
{
    return interpreter->timing.state->predicts &&
           timing_branch(&interpreter->timing, branch->branch_kind, pc, pc + branch->size, taken,
                         next_pc);
}

/* Passes a taken branch, or the entry to a handler, to the core and the PMU if they want it. */
void step_report_branch(struct interpreter *interpreter, const struct pmusim_branch *branch);

#endif
