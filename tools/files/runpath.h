/* The list of directories in which a program or library has its own libraries looked for.
 *
 * Build systems write the checkout's path into it, and the dynamic linker's count grows with that
 * path's length. So where the guest sees a directory at a fixed path, it reads that path here too.
 */
#ifndef TOOLS_FILES_RUNPATH_H
#define TOOLS_FILES_RUNPATH_H

#include "tools/support/text.h"

#include <stdint.h>

/* Bytes that the guest reads in place of the file's. */
struct runpath_change {
    uint64_t offset;
    size_t size;
    char bytes[];
};

/* Returns the file's DT_RUNPATH or DT_RPATH, for the caller to free, or NULL. */
char *runpath_read(int descriptor, uint64_t *offset);

/* Replaces each leading directory that is in `from` with the one at the same place in `to`. Returns
 * NULL if that changes nothing, or would make the list longer. */
struct runpath_change *runpath_relocate(int descriptor, const struct strings *from,
                                        const struct strings *to);

/* The same replacing in any list of paths with colons between. Free the result. */
char *relocated_list(const char *list, const struct strings *from, const struct strings *to);

#endif
