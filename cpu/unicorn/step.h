/* Counting one instruction at a time. */
#ifndef CPU_UNICORN_STEP_H
#define CPU_UNICORN_STEP_H

#include "cpu/unicorn/engine.h"

/* The hook of a stepped translation. */
void step_on_instruction(uc_engine *uc, uint64_t address, uint32_t size, void *data);

/* Unicorn has stopped. Any instruction in flight has `completed`, or was given up. */
void step_finish(struct engine *engine, bool completed);

#endif
