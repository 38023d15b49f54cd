/* The guest of `pmusim exec` or of its replay, and what observers can know about it. */
#ifndef TOOLS_LINUX_GUEST_H
#define TOOLS_LINUX_GUEST_H

#include "tools/linux/boot.h"
#include "tools/linux/randomness.h"

/* It starts as {0}. */
struct linux_guest {
    char *kallsyms;
    struct tasks *tasks; /* this and the next are NULL in a trace whose agent sent no symbols */
    struct randomness *randomness;

    /* Opens one of the guest's regular files for reading, and returns a descriptor for the caller
     * to close, or -1. It works until the run's outputs have been written. A replay has no files
     * of its own, and opens the host's file of that path. */
    int (*open_file)(void *context, const char *path);
    void *context;
};

/* As boot_to_agent, and then begins to follow the guest. */
bool linux_guest_boot(struct linux_guest *guest, struct pmusim *machine, struct kernel_log *log,
                      struct pmusim_error *error);
void linux_guest_free(struct linux_guest *guest);

#endif
