#include "tools/linux/boot.h"

#include "tools/linux/cache.h"
#include "tools/linux/messages.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>
#include <xxhash.h>

_Static_assert((int)AGENT_PORT == (int)PMUSIM_LINK_PORT &&
                   sizeof(struct agent_message) + AGENT_MAX_BYTES == PMUSIM_LINK_BYTES,
               "the agent speaks over the link");

#define LONGEST_BOOT UINT64_C(20000000000) /* in steps */
#define UNFINISHED "unfinished"

enum { KEPT_BOOTS = 6 };

static void keep_byte(void *context, uint8_t byte)
{
    struct kernel_log *log = context;
    if (log->size + 1 == sizeof log->text) {
        const char *end = memchr(log->text, '\n', log->size);
        size_t dropped = end != NULL ? (size_t)(end + 1 - log->text) : log->size;
        memmove(log->text, log->text + dropped, log->size -= dropped);
    }
    log->text[log->size++] = (char)byte;
}

struct pmusim_console kernel_log_console(struct kernel_log *log)
{
    return (struct pmusim_console){.context = log, .write = keep_byte};
}

/* The boot itself. */

static void stop_when_ready(void *machine, struct pmusim_exchange *exchange)
{
    answer_with(exchange, AGENT_NOTHING, 0, 0);
    pmusim_request_stop(*(struct pmusim **)machine);
}

/* Whatever the run's own engine and timing, the boot uses the fastest ones. */
static bool boot_into(FILE *file, const struct pmusim_options *setup, struct kernel_log *log,
                      struct pmusim_error *error)
{
    struct pmusim *machine = NULL;
    struct pmusim_options options = *setup;
    options.engine = PMUSIM_ENGINE_FAST;
    options.detailed_timing = false;
    options.skid_min = options.skid_max = 0;
    options.console = kernel_log_console(log);
    options.link = (struct pmusim_link){&machine, stop_when_ready};
    machine = pmusim_create(&options, error);
    if (machine == NULL) {
        return false;
    }
    struct pmusim_result result = pmusim_run(machine, LONGEST_BOOT);
    const char *cause = result.stop == PMUSIM_STOP_GUEST ? "it has switched off" : result.report;
    bool is_saved = result.stop == PMUSIM_STOP_REQUESTED
                        ? (log->size = 0, pmusim_save(machine, file, error))
                        : pmusim_fail(error, "%s: did not boot: %.*s", setup->guest,
                                      (int)strcspn(cause, "\n"), cause);
    pmusim_destroy(machine);
    return is_saved;
}

/* The cache. */

static uint64_t hash_file(uint64_t hash, int descriptor)
{
    uint8_t bytes[1 << 16];
    ssize_t size = 0;
    for (off_t offset = 0; (size = pread(descriptor, bytes, sizeof bytes, offset)) > 0;
         offset += size) {
        hash = XXH3_64bits_withSeed(bytes, (size_t)size, hash);
    }
    return hash;
}

/* The cache's key is a hash of all that a boot depends on, this program included. */
static uint64_t key_of(const struct pmusim_options *setup)
{
    const char *append = setup->append != NULL ? setup->append : "";
    uint64_t hash = XXH3_64bits_withSeed(setup->machine, strlen(setup->machine),
                                         setup->memory + setup->ignore_msrs);
    hash = XXH3_64bits_withSeed(append, strlen(append), hash);
    for (size_t i = 0; i < setup->file_count; i++) {
        hash = hash_file(hash, setup->files[i].descriptor);
    }
    int program = open("/proc/self/exe", O_RDONLY | O_CLOEXEC);
    hash = hash_file(hash, program);
    close(program);
    return hash;
}

static FILE *open_in(int directory, const char *name, int flags)
{
    int descriptor = openat(directory, name, flags | O_CLOEXEC, DEFFILEMODE);
    return descriptor >= 0 ? fdopen(descriptor, flags == O_RDONLY ? "r" : "w+") : NULL;
}

static bool load_cached(struct pmusim *machine, int directory, const char *name)
{
    FILE *file = open_in(directory, name, O_RDONLY);
    if (file == NULL) {
        return false;
    }
    bool is_loaded = pmusim_load(machine, file, &(struct pmusim_error){0});
    futimens(fileno(file), NULL);
    fclose(file);
    return is_loaded;
}

/* Removes the boot that was used longest ago, if there are too many. */
static void prune(int directory)
{
    struct dirent **entries = NULL;
    int count = scandirat(directory, ".", &entries, NULL, NULL);
    int boot_count = 0;
    char oldest[NAME_MAX + 1] = "";
    time_t oldest_time = 0;
    for (int i = 0; i < count; i++) {
        struct stat status;
        if (fstatat(directory, entries[i]->d_name, &status, 0) == 0 && S_ISREG(status.st_mode) &&
            (boot_count++ == 0 || status.st_mtime < oldest_time)) {
            oldest_time = status.st_mtime;
            snprintf(oldest, sizeof oldest, "%s", entries[i]->d_name);
        }
        free(entries[i]);
    }
    free(entries);
    if (boot_count >= KEPT_BOOTS) {
        unlinkat(directory, oldest, 0);
    }
}

/* A cache that cannot be written only makes the next run cold too. */
static void store(FILE *saved, int directory, const char *name)
{
    prune(directory);
    FILE *file = open_in(directory, UNFINISHED, O_RDWR | O_CREAT | O_TRUNC);
    if (file == NULL) {
        return;
    }
    uint8_t bytes[1 << 16];
    rewind(saved);
    for (size_t size = 0;
         (size = fread(bytes, 1, sizeof bytes, saved)) != 0 && fwrite(bytes, size, 1, file) == 1;) {
    }
    bool is_whole = !ferror(file);
    if (fclose(file) != 0 || !is_whole || renameat(directory, UNFINISHED, directory, name) != 0) {
        unlinkat(directory, UNFINISHED, 0);
    }
}

static bool boot_cold(struct pmusim *machine, int directory, const char *name,
                      struct kernel_log *log, struct pmusim_error *error)
{
    FILE *saved = fdopen(memfd_create("pmusim-boot", MFD_CLOEXEC), "w+");
    if (saved == NULL) {
        return pmusim_fail(error, "cannot keep the booted machine: %s", strerror(errno));
    }
    bool is_booted = boot_into(saved, pmusim_setup(machine), log, error) &&
                     fseek(saved, 0, SEEK_SET) == 0 && pmusim_load(machine, saved, error);
    if (is_booted) {
        store(saved, directory, name);
    }
    fclose(saved);
    return is_booted;
}

bool boot_to_agent(struct pmusim *machine, struct kernel_log *log, struct pmusim_error *error)
{
    if (!pmusim_is_linux(machine)) {
        return pmusim_fail(error, "%s: is not a Linux kernel, which is a bzImage or a vmlinux",
                           pmusim_setup(machine)->guest);
    }
    char name[32];
    snprintf(name, sizeof name, "%016" PRIx64, key_of(pmusim_setup(machine)));
    char path[PATH_MAX];
    cache_directory("boots", path);
    int directory = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    bool is_booted = load_cached(machine, directory, name);
    if (!is_booted) {
        int lock = cache_lock(path);
        is_booted = load_cached(machine, directory, name) ||
                    boot_cold(machine, directory, name, log, error);
        close(lock);
    }
    close(directory);
    return is_booted;
}
