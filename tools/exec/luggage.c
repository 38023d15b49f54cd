#include "tools/exec/luggage.h"

#include "tools/support/output.h"

#include <dirent.h>
#include <errno.h>
#include <search.h>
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

static int compare_paths(const void *one, const void *other)
{
    return strcmp(*(char *const *)one, *(char *const *)other);
}

struct item *luggage_find(const struct luggage *luggage, const char *guest_path)
{
    struct item **found = tfind(&guest_path, &luggage->tree, compare_paths);
    return found != NULL ? *found : NULL;
}

static struct item *add_item(struct luggage *luggage, const char *path, enum agent_kind kind,
                             const char *source)
{
    struct item *item = must(malloc(sizeof *item));
    *item = (struct item){.path = must(strdup(path)),
                          .kind = kind,
                          .source = must(strdup(source)),
                          .permissions = USUAL_PERMISSIONS};
    luggage->items = grown(luggage->items, luggage->count, sizeof(struct item *));
    luggage->items[luggage->count++] = item;
    luggage->bytes += PAGE;
    must(tsearch(item, &luggage->tree, compare_paths));
    return item;
}

/* The guest has these of its own. */
static bool is_kernels(const char *path)
{
    return path_below(path, "/proc") != NULL || path_below(path, "/sys") != NULL ||
           (path_below(path, "/dev") != NULL && strncmp(path, "/dev/shm", strlen("/dev/shm")) != 0);
}

/* One step of a path. Devices, sockets and pipes stay behind. */
static struct item *add_entry(struct luggage *luggage, const struct item *directory,
                              const char *name)
{
    char *path = path_join(directory->path, name);
    char *source = path_join(directory->source, name);
    struct item *item = luggage_find(luggage, path);
    struct stat status;
    char target[PATH_MAX] = "";
    errno = ENODEV;
    if (item == NULL && !is_kernels(source) && lstat(source, &status) == 0) {
        if (S_ISLNK(status.st_mode) && readlink(source, target, sizeof target - 1) > 0) {
            item = add_item(luggage, path, AGENT_LINK, target);
        } else if (S_ISDIR(status.st_mode)) {
            item = add_item(luggage, path, AGENT_DIRECTORY, source);
            item->permissions = status.st_mode & ACCESSPERMS;
        } else if (S_ISREG(status.st_mode) && access(source, R_OK) == 0) {
            item = add_item(luggage, path, AGENT_FILE, source);
            item->permissions = status.st_mode & ACCESSPERMS;
            luggage->bytes += (uint64_t)status.st_size;
        }
    }
    free(path);
    free(source);
    return item;
}

static char *parent_of(const char *path)
{
    size_t length = (size_t)(strrchr(path, '/') - path);
    return must(strndup(path, length != 0 ? length : 1));
}

/* Where a walk is. It is not an item, since a guest's directory need not mirror one of the host's.
 */
static void move_to(struct item *place, char *path, char *source)
{
    free(place->path);
    free(place->source);
    *place = (struct item){.path = path, .source = source};
}

/* NOLINTNEXTLINE(misc-no-recursion) */
static struct item *walk(struct luggage *luggage, struct item *place, const char *path,
                         uint32_t *links)
{
    if (*path == '/') {
        move_to(place, must(strdup("/")), must(strdup("/")));
    }
    struct item *item = luggage_find(luggage, place->path);
    char *names = must(strdup(path));
    char *rest = names;
    for (const char *name = NULL; item != NULL && (name = strsep(&rest, "/")) != NULL;) {
        if (item->kind != AGENT_DIRECTORY) {
            errno = ENOTDIR;
            item = NULL;
        } else if (strcmp(name, "..") == 0) {
            move_to(place, parent_of(place->path), parent_of(place->source));
            item = luggage_find(luggage, place->path);
        } else if (*name != '\0' && strcmp(name, ".") != 0 &&
                   (item = add_entry(luggage, place, name)) != NULL) {
            if (item->kind != AGENT_LINK) {
                move_to(place, must(strdup(item->path)), must(strdup(item->source)));
            } else {
                errno = ELOOP;
                item = ++*links <= MAX_LINKS ? walk(luggage, place, item->source, links) : NULL;
            }
        }
    }
    free(names);
    return item;
}

static struct item *add_from(struct luggage *luggage, const char *guest_directory,
                             const char *host_directory, const char *path)
{
    struct item place = {.path = must(strdup(guest_directory)),
                         .source = must(strdup(host_directory))};
    struct item *item = walk(luggage, &place, path, &(uint32_t){0});
    move_to(&place, NULL, NULL);
    return item;
}

struct item *luggage_add(struct luggage *luggage, const char *path)
{
    errno = ENOENT;
    return *path != '\0'
               ? add_from(luggage, luggage->guest_directory, luggage->host_directory, path)
               : NULL;
}

static int is_named(const struct dirent *entry)
{
    return strcmp(entry->d_name, ".") != 0 && strcmp(entry->d_name, "..") != 0;
}

static bool is_output(const struct luggage *luggage, const struct item *directory, const char *name)
{
    char *source = path_join(directory->source, name);
    bool is_found = false;
    for (size_t i = 0; i < luggage->outputs.count; i++) {
        is_found |= is_same_place(source, luggage->outputs.items[i]);
    }
    free(source);
    return is_found;
}

/* A link to a file brings that file. One to a directory does not bring what is in it. */
/* NOLINTNEXTLINE(misc-no-recursion) */
void luggage_add_contents(struct luggage *luggage, struct item *directory,
                          bool (*skips)(const char *name))
{
    struct dirent **entries = NULL;
    int count =
        directory->is_complete ? 0 : scandir(directory->source, &entries, is_named, alphasort);
    directory->is_complete = true;
    for (int i = 0; i < count; i++) {
        const char *name = entries[i]->d_name;
        struct item *item = luggage->bytes > luggage->most_bytes ||
                                    (skips != NULL && skips(name)) ||
                                    is_output(luggage, directory, name)
                                ? NULL
                                : add_entry(luggage, directory, name);
        if (item != NULL && item->kind == AGENT_DIRECTORY) {
            luggage_add_contents(luggage, item, skips);
        } else if (item != NULL && item->kind == AGENT_LINK) {
            add_from(luggage, directory->path, directory->source, name);
        }
        free(entries[i]);
    }
    free(entries);
}

bool luggage_open(struct luggage *luggage, const char *guest_directory, uint64_t most_bytes,
                  struct pmusim_error *error)
{
    *luggage = (struct luggage){.host_directory = getcwd(NULL, 0), .most_bytes = most_bytes};
    if (luggage->host_directory == NULL) {
        return pmusim_fail(error, "cannot find the working directory: %s", strerror(errno));
    }
    struct item *item = add_item(luggage, "/", AGENT_DIRECTORY, "/");
    char *names = must(strdup(guest_directory != NULL ? guest_directory : luggage->host_directory));
    char *rest = NULL;
    for (const char *name = strtok_r(names, "/", &rest); name != NULL;
         name = strtok_r(NULL, "/", &rest)) {
        char *path = path_join(item->path, name);
        item = add_item(luggage, path, AGENT_DIRECTORY,
                        rest[strspn(rest, "/")] == '\0' ? luggage->host_directory : path);
        free(path);
    }
    free(names);
    luggage->guest_directory = item->path;
    return true;
}

static void free_item(void *pointer)
{
    struct item *item = pointer;
    free(item->path);
    free(item->source);
    free(item);
}

void luggage_free(struct luggage *luggage)
{
    tdestroy(luggage->tree, free_item);
    free(luggage->items);
    strings_free(&luggage->outputs);
    free(luggage->host_directory);
}
