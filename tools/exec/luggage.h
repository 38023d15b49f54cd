/* The files that a command takes along, in an order in which they can be made. */
#ifndef TOOLS_EXEC_LUGGAGE_H
#define TOOLS_EXEC_LUGGAGE_H

#include "guest-tests/agent/protocol.h"
#include "tools/support/text.h"

struct item {
    char *path; /* in the guest, from the root and through no link */
    enum agent_kind kind;
    char *source; /* a file's path on the host, or a link's target */
    uint32_t permissions;
    bool is_complete; /* a directory has come with all that is in it */
    uint64_t hash;    /* of a file's data, once that has been sent */
};

/* A relative path starts at `host_directory` here, and at `guest_directory` there. */
struct luggage {
    char *host_directory;
    char *guest_directory;
    struct item **items;
    size_t count;
    void *tree; /* of the same items, by path */
    uint64_t bytes;
    uint64_t most_bytes;    /* past which no directory is read */
    struct strings outputs; /* of this run, which stay behind when their directory comes along */
};

/* It has to be freed even after an error. `guest_directory` may be NULL, for the host's. */
bool luggage_open(struct luggage *luggage, const char *guest_directory, uint64_t most_bytes,
                  struct pmusim_error *error);
void luggage_free(struct luggage *luggage);

/* Adds what a path leads to, and each directory and link on the way, as far as they exist. Returns
 * the file or directory at its end, or NULL with errno set. */
struct item *luggage_add(struct luggage *luggage, const char *path);

/* Adds everything in a directory, apart from names for which `skips` is true. It may be NULL. */
void luggage_add_contents(struct luggage *luggage, struct item *directory,
                          bool (*skips)(const char *name));

struct item *luggage_find(const struct luggage *luggage, const char *guest_path);

/* What follows `directory` and its slash in `path`, or NULL if the path is not below it. */
const char *path_below(const char *path, const char *directory);

char *path_join(const char *directory, const char *name);

#endif
