/* The tree by paths of the guest, for pmusim's own use. */
#include "tools/files/tree.h"
#include "tools/support/message.h"

#include <errno.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { MOST_LINKS = 40, MOST_DEPTH = PATH_MAX / 2 };

struct walk {
    struct tree *tree;
    char *text; /* owned; `rest` points into it */
    char *rest;
    uint32_t link_count;
    size_t depth;
    struct node *nodes[MOST_DEPTH]; /* from the root to where it has got */
};

static void set_added(struct dentry *entry, struct node *node)
{
    entry->node = node;
    entry->is_fixed = entry->is_added = true;
}

static int follow(struct walk *walk, struct node *link)
{
    char target[PATH_MAX];
    int cause = ++walk->link_count > MOST_LINKS ? ELOOP : node_read_link(link, target);
    if (cause == 0) {
        char *text = text_format("%s/%s", target, walk->rest != NULL ? walk->rest : "");
        free(walk->text);
        walk->rest = walk->text = text;
        walk->depth = *target == '/' ? 0 : walk->depth;
    }
    return cause;
}

static int take_name(struct walk *walk, const char *name, bool makes_directories)
{
    if (*name == '\0' || strcmp(name, ".") == 0 || strcmp(name, "..") == 0) {
        walk->depth -= strcmp(name, "..") == 0 && walk->depth != 0;
        return 0;
    }
    struct dentry *entry = NULL;
    int cause = tree_look_up(walk->tree, walk->nodes[walk->depth], name, &entry);
    if (cause != 0) {
        return cause;
    }
    if (entry->node == NULL && makes_directories) {
        set_added(entry, tree_new_node(walk->tree, S_IFDIR | 0755));
    }
    if (entry->node == NULL || walk->depth + 1 == MOST_DEPTH) {
        return ENOENT;
    }
    if (S_ISLNK(entry->node->status.st_mode)) {
        return follow(walk, entry->node);
    }
    walk->nodes[++walk->depth] = entry->node;
    return 0;
}

static struct node *walk_to(struct tree *tree, const char *path, size_t length,
                            bool makes_directories)
{
    struct walk walk = {.tree = tree, .text = must(strndup(path, length)), .nodes = {tree->root}};
    walk.rest = walk.text;
    int cause = 0;
    while (cause == 0 && walk.rest != NULL) {
        cause = take_name(&walk, strsep(&walk.rest, "/"), makes_directories);
    }
    free(walk.text);
    errno = cause;
    return cause == 0 ? walk.nodes[walk.depth] : NULL;
}

struct node *tree_find(struct tree *tree, const char *path)
{
    return walk_to(tree, path, strlen(path), false);
}

int tree_add(struct tree *tree, const char *path, struct node *node)
{
    const char *name = basename(path);
    struct node *directory = walk_to(tree, path, (size_t)(name - path), true);
    if (directory == NULL) {
        return errno;
    }
    struct dentry *entry = NULL;
    int cause = tree_look_up(tree, directory, name, &entry);
    if (cause == 0) {
        set_added(entry, node);
    }
    return cause;
}

int tree_add_host_path(struct tree *tree, const char *path, const char *host_path)
{
    struct node *node = tree_anchor(tree, host_path);
    if (node == NULL && errno == ENOTDIR) {
        const char *name = basename(host_path);
        char *outer =
            must(strndup(host_path, (size_t)(name - host_path) - (name - 1 != host_path)));
        struct node *directory = tree_anchor(tree, outer);
        struct dentry *entry = NULL;
        errno = directory != NULL ? tree_look_up(tree, directory, name, &entry) : errno;
        node = entry != NULL ? entry->node : NULL;
        free(outer);
    }
    if (node == NULL) {
        return errno != 0 ? errno : ENOENT;
    }
    node->is_relocated = strcmp(path, host_path) != 0;
    return tree_add(tree, path, node);
}

int tree_open(struct tree *tree, const char *path)
{
    struct node *node = tree_find(tree, path);
    if (node == NULL || !S_ISREG(node->status.st_mode)) {
        return -1;
    }
    if (node->has_own_contents) {
        return fcntl(node->reader, F_DUPFD_CLOEXEC, 0);
    }
    const char *name = NULL;
    int directory = node_locate(node, &name);
    if (directory < 0) {
        return -1;
    }
    int descriptor = openat(directory, name, O_RDONLY | O_NOFOLLOW | O_CLOEXEC);
    close(directory);
    return descriptor;
}

/* What the scratch layer holds. A change to one of the host's files matters most. */

struct report {
    size_t count;
    char *path; /* the one to name, or NULL */
    bool is_hosts;
};

static void note(struct report *report, const char *path, bool is_hosts)
{
    report->count++;
    if (report->path == NULL || is_hosts > report->is_hosts ||
        (is_hosts == report->is_hosts && strcmp(path, report->path) < 0)) {
        free(report->path);
        report->path = must(strdup(path));
        report->is_hosts = is_hosts;
    }
}

/* What is lost from these is made again when it is needed. */
static bool is_cache(const char *name)
{
    return strcmp(name, ".cache") == 0 || strcmp(name, ".debug") == 0 ||
           strcmp(name, "__pycache__") == 0 || fnmatch("perf-[0-9]*.map", name, 0) == 0;
}

/* NOLINTNEXTLINE(misc-no-recursion) */
static void search(struct report *report, const struct node *directory, const char *guest_path,
                   size_t depth)
{
    char *host_path = node_host_path(directory);
    const char *outer = host_path == NULL ? guest_path : host_path[1] != '\0' ? host_path : "";
    for (const struct dentry *entry = directory->entries; entry != NULL; entry = entry->next) {
        const struct node *node = entry->node;
        bool is_directory = node != NULL && S_ISDIR(node->status.st_mode);
        bool is_hosts =
            entry->covers || (node != NULL && node->is_changed && node->host_name != NULL);
        bool is_new = entry->is_fixed && !entry->is_added && node != NULL && !is_directory;
        if ((is_hosts || is_new || is_directory) && !is_cache(entry->name) && depth < MOST_DEPTH) {
            char *path = text_format("%s/%s", outer, entry->name);
            if (is_hosts || is_new) {
                note(report, path, is_hosts);
            }
            if (is_directory) {
                search(report, node, path, depth + 1);
            }
            free(path);
        }
    }
    free(host_path);
}

void tree_report_scratch(const struct tree *tree)
{
    struct report report = {0};
    search(&report, tree->root, "", 0);
    if (report.count == 1) {
        say("%s: the command's change was not kept; to allow it there, give --write PATH",
            report.path);
    } else if (report.count != 0) {
        say("%s and %zu more: the command's changes were not kept; to allow them there, give "
            "--write PATH",
            report.path, report.count - 1);
    }
    free(report.path);
}
