/* What the engine tells a follower. Call these only if there is one. */
#ifndef CPU_INTERPRETER_FOLLOWER_H
#define CPU_INTERPRETER_FOLLOWER_H

#include "cpu/interpreter/interpreter.h"

enum { NATIVE_MAX_BLOCK_INSTRUCTIONS = 64 };

void native_passage_describe(struct native *native, struct native_block *block);

/* A whole block has been left before the instruction at the PC. */
void native_passage_cut(struct native *native, const struct native_block *block);

/* The instruction of `native->record` has been stepped. */
void native_passage_step(struct native *native, const struct native_instruction *instruction,
                         bool taken);

#endif
