/* The layout of these structs depends on the kernel's version and options. But a dentry always has
 *
 *     d_parent    d_name.hash, d_name.len    d_name.name    d_inode
 *
 * at intervals of 8 bytes, and a file points both to its dentry and to that dentry's inode. So the
 * offsets are found by looking for that pattern. */
#include "tools/analysis/report/linux/file_names.h"

#include <string.h>

enum { PARENT = -8, LENGTH = 4, NAME = 8, INODE = 16 }; /* from d_name */
enum { FILE_BYTES = 192, LEAST_NAME_OFFSET = 24, MOST_NAME_OFFSET = 128 };

static uint64_t pointer_at(const struct file_names *names, uint64_t base, int64_t offset)
{
    return tasks_read_pointer(names->tasks, base + (uint64_t)offset);
}

/* Returns its length, or 0. */
static size_t read_name(const struct file_names *names, uint64_t address, char name[NAME_MAX + 1])
{
    uint32_t length = 0;
    return pmusim_read_virtual(names->machine, address + LENGTH, &length, sizeof length) &&
                   length <= NAME_MAX &&
                   pmusim_read_virtual(names->machine, pointer_at(names, address, NAME), name,
                                       length + 1) &&
                   strnlen(name, length + 1) == length
               ? length
               : 0;
}

static bool points_to(const struct file_names *names, uint64_t file, uint64_t target)
{
    uint32_t offset = 0;
    while (offset < FILE_BYTES && pointer_at(names, file, offset) != target) {
        offset += tasks_pointer_size(names->tasks);
    }
    return target != 0 && offset < FILE_BYTES;
}

static void find_offsets(struct file_names *names, uint64_t file)
{
    char name[NAME_MAX + 1];
    for (uint32_t offset = 0; offset < FILE_BYTES; offset += tasks_pointer_size(names->tasks)) {
        uint64_t dentry = pointer_at(names, file, offset);
        for (uint32_t at = LEAST_NAME_OFFSET; dentry != 0 && at <= MOST_NAME_OFFSET; at += 8) {
            if (read_name(names, dentry + at, name) != 0 &&
                points_to(names, file, pointer_at(names, dentry + at, INODE))) {
                names->dentry_offset = offset;
                names->name_offset = at;
                return;
            }
        }
    }
}

bool file_names_read(struct file_names *names, uint64_t file, char path[PATH_MAX])
{
    if (names->name_offset == 0) {
        find_offsets(names, file);
    }
    char *const end = &path[PATH_MAX - 1];
    char *start = end;
    *end = '\0';
    uint64_t dentry = pointer_at(names, file, names->dentry_offset);
    for (uint64_t parent = 0;
         names->name_offset != 0 &&
         (parent = pointer_at(names, dentry + names->name_offset, PARENT)) != dentry;
         dentry = parent) {
        char name[NAME_MAX + 1];
        size_t length = read_name(names, dentry + names->name_offset, name);
        if (length == 0 || length >= (size_t)(start - path)) {
            return false;
        }
        memcpy(start -= length, name, length);
        *--start = '/';
    }
    memmove(path, start, (size_t)(end + 1 - start));
    return start != end;
}
