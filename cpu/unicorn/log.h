/* Feeds the cache model from blocks. Generated code only appends their addresses to a log, which
 * is read here a batch at a time, before anything else can happen to the model. */
#ifndef CPU_UNICORN_LOG_H
#define CPU_UNICORN_LOG_H

#include "cpu/unicorn/engine.h"

enum {
    LOG_MOST_INSTRUCTIONS = 2048, /* in a batch */
    LOG_MOST_ACCESSES = 8,        /* of an instruction, as the decoder counts them; else it steps */
    LOG_WORDS = (LOG_MOST_INSTRUCTIONS + MAX_BLOCK_INSTRUCTIONS) * 128,
};

/* Sets `block->fetches`. */
void log_plan(struct engine *engine, struct block *block);

/* How many instructions can run in a batch without a chance that the model uses up a limit. */
uint64_t log_allowance(struct engine *engine);

/* Empties the log into the model. Unless `left` is NULL, that block has since run through its first
 * `count` instructions. */
void log_read(struct engine *engine, const struct block *left, uint32_t count);

void log_model_fetch(struct engine *engine, const struct block *block,
                     const struct instruction *instruction);

#endif
