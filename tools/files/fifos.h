/* The host's FIFOs. A FIFO of the guest's kernel would lead nowhere, so the guest sees each as a
 * regular file that cannot seek. Nothing here waits: the result is -EAGAIN instead. */
#ifndef TOOLS_FILES_FIFOS_H
#define TOOLS_FILES_FIFOS_H

#include "tools/files/tree.h"

enum { MOST_OPEN_FIFOS = 256 };

/* It starts as {0}. A handle is an index plus 1. */
struct fifos {
    bool is_open[MOST_OPEN_FIFOS];
    int descriptors[MOST_OPEN_FIFOS];
};

static inline bool is_hosts_fifo(const struct node *node)
{
    return S_ISFIFO(node->status.st_mode) && !node->is_guests_fifo;
}

/* These return a handle or a number of bytes, or minus an errno. */
ssize_t fifos_open(struct fifos *fifos, struct node *node, int flags);
ssize_t fifos_read(const struct fifos *fifos, uint64_t handle, void *bytes, size_t size);
ssize_t fifos_write(const struct fifos *fifos, uint64_t handle, const void *bytes, size_t size);

void fifos_close(struct fifos *fifos, uint64_t handle);

#endif
