/* Writes the files that come back. No path leads out of the working directory, or through a link.
 */
#ifndef TOOLS_EXEC_RETURNS_H
#define TOOLS_EXEC_RETURNS_H

#include "tools/exec/luggage.h"
#include "tools/exec/messages.h"

/* All but the first two start as 0. */
struct returns {
    const struct luggage *luggage;
    uint64_t largest_file;
    bool has_failed; /* for some file, and that has been said */

    /* The file that is on its way. */
    char *path;
    uint32_t permissions;
    uint64_t hash;
    uint64_t size;
    FILE *data;
    char *bytes;
    size_t bytes_size;
};

/* Takes AGENT_DIRECTORY to AGENT_END. */
void returns_take(struct returns *returns, struct request request);
void returns_close(struct returns *returns);

#endif
