/* Follows branches for whoever wants them: the predictor, and the PMU's branch records. */
#ifndef CPU_UNICORN_FOLLOW_H
#define CPU_UNICORN_FOLLOW_H

#include "cpu/unicorn/engine.h"

/* The branch at `pc` has retired, and `next_level` is in force. If the machine is needed before the
 * next instruction, this leaves the meter spent. */
static inline void follow_report(struct engine *engine, const struct pmusim_branch *branch)
{
    const struct pmusim_bus *bus = engine->wiring.bus;
    if (bus->branch(bus->context, branch)) {
        engine->meter.spent = true;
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
