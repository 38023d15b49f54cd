/* Watches the guest's kernel to learn whether the command wants input, and how much. So pmusim
 * takes no more of its own standard input than the command reads. */
#ifndef TOOLS_EXEC_DEMAND_H
#define TOOLS_EXEC_DEMAND_H

#include "tools/linux/tasks.h"

/* It starts as {0}. */
struct demand {
    struct pmusim *machine;
    struct tasks *tasks;

    /* The input's pipe in the kernel, which the agent shows by polling it. */
    bool is_being_shown;
    uint64_t file;
    uint64_t pipe;
    uint64_t pipe_offset; /* of the pointer to it, in each struct file that has it open */
    uint64_t waiters;     /* the head of the list of those who wait to read it */

    uint64_t unread;
    uint64_t latest_size; /* of a read */
    bool is_read;         /* while empty */
    bool is_polled;

    bool uses_terminal; /* the command has read one, or polled it */
};

enum { DEMAND_LINE = -1 };

void demand_watch_pipe(struct demand *demand, struct pmusim *machine, struct tasks *tasks);
void demand_watch_terminal(struct demand *demand, struct pmusim *machine, struct tasks *tasks);

/* The pipe is empty. Returns the number of bytes that are wanted, 0 or DEMAND_LINE. */
int64_t demand_size(struct demand *demand);

/* So many bytes are being written to the pipe. */
void demand_meet(struct demand *demand, size_t size);

#endif
