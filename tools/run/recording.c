#include "tools/run/recording.h"

#include "tools/support/message.h"
#include "tools/support/output.h"
#include "tools/support/text.h"
#include "tools/trace/recorder.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define OLDER_SUFFIX ".older-"

struct recording {
    struct output_file file;
    struct recorder *recorder;
    char *older; /* where the older file is, or NULL */
};

static bool write_part(void *context, const void *bytes, size_t size)
{
    const struct recording *recording = context;
    return write_all(recording->file.stream, bytes, size);
}

static bool move_older_aside(struct recording *recording)
{
    char *path = text_format("%s" OLDER_SUFFIX "XXXXXX", recording->file.target);
    int descriptor = mkostemp(path, O_CLOEXEC);
    if (descriptor >= 0 && close(descriptor) == 0 && rename(recording->file.target, path) == 0) {
        recording->older = path;
        return true;
    }
    int cause = errno;
    unlink(path);
    free(path);
    errno = cause;
    return false;
}

/* Returns where this run's trace is now: under its name, or where a later run has moved it aside.
 * Returns NULL if it is in neither place. */
static char *find_own_trace(const struct output_file *file)
{
    char *link = text_format("/proc/self/fd/%d", file->stream);
    char *path = realpath(link, NULL);
    char *aside = text_format("%s" OLDER_SUFFIX, basename(file->target));
    if (path != NULL && !is_same_path(path, file->target) &&
        strncmp(basename(path), aside, strlen(aside)) != 0) {
        free(path);
        path = NULL;
    }
    free(aside);
    free(link);
    return path;
}

/* The older file takes the place of this run's broken trace, and never that of another run's. If a
 * later run is still recording, it thus becomes that run's older file. Returns whether it is kept.
 */
static bool restore_older(struct recording *recording)
{
    if (recording->older == NULL) {
        return false;
    }
    const struct output_file *file = &recording->file;
    char *own = find_own_trace(file);
    struct stat status;
    bool is_kept = true;
    if (own != NULL || access(file->target, F_OK) != 0) {
        rename(recording->older, own != NULL ? own : file->target);
    } else if (fstat(file->stream, &status) == 0 && status.st_nlink == 0) {
        unlink(recording->older); /* a later run has finished, and its trace replaces both */
        is_kept = false;
    }
    free(own);
    free(recording->older);
    recording->older = NULL;
    return is_kept;
}

/* A trace of Linux holds whatever files the guest has read, so it `is_private`. */
static bool open_file(struct recording *recording, const char *path, bool is_private,
                      struct pmusim_error *error)
{
    struct output_file *file = &recording->file;
    if (!output_file_open(file, path, error)) {
        return false;
    }
    file->mode &= is_private ? S_IRWXU : ALLPERMS;
    if (file->stream < 0 && (access(file->target, F_OK) != 0 || move_older_aside(recording))) {
        file->stream = open(file->target, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, file->mode);
    }
    return file->stream >= 0 || pmusim_fail(error, "%s: cannot write: %s", path, strerror(errno));
}

bool recording_attach(void **state, struct pmusim *machine, const struct run_options *options,
                      struct pmusim_error *error)
{
    if (options->record_path == NULL) {
        return true;
    }
    struct recording *recording = *state = must(calloc(1, sizeof *recording));
    return open_file(recording, options->record_path, options->linux_guest != NULL, error) &&
           (recording->recorder = recorder_attach(machine, write_part, recording, error)) != NULL;
}

void recording_finish(void *state, struct console *console, const struct pmusim_result *result,
                      struct verdict *verdict)
{
    struct recording *recording = state;
    int failure = recorder_finish(recording->recorder, result);

    /* Some file systems report a failed write only on closing. restore_older needs the original. */
    int copy = dup(recording->file.stream);
    if ((copy < 0 || close(copy) != 0) && failure == 0) {
        failure = errno;
    }
    if (failure != 0) {
        console_flush_before(console, STDERR_FILENO);
        say("%s: cannot write: %s%s", recording->file.path, strerror(failure),
            restore_older(recording) ? "; the older file is kept" : "");
        verdict->output_failed = true;
    } else if (recording->older != NULL) {
        unlink(recording->older);
        free(recording->older);
        recording->older = NULL;
    }
}

void recording_destroy(void *state)
{
    struct recording *recording = state;
    restore_older(recording);
    output_file_close(&recording->file);
    recorder_destroy(recording->recorder);
    free(recording);
}
