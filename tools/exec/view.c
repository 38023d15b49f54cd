#include "tools/exec/view.h"

#include "tools/files/runpath.h"

#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* Where the directories above the working directory are, under names that tell nothing of it. */
static const char *const outer_paths[] = {"/_/_/_", "/_/_", "/_"};

enum { OUTER_COUNT = sizeof outer_paths / sizeof outer_paths[0] };

static char *parent_of(const char *path)
{
    char *copy = must(strdup(path));
    char *parent = must(strdup(dirname(copy)));
    free(copy);
    return parent;
}

static const char *last_name_of(const char *path)
{
    return strrchr(path, '/') != NULL ? strrchr(path, '/') + 1 : path;
}

/* As realpath, but the file itself need not exist. */
static char *place_of(const char *path)
{
    char *place = realpath(path, NULL);
    if (place == NULL && errno == ENOENT) {
        char *parent = parent_of(path);
        char *real = realpath(parent, NULL);
        char *copy = must(strdup(path));
        place =
            real != NULL ? text_format("%s/%s", real[1] != '\0' ? real : "", basename(copy)) : NULL;
        free(copy);
        free(real);
        free(parent);
    }
    return place;
}

/* A path from / without dots or empty names. */
static char *joined(const char *directory, const char *path)
{
    char *text = text_format("%s/%s", *path == '/' ? "" : directory, path);
    char *result = must(calloc(strlen(text) + 2, 1));
    for (char *rest = text; rest != NULL;) {
        const char *name = strsep(&rest, "/");
        if (strcmp(name, "..") == 0 && *result != '\0') {
            *strrchr(result, '/') = '\0';
        } else if (*name != '\0' && strcmp(name, ".") != 0 && strcmp(name, "..") != 0) {
            sprintf(strchr(result, '\0'), "/%s", name);
        }
    }
    *result = '/';
    free(text);
    return result;
}

static bool set_places(const struct view *view, struct tree *tree,
                       const struct view_options *options, struct pmusim_error *error)
{
    for (size_t i = 0; i < options->writes.count; i++) {
        char *place = place_of(options->writes.items[i]);
        if (place == NULL) {
            return pmusim_fail(error, "--write: %s: %s", options->writes.items[i], strerror(errno));
        }
        strings_add(&tree->writable_places, place);
    }
    tree->image_place_count = options->discards ? 0 : tree->writable_places.count;
    strings_add_copy(&tree->writable_places, view->host_directory);
    if (options->discards) {
        strings_free(&tree->writable_places);
    }
    for (size_t i = 0; i < options->hidden.count; i++) {
        char *place = place_of(options->hidden.items[i]);
        if (place != NULL) {
            strings_add(&tree->hidden_paths, place);
        }
    }
    return true;
}

/* Whether the command names something above the working directory, or has a library there. */

static bool climbs(const char *word)
{
    return strstr(word, "../") != NULL || text_ends_with(word, "/..") || strcmp(word, "..") == 0;
}

static bool has_library_outside(const struct view *view, const char *word)
{
    struct stat status;
    int descriptor = *word != '/' && stat(word, &status) == 0 && S_ISREG(status.st_mode)
                         ? open(word, O_RDONLY | O_CLOEXEC)
                         : -1;
    char *list = descriptor >= 0 ? runpath_read(descriptor, &(uint64_t){0}) : NULL;
    bool is_found = false;
    for (char *rest = list; rest != NULL && !is_found;) {
        const char *path = strsep(&rest, ":");
        is_found = climbs(path) || (*path == '/' && path_after(path, view->host_directory) == NULL);
    }
    close(descriptor);
    free(list);
    return is_found;
}

static bool any_leaves(const struct view *view, const struct strings *words)
{
    bool is_found = false;
    for (size_t i = 0; i < words->count && !is_found; i++) {
        is_found = climbs(words->items[i]) || has_library_outside(view, words->items[i]);
    }
    return is_found;
}

/* The working directory. Each of these returns 0 or an errno. */

static void note_relocation(struct tree *tree, const char *from, const char *to)
{
    if (tree->writable_places.count == 0 && strcmp(from, "/") != 0) {
        strings_add_copy(&tree->relocated_from, from);
        strings_add_copy(&tree->relocated_to, to);
    }
}

/* `path` becomes a link to it. */
static int add_below_its_parents(struct view *view, struct tree *tree, const char *path)
{
    char *parents[OUTER_COUNT];
    free(view->guest_directory);
    view->guest_directory = text_format("%s/%s", outer_paths[0], last_name_of(path));
    note_relocation(tree, view->host_directory, view->guest_directory);
    for (size_t i = 0; i < OUTER_COUNT; i++) {
        parents[i] = parent_of(i == 0 ? view->host_directory : parents[i - 1]);
        note_relocation(tree, parents[i], outer_paths[i]);
    }
    int cause = 0;
    for (size_t i = OUTER_COUNT; i-- != 0;) {
        cause = cause != 0 ? cause : tree_add_host_path(tree, outer_paths[i], parents[i]);
        free(parents[i]);
    }
    struct node *link = tree_new_node(tree, S_IFLNK | ACCESSPERMS);
    link->target = must(strdup(view->guest_directory));
    link->status.st_size = (off_t)strlen(link->target);
    cause = cause != 0 ? cause : tree_add(tree, path, link);
    return cause != 0 ? cause
                      : tree_add_host_path(tree, view->guest_directory, view->host_directory);
}

/* A script can still reach ../build, as long as the root has no such name of its own. */
static int add_elsewhere(const struct view *view, struct tree *tree)
{
    char *guest_parent = parent_of(view->guest_directory);
    char *host_parent = parent_of(view->host_directory);
    note_relocation(tree, view->host_directory, view->guest_directory);
    int cause = tree_add_host_path(tree, view->guest_directory, view->host_directory);
    struct node *parent = tree_find(tree, guest_parent);
    if (parent != NULL && (parent->fallback = tree_anchor(tree, host_parent)) != NULL) {
        parent->fallback->is_relocated = true;
    }
    free(host_parent);
    free(guest_parent);
    return cause;
}

static int add_as_root(const struct view *view, struct tree *tree)
{
    struct node *directory = tree_anchor(tree, view->host_directory);
    if (directory == NULL) {
        return errno;
    }
    directory->fallback = tree->root;
    directory->merges = true;
    tree->root = directory;
    return 0;
}

/* The kernel's own are mounted over these, and the host's are not to be reached below them. */
static void add_mount_points(struct tree *tree)
{
    static const char *const paths[] = {"/dev", "/proc", "/sys"};
    for (size_t i = 0; i < sizeof paths / sizeof paths[0]; i++) {
        tree_add(tree, paths[i], tree_new_node(tree, S_IFDIR | 0755));
    }
}

static int add_directory(struct view *view, struct tree *tree, const struct view_options *options,
                         const struct strings *words)
{
    bool is_moved = strcmp(view->guest_directory, view->host_directory) != 0;
    bool is_root = strcmp(view->guest_directory, "/") == 0;
    int cause = is_moved && is_root ? add_as_root(view, tree) : 0;
    add_mount_points(tree);
    if (is_root) {
        return cause;
    }
    if (!is_moved) {
        return options->root != NULL || tree_find(tree, view->guest_directory) == NULL
                   ? tree_add_host_path(tree, view->guest_directory, view->host_directory)
                   : 0;
    }
    if (options->root != NULL) { /* which has no more of the host than was asked for */
        note_relocation(tree, view->host_directory, view->guest_directory);
        return tree_add_host_path(tree, view->guest_directory, view->host_directory);
    }
    if (!any_leaves(view, words) && !any_leaves(view, &options->copies)) {
        return add_elsewhere(view, tree);
    }
    char *path = must(strdup(view->guest_directory));
    cause = add_below_its_parents(view, tree, path);
    free(path);
    return cause;
}

/* A path that the guest has already is left as it is, so that it can still be renamed. */
static bool add_copy(const struct view *view, struct tree *tree, const char *path,
                     struct pmusim_error *error)
{
    char *real = realpath(path, NULL);
    struct stat status;
    if (real == NULL || stat(real, &status) != 0) {
        free(real);
        return pmusim_fail(error, "--copy: %s: cannot open: %s", path, strerror(errno));
    }
    char *guest_path = joined(view->guest_directory, path);
    const struct node *node = tree_find(tree, guest_path);
    int cause =
        node != NULL && node->status.st_dev == status.st_dev && node->status.st_ino == status.st_ino
            ? 0
            : tree_add_host_path(tree, guest_path, real);
    free(guest_path);
    free(real);
    return cause == 0 ||
           pmusim_fail(error, "--copy: %s: cannot show it: %s", path, strerror(cause));
}

bool view_make(struct view *view, struct tree *tree, const struct view_options *options,
               const struct strings *words, struct pmusim_error *error)
{
    view->host_directory = realpath(".", NULL);
    if (view->host_directory == NULL) {
        return pmusim_fail(error, "cannot find the working directory: %s", strerror(errno));
    }
    view->guest_directory =
        joined("", options->directory != NULL ? options->directory : view->host_directory);
    if (!set_places(view, tree, options, error)) {
        return false;
    }
    const char *root = options->root != NULL ? options->root : "/";
    char *real_root = realpath(root, NULL);
    tree->root = real_root != NULL ? tree_anchor(tree, real_root) : NULL;
    free(real_root);
    if (tree->root == NULL) {
        return pmusim_fail(error, "--root: %s: cannot open: %s", root, strerror(errno));
    }
    if (options->root != NULL) {
        tree_mark_as_image(tree, tree->root);
    }
    int cause = add_directory(view, tree, options, words);
    if (cause != 0) {
        return pmusim_fail(error, "%s: cannot put the working directory there: %s",
                           view->guest_directory, strerror(cause));
    }
    if (options->root != NULL && tree_find(tree, "/tmp") == NULL) {
        tree_add(tree, "/tmp", tree_new_node(tree, S_IFDIR | S_ISVTX | ACCESSPERMS));
    }
    for (size_t i = 0; i < options->copies.count; i++) {
        if (!add_copy(view, tree, options->copies.items[i], error)) {
            return false;
        }
    }
    return true;
}

void view_free(struct view *view)
{
    free(view->host_directory);
    free(view->guest_directory);
}
