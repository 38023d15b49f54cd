/* Changes to names and attributes, on the host or in the scratch layer. */
#include "tools/files/tree.h"
#include "tools/support/message.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

enum { NANOSECONDS = 1000000000, YEAR = 366 * 24 * 60 * 60 };

/* Turns the result of a call in a directory into 0 or an errno, and closes the directory. */
static int ended(int result, int directory)
{
    int cause = result < 0 ? errno : 0;
    close(directory);
    return cause;
}

void node_touch(const struct tree *tree, struct node *node)
{
    node->has_guest_time = true;
    node->guest_time = tree->now;
}

void node_prepare_change(struct node *node)
{
    if (!node->is_writable) {
        node_refresh(node);
        node->has_own_status = node->is_changed = true;
    }
}

static void set_in_scratch(struct dentry *entry, struct node *node)
{
    entry->covers |= !entry->is_fixed && entry->node != NULL;
    entry->is_fixed = true;
    entry->is_unlisted = false;
    entry->node = node;
}

static void drop_link(struct node *node)
{
    if (node->is_writable || node->has_own_status) {
        node->status.st_nlink = S_ISDIR(node->status.st_mode) || node->status.st_nlink == 0
                                    ? 0
                                    : node->status.st_nlink - 1;
    }
    if (S_ISREG(node->status.st_mode) && node->open_count == 0) {
        contents_release(node);
    }
}

/* The guest has applied its own umask. A regular file's descriptor is returned. */
static int make_on_host(int directory, const char *name, mode_t mode, const char *target)
{
    mode_t mask = umask(0);
    int result = S_ISREG(mode)
                     ? openat(directory, name, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, mode)
                 : S_ISDIR(mode) ? mkdirat(directory, name, mode)
                 : S_ISLNK(mode) ? symlinkat(target != NULL ? target : "", directory, name)
                                 : mknodat(directory, name, mode, 0);
    umask(mask);
    return result;
}

static void move_to_host(struct tree *tree, struct node *node, struct dentry *entry, int file)
{
    node->has_own_status = node->has_own_contents = node->is_changed = false;
    node->reader = node->writer = file;
    entry->node = node;
    tree_place(tree, node, entry);
}

static int create_on_host(struct tree *tree, struct dentry *entry, mode_t mode, const char *target)
{
    int directory = node_open_directory(entry->holder);
    if (directory < 0) {
        return -directory;
    }
    int result = make_on_host(directory, entry->name, mode, target);
    if (result >= 0) {
        struct node *node = tree_new_node(tree, mode);
        fstatat(directory, entry->name, &node->status, AT_SYMLINK_NOFOLLOW);
        move_to_host(tree, node, entry, S_ISREG(mode) ? result : -1);
    }
    return ended(result, directory);
}

int tree_create(struct tree *tree, struct node *directory, struct dentry *entry, mode_t mode,
                const char *target, bool stays_open)
{
    if (!S_ISREG(mode) && !S_ISDIR(mode) && !S_ISFIFO(mode) && !S_ISSOCK(mode) &&
        !(S_ISLNK(mode) && target != NULL)) {
        return EPERM;
    }
    if (entry->node != NULL) {
        return EEXIST;
    }
    if (tree_is_writable(tree, entry)) {
        int cause = create_on_host(tree, entry, mode, target);
        if (entry->node == NULL) {
            return cause;
        }
    } else {
        set_in_scratch(entry, tree_new_node(tree, mode));
        if (S_ISLNK(mode)) {
            entry->node->target = must(strdup(target));
            entry->node->status.st_size = (off_t)strlen(target);
        }
    }
    entry->node->is_guests_fifo = S_ISFIFO(mode);
    entry->node->open_count = stays_open;
    if (S_ISREG(mode) && !stays_open) {
        contents_release(entry->node);
    }
    node_touch(tree, entry->node);
    node_touch(tree, directory);
    return 0;
}

static int link_on_host(struct node *node, const struct dentry *entry)
{
    const char *name = NULL;
    int from = node_locate(node, &name);
    if (from < 0) {
        return -from;
    }
    int to = node_open_directory(entry->holder);
    int cause = to < 0 ? -to : ended(linkat(from, name, to, entry->name, 0), to);
    close(from);
    return cause;
}

int tree_link(struct tree *tree, struct node *directory, struct dentry *entry, struct node *node)
{
    int cause = S_ISDIR(node->status.st_mode)                        ? EPERM
                : entry->node != NULL                                ? EEXIST
                : node->is_writable != tree_is_writable(tree, entry) ? EXDEV
                : node->is_writable                                  ? link_on_host(node, entry)
                                                                     : node_refresh(node);
    if (cause != 0) {
        return cause;
    }
    if (node->is_writable) {
        entry->node = node;
        tree_place(tree, node, entry);
    } else {
        set_in_scratch(entry, node);
        node->has_own_status = true;
    }
    node->status.st_nlink++;
    node_touch(tree, directory);
    return 0;
}

/* Whether the entry can be taken away, as far as the scratch layer goes. */
static int check_removal(struct tree *tree, const struct dentry *entry)
{
    struct node *node = entry->node;
    if (entry->is_added) {
        return EBUSY;
    }
    int cause = S_ISDIR(node->status.st_mode) ? tree_list(tree, node) : 0;
    for (size_t i = 0; i < node->listed_count; i++) {
        cause = node->listed[i]->listed_type != DT_UNKNOWN ? ENOTEMPTY : cause;
    }
    return cause;
}

static int remove_on_host(const struct dentry *entry)
{
    int directory = node_open_directory(entry->holder);
    int flags = S_ISDIR(entry->node->status.st_mode) ? AT_REMOVEDIR : 0;
    return directory < 0 ? -directory : ended(unlinkat(directory, entry->name, flags), directory);
}

int tree_remove(struct tree *tree, struct node *directory, struct dentry *entry)
{
    struct node *node = entry->node;
    bool is_writable = tree_is_writable(tree, entry);
    int cause = node == NULL  ? ENOENT
                : is_writable ? remove_on_host(entry)
                              : check_removal(tree, entry);
    if (cause != 0) {
        return cause;
    }
    if (!is_writable) {
        set_in_scratch(entry, NULL);
    }
    entry->node = NULL;
    entry->listed_type = DT_UNKNOWN;
    drop_link(node);
    node_touch(tree, directory);
    return 0;
}

static int rename_on_host(struct tree *tree, const struct dentry *from, struct dentry *to)
{
    int old = node_open_directory(from->holder);
    if (old < 0) {
        return -old;
    }
    int new = node_open_directory(to->holder);
    int cause = new < 0 ? -new : ended(renameat(old, from->name, new, to->name), new);
    close(old);
    if (cause == 0) {
        tree_place(tree, from->node, to);
    }
    return cause;
}

/* A time near the guest's clock stands for one as near the host's. */
static struct timespec host_time_for(const struct tree *tree, struct timespec time)
{
    if (time.tv_nsec == UTIME_OMIT || time.tv_nsec == UTIME_NOW ||
        time.tv_sec < tree->now.tv_sec - YEAR || time.tv_sec > tree->now.tv_sec + YEAR) {
        return time;
    }
    struct timespec now;
    clock_gettime(CLOCK_REALTIME_COARSE, &now);
    int64_t sum = (time.tv_sec - tree->now.tv_sec + now.tv_sec) * NANOSECONDS + time.tv_nsec -
                  tree->now.tv_nsec + now.tv_nsec;
    return (struct timespec){sum / NANOSECONDS, sum % NANOSECONDS};
}

/* The copy gets its name only once it is whole. */
static int copy_to_host(struct tree *tree, struct node *node, struct dentry *to)
{
    int directory = node_open_directory(to->holder);
    if (directory < 0) {
        return -directory;
    }
    char *draft = text_format(".pmusim-%jd", (intmax_t)getpid());
    int file = make_on_host(directory, draft, node->status.st_mode, NULL);
    int cause = file < 0 ? errno : contents_copy(node, file);
    const struct timespec time =
        host_time_for(tree, node->has_guest_time ? node->guest_time : node->status.st_mtim);
    if (cause == 0 && (futimens(file, (struct timespec[]){time, time}) != 0 ||
                       renameat(directory, draft, directory, to->name) != 0)) {
        cause = errno;
    }
    if (cause == 0) {
        close(node->reader);
        fstat(file, &node->status);
        move_to_host(tree, node, to, file);
    } else if (file >= 0) {
        unlinkat(directory, draft, 0);
        close(file);
    }
    free(draft);
    close(directory);
    return cause;
}

/* For anything but a regular file, EXDEV has programs such as mv do the copying. */
static int rename_to_host(struct tree *tree, struct node *node, struct dentry *to)
{
    if (!S_ISREG(node->status.st_mode) || node->is_writable) {
        return EXDEV;
    }
    int cause = contents_open(tree, node, O_RDONLY, &(bool){false});
    if (cause == 0) {
        cause = copy_to_host(tree, node, to);
        contents_release(node);
    }
    return cause;
}

/* It would be gone from the host, and the scratch layer does not last. */
static int refuse_rename(const struct dentry *from)
{
    char *path = node_host_path(from->node);
    say("%s: may not be moved to where changes are not kept; give that place to --write", path);
    free(path);
    return EACCES;
}

int tree_rename(struct tree *tree, struct node *from_directory, struct dentry *from,
                struct node *to_directory, struct dentry *to)
{
    struct node *node = from->node;
    struct node *replaced = to->node;
    if (node == NULL || node == replaced) {
        return node == NULL ? ENOENT : 0;
    }
    bool is_from_host = tree_is_writable(tree, from);
    bool is_to_host = tree_is_writable(tree, to);
    int cause = from->is_added               ? EBUSY
                : is_from_host && is_to_host ? rename_on_host(tree, from, to)
                : is_from_host               ? refuse_rename(from)
                : is_to_host                 ? rename_to_host(tree, node, to)
                : replaced != NULL           ? check_removal(tree, to)
                                             : 0;
    if (cause != 0) {
        return cause;
    }
    if (!is_from_host) {
        set_in_scratch(from, NULL);
    }
    if (!is_to_host) {
        set_in_scratch(to, node);
    }
    from->node = NULL;
    from->listed_type = DT_UNKNOWN;
    to->node = node;
    if (replaced != NULL) {
        drop_link(replaced);
    }
    node_touch(tree, from_directory);
    node_touch(tree, to_directory);
    return 0;
}

/* Attributes. An open file may have no name left, so its descriptor is used if there is one. */

static int open_file_of(const struct node *node)
{
    return !S_ISREG(node->status.st_mode) ? -1 : node->reader >= 0 ? node->reader : node->writer;
}

int node_set_mode(struct node *node, mode_t mode)
{
    if (S_ISLNK(node->status.st_mode)) {
        return EOPNOTSUPP;
    }
    node_prepare_change(node);
    if (!node->is_writable) {
        node->status.st_mode = (node->status.st_mode & S_IFMT) | (mode & ALLPERMS);
        return 0;
    }
    if (open_file_of(node) >= 0) {
        return fchmod(open_file_of(node), mode & ALLPERMS) == 0 ? 0 : errno;
    }
    const char *name = NULL;
    int directory = node_locate(node, &name);
    return directory < 0 ? -directory
                         : ended(fchmodat(directory, name, mode & ALLPERMS, 0), directory);
}

int node_set_owner(struct node *node, uid_t user, gid_t group)
{
    node_prepare_change(node);
    if (!node->is_writable) {
        node->status.st_uid = user != (uid_t)-1 ? user : node->status.st_uid;
        node->status.st_gid = group != (gid_t)-1 ? group : node->status.st_gid;
        return 0;
    }
    const char *name = "";
    int place = open_file_of(node) >= 0 ? dup(open_file_of(node)) : node_locate(node, &name);
    int cause =
        place < 0
            ? -place
            : ended(fchownat(place, name, user, group, AT_SYMLINK_NOFOLLOW | AT_EMPTY_PATH), place);

    /* The command runs as root, so tar and cp try to give files away, as the user's would not. */
    return cause == EPERM ? 0 : cause;
}

static int set_times_on_host(struct node *node, const struct timespec times[2])
{
    if (open_file_of(node) >= 0) {
        return futimens(open_file_of(node), times) == 0 ? 0 : errno;
    }
    const char *name = NULL;
    int directory = node_locate(node, &name);
    return directory < 0 ? -directory
                         : ended(utimensat(directory, name, times, AT_SYMLINK_NOFOLLOW), directory);
}

int node_set_times(const struct tree *tree, struct node *node, const struct timespec times[2])
{
    node_prepare_change(node);
    int cause = node->is_writable
                    ? set_times_on_host(node, (struct timespec[]){host_time_for(tree, times[0]),
                                                                  host_time_for(tree, times[1])})
                    : 0;
    if (cause == 0 && times[1].tv_nsec != UTIME_OMIT) {
        node_touch(tree, node);
        node->guest_time = times[1].tv_nsec != UTIME_NOW ? times[1] : tree->now;
    }
    return cause;
}
