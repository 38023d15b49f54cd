/* The path of one of the kernel's open files, read from its memory. */
#ifndef TOOLS_ANALYSIS_REPORT_LINUX_FILE_NAMES_H
#define TOOLS_ANALYSIS_REPORT_LINUX_FILE_NAMES_H

#include "tools/linux/tasks.h"

#include <limits.h>

/* The owner sets the first two. */
struct file_names {
    struct pmusim *machine;
    const struct tasks *tasks;
    uint32_t dentry_offset; /* in a struct file */
    uint32_t name_offset;   /* in a struct dentry; 0 until both have been found */
};

/* `file` is the address of a struct file. The path is from the root of its file system. False for a
 * file that no directory has, such as a memfd. */
bool file_names_read(struct file_names *names, uint64_t file, char path[PATH_MAX]);

#endif
