/* What each model revision corrected, so that a replay that differs can name the cause. */
#ifndef TOOLS_TRACE_CORRECTIONS_H
#define TOOLS_TRACE_CORRECTIONS_H

#include "tools/trace/trace.h"

#include <stdio.h>

/* Lists the corrections since the trace was recorded that its replay so far can have met. */
void print_corrections(const struct trace *trace, const struct pmusim *replayed, FILE *out);

#endif
