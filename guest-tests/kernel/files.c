#include "kernel/files.h"

#include "runtime/string.h"

static struct kernel_file *first;

void file_add(struct kernel_file *file, const char *directory, const char *name)
{
    snprintf(file->path, sizeof file->path, "%s/%s", directory, name);
    struct kernel_file **link = &first;
    while (*link != NULL) {
        link = &(*link)->next;
    }
    *link = file;
}

const struct kernel_file *file_find(struct word path)
{
    for (const struct kernel_file *file = first; file != NULL; file = file->next) {
        for (const char *ending = file->path; *ending != '\0'; ending++) {
            if ((ending == file->path || ending[-1] == '/') && word_is(path, ending)) {
                return file;
            }
        }
    }
    return NULL;
}

void files_list(struct writer *out)
{
    for (const struct kernel_file *file = first; file != NULL; file = file->next) {
        writer_printf(out, "%c%c %s\n", file->read != NULL ? 'r' : '-',
                      file->write != NULL ? 'w' : '-', file->path);
    }
}
