/* The observer behind --record. observers.c says what each function has to do.
 *
 * The trace is written under its final name, so that it is there if the process is killed. An older
 * file of that name is renamed until the new one is complete, and restored if writing fails. */
#ifndef TOOLS_RUN_RECORDING_H
#define TOOLS_RUN_RECORDING_H

#include "tools/run/observers.h"

bool recording_attach(void **state, struct pmusim *machine, const struct run_options *options,
                      struct pmusim_error *error);
void recording_finish(void *state, struct console *console, const struct pmusim_result *result,
                      struct verdict *verdict);
void recording_destroy(void *state);

#endif
