/* What the engine tells a follower. Call these only if there is one. */
#ifndef CPU_NATIVE_PASSAGE_H
#define CPU_NATIVE_PASSAGE_H

#include "cpu/native/native.h"

enum { NATIVE_MAX_BLOCK_INSTRUCTIONS = 64 };

void native_passage_describe(struct native *native, struct native_block *block);

/* A whole block has been left before the instruction at the PC. */
void native_passage_cut(struct native *native, const struct native_block *block);

/* The instruction of `native->record` has been stepped. */
void native_passage_step(struct native *native, const struct native_instruction *instruction,
                         bool taken);

#endif
