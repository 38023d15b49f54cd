#include "tools/files/fifos.h"

#include "tools/support/message.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <stdlib.h>
#include <unistd.h>

static int descriptor_of(const struct fifos *fifos, uint64_t handle)
{
    return handle - 1 < MOST_OPEN_FIFOS && fifos->is_open[handle - 1]
               ? fifos->descriptors[handle - 1]
               : -1;
}

ssize_t fifos_open(struct fifos *fifos, struct node *node, int flags)
{
    if ((flags & O_ACCMODE) != O_RDONLY && !node->is_writable) {
        char *path = node_host_path(node);
        say("%s: is a FIFO; to let the command write to it, give it to --write", path);
        free(path);
        return -EACCES;
    }
    size_t index = 0;
    while (index < MOST_OPEN_FIFOS && fifos->is_open[index]) {
        index++;
    }
    const char *name = NULL;
    int directory = index < MOST_OPEN_FIFOS ? node_locate(node, &name) : -ENFILE;
    if (directory < 0) {
        return directory;
    }
    int descriptor =
        openat(directory, name, (flags & O_ACCMODE) | O_NONBLOCK | O_NOFOLLOW | O_CLOEXEC);
    int cause = errno == ENXIO ? EAGAIN : errno; /* it has no reader yet */
    close(directory);
    fifos->descriptors[index] = descriptor;
    fifos->is_open[index] = descriptor >= 0;
    return descriptor >= 0 ? (ssize_t)index + 1 : -cause;
}

/* Before any writer has come, a read would find the end, but a poll does not. */
ssize_t fifos_read(const struct fifos *fifos, uint64_t handle, void *bytes, size_t size)
{
    struct pollfd wait = {descriptor_of(fifos, handle), POLLIN, 0};
    if (wait.fd >= 0 && poll(&wait, 1, 0) <= 0) {
        return -EAGAIN;
    }
    ssize_t count = read(wait.fd, bytes, size);
    return count >= 0 ? count : -errno;
}

ssize_t fifos_write(const struct fifos *fifos, uint64_t handle, const void *bytes, size_t size)
{
    ssize_t count = write(descriptor_of(fifos, handle), bytes, size);
    return count >= 0 ? count : -errno;
}

void fifos_close(struct fifos *fifos, uint64_t handle)
{
    if (descriptor_of(fifos, handle) >= 0) {
        close(fifos->descriptors[handle - 1]);
        fifos->is_open[handle - 1] = false;
    }
}
