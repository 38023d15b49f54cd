/* The build ID of the guest's kernel, by which other programs find its symbols. */
#ifndef TOOLS_LINUX_KERNEL_ID_H
#define TOOLS_LINUX_KERNEL_ID_H

#include "tools/linux/tasks.h"

enum { KERNEL_ID_BYTES = 20, KERNEL_ID_TEXT_BYTES = 2 * KERNEL_ID_BYTES + 1 };

/* In hexadecimal. It is empty if the kernel has none. */
void kernel_build_id(struct pmusim *machine, const struct tasks *tasks,
                     char id[KERNEL_ID_TEXT_BYTES]);

/* Puts the kernel's symbols into perf's cache of build IDs, as `perf record` does for the host's
 * own kernel, so that the host's `perf report` finds them. A failure only leaves them out. */
void kernel_add_to_perf_cache(struct pmusim *machine, const struct tasks *tasks);

#endif
