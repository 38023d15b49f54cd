/* pmusim's cache folder, which parallel runs share. */
#ifndef TOOLS_LINUX_CACHE_H
#define TOOLS_LINUX_CACHE_H

#include <limits.h>
#include <stdbool.h>

/* Gives the path of a directory in it, which it makes. False, with errno set, if it cannot. */
bool cache_directory(const char *name, char path[PATH_MAX]);

/* Waits until no other process holds the directory. Closing the descriptor gives it up. */
int cache_lock(const char *path);

#endif
