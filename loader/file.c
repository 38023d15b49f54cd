#include "loader/file.h"

#include "loader/sizes.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static bool measure(struct file *file, struct pmusim_error *error)
{
    struct stat status;
    if (file->descriptor < 0 || fstat(file->descriptor, &status) != 0) {
        return pmusim_fail(error, "%s: cannot open: %s", file->path, strerror(errno));
    }
    if (S_ISDIR(status.st_mode)) {
        return pmusim_fail(error, "%s: is a directory, not a file", file->path);
    }
    if (!S_ISREG(status.st_mode)) {
        return pmusim_fail(error, "%s: is a pipe or a device; save its contents to a file first",
                           file->path);
    }
    file->size = (uint64_t)status.st_size;
    if (file->size > FILE_SIZE_LIMIT) {
        return pmusim_fail(error, "%s: too large: it has %s, and the limit for a file is %s",
                           file->path, size_in_words(file->size).text,
                           size_in_words(FILE_SIZE_LIMIT).text);
    }
    return true;
}

bool file_open(struct file *file, const char *path, struct pmusim_error *error)
{
    /* Without O_NONBLOCK, opening a FIFO would wait for a writer. */
    int descriptor = open(path, O_RDONLY | O_CLOEXEC | O_NOCTTY | O_NONBLOCK);
    *file = (struct file){.path = path, .descriptor = descriptor};
    if (!measure(file, error)) {
        file_close(file);
        return false;
    }
    return true;
}

void file_close(struct file *file)
{
    if (file->descriptor >= 0) {
        close(file->descriptor);
        file->descriptor = -1;
    }
}

bool file_read(const struct file *file, uint64_t offset, void *bytes, uint64_t size,
               struct pmusim_error *error)
{
    for (uint64_t done = 0; done < size;) {
        ssize_t count =
            pread(file->descriptor, (uint8_t *)bytes + done, size - done, (off_t)(offset + done));
        if (count > 0) {
            done += (uint64_t)count;
        } else if (count == 0) {
            return pmusim_fail(error, "%s: truncated while it was being read", file->path);
        } else if (errno != EINTR) {
            return pmusim_fail(error, "%s: cannot read: %s", file->path, strerror(errno));
        }
    }
    return true;
}

bool file_holds(const struct file *file, uint64_t offset, uint64_t size, const char *part,
                struct pmusim_error *error)
{
    if (size == 0 || (offset <= file->size && size <= file->size - offset)) {
        return true;
    }
    return pmusim_fail(error,
                       "%s: truncated: the file ends after %" PRIu64 " bytes, before the end of %s"
                       " (%" PRIu64 " bytes at offset %" PRIu64 "); build or copy it again",
                       file->path, file->size, part, size, offset);
}

const char *file_base_name(const char *path)
{
    const char *slash = strrchr(path, '/');
    return slash != NULL ? slash + 1 : path;
}
