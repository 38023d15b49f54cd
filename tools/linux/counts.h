/* The counts of the command alone: of each of its processes, and of the regions that they mark with
 * pmusim/regions.h. A process has all that happens on a CPU while it runs there, interrupts too. */
#ifndef TOOLS_LINUX_COUNTS_H
#define TOOLS_LINUX_COUNTS_H

#include "tools/linux/tasks.h"

struct event_list {
    uint32_t count;
    enum pmusim_event items[PMUSIM_EVENT_END];
};

/* An event's count in user mode, and in all other modes. Counts are arrays of these, with one for
 * each event of a list. */
struct count {
    uint64_t user;
    uint64_t kernel;
};

void counts_from_totals(struct count *counts, const struct event_list *events,
                        const struct pmusim_totals *totals);

struct process_counts {
    const struct linux_process *process;
    struct count counts[];
};

struct region_counts {
    char *name;
    uint64_t entries;
    struct count counts[];
};

/* Both lists are in the order of first appearance. */
struct command_counts {
    struct count total[PMUSIM_EVENT_END];
    size_t process_count;
    struct process_counts **processes;
    size_t region_count;
    struct region_counts **regions;
};

/* The list is borrowed. */
struct command_counts *command_counts_attach(struct pmusim *machine, struct tasks *tasks,
                                             const struct event_list *events);

/* Call this once, after the run. Regions that are still open end there. */
void command_counts_finish(struct command_counts *counts);

void command_counts_destroy(struct command_counts *counts); /* or NULL */

#endif
