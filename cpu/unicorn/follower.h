/* What the engine tells a follower. Call these only if there is one. */
#ifndef CPU_UNICORN_FOLLOWER_H
#define CPU_UNICORN_FOLLOWER_H

#include "cpu/unicorn/engine.h"

/* For a block that has been decoded. A step is only shown, and never counted by its runs. */
void follower_describe(struct engine *engine, struct block *block);

/* A whole block has been left before this instruction. */
void follower_cut(struct engine *engine, const struct block *block, uint32_t index);

/* What a run of the block leaves out of an instruction with TRAIT_PREDICATED has happened, or is
 * undone. */
void follower_extra(struct engine *engine, const struct block *block,
                    const struct instruction *instruction, int64_t times);

/* `engine->instruction` has been stepped. `branch` is the one that has taken effect with it. */
void follower_step(struct engine *engine, const struct delayed_branch *branch, uint32_t span,
                   uint64_t next_pc);

#endif
