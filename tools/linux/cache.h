/* pmusim's cache folder, which parallel runs share. */
#ifndef TOOLS_LINUX_CACHE_H
#define TOOLS_LINUX_CACHE_H

#include <limits.h>
#include <stdbool.h>
#include <stdint.h>

/* Makes a subdirectory and gives its path from /. Returns false, with errno set, if it cannot. */
bool cache_directory(const char *name, char path[PATH_MAX]);

/* Locks a directory, waiting for other processes. Closing the returned descriptor unlocks it. */
int cache_lock(const char *path);

/* Continues a hash with a file's bytes. */
uint64_t cache_hash_file(uint64_t hash, int descriptor);

#endif
