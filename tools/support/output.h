/* Writing results: to a descriptor, or to a file that the user named. */
#ifndef TOOLS_SUPPORT_OUTPUT_H
#define TOOLS_SUPPORT_OUTPUT_H

#include "pmusim/error.h"

#include <limits.h>
#include <stddef.h>
#include <stdio.h>
#include <sys/types.h>

/* Writes everything, or returns false with errno set. Once a signal has ended the run, it fails
 * with EINTR if the reader takes nothing for a second. */
bool write_all(int descriptor, const void *bytes, size_t size);

/* Makes `stdout` a stream that remembers why a write failed, which stdio does not. It has no
 * fileno(); use STDOUT_FILENO. */
void standard_output_open(void);

/* Returns the errno of the first write to `stdout` that failed, or 0. */
int standard_output_flush(void);

bool is_same_file(int descriptor, int other);
bool is_same_path(const char *path, const char *other);

/* Whether both are one name in one directory. The file need not exist. */
bool is_same_place(const char *path, const char *other);

/* A regular file is replaced in one step, so a failure leaves the older one. Anything else, such as
 * a pipe or the process's own stdout, is a stream that is written to directly. */
struct output_file {
    const char *path;
    int stream; /* or -1 */
    char target[PATH_MAX];
    mode_t mode;
};

/* Checks that `path`, or stdout for "-", can be written, and changes no file. */
bool output_file_open(struct output_file *file, const char *path, struct pmusim_error *error);

bool output_file_write(const struct output_file *file, const void *bytes, size_t size,
                       struct pmusim_error *error);

/* The same with whatever `print` writes, which is given the file's path. */
typedef void output_printer(const void *subject, const char *path, FILE *out);
bool output_file_print(const struct output_file *file, output_printer *print, const void *subject,
                       struct pmusim_error *error);

/* Call this only after output_file_open, or with `stream` set to -1. */
void output_file_close(struct output_file *file);

#endif
