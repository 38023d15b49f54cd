/* Backtraces of interrupted code that was compiled with frame pointers. */
#ifndef PROFILERS_BACKTRACE_H
#define PROFILERS_BACKTRACE_H

#include "runtime/trap.h"

/* The unwinder reads nothing outside these ranges, however broken the stack is. */
struct backtrace_bounds {
    uintptr_t code_start, code_end;
    uintptr_t data_start, data_end; /* where it may look up the target of an indirect jump */
    uintptr_t stack_end;            /* of the interrupted stack, which starts at the trap's `sp` */
};

/* Writes the interrupted PC, then the return addresses, innermost first, and returns how many.
 * It uses the trap's `pc` and `sp`, and the general registers in its `frame`. */
uint32_t backtrace(const struct trap *trap, const struct backtrace_bounds *bounds,
                   uintptr_t *frames, uint32_t capacity);

#endif
