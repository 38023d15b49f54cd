/* Finds the block at the PC, and decodes and translates it if it is new. */
#ifndef CPU_UNICORN_TRANSLATE_H
#define CPU_UNICORN_TRANSLATE_H

#include "cpu/unicorn/engine.h"

enum wanted_block {
    WANT_STEP,
    WANT_WHOLE, /* it is a step all the same if its first instruction has to be one */
    WANT_FAR,   /* a whole one that can be entered from another page */
};

/* The first needs room in the code cache. They return NULL, and crash the core, if Unicorn cannot
 * translate the block; the second also if there is no room. */
struct block *translate_find(struct engine *engine, enum wanted_block wanted);
struct block *translate_prefix(struct engine *engine, struct block *whole, uint32_t count);

/* Forgets all translations, of code and of addresses. */
void translate_flush(struct engine *engine);

/* Gives the instruction at this address TRAIT_CHECKED, for a guest's own breakpoint. The latest
 * MOST_CHECKED_PCS addresses keep it, since a guest turns breakpoints on and off at every context
 * switch, and a new one drops all translations. Returns true if it has done so. */
bool translate_check_at(struct engine *engine, uint64_t pc);

#endif
