#include "tools/linux/kernel.h"

#include "tools/linux/cache.h"
#include "tools/linux/packages.h"
#include "tools/support/message.h"
#include "tools/support/output.h"
#include "tools/support/text.h"

#include <ctype.h>
#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#define RELEASE_CHARACTERS "0123456789abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ.+-_~"

enum { BZIMAGE_SIGNATURE = 0x202, BZIMAGE_VERSION = 0x20e, BZIMAGE_BASE = 0x200 };
enum { RELEASE_BYTES = 65, BUILD_TREE_DEPTH = 4 };

static char *release_at(const char *text, size_t size)
{
    char *release = must(strndup(text, size < RELEASE_BYTES ? size : RELEASE_BYTES));
    release[strspn(release, RELEASE_CHARACTERS)] = '\0';
    if (!isdigit((unsigned char)*release)) {
        free(release);
        return NULL;
    }
    return release;
}

static char *release_within(const char *bytes, size_t size)
{
    static const char banner[] = "Linux version ";
    if (size > BZIMAGE_BASE + UINT16_MAX && memcmp(bytes + BZIMAGE_SIGNATURE, "HdrS", 4) == 0) {
        uint16_t offset = 0;
        memcpy(&offset, bytes + BZIMAGE_VERSION, sizeof offset);
        return release_at(bytes + BZIMAGE_BASE + offset, size - BZIMAGE_BASE - offset);
    }
    char *release = NULL;
    const char *end = bytes + size;
    while (release == NULL &&
           (bytes = memmem(bytes, (size_t)(end - bytes), banner, strlen(banner))) != NULL) {
        bytes += strlen(banner);
        release = release_at(bytes, (size_t)(end - bytes));
    }
    return release;
}

/* A compressed kernel tells it only by its name, such as vmlinuz-6.1.0-37-armmp. */
static char *release_of(const char *path)
{
    int descriptor = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    struct stat status = {0};
    fstat(descriptor, &status);
    size_t size = (size_t)status.st_size;
    char *bytes = mmap(NULL, size, PROT_READ, MAP_PRIVATE, descriptor, 0);
    char *release = NULL;
    if (bytes != MAP_FAILED) {
        release = release_within(bytes, size);
        munmap(bytes, size);
    }
    close(descriptor);
    const char *slash = strrchr(path, '/');
    const char *dash = strchr(slash != NULL ? slash : path, '-');
    return release == NULL && dash != NULL ? release_at(dash + 1, strlen(dash + 1)) : release;
}

/* Modules. */

static char *fuse_module_in(const char *directory, const char *subdirectory)
{
    static const char *const suffixes[] = {"", ".xz", ".zst", ".gz"};
    for (size_t i = 0; i < sizeof suffixes / sizeof suffixes[0]; i++) {
        char *path = text_format("%s/%sfuse.ko%s", directory, subdirectory, suffixes[i]);
        if (access(path, R_OK) == 0) {
            return path;
        }
        free(path);
    }
    return NULL;
}

/* Takes over `path`. */
static bool take_installed_modules(struct kernel *kernel, char *path)
{
    char *list = text_format("%s/modules.builtin", path);
    kernel->fuse_module = fuse_module_in(path, "kernel/fs/fuse/");
    if (kernel->fuse_module != NULL || access(list, F_OK) == 0) {
        kernel->modules = realpath(path, NULL);
    }
    free(list);
    free(path);
    return kernel->modules != NULL;
}

/* The directory is a build tree, or has the modules installed below it. */
static bool take_modules_under(struct kernel *kernel, const char *directory)
{
    kernel->fuse_module = fuse_module_in(directory, "fs/fuse/");
    const char *release = kernel->release != NULL ? kernel->release : "unknown";
    return kernel->fuse_module != NULL ||
           take_installed_modules(kernel, text_format("%s/lib/modules/%s", directory, release)) ||
           take_installed_modules(kernel, text_format("%s/usr/lib/modules/%s", directory, release));
}

static bool find_modules_near(struct kernel *kernel)
{
    char *real = realpath(kernel->path, NULL);
    char *directory = real != NULL ? dirname(real) : NULL;
    bool is_found =
        directory != NULL && (kernel->fuse_module = fuse_module_in(directory, "")) != NULL;
    for (uint32_t i = 0; !is_found && directory != NULL && i < BUILD_TREE_DEPTH; i++) {
        is_found = take_modules_under(kernel, directory);
        directory = dirname(directory);
    }
    free(real);
    return is_found || take_modules_under(kernel, "");
}

/* Packaged kernels. Each has a directory in the cache, with a hash by which damage shows. */

static uint64_t hash_of_package(const char *directory)
{
    char *paths[] = {text_format("%s/vmlinuz", directory), fuse_module_in(directory, "")};
    uint64_t hash = 0;
    for (size_t i = 0; i < sizeof paths / sizeof paths[0] && paths[i] != NULL; i++) {
        int descriptor = open(paths[i], O_RDONLY | O_CLOEXEC);
        hash = cache_hash_file(hash, descriptor);
        close(descriptor);
        free(paths[i]);
    }
    return hash;
}

static char *hash_path(const char *directory)
{
    return text_format("%s/hash-%016jx", directory, (uintmax_t)hash_of_package(directory));
}

static bool is_whole(const char *directory)
{
    char *path = hash_path(directory);
    bool is_found = access(path, F_OK) == 0;
    free(path);
    return is_found;
}

static bool fetch(const struct linux_architecture *architecture, const char *release,
                  const char *directory)
{
    if (isatty(STDERR_FILENO)) {
        say("fetching Linux %s into %s", release, directory);
    }
    if (!packages_unpack_kernel(architecture, release, directory)) {
        return false;
    }
    char *path = hash_path(directory);
    close(open(path, O_WRONLY | O_CREAT | O_CLOEXEC, DEFFILEMODE));
    free(path);
    return true;
}

/* Fills in an empty kernel, unless there is no such package. */
static bool take_package(struct kernel *kernel, const struct linux_architecture *architecture,
                         const char *cache, const char *release)
{
    char *directory = text_format("%s/%s-%s", cache, architecture->name, release);
    bool is_found = is_whole(directory);
    if (!is_found) {
        int lock = cache_lock(cache);
        is_found = is_whole(directory) || fetch(architecture, release, directory);
        close(lock);
    }
    if (is_found) {
        *kernel = (struct kernel){text_format("%s/vmlinuz", directory), must(strdup(release)),
                                  fuse_module_in(directory, ""), NULL};
    }
    free(directory);
    return is_found;
}

static bool is_debians(const struct linux_architecture *architecture, const char *release)
{
    return release != NULL &&
           text_ends_with(release, strrchr(architecture->kernel_packages[0], '-'));
}

static bool take_latest(struct kernel *kernel, const struct linux_architecture *architecture,
                        const char *cache)
{
    char *release = packages_latest_kernel(architecture);
    bool is_found = release != NULL && take_package(kernel, architecture, cache, release);
    free(release);
    return is_found;
}

/* A file that has the link's name, and is another kernel, is kept under its release. */
static void set_default(const char *path, const char *target, const char *other_release)
{
    if (other_release != NULL) {
        char *kept = text_format("%s-%s", path, other_release);
        if (rename(path, kept) == 0) {
            say("apt has no modules of Linux %s, so it is no longer the default; it is kept as %s",
                other_release, kept);
        }
        free(kept);
    }
    char *draft = text_format("%s.%jd", path, (intmax_t)getpid());
    if (symlink(target, draft) == 0) {
        rename(draft, path);
    }
    free(draft);
}

/* The default is the kernel that the link `vmlinuz` in the cache leads to, so it stays the same
 * when the distribution has a newer one. The user may put a file there instead. */
static bool take_default(struct kernel *kernel, const struct linux_architecture *architecture,
                         const char *cache, struct pmusim_error *error)
{
    bool is_amd64 = strcmp(architecture->name, "amd64") == 0;
    char *path = text_format("%s/vmlinuz%s%s", cache, is_amd64 ? "" : ".",
                             is_amd64 ? "" : architecture->name);
    char target[PATH_MAX] = "";
    size_t prefix = strlen(architecture->name) + 1;
    bool is_ours = readlink(path, target, sizeof target - 1) > (ssize_t)prefix &&
                   strncmp(target, architecture->name, prefix - 1) == 0;
    char *release =
        is_ours ? release_at(target + prefix, sizeof target - prefix) : release_of(path);
    bool is_users = !is_ours && release != NULL;
    bool wants_package = !is_users || is_debians(architecture, release);
    bool is_same =
        wants_package && release != NULL && take_package(kernel, architecture, cache, release);
    if (is_same || (wants_package && take_latest(kernel, architecture, cache))) {
        if (!is_ours || !is_same) {
            set_default(path, kernel->path + strlen(cache) + 1,
                        is_users && !is_same ? release : NULL);
        }
    } else if (is_users) {
        *kernel = (struct kernel){.path = must(strdup(path)), .release = must(strdup(release))};
        find_modules_near(kernel);
    }
    free(release);
    free(path);
    return kernel->path != NULL ||
           pmusim_fail(error,
                       "apt could not fetch a kernel such as %s into %s; run 'apt-get update' "
                       "first, or name one with --kernel FILE, as from /boot",
                       architecture->kernel_packages[0], cache);
}

static bool take_file(struct kernel *kernel, const struct linux_architecture *architecture,
                      const char *choice, const char *modules, struct pmusim_error *error)
{
    struct stat status;
    kernel->path = stat(choice, &status) == 0 && S_ISDIR(status.st_mode)
                       ? text_format("%s/%s", choice, architecture->built_kernel)
                       : must(strdup(choice));
    if (access(kernel->path, R_OK) != 0) {
        return pmusim_fail(error, "%s: cannot open: %s", kernel->path, strerror(errno));
    }
    kernel->release = release_of(kernel->path);
    char cache[PATH_MAX];
    struct kernel packaged = {0};
    if (modules == NULL && !find_modules_near(kernel) &&
        is_debians(architecture, kernel->release) && cache_directory("kernel", cache) &&
        take_package(&packaged, architecture, cache, kernel->release)) {
        kernel->fuse_module = packaged.fuse_module;
        packaged.fuse_module = NULL;
    }
    kernel_free(&packaged);
    return true;
}

static bool take_packaged(struct kernel *kernel, const struct linux_architecture *architecture,
                          const char *release, struct pmusim_error *error)
{
    char cache[PATH_MAX];
    if (!cache_directory("kernel", cache)) {
        return pmusim_fail(
            error,
            "%s: cannot keep a kernel there: %s; set XDG_CACHE_HOME, or name one with --kernel",
            cache, strerror(errno));
    }
    return release == NULL ? take_default(kernel, architecture, cache, error)
                           : take_package(kernel, architecture, cache, release) ||
                                 pmusim_fail(error,
                                             "%s: is not a file, and apt could not fetch "
                                             "linux-image-%s for %s",
                                             release, release, architecture->name);
}

bool kernel_find(struct kernel *kernel, const struct linux_architecture *architecture,
                 const char *choice, const char *modules, struct pmusim_error *error)
{
    bool is_packaged =
        choice == NULL || (isdigit((unsigned char)*choice) && access(choice, F_OK) != 0 &&
                           choice[strspn(choice, RELEASE_CHARACTERS)] == '\0');
    if (!(is_packaged ? take_packaged(kernel, architecture, choice, error)
                      : take_file(kernel, architecture, choice, modules, error))) {
        return false;
    }
    if (modules == NULL) {
        return true;
    }
    free(kernel->fuse_module);
    free(kernel->modules);
    kernel->modules = NULL;
    return take_modules_under(kernel, modules) ||
           take_installed_modules(kernel, must(strdup(modules))) ||
           pmusim_fail(error, "--modules: %s: has no modules of Linux %s", modules,
                       kernel->release != NULL ? kernel->release : kernel->path);
}

void kernel_free(struct kernel *kernel)
{
    free(kernel->path);
    free(kernel->release);
    free(kernel->fuse_module);
    free(kernel->modules);
}
