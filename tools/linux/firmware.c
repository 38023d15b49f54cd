#include "tools/linux/firmware.h"

#include "tools/linux/cache.h"
#include "tools/linux/packages.h"
#include "tools/support/message.h"

#include <elf.h>
#include <stdio.h>
#include <unistd.h>

#define FILE_NAME "fw_dynamic.bin"

const char *firmware_find(struct pmusim_error *error)
{
    static char path[PATH_MAX + sizeof FILE_NAME];
    char cache[PATH_MAX];
    cache_directory("opensbi", cache);
    snprintf(path, sizeof path, "%s/" FILE_NAME, cache);
    if (access(path, R_OK) == 0) {
        return path;
    }
    if (isatty(STDERR_FILENO)) {
        say("fetching OpenSBI into %s", cache);
    }
    if (packages_unpack_file(linux_architecture_for(EM_RISCV), "opensbi",
                             "/usr/lib/riscv64-linux-gnu/opensbi/generic/" FILE_NAME, path)) {
        return path;
    }
    pmusim_fail(error,
                "apt could not fetch Debian's opensbi into %s; name its " FILE_NAME
                " with --firmware",
                cache);
    return NULL;
}
