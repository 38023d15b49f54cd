/* The stats file. docs/reference/command-line.md gives its format. */
#ifndef TOOLS_RUN_STATS_H
#define TOOLS_RUN_STATS_H

#include "pmusim/pmusim.h"
#include "tools/support/output.h"

struct stats_exit {
    enum pmusim_stop stop;
    bool stopped_by_check; /* the stop was requested by a check that failed */
    uint32_t code;         /* the guest's own if it exited, and otherwise the exit status */
};

bool stats_write(const struct output_file *file, const struct pmusim_stats *stats,
                 struct stats_exit end, struct pmusim_error *error);

#endif
