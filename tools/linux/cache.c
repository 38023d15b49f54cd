#include "tools/linux/cache.h"

#include "tools/support/directories.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>
#include <xxhash.h>

bool cache_directory(const char *name, char path[PATH_MAX])
{
    const char *base = getenv("XDG_CACHE_HOME");
    bool is_in_home = base == NULL || *base == '\0';
    base = is_in_home ? getenv("HOME") : base;
    if (snprintf(path, PATH_MAX, "%s%s/pmusim/%s", base != NULL ? base : "",
                 is_in_home ? "/.cache" : "", name) >= PATH_MAX) {
        errno = ENAMETOOLONG;
        return false;
    }
    char real[PATH_MAX];
    return make_directories(path) && realpath(path, real) != NULL && stpcpy(path, real) != NULL;
}

int cache_lock(const char *path)
{
    int descriptor = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    flock(descriptor, LOCK_EX);
    return descriptor;
}

uint64_t cache_hash_file(uint64_t hash, int descriptor)
{
    uint8_t bytes[1 << 16];
    ssize_t size = 0;
    for (off_t offset = 0; (size = pread(descriptor, bytes, sizeof bytes, offset)) > 0;
         offset += size) {
        hash = XXH3_64bits_withSeed(bytes, (size_t)size, hash);
    }
    return hash;
}
