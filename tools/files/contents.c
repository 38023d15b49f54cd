/* The contents of regular files. However often the guest has a file open, the host has it open at
 * most once for reading and once for writing. */
#include "tools/files/runpath.h"
#include "tools/files/tree.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/sendfile.h>
#include <sys/uio.h>
#include <unistd.h>

enum { COPIED_BYTES = 1 << 30 };

static int open_on_host(struct node *node, int access, int *descriptor)
{
    if (*descriptor >= 0) {
        return 0;
    }
    const char *name = NULL;
    int directory = node_locate(node, &name);
    if (directory < 0) {
        return -directory;
    }
    *descriptor = openat(directory, name, access | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC);
    int cause = *descriptor >= 0 ? 0 : errno;
    close(directory);
    return cause;
}

static void close_all(struct node *node)
{
    if (node->reader >= 0) {
        close(node->reader);
    }
    if (node->writer >= 0 && node->writer != node->reader) {
        close(node->writer);
    }
    node->reader = node->writer = -1;
}

int contents_copy(const struct node *node, int descriptor)
{
    ssize_t size = node->reader >= 0;
    for (off_t offset = 0; size > 0;) {
        size = sendfile(descriptor, node->reader, &offset, COPIED_BYTES);
    }
    return size == 0 ? 0 : errno;
}

/* Gives the node a temporary file, unless it can be written already. */
static int prepare_writing(struct node *node, bool keeps_contents)
{
    if (node->is_writable || node->writer >= 0) {
        return node->is_writable ? open_on_host(node, O_WRONLY, &node->writer) : 0;
    }
    int cause =
        keeps_contents && !node->has_own_contents ? open_on_host(node, O_RDONLY, &node->reader) : 0;
    if (cause != 0) {
        return cause;
    }
    const char *directory = getenv("TMPDIR");
    char *path = text_format("%s/pmusim-XXXXXX",
                             directory != NULL && *directory != '\0' ? directory : "/tmp");
    int scratch = mkostemp(path, O_CLOEXEC);
    cause = scratch < 0 || unlink(path) != 0 ? errno
            : keeps_contents                 ? contents_copy(node, scratch)
                                             : 0;
    free(path);
    if (cause != 0) {
        close(scratch);
        return cause;
    }
    node_prepare_change(node);
    close_all(node);
    free(node->runpath);
    node->runpath = NULL;
    node->reader = node->writer = scratch;
    node->has_own_contents = true;
    return 0;
}

static void note_change(const struct tree *tree, struct node *node)
{
    struct stat status;
    if (fstat(node->writer, &status) == 0) {
        node->status.st_size = status.st_size;
        node->cached_time = status.st_mtim;
    }
    node_touch(tree, node);
}

/* The scratch layer's files have no name by which to open them again. */
static void close_if_unused(struct node *node)
{
    if (node->open_count == 0 && (!node->has_own_contents || node->status.st_nlink == 0)) {
        close_all(node);
    }
}

int contents_resize(struct tree *tree, struct node *node, uint64_t size)
{
    int cause = prepare_writing(node, size != 0);
    if (cause == 0) {
        cause = ftruncate(node->writer, (off_t)size) == 0 ? 0 : errno;
        note_change(tree, node);
    }
    close_if_unused(node);
    return cause;
}

int contents_allocate(struct tree *tree, struct node *node, int mode, uint64_t offset,
                      uint64_t size)
{
    int cause = prepare_writing(node, true);
    if (cause == 0) {
        cause = fallocate(node->writer, mode, (off_t)offset, (off_t)size) == 0 ? 0 : errno;
        note_change(tree, node);
    }
    return cause;
}

static bool is_cache_valid(struct node *node)
{
    node_refresh(node);
    const struct timespec before = node->cached_time;
    node->cached_time = node->status.st_mtim;
    return node->has_own_contents || (before.tv_sec == node->cached_time.tv_sec &&
                                      before.tv_nsec == node->cached_time.tv_nsec);
}

int contents_open(struct tree *tree, struct node *node, int flags, bool *keeps_cache)
{
    int access = flags & O_ACCMODE;
    node->open_count++;
    int cause = flags & O_TRUNC ? contents_resize(tree, node, 0) : 0;
    if (cause == 0 && access != O_WRONLY && !node->has_own_contents) {
        cause = open_on_host(node, O_RDONLY, &node->reader);
    }
    if (cause == 0 && access != O_RDONLY && node->is_writable) {
        cause = prepare_writing(node, true);
    }
    if (cause != 0) {
        contents_release(node);
        return cause;
    }
    *keeps_cache = is_cache_valid(node);
    if (!*keeps_cache && node->is_relocated && tree->relocated_from.count != 0) {
        free(node->runpath);
        node->runpath = runpath_relocate(node->reader, &tree->relocated_from, &tree->relocated_to);
    }
    return 0;
}

void contents_release(struct node *node)
{
    node->open_count -= node->open_count != 0;
    close_if_unused(node);
}

ssize_t contents_read(const struct node *node, void *bytes, size_t size, uint64_t offset)
{
    if (node->reader < 0) {
        return node->has_own_contents ? 0 : -EBADF;
    }
    size_t done = 0;
    for (ssize_t count = 1; done < size && count != 0; done += (size_t)count) {
        count = pread(node->reader, (char *)bytes + done, size - done,
                      (off_t)(node->offset + offset + done));
        if (count < 0) {
            return -errno;
        }
    }
    const struct runpath_change *change = node->runpath;
    for (size_t i = 0; change != NULL && i < change->size; i++) {
        if (change->offset + i - offset < done) {
            ((char *)bytes)[change->offset + i - offset] = change->bytes[i];
        }
    }
    return (ssize_t)done;
}

ssize_t contents_write(struct tree *tree, struct node *node, const void *bytes, size_t size,
                       uint64_t offset, bool appends)
{
    int cause = prepare_writing(node, true);
    if (cause != 0) {
        return -cause;
    }
    /* NOLINTNEXTLINE(performance-no-int-to-ptr): an iovec has no const */
    const struct iovec part = {(void *)(uintptr_t)bytes, size};
    ssize_t count = pwritev2(node->writer, &part, 1, (off_t)offset, appends ? RWF_APPEND : 0);
    if (count < 0) {
        return -errno;
    }
    note_change(tree, node);
    return count;
}
