/* Counts what is not part of a block: a stepped instruction, one that the core executes, a trap. */
#ifndef CPU_UNICORN_RETIRE_H
#define CPU_UNICORN_RETIRE_H

#include "cpu/unicorn/engine.h"

/* After STOP_HOST, a core that executes the instruction tells the reporter of each access, counts
 * the iterations if it repeats, and then retires it or cuts it short. In a delay slot, retiring
 * also moves the PC to the branch's target. */
void engine_count_iterations(struct engine *engine, uint64_t iterations);
void engine_retire(struct engine *engine, uint64_t next_pc);
void engine_cut_short(struct engine *engine);

/* A repeating instruction pauses whenever the number of iterations that it has left comes down to a
 * multiple of this. A pause takes time and is a step, so timers and limits can land there. */
enum { ITERATIONS_BETWEEN_PAUSES = 4096, PAUSE_CYCLES = 512 };

/* Whether an iteration, which has been counted and leaves so many, has to be the last of its step.
 */
static inline bool engine_should_break_off(const struct engine *engine, uint64_t left)
{
    return left != 0 && (left % ITERATIONS_BETWEEN_PAUSES == 0 || engine->counting.spent ||
                         engine->pause_after_one);
}

/* In place of retiring it. The instruction goes on when it is next run. */
void engine_break_off(struct engine *engine, uint64_t left);

/* The core has entered a handler. This counts the trap's events and tells the observers. */
void engine_count_trap(struct engine *engine, struct pmusim_trap *trap);

/* This only tells the observers, for a fast system call, which counts as no exception. */
void engine_report_trap(struct engine *engine, const struct pmusim_trap *trap);

#endif
