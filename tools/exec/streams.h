/* Shows what the agent sends, in a run of `pmusim exec` or in its replay. */
#ifndef TOOLS_EXEC_STREAMS_H
#define TOOLS_EXEC_STREAMS_H

#include "tools/cli/observers.h"
#include "tools/exec/boot.h"

/* It starts as {0}. */
struct streams {
    struct kernel_log log; /* to be the machine's console */
    struct pmusim *machine;
    bool has_failed; /* to write, and that has been said */
};

bool streams_attach(struct streams *streams, struct pmusim *machine, struct pmusim_error *error);

/* Prints what the kernel said last, if anything. */
void streams_show_log(const struct streams *streams);

void streams_finish(const struct streams *streams, const struct pmusim_result *result,
                    struct verdict *verdict);

#endif
