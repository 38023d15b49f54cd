/* The stats file. docs/reference/command-line.md gives its format. */
#ifndef TOOLS_RUN_STATS_H
#define TOOLS_RUN_STATS_H

#include "pmusim/pmusim.h"
#include "tools/linux/counts.h"
#include "tools/linux/guest.h"
#include "tools/support/output.h"

/* What has happened between stats_start and stats_end. It starts as {0}. */
struct run_stats {
    struct event_list events;
    struct pmusim_stats machine;
    uint32_t cpu_count;
    struct pmusim_stats *cpus;
    struct command_counts *command; /* or NULL */
};

/* With a `guest`, its command's processes are counted too. */
void stats_start(struct run_stats *stats, struct pmusim *machine,
                 const struct event_list *more_events, const struct linux_guest *guest);
void stats_end(struct run_stats *stats, const struct pmusim *machine);
void stats_free(struct run_stats *stats);

struct stats_exit {
    enum pmusim_stop stop;
    bool stopped_by_check; /* the stop was requested by a check that failed */
    uint32_t code;         /* the guest's own if it exited, and otherwise the exit status */
};

bool stats_write(const struct output_file *file, const struct run_stats *stats,
                 struct stats_exit end, struct pmusim_error *error);

#endif
