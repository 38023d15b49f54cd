/* A host file that is to be loaded into a guest. Private to the loader. */
#ifndef LOADER_FILE_H
#define LOADER_FILE_H

#include "pmusim/error.h"

#include <stdint.h>

#define FILE_SIZE_LIMIT (UINT64_C(2) << 30)

struct file {
    const char *path; /* borrowed */
    int descriptor;   /* -1 while closed */
    uint64_t size;
};

/* Opens a regular file that is within the limit, and reads none of it. */
bool file_open(struct file *file, const char *path, struct pmusim_error *error);
void file_close(struct file *file);

bool file_read(const struct file *file, uint64_t offset, void *bytes, uint64_t size,
               struct pmusim_error *error);

/* Fails, calling the file truncated, unless it holds all of the range, which is its `part`. */
bool file_holds(const struct file *file, uint64_t offset, uint64_t size, const char *part,
                struct pmusim_error *error);

/* What follows the last slash. */
const char *file_base_name(const char *path);

#endif
