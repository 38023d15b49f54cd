/* When a run fails after an access to a system register has faulted, says which and why. */
#ifndef TOOLS_RUN_REGISTER_FAULTS_H
#define TOOLS_RUN_REGISTER_FAULTS_H

#include "tools/run/observers.h"

bool register_faults_attach(void **state, struct pmusim *machine, const struct run_options *options,
                            struct pmusim_error *error);
void register_faults_finish(void *state, struct console *console,
                            const struct pmusim_result *result, struct verdict *verdict);

#endif
