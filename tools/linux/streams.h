/* Shows what the agent sends, in a run of `pmusim exec` or in its replay. */
#ifndef TOOLS_LINUX_STREAMS_H
#define TOOLS_LINUX_STREAMS_H

#include "tools/linux/boot.h"

/* It starts as {0}. */
struct streams {
    struct kernel_log log; /* the caller makes this the machine's console */
    struct pmusim *machine;
    bool has_failed; /* output could not be written, and the error has been printed */
};

bool streams_attach(struct streams *streams, struct pmusim *machine, struct pmusim_error *error);

/* Prints what the kernel said last, if anything. */
void streams_show_log(const struct streams *streams);

/* Prints that too if the run has ended in a crash or a deadlock, and tells of a lack of memory. */
void streams_finish(const struct streams *streams, const struct pmusim_result *result);

#endif
