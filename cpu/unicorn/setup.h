/* Opens the engine, and keeps it set up for the budget and the observers. */
#ifndef CPU_UNICORN_SETUP_H
#define CPU_UNICORN_SETUP_H

#include "cpu/unicorn/engine.h"

/* `engine` is zeroed but for `isa`, `state` and `state_size`, and needs engine_close even if this
 * fails. `model` is Unicorn's number for the CPU. CPU 0's engine is opened first and closed last.
 */
bool engine_open(struct engine *engine, const struct target_ops *target, int32_t model,
                 const struct core_wiring *wiring, struct pmusim_error *error);
void engine_close(struct engine *engine);

/* Begins a call of the core's `run`. */
void engine_set_budget(struct engine *engine, const struct pmusim_budget *budget,
                       pmusim_event_set cycle_events);

/* `engine->delayed` has been changed from outside. */
void engine_rejoin(struct engine *engine);

/* Members of struct core_ops. */
void engine_observe(struct core *core, const struct pmusim_observer *observer);
uint64_t engine_pc(struct core *core);
void engine_save(struct core *core, void *state);
void engine_restore(struct core *core, const void *state);

#endif
