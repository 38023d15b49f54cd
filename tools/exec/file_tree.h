/* The host's files that are copied into the guest for a command. A directory comes before its
 * contents, so the guest can make them in order. */
#ifndef TOOLS_EXEC_FILE_TREE_H
#define TOOLS_EXEC_FILE_TREE_H

#include "common/map.h"
#include "guest-tests/agent/protocol.h"
#include "tools/support/text.h"

struct file_entry {
    char *path; /* in the guest, from the root and through no link */
    enum agent_kind kind;
    char *source; /* a file's path on the host, or a link's target */
    uint32_t permissions;
    bool is_complete; /* a directory's contents have been added too */
    uint64_t hash;    /* of a file's data, once that has been sent */
};

/* A relative path starts at `host_directory` on the host and `guest_directory` in the guest. */
struct file_tree {
    char *host_directory;
    char *guest_directory;
    struct file_entry **entries;
    size_t count;
    struct map by_path; /* the same entries */
    uint64_t bytes;
    uint64_t most_bytes;    /* once `bytes` exceeds this, no more directories are read */
    struct strings outputs; /* this run's output files, which are not copied with a directory */
};

/* It has to be freed even after an error. `guest_directory` may be NULL, for the host's. */
bool file_tree_open(struct file_tree *files, const char *guest_directory, uint64_t most_bytes,
                    struct pmusim_error *error);
void file_tree_free(struct file_tree *files);

/* Adds what a path leads to, and each directory and link on the way, as far as they exist. Returns
 * the file or directory at its end, or NULL with errno set. */
struct file_entry *file_tree_add(struct file_tree *files, const char *path);

/* Adds everything in a directory, apart from names for which `skips` is true. It may be NULL. */
void file_tree_add_contents(struct file_tree *files, struct file_entry *directory,
                            bool (*skips)(const char *name));

struct file_entry *file_tree_find(const struct file_tree *files, const char *guest_path);

/* What follows `directory` and its slash in `path`, or NULL if the path is not below it. */
const char *path_below(const char *path, const char *directory);

char *path_join(const char *directory, const char *name);

#endif
