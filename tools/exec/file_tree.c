#include "tools/exec/file_tree.h"

#include "tools/support/output.h"

#include <dirent.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { MAX_LINKS = 40, PAGE = 4096, USUAL_PERMISSIONS = 0755 };

const char *path_below(const char *path, const char *directory)
{
    size_t length = strcmp(directory, "/") == 0 ? 0 : strlen(directory);
    return strncmp(path, directory, length) == 0 && path[length] == '/' && path[length + 1] != '\0'
               ? path + length + 1
               : NULL;
}

char *path_join(const char *directory, const char *name)
{
    return text_format("%s/%s", strcmp(directory, "/") == 0 ? "" : directory, name);
}

struct file_entry *file_tree_find(const struct file_tree *files, const char *guest_path)
{
    return map_get_named(&files->by_path, guest_path);
}

static struct file_entry *append_entry(struct file_tree *files, const char *path,
                                       enum agent_kind kind, const char *source)
{
    struct file_entry *entry = must(malloc(sizeof *entry));
    *entry = (struct file_entry){.path = must(strdup(path)),
                                 .kind = kind,
                                 .source = must(strdup(source)),
                                 .permissions = USUAL_PERMISSIONS};
    files->entries = grown(files->entries, files->count, sizeof(struct file_entry *));
    files->entries[files->count++] = entry;
    files->bytes += PAGE;
    void **place = must(map_place_named(&files->by_path, entry->path));
    *place = entry;
    return entry;
}

/* The guest's kernel makes these file systems itself, so the host's are never copied. */
static bool belongs_to_kernel(const char *path)
{
    return path_below(path, "/proc") != NULL || path_below(path, "/sys") != NULL ||
           (path_below(path, "/dev") != NULL && strncmp(path, "/dev/shm", strlen("/dev/shm")) != 0);
}

/* Adds one name in a directory. Devices, sockets and pipes are not copied. */
static struct file_entry *add_entry(struct file_tree *files, const struct file_entry *directory,
                                    const char *name)
{
    char *path = path_join(directory->path, name);
    char *source = path_join(directory->source, name);
    struct file_entry *entry = file_tree_find(files, path);
    struct stat status;
    char target[PATH_MAX] = "";
    errno = ENODEV;
    if (entry == NULL && !belongs_to_kernel(source) && lstat(source, &status) == 0) {
        if (S_ISLNK(status.st_mode) && readlink(source, target, sizeof target - 1) > 0) {
            entry = append_entry(files, path, AGENT_LINK, target);
        } else if (S_ISDIR(status.st_mode)) {
            entry = append_entry(files, path, AGENT_DIRECTORY, source);
            entry->permissions = status.st_mode & ACCESSPERMS;
        } else if (S_ISREG(status.st_mode) && access(source, R_OK) == 0) {
            entry = append_entry(files, path, AGENT_FILE, source);
            entry->permissions = status.st_mode & ACCESSPERMS;
            files->bytes += (uint64_t)status.st_size;
        }
    }
    free(path);
    free(source);
    return entry;
}

static char *parent_of(const char *path)
{
    size_t length = (size_t)(strrchr(path, '/') - path);
    return must(strndup(path, length != 0 ? length : 1));
}

/* `place` is the directory that a walk has reached, by its path in the guest and on the host. It is
 * not an entry of the tree, since a guest's directory need not mirror one of the host's. */
static void move_to(struct file_entry *place, char *path, char *source)
{
    free(place->path);
    free(place->source);
    *place = (struct file_entry){.path = path, .source = source};
}

/* NOLINTNEXTLINE(misc-no-recursion) */
static struct file_entry *walk(struct file_tree *files, struct file_entry *place, const char *path,
                               uint32_t *links)
{
    if (*path == '/') {
        move_to(place, must(strdup("/")), must(strdup("/")));
    }
    struct file_entry *entry = file_tree_find(files, place->path);
    char *names = must(strdup(path));
    char *rest = names;
    for (const char *name = NULL; entry != NULL && (name = strsep(&rest, "/")) != NULL;) {
        if (entry->kind != AGENT_DIRECTORY) {
            errno = ENOTDIR;
            entry = NULL;
        } else if (strcmp(name, "..") == 0) {
            move_to(place, parent_of(place->path), parent_of(place->source));
            entry = file_tree_find(files, place->path);
        } else if (*name != '\0' && strcmp(name, ".") != 0 &&
                   (entry = add_entry(files, place, name)) != NULL) {
            if (entry->kind != AGENT_LINK) {
                move_to(place, must(strdup(entry->path)), must(strdup(entry->source)));
            } else {
                errno = ELOOP;
                entry = ++*links <= MAX_LINKS ? walk(files, place, entry->source, links) : NULL;
            }
        }
    }
    free(names);
    return entry;
}

static struct file_entry *add_from(struct file_tree *files, const char *guest_directory,
                                   const char *host_directory, const char *path)
{
    struct file_entry place = {.path = must(strdup(guest_directory)),
                               .source = must(strdup(host_directory))};
    struct file_entry *entry = walk(files, &place, path, &(uint32_t){0});
    move_to(&place, NULL, NULL);
    return entry;
}

struct file_entry *file_tree_add(struct file_tree *files, const char *path)
{
    errno = ENOENT;
    return *path != '\0' ? add_from(files, files->guest_directory, files->host_directory, path)
                         : NULL;
}

static int is_named(const struct dirent *entry)
{
    return strcmp(entry->d_name, ".") != 0 && strcmp(entry->d_name, "..") != 0;
}

static bool is_output(const struct file_tree *files, const struct file_entry *directory,
                      const char *name)
{
    char *source = path_join(directory->source, name);
    bool is_found = false;
    for (size_t i = 0; i < files->outputs.count; i++) {
        is_found |= is_same_place(source, files->outputs.items[i]);
    }
    free(source);
    return is_found;
}

/* A link to a file adds that file. A link to a directory adds it without its contents. */
/* NOLINTNEXTLINE(misc-no-recursion) */
void file_tree_add_contents(struct file_tree *files, struct file_entry *directory,
                            bool (*skips)(const char *name))
{
    struct dirent **names = NULL;
    int count =
        directory->is_complete ? 0 : scandir(directory->source, &names, is_named, alphasort);
    directory->is_complete = true;
    for (int i = 0; i < count; i++) {
        const char *name = names[i]->d_name;
        struct file_entry *entry = files->bytes > files->most_bytes ||
                                           (skips != NULL && skips(name)) ||
                                           is_output(files, directory, name)
                                       ? NULL
                                       : add_entry(files, directory, name);
        if (entry != NULL && entry->kind == AGENT_DIRECTORY) {
            file_tree_add_contents(files, entry, skips);
        } else if (entry != NULL && entry->kind == AGENT_LINK) {
            add_from(files, directory->path, directory->source, name);
        }
        free(names[i]);
    }
    free(names);
}

bool file_tree_open(struct file_tree *files, const char *guest_directory, uint64_t most_bytes,
                    struct pmusim_error *error)
{
    *files = (struct file_tree){.host_directory = getcwd(NULL, 0), .most_bytes = most_bytes};
    if (files->host_directory == NULL) {
        return pmusim_fail(error, "cannot find the working directory: %s", strerror(errno));
    }
    struct file_entry *entry = append_entry(files, "/", AGENT_DIRECTORY, "/");
    char *names = must(strdup(guest_directory != NULL ? guest_directory : files->host_directory));
    char *rest = NULL;
    for (const char *name = strtok_r(names, "/", &rest); name != NULL;
         name = strtok_r(NULL, "/", &rest)) {
        char *path = path_join(entry->path, name);
        entry = append_entry(files, path, AGENT_DIRECTORY,
                             rest[strspn(rest, "/")] == '\0' ? files->host_directory : path);
        free(path);
    }
    free(names);
    files->guest_directory = entry->path;
    return true;
}

void file_tree_free(struct file_tree *files)
{
    for (size_t i = 0; i < files->count; i++) {
        free(files->entries[i]->path);
        free(files->entries[i]->source);
        free(files->entries[i]);
    }
    map_free(&files->by_path);
    free(files->entries);
    strings_free(&files->outputs);
    free(files->host_directory);
}
