/* Makes a profile of the CSV of AVM's trace profiler, or of ours. docs/avm.md gives its rows. */
#ifndef TOOLS_REPORT_AVM_H
#define TOOLS_REPORT_AVM_H

#include "tools/report/profile.h"

/* `profile` starts as {0}, and has to be freed even after an error. */
bool avm_read(FILE *file, const char *name, struct profile *profile, struct pmusim_error *error);

#endif
