/* A distribution's packages, as the host's apt knows them, or Debian 13's for another architecture.
 * None of this needs root. */
#ifndef TOOLS_LINUX_PACKAGES_H
#define TOOLS_LINUX_PACKAGES_H

#include "tools/linux/architectures.h"

#include <stdbool.h>

/* Returns the release of the newest kernel, such as "6.1.0-37-cloud-amd64", or NULL. Free it. */
char *packages_latest_kernel(const struct linux_architecture *architecture);

/* Makes a directory that has the kernel of that release as `vmlinuz`, and its module fuse.ko*, if
 * that is not built in. Nothing is left after a failure. */
bool packages_unpack_kernel(const struct linux_architecture *architecture, const char *release,
                            const char *directory);

/* Copies one file out of a package. `member` is the path at which it would be installed. */
bool packages_unpack_file(const struct linux_architecture *architecture, const char *package,
                          const char *member, const char *path);

#endif
