/* What the observers of `pmusim exec`, or of its replay, can know about the guest. */
#ifndef TOOLS_LINUX_GUEST_H
#define TOOLS_LINUX_GUEST_H

#include "tools/linux/tasks.h"

struct linux_guest {
    struct tasks *tasks; /* NULL in a trace whose agent sent no symbols */

    /* Opens one of the guest's regular files for reading, and returns a descriptor for the caller
     * to close, or -1. It works until the run's outputs have been written. A replay has no files
     * of its own, and opens the host's file of that path. */
    int (*open_file)(void *context, const char *path);
    void *context;
};

#endif
