/* The initrd of `pmusim exec`, whose bytes depend on nothing but the files in it. */
#ifndef TOOLS_LINUX_INITRD_H
#define TOOLS_LINUX_INITRD_H

#include "pmusim/error.h"
#include "tools/linux/architectures.h"

/* It has the agent, and the module at this path unless that is NULL. Returns a descriptor, or -1.
 */
int initrd_open(const struct linux_architecture *architecture, const char *fuse_module,
                struct pmusim_error *error);

#endif
