/* The engine's run loop. */
#ifndef CPU_UNICORN_RUN_H
#define CPU_UNICORN_RUN_H

#include "cpu/unicorn/engine.h"

/* Runs instructions within the budget that engine_set_budget has given. */
enum engine_stop engine_run(struct engine *engine);

/* Whether the machine has to act before the next instruction, a use of the bus apart. */
bool engine_must_pause(struct engine *engine);

#endif
