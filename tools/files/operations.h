/* What each request of FUSE does to the tree. A guest may send anything. */
#ifndef TOOLS_FILES_OPERATIONS_H
#define TOOLS_FILES_OPERATIONS_H

#include "tools/files/fifos.h"

#include <linux/fuse.h>

struct operation {
    struct tree *tree;
    struct fifos *fifos;
    struct fuse_in_header header;
    const char *bytes; /* those after the header */
    size_t size;
    size_t written; /* to a FIFO, by earlier tries */

    char *reply; /* it has room for AGENT_TRANSFER_BYTES */
    size_t reply_size;
};

/* The result of an operation that has to wait, and is to be tried again. */
enum { OPERATION_WAITS = -1 };

/* Returns 0, an errno or that. */
int operation_do(struct operation *operation);

#endif
