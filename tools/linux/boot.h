/* Brings a Linux machine to where its agent is ready for a command.
 *
 * The boot runs in another machine, whose state is kept in the cache folder. So a cold run starts
 * from the same saved state as a warm one. */
#ifndef TOOLS_LINUX_BOOT_H
#define TOOLS_LINUX_BOOT_H

#include "pmusim/pmusim.h"

/* The end of what a kernel has printed. It starts as {0}. */
struct kernel_log {
    size_t size;
    char text[4096];
};

/* A console that keeps its output there and has no input. */
struct pmusim_console kernel_log_console(struct kernel_log *log);

/* The machine must not have run yet. Returns the text of the kernel's /proc/kallsyms, for the
 * caller to free. If the boot fails, it returns NULL, and `log` receives the kernel's last output.
 */
char *boot_to_agent(struct pmusim *machine, struct kernel_log *log, struct pmusim_error *error);

#endif
