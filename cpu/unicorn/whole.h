/* Counting by whole blocks: the fast engine's hot path. */
#ifndef CPU_UNICORN_WHOLE_H
#define CPU_UNICORN_WHOLE_H

#include "cpu/unicorn/engine.h"

/* The hooks of a whole translation. It has one of the first two, and the last only while a witness
 * is active. */
void whole_on_block(uc_engine *uc, uint64_t address, uint32_t size, void *data);
void whole_on_followed_block(uc_engine *uc, uint64_t address, uint32_t size, void *data);
void whole_on_instruction(uc_engine *uc, uint64_t address, uint32_t size, void *data);

/* Unicorn has stopped. The running block has `completed`, or got as far as the PC. */
void whole_finish(struct engine *engine, bool completed);

#endif
