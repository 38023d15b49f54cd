/* Counting by whole blocks: the fast engine's hot path. */
#ifndef CPU_UNICORN_WHOLE_H
#define CPU_UNICORN_WHOLE_H

#include "cpu/unicorn/engine.h"

/* A whole translation has one of these block hooks, */
void whole_on_block(uc_engine *uc, uint64_t address, uint32_t size, void *data);
void whole_on_told_block(uc_engine *uc, uint64_t address, uint32_t size, void *data);
void whole_on_followed_block(uc_engine *uc, uint64_t address, uint32_t size, void *data);

/* and at most one of these code hooks: for a witness, for the cache model and any witness, or on
 * the instructions of block_hooks_needed. */
void whole_on_instruction(uc_engine *uc, uint64_t address, uint32_t size, void *data);
void whole_on_modelled_instruction(uc_engine *uc, uint64_t address, uint32_t size, void *data);
void whole_on_chosen_instruction(uc_engine *uc, uint64_t address, uint32_t size, void *data);

/* Unicorn has stopped. The running block has `completed`, or got as far as the PC. */
void whole_finish(struct engine *engine, bool completed);

#endif
