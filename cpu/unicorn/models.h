/* Feeds the timing models from blocks.
 *
 * Most fetches and accesses find their line and their page to be the most recently used of their
 * sets, which changes nothing. Generated code tests for that at the end of a block, and calls here
 * only if the test fails. It also trains the predictor by itself, and only adds up its mistakes. */
#ifndef CPU_UNICORN_MODELS_H
#define CPU_UNICORN_MODELS_H

#include "cpu/unicorn/engine.h"

/* An instruction with more accesses is stepped. */
enum { MODELS_MOST_ACCESSES = 8 };

/* Forgets which lines are recent: a step has used the model, or a mapping has changed. */
void models_forget(struct engine *engine);

/* How many instructions can run without a chance that the cache model uses up a limit. */
uint64_t models_allowance(struct engine *engine);

/* Sets how many mispredicts generated code may count by itself without using up a limit. */
void models_allow_mistakes(struct engine *engine);

/* Moves what generated code has added up to the totals. */
void models_settle(struct engine *engine);

/* The block has run through its first `count` instructions. */
void models_run(const struct block *block, uint64_t count, uint64_t has_fetched);

void models_fetch(struct engine *engine, const struct block *block, uint32_t start, uint32_t end);

#endif
