/* What the engine tells a follower. Call these only if there is one. */
#ifndef CPU_INTERPRETER_FOLLOWER_H
#define CPU_INTERPRETER_FOLLOWER_H

#include "cpu/interpreter/interpreter.h"

enum { INTERPRETER_MAX_BLOCK_INSTRUCTIONS = 64 };

void interpreter_follower_describe(struct interpreter *interpreter,
                                   struct interpreter_block *block);

/* A whole block has been left before the instruction at the PC. */
void interpreter_follower_cut(struct interpreter *interpreter,
                              const struct interpreter_block *block);

/* The instruction of `interpreter->record` has been stepped. */
void interpreter_follower_step(struct interpreter *interpreter,
                               const struct interpreter_instruction *instruction, bool taken);

#endif
