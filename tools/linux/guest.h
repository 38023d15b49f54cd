/* What the observers of `pmusim exec`, or of its replay, can know about the guest. */
#ifndef TOOLS_LINUX_GUEST_H
#define TOOLS_LINUX_GUEST_H

#include "tools/linux/tasks.h"

struct linux_guest {
    struct tasks *tasks; /* NULL in a trace whose agent sent no symbols */

    /* Each opens one of the guest's regular files for reading, and returns a descriptor for the
     * caller to close, or -1. They work until the run's outputs have been written. A replay has no
     * files of its own: it opens the host's file of that path, and knows no inode. */
    int (*open_file)(void *context, const char *path);
    int (*open_inode)(void *context, uint64_t number);
    void *context;
};

#endif
