#include "tools/exec/returns.h"

#include "tools/exec/delivery.h"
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

static bool make_file(const struct returns *returns, int directory, const char *name, bool is_new)
{
    int file =
        openat(directory, name, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, returns->permissions);
    bool is_written = file >= 0 && write_all(file, returns->bytes, returns->bytes_size);
    if (is_written && !is_new) {
        fchmod(file, returns->permissions); /* the umask is for new files */
    }
    return file >= 0 && close(file) == 0 && is_written;
}

static bool holds_the_same(const struct returns *returns, int directory, const char *name)
{
    int file = openat(directory, name, O_RDONLY | O_NOFOLLOW | O_CLOEXEC);
    char *bytes = must(malloc(returns->bytes_size + 1));
    bool is_same = read(file, bytes, returns->bytes_size + 1) == (ssize_t)returns->bytes_size &&
                   memcmp(bytes, returns->bytes, returns->bytes_size) == 0;
    free(bytes);
    close(file);
    return is_same;
}

/* The command has not seen this file, and may have meant to add to it. */
static bool keep_unseen(const struct returns *returns, int directory, const char *path,
                        bool is_file)
{
    const char *name = basename(path);
    struct stat status;
    if (fstatat(directory, name, &status, AT_SYMLINK_NOFOLLOW) != 0 || !S_ISREG(status.st_mode) ||
        (is_file && holds_the_same(returns, directory, name))) {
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
static bool replace(const struct returns *returns, int directory, const char *path,
                    const char *target, bool is_new)
{
    char *spare = text_format(".pmusim-%d", getpid());
    bool is_made = target != NULL ? symlinkat(target, directory, spare) == 0
                                  : make_file(returns, directory, spare, is_new);
    is_made = is_made && (!is_new || keep_unseen(returns, directory, path, target == NULL)) &&
              renameat(directory, spare, directory, basename(path)) == 0;
    int cause = errno;
    unlinkat(directory, spare, 0);
    free(spare);
    errno = cause;
    return is_made;
}

static bool is_as_sent(const struct returns *returns, const struct item *item, enum agent_kind kind,
                       const char *target)
{
    return item != NULL && item->kind == kind &&
           (kind == AGENT_DIRECTORY ||
            (target != NULL
                 ? strcmp(item->source, target) == 0
                 : item->hash == returns->hash && item->permissions == returns->permissions));
}

static void fail(struct returns *returns, const char *path, const char *cause)
{
    say("%s: cannot come back: %s", path, cause);
    returns->has_failed = true;
}

static void bring_back(struct returns *returns, enum agent_kind kind, const char *path,
                       const char *target)
{
    char *guest_path = path_join(returns->luggage->guest_directory, path);
    const struct item *sent = luggage_find(returns->luggage, guest_path);
    free(guest_path);
    if (is_as_sent(returns, sent, kind, target)) {
        return;
    }
    int directory = open_parent(path);
    if (directory < 0 ||
        !(kind == AGENT_DIRECTORY
              ? mkdirat(directory, basename(path), returns->permissions | S_IRWXU) == 0 ||
                    errno == EEXIST
              : replace(returns, directory, path, target, sent == NULL))) {
        fail(returns, path,
             errno == ENOTDIR ? "its way leads through a link or a file" : strerror(errno));
    }
    if (directory >= 0) {
        close(directory);
    }
}

static void end_file(struct returns *returns)
{
    if (returns->size > returns->largest_file || fflush(returns->data) != 0) {
        fail(returns, returns->path, "it is larger than the guest's memory; raise --memory");
    } else {
        bring_back(returns, AGENT_FILE, returns->path, NULL);
    }
}

void returns_take(struct returns *returns, struct request request)
{
    if (request.kind == AGENT_DATA && returns->data != NULL) {
        returns->hash = hash_of_data(returns->hash, request.bytes, request.size);
        returns->size += request.size;
        fwrite(request.bytes, 1, returns->size <= returns->largest_file ? request.size : 0,
               returns->data);
        return;
    }
    if (request.kind == AGENT_END && returns->data != NULL) {
        end_file(returns);
    }
    returns_close(returns);
    const char *path = request_take_text(&request);
    returns->permissions = request.number & ACCESSPERMS;
    if (request.kind == AGENT_FILE) {
        returns->path = must(strdup(path));
        returns->data = must(open_memstream(&returns->bytes, &returns->bytes_size));
    } else if (request.kind == AGENT_DIRECTORY || request.kind == AGENT_LINK) {
        bring_back(returns, request.kind, path, request_take_text(&request));
    }
}

void returns_close(struct returns *returns)
{
    if (returns->data != NULL) {
        fclose(returns->data);
    }
    free(returns->bytes);
    free(returns->path);
    *returns = (struct returns){.luggage = returns->luggage,
                                .largest_file = returns->largest_file,
                                .has_failed = returns->has_failed};
}
