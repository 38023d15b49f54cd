/* Names each instruction that a Linux program is refused, as a row of observers.c. */
#ifndef TOOLS_RUN_MISSING_INSTRUCTIONS_H
#define TOOLS_RUN_MISSING_INSTRUCTIONS_H

#include "tools/run/observers.h"

/* Its state is for `free`. */
bool missing_instructions_attach(void **state, struct pmusim *machine,
                                 const struct run_options *options, struct pmusim_error *error);

#endif
