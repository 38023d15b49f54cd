#include "tools/support/output.h"

#include "tools/support/text.h"

#include "tools/support/progress.h"
#include "tools/support/signals.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { PATIENCE_MS = 1000, MAX_LINKS = 40 };

static bool wait_for_room(int descriptor)
{
    while (!signals_poll(descriptor, POLLOUT, -1)) {
        if (signals_caught() != 0) {
            bool has_room = poll(&(struct pollfd){descriptor, POLLOUT, 0}, 1, PATIENCE_MS) > 0;
            errno = EINTR;
            return has_room;
        }
    }
    return true;
}

bool write_all(int descriptor, const void *bytes, size_t size)
{
    if (size != 0) {
        progress_erase(descriptor, ((const char *)bytes)[size - 1] != '\n');
    }
    for (size_t done = 0; done < size;) {
        if (!wait_for_room(descriptor)) {
            return false;
        }
        /* A pipe with room takes this much without blocking. */
        size_t part = size - done < PIPE_BUF ? size - done : PIPE_BUF;
        ssize_t count = write(descriptor, (const uint8_t *)bytes + done, part);
        if (count >= 0) {
            done += (size_t)count;
        } else if (errno != EINTR && errno != EAGAIN) {
            return false;
        }
    }
    return true;
}

static int standard_output_failure;

static ssize_t write_standard_output(void *cookie, const char *bytes, size_t size)
{
    (void)cookie;
    if (standard_output_failure == 0 && !write_all(STDOUT_FILENO, bytes, size)) {
        standard_output_failure = errno;
    }
    return standard_output_failure == 0 ? (ssize_t)size : 0;
}

void standard_output_open(void)
{
    stdout = must(fopencookie(NULL, "w", (cookie_io_functions_t){.write = write_standard_output}));
    setvbuf(stdout, NULL, isatty(STDOUT_FILENO) ? _IOLBF : _IOFBF, BUFSIZ);
}

int standard_output_flush(void)
{
    fflush(stdout);
    return standard_output_failure;
}

static bool is_open_on(int descriptor, const struct stat *file)
{
    struct stat status;
    return fstat(descriptor, &status) == 0 && status.st_dev == file->st_dev &&
           status.st_ino == file->st_ino;
}

bool is_same_file(int descriptor, int other)
{
    struct stat status;
    return fstat(other, &status) == 0 && is_open_on(descriptor, &status);
}

bool is_same_path(const char *path, const char *other)
{
    struct stat first;
    struct stat second;
    return stat(path, &first) == 0 && stat(other, &second) == 0 && first.st_dev == second.st_dev &&
           first.st_ino == second.st_ino;
}

bool is_same_place(const char *path, const char *other)
{
    char *directory = text_format("%.*s.", (int)(basename(path) - path), path);
    char *other_directory = text_format("%.*s.", (int)(basename(other) - other), other);
    bool is_same =
        strcmp(basename(path), basename(other)) == 0 && is_same_path(directory, other_directory);
    free(directory);
    free(other_directory);
    return is_same;
}

/* Puts `name` in place of the last part of `path`. */
static bool replace_base_name(char path[PATH_MAX], const char *name)
{
    const char *slash = strrchr(path, '/');
    size_t kept = slash != NULL && name[0] != '/' ? (size_t)(slash + 1 - path) : 0;
    errno = ENAMETOOLONG;
    return (size_t)snprintf(path + kept, PATH_MAX - kept, "%s", name) < PATH_MAX - kept;
}

/* Follows links, even to a file that does not exist yet, so that renaming does not replace a link.
 */
static bool find_target(struct output_file *file)
{
    bool fits = replace_base_name(file->target, file->path);
    for (uint32_t links = 0; fits && links < MAX_LINKS; links++) {
        char link[PATH_MAX] = "";
        if (readlink(file->target, link, sizeof link - 1) < 0) {
            break;
        }
        fits = replace_base_name(file->target, link);
    }
    return fits;
}

/* Writes a new file beside the target, then renames it if `keep` is set, or else removes it. */
static bool write_beside(const struct output_file *file, const void *bytes, size_t size, bool keep)
{
    char path[PATH_MAX];
    memcpy(path, file->target, sizeof path);
    int descriptor = replace_base_name(path, ".pmusim-XXXXXX") ? mkostemp(path, O_CLOEXEC) : -1;
    if (descriptor < 0) {
        return false;
    }
    fchmod(descriptor, file->mode); /* some file systems refuse this, which is no error */
    bool written = write_all(descriptor, bytes, size);
    written = close(descriptor) == 0 && written && (!keep || rename(path, file->target) == 0);
    if (!written || !keep) {
        int cause = errno;
        unlink(path);
        errno = cause;
    }
    return written;
}

static bool open_stream(struct output_file *file, int descriptor)
{
    file->stream = descriptor;
    return descriptor >= 0;
}

static bool prepare(struct output_file *file)
{
    struct stat status;
    if (strcmp(file->path, "-") == 0) {
        return open_stream(file, dup(STDOUT_FILENO));
    }
    if (stat(file->path, &status) != 0) {
        mode_t mask = umask(0);
        umask(mask);
        file->mode = DEFFILEMODE & ~mask;
        return errno == ENOENT && find_target(file) && write_beside(file, "", 0, false);
    }

    for (int standard = STDOUT_FILENO; standard <= STDERR_FILENO; standard++) {
        if (is_open_on(standard, &status)) {
            return open_stream(file, dup(standard));
        }
    }
    if (!S_ISREG(status.st_mode) || strncmp(file->path, "/dev/fd/", strlen("/dev/fd/")) == 0) {
        return open_stream(file, open(file->path, O_WRONLY | O_APPEND | O_NOCTTY | O_CLOEXEC));
    }
    file->mode = status.st_mode & ACCESSPERMS;
    return access(file->path, W_OK) == 0 && find_target(file) && write_beside(file, "", 0, false);
}

static bool fail_to_write(const struct output_file *file, struct pmusim_error *error)
{
    return pmusim_fail(error, "%s: cannot write: %s",
                       strcmp(file->path, "-") == 0 ? "standard output" : file->path,
                       strerror(errno));
}

bool output_file_open(struct output_file *file, const char *path, struct pmusim_error *error)
{
    *file = (struct output_file){.path = path, .stream = -1};
    return prepare(file) || fail_to_write(file, error);
}

bool output_file_write(const struct output_file *file, const void *bytes, size_t size,
                       struct pmusim_error *error)
{
    bool written = file->stream >= 0 ? write_all(file->stream, bytes, size)
                                     : write_beside(file, bytes, size, true);
    return written || fail_to_write(file, error);
}

bool output_file_print(const struct output_file *file, output_printer *print, const void *subject,
                       struct pmusim_error *error)
{
    char *bytes = NULL;
    size_t size = 0;
    FILE *out = open_memstream(&bytes, &size);
    if (out != NULL) {
        print(subject, file->path, out);
    }
    bool is_written = out != NULL && fclose(out) == 0
                          ? output_file_write(file, bytes, size, error)
                          : pmusim_fail(error, "%s: out of memory", file->path);
    free(bytes);
    return is_written;
}

void output_file_close(struct output_file *file)
{
    if (file->stream >= 0) {
        close(file->stream);
    }
}
