/* The files that the guest of `pmusim exec` sees: the host's, under a scratch layer.
 *
 * A change inside one of the writable places is made on the host at once. Any other is kept in the
 * scratch layer, which is the nodes and entries here, and a nameless temporary file for each file's
 * contents. So nothing is left to clean up, however pmusim ends.
 *
 * The guest follows symbolic links itself, and the host never does: a node is reached from an open
 * directory, a name at a time. That is what keeps a guest inside the writable places.
 *
 * A function that returns an int gives 0 or an errno, unless it says otherwise. */
#ifndef TOOLS_FILES_TREE_H
#define TOOLS_FILES_TREE_H

#include "common/map.h"
#include "tools/support/text.h"

#include <limits.h>
#include <sys/stat.h>

/* A file, directory or link. */
struct node {
    uint64_t number; /* by which the guest knows it; 0 until it has been shown */
    struct stat status;

    /* Where it is on the host, if anywhere: a name in a directory. An anchor has no such directory,
     * but a path from / as its name, and is open as `reader`. */
    struct node *host_directory;
    char *host_name;

    bool is_writable;    /* changes to it reach the host */
    bool has_own_status; /* the host is not asked for it */
    bool has_own_contents;
    bool is_changed;   /* in the scratch layer */
    bool is_relocated; /* the guest has reached it by another path than the host's */
    bool is_guests_fifo;
    bool is_in_image; /* the guest has reached it from a root that is not the host's */

    /* The guest's clock is not the host's, so what it has changed has a time by each. */
    bool has_guest_time;
    struct timespec guest_time;

    int reader, writer; /* or -1 */
    uint32_t open_count;
    uint64_t offset;                /* in the host's file, of the guest's first byte */
    struct timespec cached_time;    /* of the contents that the guest may have in its cache */
    struct runpath_change *runpath; /* or NULL */
    char *target;                   /* of a link in the scratch layer */

    /* A directory's entries, and those that have been listed, each at a place that it keeps. */
    struct dentry *entries;
    struct dentry **listed;
    size_t listed_count;

    /* A directory of the host in which to look for the names that this one lacks. If it `merges`,
     * so do its subdirectories. */
    struct node *fallback;
    bool merges;

    struct node *older;
};

/* A name in a directory. */
struct dentry {
    struct node *node;   /* or NULL if nothing has the name */
    struct node *holder; /* the directory in which the host has the name, or would have it */
    bool is_fixed;       /* it is of the scratch layer, and the host is not asked */
    bool is_added;       /* by pmusim, and not by the guest */
    bool is_unlisted;
    bool covers; /* something of the host's, which the guest has removed or replaced */

    bool has_place;      /* in `listed` */
    uint8_t listed_type; /* a DT_ value, or DT_UNKNOWN if the last listing did not find it */
    struct dentry *next;
    char name[];
};

/* It starts as {0}. Paths of the host are from /, and lead through no link. */
struct tree {
    struct node *root;
    struct strings writable_places;
    size_t image_place_count; /* so many of them, from the first, hold inside an image too */
    struct strings hidden_paths;

    /* For RUNPATH: the guest sees each of the first directories at the second path. */
    struct strings relocated_from, relocated_to;

    struct timespec now; /* by the guest's clock */
    struct map entries;  /* by directory and name */
    struct map files;    /* by the host's device and inode */
    struct node **shown; /* by number - 1 */
    size_t shown_count;
    struct node *latest;
};

/* tree.c */

/* Returns what follows the directory in the path, which is empty or begins with a slash; or NULL.
 */
const char *path_after(const char *path, const char *directory);

/* A node of the scratch layer. */
struct node *tree_new_node(struct tree *tree, mode_t mode);

/* A node for a directory of the host. Returns NULL, with errno set, if it cannot be opened. */
struct node *tree_anchor(struct tree *tree, const char *path);
void tree_mark_as_image(const struct tree *tree, struct node *anchor);

void tree_free(struct tree *tree);

/* Gives the node a number, if it has none. Numbers go by the order in which the guest asks, so
 * neither the host's inodes nor files that the guest leaves alone show in them. */
uint64_t tree_show(struct tree *tree, struct node *node);
struct node *tree_shown(const struct tree *tree, uint64_t number); /* or NULL */

/* Finds the entry, and brings its node up to date. It is no error if nothing has that name. */
int tree_look_up(struct tree *tree, struct node *directory, const char *name,
                 struct dentry **entry);

/* Brings the directory's `listed` up to date. New names go last, in the order of their bytes. */
int tree_list(struct tree *tree, struct node *directory);

/* Notes that the node is now this entry's file on the host. */
void tree_place(struct tree *tree, struct node *node, const struct dentry *entry);

/* Whether creating or removing this name reaches the host. */
bool tree_is_writable(const struct tree *tree, const struct dentry *entry);

/* These return a descriptor, or minus an errno. The first opens a directory's node. The second
 * opens the directory that has a node under `*name`, and brings the node's status up to date. It
 * fails with ESTALE if another file has that name by now, which has the guest look it up again. */
int node_open_directory(const struct node *directory);
int node_locate(struct node *node, const char **name);

int node_refresh(struct node *node);
int node_read_link(struct node *node, char target[PATH_MAX]);
char *node_host_path(const struct node *node); /* NULL if it has none. Free it. */

/* paths.c: the tree by paths of the guest, for pmusim's own use. */

/* Follows every link. Returns NULL, with errno set, if there is no such file. */
struct node *tree_find(struct tree *tree, const char *path);

/* Puts the node at a path, and makes any directories on the way. */
int tree_add(struct tree *tree, const char *path, struct node *node);

/* The same for a file or directory of the host. */
int tree_add_host_path(struct tree *tree, const char *path, const char *host_path);

/* Returns a descriptor of a regular file, or -1. */
int tree_open(struct tree *tree, const char *path);

/* Says in one line what the guest has changed outside the writable places, if anything. */
void tree_report_scratch(const struct tree *tree);

/* contents.c: regular files. */

int contents_open(struct tree *tree, struct node *node, int flags, bool *keeps_cache);
void contents_release(struct node *node);

/* These return the number of bytes, or minus an errno. */
ssize_t contents_read(const struct node *node, void *bytes, size_t size, uint64_t offset);
ssize_t contents_write(struct tree *tree, struct node *node, const void *bytes, size_t size,
                       uint64_t offset, bool appends);

int contents_resize(struct tree *tree, struct node *node, uint64_t size);
int contents_allocate(struct tree *tree, struct node *node, int mode, uint64_t offset,
                      uint64_t size);

/* Copies all of an open file's contents to a descriptor. */
int contents_copy(const struct node *node, int descriptor);

/* changes.c: names and attributes. */

/* Notes that the guest has changed the node's contents just now. */
void node_touch(const struct tree *tree, struct node *node);

/* Takes the node's attributes into the scratch layer, unless changes to it reach the host. */
void node_prepare_change(struct node *node);

/* Makes a file of any type but a device. `target` is for a link. A regular file that `stays_open`
 * is as after contents_open, whatever its permissions. */
int tree_create(struct tree *tree, struct node *directory, struct dentry *entry, mode_t mode,
                const char *target, bool stays_open);

int tree_link(struct tree *tree, struct node *directory, struct dentry *entry, struct node *node);
int tree_remove(struct tree *tree, struct node *directory, struct dentry *entry);
int tree_rename(struct tree *tree, struct node *from_directory, struct dentry *from,
                struct node *to_directory, struct dentry *to);

int node_set_mode(struct node *node, mode_t mode);
int node_set_owner(struct node *node, uid_t user, gid_t group); /* the host's numbers, or -1 */

/* The time of the last access, and that of the last change, as for utimensat. */
int node_set_times(const struct tree *tree, struct node *node, const struct timespec times[2]);

#endif
