/* The stats file. docs/command-line.md gives its format. */
#ifndef TOOLS_CLI_STATS_H
#define TOOLS_CLI_STATS_H

#include "pmusim/pmusim.h"
#include "tools/cli/output.h"

/* `code` is the guest's own if it exited, and otherwise the exit status. */
bool stats_write(const struct output_file *file, const struct pmusim_stats *stats,
                 enum pmusim_stop stop, uint32_t code, struct pmusim_error *error);

#endif
