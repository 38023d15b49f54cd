/* The observer behind --profile. observers.c says what each function has to do. */
#ifndef TOOLS_RUN_PROFILING_H
#define TOOLS_RUN_PROFILING_H

#include "tools/run/observers.h"

bool profiling_attach(void **state, struct pmusim *machine, const struct run_options *options,
                      struct pmusim_error *error);
void profiling_finish(void *state, struct console *console, const struct pmusim_result *result,
                      struct verdict *verdict);
void profiling_destroy(void *state);

#endif
