#include "loader/formats/file.h"

#include "loader/formats/sizes.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdlib.h>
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
    file->modified = status.st_mtim;
    if (file->size > FILE_SIZE_LIMIT) {
        return pmusim_fail(error, "%s: too large: it has %s, and the limit for a file is %s",
                           file->path, size_in_words(file->size).text,
                           size_in_words(FILE_SIZE_LIMIT).text);
    }
    return true;
}

void file_set_free(struct file_set *set)
{
    for (size_t i = 0; i < set->opened_count; i++) {
        free(set->paths[i]);
        close(set->opened[i].descriptor);
    }
    free(set->paths);
    free(set->opened);
}

static const struct pmusim_file *find_stand_in(const struct file_set *set, const char *path)
{
    size_t used = 0;
    for (size_t i = 0; i < set->opened_count; i++) {
        used += strcmp(set->paths[i], path) == 0;
    }
    for (size_t i = 0; i < set->stand_in_count; i++) {
        if (strcmp(set->stand_ins[i].name, path) == 0 && used-- == 0) {
            return &set->stand_ins[i];
        }
    }
    errno = ENOENT;
    return NULL;
}

bool file_exists(const struct file_set *set, const char *path)
{
    return set->stand_ins != NULL ? find_stand_in(set, path) != NULL : access(path, F_OK) == 0;
}

static int open_descriptor(const struct file_set *set, const char *path)
{
    if (set->stand_ins == NULL) {
        /* Without O_NONBLOCK, opening a FIFO would wait for a writer. */
        return open(path, O_RDONLY | O_CLOEXEC | O_NOCTTY | O_NONBLOCK);
    }
    const struct pmusim_file *stand_in = find_stand_in(set, path);
    return stand_in != NULL ? fcntl(stand_in->descriptor, F_DUPFD_CLOEXEC, 0) : -1;
}

static bool keep(struct file_set *set, const struct file *file, struct pmusim_error *error)
{
    size_t count = set->opened_count;
    struct pmusim_file *opened = reallocarray(set->opened, count + 1, sizeof opened[0]);
    set->opened = opened != NULL ? opened : set->opened;
    char **paths = reallocarray(set->paths, count + 1, sizeof paths[0]);
    set->paths = paths != NULL ? paths : set->paths;
    char *path = strdup(file->path);
    int descriptor = opened != NULL && paths != NULL && path != NULL
                         ? fcntl(file->descriptor, F_DUPFD_CLOEXEC, 0)
                         : -1;
    if (descriptor < 0) {
        free(path);
        return pmusim_fail(error, "%s: cannot open: %s", file->path, strerror(errno));
    }
    paths[count] = path;
    opened[count] = (struct pmusim_file){file_base_name(path), descriptor};
    set->opened_count++;
    return true;
}

bool file_open(struct file *file, struct file_set *set, const char *path,
               struct pmusim_error *error)
{
    *file = (struct file){.path = path, .descriptor = open_descriptor(set, path)};
    if (!measure(file, error) || !keep(set, file, error)) {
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

bool file_has_changed(const struct file *file)
{
    struct stat status;
    return fstat(file->descriptor, &status) != 0 ||
           status.st_mtim.tv_sec != file->modified.tv_sec ||
           status.st_mtim.tv_nsec != file->modified.tv_nsec;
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
