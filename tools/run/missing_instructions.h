/* The observer that explains a SIGILL under Linux: it names the instruction that the CPU lacks. */
#ifndef TOOLS_RUN_MISSING_INSTRUCTIONS_H
#define TOOLS_RUN_MISSING_INSTRUCTIONS_H

#include "tools/run/observers.h"

/* The state is released with `free`. */
bool missing_instructions_attach(void **state, struct pmusim *machine,
                                 const struct run_options *options, struct pmusim_error *error);

#endif
