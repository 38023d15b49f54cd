#include "tools/linux/boot.h"

#include "tools/linux/cache.h"
#include "tools/linux/messages.h"
#include "tools/support/text.h"

#include <dirent.h>
#include <fcntl.h>
#include <inttypes.h>
#include <link.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>
#include <xxhash.h>

_Static_assert((int)AGENT_PORT == (int)PMUSIM_LINK_PORT &&
                   (int)AGENT_LINK_ADDRESS == (int)PMUSIM_LINK_ADDRESS &&
                   sizeof(struct agent_message) + AGENT_MAX_BYTES == PMUSIM_LINK_BYTES,
               "the agent speaks over the link");

#define LONGEST_BOOT UINT64_C(20000000000) /* in steps */
#define UNFINISHED "unfinished"

enum { KEPT_BOOTS = 6, MOST_SYMBOL_BYTES = 1 << 28 };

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

/* A saved boot is this, the kernel's symbols, and the machine's state. */
struct symbols_header {
    uint64_t size;
    uint64_t hash;
};

struct boot {
    struct pmusim *machine;
    FILE *symbols;
    char *failure; /* the agent's, or NULL */
};

static void answer_agent(void *context, struct pmusim_exchange *exchange)
{
    struct boot *boot = context;
    struct request request = request_of(exchange);
    answer_with(exchange, AGENT_NOTHING, 0, 0);
    if (request.kind == AGENT_SYMBOLS) {
        fwrite(request.bytes, 1, request.size, boot->symbols);
    } else if (request.kind == AGENT_FAILED && boot->failure == NULL) {
        boot->failure = describe_failure(request);
    } else {
        pmusim_request_stop(boot->machine);
    }
}

/* Whatever the run's own engine and timing, the boot uses the fastest ones. */
static bool boot_into(FILE *file, const struct pmusim_options *setup, struct kernel_log *log,
                      struct pmusim_error *error)
{
    struct boot boot = {0};
    struct pmusim_options options = *setup;
    options.engine = PMUSIM_ENGINE_FAST;
    options.detailed_timing = false;
    options.seed = options.quantum = options.skid_min = options.skid_max = 0;
    options.console = kernel_log_console(log);
    options.link = (struct pmusim_link){&boot, answer_agent};
    boot.machine = pmusim_create(&options, error);
    if (boot.machine == NULL) {
        return false;
    }
    char *symbols = NULL;
    size_t size = 0;
    boot.symbols = must(open_memstream(&symbols, &size));
    struct pmusim_result result = pmusim_run(boot.machine, LONGEST_BOOT);
    fclose(boot.symbols);
    fwrite(&(struct symbols_header){size, XXH3_64bits(symbols, size)},
           sizeof(struct symbols_header), 1, file);
    fwrite(symbols, 1, size, file);
    const char *cause = boot.failure != NULL               ? boot.failure
                        : result.stop == PMUSIM_STOP_GUEST ? "it has switched off"
                                                           : result.report;
    bool is_saved = result.stop == PMUSIM_STOP_REQUESTED
                        ? (log->size = 0, pmusim_save(boot.machine, file, error))
                        : pmusim_fail(error, "%s: did not boot: %.*s", setup->guest,
                                      (int)strcspn(cause, "\n"), cause);
    pmusim_destroy(boot.machine);
    free(boot.failure);
    free(symbols);
    return is_saved;
}

/* Returns the symbols, or NULL. */
static char *load(struct pmusim *machine, FILE *file, struct pmusim_error *error)
{
    struct symbols_header header;
    char *symbols = fread(&header, sizeof header, 1, file) == 1 && header.size < MOST_SYMBOL_BYTES
                        ? must(calloc(header.size + 1, 1))
                        : NULL;
    pmusim_fail(error, "the saved boot is damaged");
    if (symbols == NULL || fread(symbols, 1, header.size, file) != header.size ||
        XXH3_64bits(symbols, header.size) != header.hash || !pmusim_load(machine, file, error)) {
        free(symbols);
        return NULL;
    }
    return symbols;
}

/* The cache. */

/* The first object is this program, and its notes have the linker's hash of it. */
static int hash_build(struct dl_phdr_info *object, size_t size, void *context)
{
    (void)size;
    uint64_t *hash = context;
    for (size_t i = 0; i < object->dlpi_phnum; i++) {
        const ElfW(Phdr) *segment = &object->dlpi_phdr[i];
        if (segment->p_type == PT_NOTE) {
            /* NOLINTNEXTLINE(performance-no-int-to-ptr) */
            const void *notes = (const void *)(object->dlpi_addr + segment->p_vaddr);
            *hash = XXH3_64bits_withSeed(notes, segment->p_filesz, *hash);
        }
    }
    return 1;
}

/* The cache's key is a hash of all that a boot depends on, this program included. */
static uint64_t key_of(const struct pmusim_options *setup)
{
    const uint64_t numbers[] = {setup->memory, setup->ignore_msrs, setup->cpus};
    const char *append = setup->append != NULL ? setup->append : "";
    uint64_t hash = XXH3_64bits(numbers, sizeof numbers);
    hash = XXH3_64bits_withSeed(setup->machine, strlen(setup->machine), hash);
    hash = XXH3_64bits_withSeed(append, strlen(append), hash);
    for (size_t i = 0; i < setup->file_count; i++) {
        hash = cache_hash_file(hash, setup->files[i].descriptor);
    }
    dl_iterate_phdr(hash_build, &hash);
    return hash;
}

static char *load_cached(struct pmusim *machine, int directory, const char *name)
{
    FILE *file = fdopen(openat(directory, name, O_RDONLY | O_CLOEXEC), "r");
    if (file == NULL) {
        return NULL;
    }
    char buffer[1 << 16];
    setvbuf(file, buffer, _IOFBF, sizeof buffer);
    char *symbols = load(machine, file, &(struct pmusim_error){0});
    futimens(fileno(file), NULL);
    fclose(file);
    return symbols;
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
static void store(const char *saved, size_t size, int directory, const char *name)
{
    prune(directory);
    signal(SIGXFSZ, SIG_IGN);
    FILE *file = fdopen(
        openat(directory, UNFINISHED, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, DEFFILEMODE), "w");
    if (file == NULL) {
        return;
    }
    bool is_whole = fwrite(saved, size, 1, file) == 1;
    if (fclose(file) != 0 || !is_whole || renameat(directory, UNFINISHED, directory, name) != 0) {
        unlinkat(directory, UNFINISHED, 0);
    }
}

static char *boot_cold(struct pmusim *machine, int directory, const char *name,
                       struct kernel_log *log, struct pmusim_error *error)
{
    char *saved = NULL;
    size_t size = 0;
    FILE *file = must(open_memstream(&saved, &size));
    bool is_booted = boot_into(file, pmusim_setup(machine), log, error);
    fclose(file);
    char *symbols = NULL;
    if (is_booted) {
        file = must(fmemopen(saved, size, "r"));
        symbols = load(machine, file, error);
        fclose(file);
        store(saved, size, directory, name);
    }
    free(saved);
    return symbols;
}

char *boot_to_agent(struct pmusim *machine, struct kernel_log *log, struct pmusim_error *error)
{
    if (!pmusim_is_linux(machine)) {
        pmusim_fail(error, "%s: is not a Linux kernel, such as a bzImage or a vmlinux",
                    pmusim_setup(machine)->guest);
        return NULL;
    }
    char name[32];
    snprintf(name, sizeof name, "%016" PRIx64, key_of(pmusim_setup(machine)));
    char path[PATH_MAX];
    cache_directory("boots", path);
    int directory = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    char *symbols = load_cached(machine, directory, name);
    if (symbols == NULL) {
        int lock = cache_lock(path);
        symbols = load_cached(machine, directory, name);
        symbols = symbols != NULL ? symbols : boot_cold(machine, directory, name, log, error);
        close(lock);
    }
    close(directory);
    return symbols;
}
