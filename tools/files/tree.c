/* Nodes, and how they are found on the host. */
#include "tools/files/tree.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <xxhash.h>

enum { MOST_DEPTH = PATH_MAX / 2 };

const char *path_after(const char *path, const char *directory)
{
    size_t length = strcmp(directory, "/") == 0 ? 0 : strlen(directory);
    return strncmp(path, directory, length) == 0 && (path[length] == '/' || path[length] == '\0')
               ? path + length
               : NULL;
}

static struct node *add_node(struct tree *tree, const struct stat *status)
{
    struct node *node = must(malloc(sizeof *node));
    *node = (struct node){.status = *status, .reader = -1, .writer = -1, .older = tree->latest};
    return tree->latest = node;
}

struct node *tree_new_node(struct tree *tree, mode_t mode)
{
    struct node *node = add_node(tree, &(struct stat){.st_mode = mode,
                                                      .st_nlink = 1,
                                                      .st_uid = geteuid(),
                                                      .st_gid = getegid(),
                                                      .st_mtim = tree->now});
    node->has_own_status = node->has_own_contents = true;
    return node;
}

static bool is_in_writable_place(const struct tree *tree, const char *path, bool is_in_image)
{
    size_t count = is_in_image ? tree->image_place_count : tree->writable_places.count;
    bool is_found = false;
    for (size_t i = 0; i < count && !is_found; i++) {
        is_found = path_after(path, tree->writable_places.items[i]) != NULL;
    }
    return is_found;
}

struct node *tree_anchor(struct tree *tree, const char *path)
{
    struct stat status;
    int descriptor = open(path, O_PATH | O_DIRECTORY | O_CLOEXEC);
    if (descriptor < 0 || fstat(descriptor, &status) != 0) {
        return NULL;
    }
    struct node *node = add_node(tree, &status);
    node->host_name = must(strdup(path));
    node->reader = descriptor;
    node->is_writable = is_in_writable_place(tree, path, false);
    return node;
}

void tree_mark_as_image(const struct tree *tree, struct node *anchor)
{
    anchor->is_in_image = true;
    anchor->is_writable = is_in_writable_place(tree, anchor->host_name, true);
}

void tree_free(struct tree *tree)
{
    for (struct node *node = NULL; (node = tree->latest) != NULL; free(node)) {
        tree->latest = node->older;
        if (node->reader >= 0) {
            close(node->reader);
        }
        if (node->writer >= 0 && node->writer != node->reader) {
            close(node->writer);
        }
        free(node->host_name);
        free(node->runpath);
        free(node->target);
        free(node->listed);
    }
    strings_free(&tree->writable_places);
    strings_free(&tree->hidden_paths);
    strings_free(&tree->relocated_from);
    strings_free(&tree->relocated_to);
    map_free_with_values(&tree->entries);
    map_free(&tree->files);
    free(tree->shown);
}

uint64_t tree_show(struct tree *tree, struct node *node)
{
    if (node->number == 0) {
        tree->shown = grown(tree->shown, tree->shown_count, sizeof(void *));
        tree->shown[tree->shown_count++] = node;
        node->number = tree->shown_count;
    }
    return node->number;
}

struct node *tree_shown(const struct tree *tree, uint64_t number)
{
    return number - 1 < tree->shown_count ? tree->shown[number - 1] : NULL;
}

/* The way to a node on the host. */

/* Fills in the nodes from this one up to its anchor. Returns their number, or 0 if there is no way.
 */
static size_t way_to(const struct node *node, const struct node *way[MOST_DEPTH])
{
    size_t count = 0;
    for (; node != NULL; node = node->host_directory) {
        if (node->host_name == NULL || count == MOST_DEPTH) {
            return 0;
        }
        way[count++] = node;
    }
    return count;
}

char *node_host_path(const struct node *node)
{
    const struct node *way[MOST_DEPTH];
    size_t count = way_to(node, way);
    if (count == 0) {
        return NULL;
    }
    size_t size = 1;
    for (size_t i = 0; i < count; i++) {
        size += strlen(way[i]->host_name) + 1;
    }
    char *path = must(malloc(size));
    char *end = stpcpy(path, way[--count]->host_name);
    while (count-- != 0) {
        end = stpcpy(stpcpy(end, end[-1] == '/' ? "" : "/"), way[count]->host_name);
    }
    return path;
}

static char *host_path_of(const struct dentry *entry)
{
    char *directory = node_host_path(entry->holder);
    char *path = directory != NULL ? text_format("%s%s%s", directory,
                                                 directory[1] != '\0' ? "/" : "", entry->name)
                                   : NULL;
    free(directory);
    return path;
}

int node_open_directory(const struct node *directory)
{
    const struct node *way[MOST_DEPTH];
    size_t count = way_to(directory, way);
    if (count == 0) {
        return -ENOENT;
    }
    int descriptor = fcntl(way[--count]->reader, F_DUPFD_CLOEXEC, 0);
    int cause = errno;
    while (count-- != 0 && descriptor >= 0) {
        int inner = openat(descriptor, way[count]->host_name,
                           O_PATH | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
        cause = errno;
        close(descriptor);
        descriptor = inner;
    }
    return descriptor >= 0 ? descriptor : -cause;
}

static bool is_same_inode(const struct stat *one, const struct stat *other)
{
    return one->st_dev == other->st_dev && one->st_ino == other->st_ino &&
           (one->st_mode & S_IFMT) == (other->st_mode & S_IFMT);
}

int node_locate(struct node *node, const char **name)
{
    *name = node->host_directory != NULL ? node->host_name : ".";
    int directory = node_open_directory(node->host_directory != NULL ? node->host_directory : node);
    struct stat status;
    if (directory < 0) {
        return directory == -ENOENT || directory == -ENOTDIR ? -ESTALE : directory;
    }
    if (fstatat(directory, *name, &status, AT_SYMLINK_NOFOLLOW) != 0 ||
        !is_same_inode(&status, &node->status)) {
        close(directory);
        return -ESTALE;
    }
    node->status = node->has_own_status ? node->status : status;
    return directory;
}

int node_refresh(struct node *node)
{
    int descriptor = node->reader >= 0 ? node->reader : node->writer;
    if (node->has_own_status || (descriptor < 0 && node->status.st_nlink == 0)) {
        return 0;
    }
    if (descriptor >= 0) {
        return fstat(descriptor, &node->status) == 0 ? 0 : errno;
    }
    const char *name = NULL;
    descriptor = node_locate(node, &name);
    return descriptor < 0 ? -descriptor : close(descriptor);
}

int node_read_link(struct node *node, char target[PATH_MAX])
{
    if (node->target != NULL) {
        snprintf(target, PATH_MAX, "%s", node->target);
        return 0;
    }
    const char *name = NULL;
    int directory = node_locate(node, &name);
    if (directory < 0) {
        return -directory;
    }
    ssize_t size = readlinkat(directory, name, target, PATH_MAX - 1);
    int cause = size < 0 ? errno : 0;
    target[size < 0 ? 0 : size] = '\0';
    close(directory);
    return cause;
}

/* Entries. */

static bool is_hidden(const struct tree *tree, const struct dentry *entry)
{
    static const char aside[] = ".older-"; /* where a trace waits that is being replaced */
    static const char own[] = ".pmusim-";  /* as are the traces and baselines of tests */
    bool is_found = tree->writable_places.count == 0 && strncmp(entry->name, own, strlen(own)) == 0;
    for (size_t i = 0; i < tree->hidden_paths.count && !is_found; i++) {
        const char *hidden = tree->hidden_paths.items[i];
        const char *name = basename(hidden);
        size_t length = strlen(name);
        if (strncmp(entry->name, name, length) == 0 &&
            (entry->name[length] == '\0' ||
             strncmp(entry->name + length, aside, strlen(aside)) == 0)) {
            char *path = host_path_of(entry);
            is_found = path != NULL && strncmp(path, hidden, strlen(hidden)) == 0 &&
                       strlen(path) - strlen(entry->name) == (size_t)(name - hidden);
            free(path);
        }
    }
    return is_found;
}

static struct dentry *entry_named(struct tree *tree, struct node *directory, const char *name)
{
    size_t length = strlen(name);
    void **place = must(map_place(&tree->entries, (uintptr_t)directory, XXH3_64bits(name, length)));
    if (*place == NULL) {
        struct dentry *entry = *place = must(calloc(1, sizeof *entry + length + 1));
        memcpy(entry->name, name, length + 1);
        entry->holder = directory;
        entry->next = directory->entries;
        entry->is_fixed = entry->is_unlisted = is_hidden(tree, entry);
        directory->entries = entry;
    }
    return *place;
}

bool tree_is_writable(const struct tree *tree, const struct dentry *entry)
{
    if (entry->is_fixed || entry->holder->is_writable) {
        return !entry->is_fixed;
    }
    char *path = host_path_of(entry);
    bool is_writable = path != NULL && is_in_writable_place(tree, path, entry->holder->is_in_image);
    free(path);
    return is_writable;
}

/* Hard links of one file share a node, unless only some of them are in a writable place. */
static void **file_place(struct tree *tree, const struct stat *status, bool is_writable)
{
    return must(map_place(&tree->files, 2 * status->st_dev + is_writable, status->st_ino));
}

void tree_place(struct tree *tree, struct node *node, const struct dentry *entry)
{
    char *name = must(strdup(entry->name));
    free(node->host_name);
    node->host_name = name;
    node->host_directory = entry->holder;
    node->is_writable = tree_is_writable(tree, entry);
    node->is_in_image = entry->holder->is_in_image;
    node->is_relocated |= entry->holder->is_relocated;
    if (!S_ISDIR(node->status.st_mode)) {
        *file_place(tree, &node->status, node->is_writable) = node;
    }
}

static void merge_with_fallback(struct tree *tree, struct node *node, const struct node *fallback)
{
    char *outer = node_host_path(fallback);
    char *path = text_format("%s/%s", outer, node->host_name);
    char *real = realpath(path, NULL);
    node->fallback = real != NULL ? tree_anchor(tree, real) : NULL;
    node->merges = node->fallback != NULL;
    free(real);
    free(path);
    free(outer);
}

/* Linux lets a directory have only one name, so it gets a node for each. */
static void take_status(struct tree *tree, struct dentry *entry, const struct stat *status)
{
    struct node *node =
        S_ISDIR(status->st_mode)
            ? entry->node
            : map_get(&tree->files, 2 * status->st_dev + tree_is_writable(tree, entry),
                      status->st_ino);
    bool is_new = node == NULL || !is_same_inode(&node->status, status) ||
                  (node->status.st_nlink == 0 && !node->has_own_status);
    entry->node = node = is_new ? add_node(tree, status) : node;
    node->status = node->has_own_status ? node->status : *status;
    tree_place(tree, node, entry);
    if (is_new && S_ISDIR(status->st_mode) && entry->holder->merges) {
        merge_with_fallback(tree, node, entry->holder->fallback);
    }
}

static int ask_host(struct tree *tree, struct dentry *entry, struct node *holder)
{
    int directory = node_open_directory(holder);
    struct stat status;
    if (directory < 0) {
        return -directory;
    }
    int cause = fstatat(directory, entry->name, &status, AT_SYMLINK_NOFOLLOW) == 0 ? 0 : errno;
    close(directory);
    if (cause == 0) {
        entry->holder = holder;
        take_status(tree, entry, &status);
    }
    return cause;
}

int tree_look_up(struct tree *tree, struct node *directory, const char *name, struct dentry **entry)
{
    if (!S_ISDIR(directory->status.st_mode)) {
        return ENOTDIR;
    }
    if (strlen(name) > NAME_MAX) {
        return ENAMETOOLONG;
    }
    if (*name == '\0' || strchr(name, '/') != NULL || strcmp(name, ".") == 0 ||
        strcmp(name, "..") == 0) {
        return EINVAL;
    }
    *entry = entry_named(tree, directory, name);
    if ((*entry)->is_fixed) {
        if ((*entry)->node != NULL) {
            node_refresh((*entry)->node);
        }
        return 0;
    }
    int cause = ask_host(tree, *entry, directory);
    if (cause == ENOENT && directory->fallback != NULL &&
        ask_host(tree, *entry, directory->fallback) == 0) {
        return 0;
    }
    if (cause == ENOENT) {
        (*entry)->node = NULL;
        (*entry)->holder = directory;
        return 0;
    }
    return cause;
}

/* Listings. */

static int list_host(struct tree *tree, struct node *directory)
{
    int place = node_open_directory(directory);
    if (place < 0) {
        return place == -ENOENT ? 0 : -place;
    }
    DIR *listing = fdopendir(openat(place, ".", O_RDONLY | O_DIRECTORY | O_CLOEXEC));
    close(place);
    if (listing == NULL) {
        return EACCES;
    }
    for (const struct dirent *found = NULL; (found = readdir(listing)) != NULL;) {
        struct stat status = {.st_mode = DTTOIF(found->d_type)};
        if (found->d_type == DT_UNKNOWN) {
            fstatat(dirfd(listing), found->d_name, &status, AT_SYMLINK_NOFOLLOW);
        }
        if (strcmp(found->d_name, ".") != 0 && strcmp(found->d_name, "..") != 0) {
            entry_named(tree, directory, found->d_name)->listed_type =
                (uint8_t)IFTODT(status.st_mode);
        }
    }
    closedir(listing);
    return 0;
}

static int compare_entries(const void *one, const void *other)
{
    return strcmp((*(struct dentry *const *)one)->name, (*(struct dentry *const *)other)->name);
}

int tree_list(struct tree *tree, struct node *directory)
{
    if (!S_ISDIR(directory->status.st_mode)) {
        return ENOTDIR;
    }
    for (struct dentry *entry = directory->entries; entry != NULL; entry = entry->next) {
        entry->listed_type = DT_UNKNOWN;
    }
    int cause = list_host(tree, directory);
    size_t first_new = directory->listed_count;
    for (struct dentry *entry = directory->entries; entry != NULL; entry = entry->next) {
        if (entry->is_fixed) {
            entry->listed_type = entry->node != NULL && !entry->is_unlisted
                                     ? (uint8_t)IFTODT(entry->node->status.st_mode)
                                     : (uint8_t)DT_UNKNOWN;
        }
        if (entry->listed_type != DT_UNKNOWN && !entry->has_place) {
            directory->listed = grown(directory->listed, directory->listed_count, sizeof(void *));
            directory->listed[directory->listed_count++] = entry;
            entry->has_place = true;
        }
    }
    if (directory->listed_count != first_new) {
        qsort(directory->listed + first_new, directory->listed_count - first_new, sizeof(void *),
              compare_entries);
    }
    return cause;
}
