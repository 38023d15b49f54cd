/* A host file that is to be loaded into a guest. Private to the loader. */
#ifndef LOADER_FORMATS_FILE_H
#define LOADER_FORMATS_FILE_H

#include "pmusim/pmusim.h"

#include <stdint.h>
#include <time.h>

#define FILE_SIZE_LIMIT (UINT64_C(2) << 30)

struct file {
    const char *path; /* borrowed */
    int descriptor;   /* -1 while closed */
    uint64_t size;
    struct timespec modified;
};

/* Where a guest's files come from, and those that it has been given, in order. */
struct file_set {
    const struct pmusim_file *stand_ins; /* or NULL, for the host's own; only while loading */
    size_t stand_in_count;
    struct pmusim_file *opened; /* by base name, with descriptors that the set owns */
    char **paths;               /* of each of those */
    size_t opened_count;
};

void file_set_free(struct file_set *set);

bool file_exists(const struct file_set *set, const char *path);

/* Opens a regular file that is within the limit, and reads none of it. Stand-ins that share a name
 * are given out in turn. */
bool file_open(struct file *file, struct file_set *set, const char *path,
               struct pmusim_error *error);
void file_close(struct file *file);

/* Whether it has been written to since it was opened. */
bool file_has_changed(const struct file *file);

bool file_read(const struct file *file, uint64_t offset, void *bytes, uint64_t size,
               struct pmusim_error *error);

/* Fails, calling the file truncated, unless it holds all of the range, which is its `part`. */
bool file_holds(const struct file *file, uint64_t offset, uint64_t size, const char *part,
                struct pmusim_error *error);

/* What follows the last slash. */
const char *file_base_name(const char *path);

#endif
