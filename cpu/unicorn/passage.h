/* What the engine tells a follower. Call these only if there is one. */
#ifndef CPU_UNICORN_PASSAGE_H
#define CPU_UNICORN_PASSAGE_H

#include "cpu/unicorn/engine.h"

/* For a block that has been decoded and priced. */
void passage_describe(struct engine *engine, struct block *block);

/* A whole block has been left before this instruction. */
void passage_cut(struct engine *engine, const struct block *block, uint32_t index);

/* What a block's cost leaves out of an instruction has been paid so many times, or refunded. */
void passage_extra(struct engine *engine, const struct block *block,
                   const struct instruction *instruction, int64_t times);

/* `engine->instruction` has been stepped. `branch` is the one that has taken effect with it. */
void passage_step(struct engine *engine, const struct delayed_branch *branch, uint32_t span,
                  uint64_t next_pc);

#endif
