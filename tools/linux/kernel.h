/* The two files from which `pmusim exec` boots. Each function returns a descriptor, or -1. */
#ifndef TOOLS_LINUX_KERNEL_H
#define TOOLS_LINUX_KERNEL_H

#include "pmusim/error.h"

/* This is Debian's kernel, which is unpacked into the cache folder on first use. */
int open_default_kernel(struct pmusim_error *error);

int open_agent_initrd(struct pmusim_error *error);

#endif
