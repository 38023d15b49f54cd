/* Makes a profile of the CSV of AVM's trace profiler, or of ours. docs/reference/avm.md gives its
 * rows. */
#ifndef TOOLS_ANALYSIS_REPORT_AVM_H
#define TOOLS_ANALYSIS_REPORT_AVM_H

#include "tools/analysis/report/profile.h"

/* `profile` starts as {0}, and has to be freed even after an error. */
bool avm_read(FILE *file, const char *name, struct profile *profile, struct pmusim_error *error);

#endif
