/* Follows execution for whoever wants it: the timing models, the PMU's branch records, the reporter
 * and the follower. */
#ifndef CPU_UNICORN_FOLLOW_H
#define CPU_UNICORN_FOLLOW_H

#include "cpu/unicorn/engine.h"

/* The stepped instruction, or one iteration of it, is complete. */
void follow_accesses(struct engine *engine);

/* Its branch has taken effect. Returns true if it was mispredicted. */
bool follow_prediction(struct engine *engine, const struct delayed_branch *branch, uint32_t span,
                       uint64_t next_pc);

/* What the PMU is told of a branch of the predictor's `kind`. */
enum pmusim_branch_kind follow_kind(uint32_t kind, bool goes_to_next);

/* If the machine is needed before the next instruction, these mark the budget as spent. `branch`
 * comes with the cycles that the totals do not have yet. */
void follow_report(struct engine *engine, struct pmusim_branch *branch);
void follow_trap(struct engine *engine, const struct pmusim_trap *trap);

/* For struct target_client. */
follow_function *follow_function_for(uint32_t mode);
void follow_condition(const struct block *block, const struct instruction *instruction);

#endif
