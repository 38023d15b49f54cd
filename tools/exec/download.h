/* Writes the files that the command has made or changed to the host. A path that leads out of the
 * working directory, or through a link, is refused. */
#ifndef TOOLS_EXEC_DOWNLOAD_H
#define TOOLS_EXEC_DOWNLOAD_H

#include "tools/exec/file_tree.h"
#include "tools/linux/messages.h"

/* The caller sets the first two fields, and leaves the rest 0. */
struct download {
    const struct file_tree *files;
    uint64_t largest_file;
    bool has_failed; /* a file could not be written, and the error has been printed */

    /* The file that is being received. */
    char *path;
    uint32_t permissions;
    uint64_t hash;
    uint64_t size;
    FILE *data;
    char *bytes;
    size_t bytes_size;
};

/* Handles a request of a kind from AGENT_DIRECTORY to AGENT_END. */
void download_take(struct download *download, struct request request);
void download_close(struct download *download);

#endif
