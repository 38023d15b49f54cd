/* Files that are functions, as under /proc, and a shell that reads and writes them. */
#ifndef KERNEL_FILES_H
#define KERNEL_FILES_H

#include "kernel/words.h"
#include "runtime/print.h"

enum { PATH_BYTES = 48 };

/* Either function may be NULL. */
struct kernel_file {
    char path[PATH_BYTES];
    void (*read)(const struct kernel_file *file, struct writer *out);
    void (*write)(const struct kernel_file *file, const char *text);
    struct kernel_file *next;
};

void file_add(struct kernel_file *file, const char *directory, const char *name);

/* By its path, or by any ending of it that follows a slash. The file added first wins. */
const struct kernel_file *file_find(struct word path);

void files_list(struct writer *out);

/* Runs one command line. */
void shell_execute(const char *line, struct writer *out);

/* Runs those that are typed on the console, until `exit`. */
void shell_main(void);

#endif
