/* --record, as a row of observers.c.
 *
 * The trace grows under its own name, so that it is there if the process is killed. An older file
 * waits beside it until the new one is whole, and comes back if that cannot be written. */
#ifndef TOOLS_RUN_RECORDING_H
#define TOOLS_RUN_RECORDING_H

#include "tools/run/observers.h"

bool recording_attach(void **state, struct pmusim *machine, const struct run_options *options,
                      struct pmusim_error *error);
void recording_finish(void *state, struct console *console, const struct pmusim_result *result,
                      struct verdict *verdict);
void recording_destroy(void *state);

#endif
