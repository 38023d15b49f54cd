#include "tools/exec/download.h"

#include "tools/exec/upload.h"
#include "tools/support/message.h"
#include "tools/support/output.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

static void close_keeping_errno(int descriptor)
{
    int cause = errno;
    close(descriptor);
    errno = cause;
}

static bool is_plain_name(const char *name)
{
    errno = EINVAL;
    return *name != '\0' && strcmp(name, ".") != 0 && strcmp(name, "..") != 0;
}

/* The directory that holds the last name of a path, or -1. */
static int open_parent(const char *path)
{
    int directory = open(".", O_PATH | O_CLOEXEC);
    char *names = must(strdup(path));
    char *rest = names;
    for (const char *name = NULL; directory >= 0 && (name = strsep(&rest, "/")) != NULL;) {
        int parent = directory;
        if (!is_plain_name(name) || rest != NULL) {
            directory = is_plain_name(name)
                            ? openat(parent, name, O_PATH | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC)
                            : -1;
            close_keeping_errno(parent);
        }
    }
    free(names);
    return directory;
}

static bool make_file(const struct download *download, int directory, const char *name, bool is_new)
{
    int file =
        openat(directory, name, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, download->permissions);
    bool is_written = file >= 0 && write_all(file, download->bytes, download->bytes_size);
    if (is_written && !is_new) {
        fchmod(file, download->permissions); /* the umask is for new files */
    }
    return file >= 0 && close(file) == 0 && is_written;
}

static bool holds_the_same(const struct download *download, int directory, const char *name)
{
    int file = openat(directory, name, O_RDONLY | O_NOFOLLOW | O_CLOEXEC);
    char *bytes = must(malloc(download->bytes_size + 1));
    bool is_same = read(file, bytes, download->bytes_size + 1) == (ssize_t)download->bytes_size &&
                   memcmp(bytes, download->bytes, download->bytes_size) == 0;
    free(bytes);
    close(file);
    return is_same;
}

/* A file of the host that was not sent is renamed to NAME.old before it is replaced, since the
 * command never saw its contents and may have meant to append to them. */
static bool back_up_unsent(const struct download *download, int directory, const char *path,
                           bool is_file)
{
    const char *name = basename(path);
    struct stat status;
    if (fstatat(directory, name, &status, AT_SYMLINK_NOFOLLOW) != 0 || !S_ISREG(status.st_mode) ||
        (is_file && holds_the_same(download, directory, name))) {
        return true;
    }
    char *old_name = text_format("%s.old", name);
    bool is_kept = renameat(directory, name, directory, old_name) == 0;
    if (is_kept) {
        say("%s was not brought along, and is kept as %s.old", path, path);
    }
    free(old_name);
    return is_kept;
}

/* Makes a link to `target`, or else the file, and puts it in place in one step. */
static bool replace(const struct download *download, int directory, const char *path,
                    const char *target, bool is_new)
{
    char *spare = text_format(".pmusim-%d", getpid());
    bool is_made = target != NULL ? symlinkat(target, directory, spare) == 0
                                  : make_file(download, directory, spare, is_new);
    is_made = is_made && (!is_new || back_up_unsent(download, directory, path, target == NULL)) &&
              renameat(directory, spare, directory, basename(path)) == 0;
    int cause = errno;
    unlinkat(directory, spare, 0);
    free(spare);
    errno = cause;
    return is_made;
}

static bool is_as_sent(const struct download *download, const struct file_entry *entry,
                       enum agent_kind kind, const char *target)
{
    return entry != NULL && entry->kind == kind &&
           (kind == AGENT_DIRECTORY ||
            (target != NULL
                 ? strcmp(entry->source, target) == 0
                 : entry->hash == download->hash && entry->permissions == download->permissions));
}

static void fail(struct download *download, const char *path, const char *cause)
{
    say("%s: cannot come back: %s", path, cause);
    download->has_failed = true;
}

static void write_to_host(struct download *download, enum agent_kind kind, const char *path,
                          const char *target)
{
    char *guest_path = path_join(download->files->guest_directory, path);
    const struct file_entry *sent = file_tree_find(download->files, guest_path);
    free(guest_path);
    if (is_as_sent(download, sent, kind, target)) {
        return;
    }
    int directory = open_parent(path);
    if (directory < 0 ||
        !(kind == AGENT_DIRECTORY
              ? mkdirat(directory, basename(path), download->permissions | S_IRWXU) == 0 ||
                    errno == EEXIST
              : replace(download, directory, path, target, sent == NULL))) {
        fail(download, path,
             errno == ENOTDIR ? "its way leads through a link or a file" : strerror(errno));
    }
    if (directory >= 0) {
        close(directory);
    }
}

static void end_file(struct download *download)
{
    if (download->size > download->largest_file || fflush(download->data) != 0) {
        fail(download, download->path, "it is larger than the guest's memory; raise --memory");
    } else {
        write_to_host(download, AGENT_FILE, download->path, NULL);
    }
}

void download_take(struct download *download, struct request request)
{
    if (request.kind == AGENT_DATA && download->data != NULL) {
        download->hash = hash_of_data(download->hash, request.bytes, request.size);
        download->size += request.size;
        fwrite(request.bytes, 1, download->size <= download->largest_file ? request.size : 0,
               download->data);
        return;
    }
    if (request.kind == AGENT_END && download->data != NULL) {
        end_file(download);
    }
    download_close(download);
    const char *path = request_take_text(&request);
    download->permissions = request.number & ACCESSPERMS;
    if (request.kind == AGENT_FILE) {
        download->path = must(strdup(path));
        download->data = must(open_memstream(&download->bytes, &download->bytes_size));
    } else if (request.kind == AGENT_DIRECTORY || request.kind == AGENT_LINK) {
        write_to_host(download, request.kind, path, request_take_text(&request));
    }
}

void download_close(struct download *download)
{
    if (download->data != NULL) {
        fclose(download->data);
    }
    free(download->bytes);
    free(download->path);
    *download = (struct download){.files = download->files,
                                  .largest_file = download->largest_file,
                                  .has_failed = download->has_failed};
}
