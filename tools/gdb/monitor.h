/* The commands that follow "monitor" in GDB. */
#ifndef TOOLS_GDB_MONITOR_H
#define TOOLS_GDB_MONITOR_H

#include "pmusim/lint.h"
#include "tools/gdb/timeline.h"

/* Returns the step to go to, or PMUSIM_NO_LIMIT to stay. */
uint64_t monitor_run(const char *line, struct pmusim *machine, const struct pmusim_lint *lint,
                     struct stops *stops, FILE *out);

#endif
