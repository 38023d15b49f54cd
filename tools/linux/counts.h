/* The counts of the command alone: of each of its processes, and of the regions that they mark with
 * pmusim/regions.h. A process has all that happens on a CPU while it runs there, interrupts too. */
#ifndef TOOLS_LINUX_COUNTS_H
#define TOOLS_LINUX_COUNTS_H

#include "tools/linux/tasks.h"

/* The first rows of a struct pmusim_totals, which are always counted. */
struct counts {
    uint64_t count[PMUSIM_FIRST_ON_DEMAND_EVENT][PMUSIM_LEVEL_COUNT];
};

struct process_counts {
    const struct linux_process *process;
    struct counts counts;
};

struct region_counts {
    char *name;
    uint64_t entries;
    struct counts counts;
};

/* Both lists are in the order of first appearance. */
struct command_counts {
    struct counts total;
    size_t process_count;
    struct process_counts **processes;
    size_t region_count;
    struct region_counts **regions;
};

struct command_counts *command_counts_attach(struct pmusim *machine, struct tasks *tasks);

/* Call this once, after the run. Regions that are still open end there. */
void command_counts_finish(struct command_counts *counts);

void command_counts_destroy(struct command_counts *counts); /* or NULL */

#endif
