/* Finds the kernel that `pmusim exec` boots, and its modules. */
#ifndef TOOLS_LINUX_KERNEL_H
#define TOOLS_LINUX_KERNEL_H

#include "pmusim/error.h"
#include "tools/linux/architectures.h"

/* It starts as {0}, and owns its texts. */
struct kernel {
    char *path;
    char *release;     /* NULL if the file does not tell */
    char *fuse_module; /* NULL if none was found, as when it is built in */
    char *modules;     /* the directory that `make modules_install` has made for it, or NULL */
};

/* `choice` is a kernel's file, a build directory, or the release of a packaged kernel. If it is
 * NULL, the distribution's latest kernel is used. Packages are fetched once, into the cache folder.
 * `modules` is where the user says that the modules are, or NULL. */
bool kernel_find(struct kernel *kernel, const struct linux_architecture *architecture,
                 const char *choice, const char *modules, struct pmusim_error *error);

void kernel_free(struct kernel *kernel);

#endif
