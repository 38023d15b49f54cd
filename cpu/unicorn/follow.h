/* Follows execution for whoever wants it: the timing models, and the PMU's branch records. */
#ifndef CPU_UNICORN_FOLLOW_H
#define CPU_UNICORN_FOLLOW_H

#include "cpu/unicorn/engine.h"

static inline void follow_fetch(struct engine *engine)
{
    const struct block *block = engine->block;
    uint64_t pc = engine_instruction_pc(engine);
    uint32_t offset = (uint32_t)(pc % PAGE_BYTES);
    uint32_t size = engine->instruction->size;
    uint32_t in_page = size < PAGE_BYTES - offset ? size : PAGE_BYTES - offset;
    timing_fetch(&engine->timing, block->pages[(pc ^ block->pc) >= PAGE_BYTES] + offset, in_page,
                 0);
    if (in_page < size) {
        timing_fetch(&engine->timing, block->pages[1], size - in_page, 0);
    }
}

/* The instruction, or one iteration of it, is complete. */
static inline void follow_accesses(struct engine *engine)
{
    if (!engine->has_fetched && !(engine->instruction->traits & TRAIT_FETCHED)) {
        engine->has_fetched = true;
        follow_fetch(engine);
    }
    timing_apply_queue(&engine->timing);
}

/* If the machine is needed before the next instruction, this leaves the meter spent. */
static inline void follow_report(struct engine *engine, const struct pmusim_branch *branch)
{
    const struct pmusim_bus *bus = engine->wiring.bus;
    if (bus->branch(bus->context, branch)) {
        engine->meter.spent = true;
    }
}

/* The branch at `pc` has taken effect, at the end of `block`. `next` is the block at `next_pc`, if
 * that is known. */
static inline void follow_branch(struct engine *engine, const struct block *block, uint32_t kind,
                                 uint64_t pc, uint32_t span, bool taken, uint64_t next_pc,
                                 const struct block *next)
{
    bool mispredicted = engine->timing.state->predicts &&
                        timing_branch(&engine->timing, kind, pc, pc + span, taken, next_pc);
    if (engine->witness.active) {
        witness_retire(engine, next_pc);
    }
    timing_commit(&engine->timing, &engine->meter, block->level);
    if (engine->meter.budget.reports_branches && taken) {
        follow_report(engine,
                      &(struct pmusim_branch){
                          .from = pc,
                          .to = next_pc,
                          .from_level = block->level,
                          .to_level = next != NULL ? next->level : engine->isa->level(engine),
                          .mispredicted = mispredicted,
                      });
    }
}

/* The core has entered a handler, other than by a branch instruction. */
static inline void follow_trap(struct engine *engine, const struct pmusim_trap *trap)
{
    if (engine->meter.budget.reports_branches) {
        follow_report(engine, &(struct pmusim_branch){
                                  .from = trap->pc,
                                  .to = trap->handler_pc,
                                  .from_level = trap->level,
                                  .to_level = engine->isa->level(engine),
                                  .is_trap = true,
                              });
    }
}

#endif
