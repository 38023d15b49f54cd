#include "tools/analysis/report/linux/objects.h"

#include "tools/linux/kernel_id.h"
#include "tools/support/message.h"
#include "tools/support/output.h"

#include <elf.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>
#include <xxhash.h>
#include <zlib.h>

#define DEBUG_DIRECTORY "/usr/lib/debug"

enum {
    LARGEST_VDSO = 1 << 20,
    HEADER_BYTES = 1024, /* these hold the build ID, with any usual linker */
    CHECKED_CODE_BYTES = 64,
    MOST_PATCHED_BYTES = 16, /* of those, by breakpoints or relocations */
    CODE_CHECKS = 256,
};

static int open_file(const struct objects *objects, const char *path)
{
    return objects->guest->open_file(objects->guest->context, path);
}

/* Closes the descriptor, which may be -1. */
static struct pmusim_object *open_elf(int descriptor)
{
    struct pmusim_object *elf =
        pmusim_object_open((struct pmusim_file){"", descriptor}, &(struct pmusim_error){0});
    close(descriptor);
    return elf;
}

/* Debug files. */

static uint32_t crc_of(int descriptor)
{
    uint8_t bytes[1 << 16];
    uLong crc = 0;
    ssize_t size = 0;
    for (off_t offset = 0; (size = pread(descriptor, bytes, sizeof bytes, offset)) > 0;
         offset += size) {
        crc = crc32(crc, bytes, (uInt)size);
    }
    return (uint32_t)crc;
}

/* Takes `path` over. */
static struct pmusim_object *try_debug_file(const struct objects *objects, char *path,
                                            const struct pmusim_object_info *wanted)
{
    int descriptor = open_file(objects, path);
    free(path);
    bool has_id = wanted->build_id[0] != '\0';
    bool fits = descriptor >= 0 && (has_id || crc_of(descriptor) == wanted->debug_link_crc);
    struct pmusim_object *file = open_elf(descriptor);
    if (file != NULL &&
        (!fits || strcmp(pmusim_object_info(file).build_id, wanted->build_id) != 0)) {
        pmusim_object_close(file);
        return NULL;
    }
    return file;
}

/* It looks where GDB does. */
static struct pmusim_object *find_debug_file(const struct objects *objects, const char *path,
                                             const struct pmusim_object_info *wanted)
{
    static const char *const places[][2] = {{"", "/"}, {"", "/.debug/"}, {DEBUG_DIRECTORY, "/"}};
    const char *id = wanted->build_id;
    struct pmusim_object *file =
        id[0] == '\0'
            ? NULL
            : try_debug_file(objects,
                             text_format(DEBUG_DIRECTORY "/.build-id/%.2s/%s.debug", id, id + 2),
                             wanted);
    for (size_t i = 0;
         file == NULL && wanted->debug_link != NULL && i < sizeof places / sizeof places[0]; i++) {
        if (i != 0 || strcmp(wanted->debug_link, basename(path)) != 0) {
            file = try_debug_file(objects,
                                  text_format("%s%.*s%s%s", places[i][0],
                                              (int)(basename(path) - 1 - path), path, places[i][1],
                                              wanted->debug_link),
                                  wanted);
        }
    }
    return file;
}

static struct code *add_elf(struct objects *objects, const char *path, struct pmusim_object *elf)
{
    if (elf != NULL && !pmusim_object_info(elf).has_lines) {
        struct pmusim_object_info info = pmusim_object_info(elf);
        info.debug_link = path[0] == '/' ? info.debug_link : NULL;
        pmusim_object_use_debug_file(elf, find_debug_file(objects, path, &info));
    }
    return codes_add(objects->codes, path, elf);
}

/* Files. */

struct code *objects_find_file(struct objects *objects, const char *path)
{
    int descriptor = open_file(objects, path);
    struct stat status = {0};
    fstat(descriptor, &status);
    const uint64_t identity[] = {status.st_dev, status.st_ino, (uint64_t)status.st_size,
                                 (uint64_t)status.st_mtim.tv_sec, (uint64_t)status.st_mtim.tv_nsec};
    void **place = must(map_place(&objects->by_identity, XXH3_64bits(path, strlen(path)),
                                  XXH3_64bits(identity, sizeof identity)));
    if (*place != NULL) {
        close(descriptor);
        return *place;
    }
    struct code *code = *place = add_elf(objects, path, open_elf(descriptor));
    code->checks_left = code->elf != NULL ? CODE_CHECKS : 0;
    return code;
}

static size_t count_differences(const struct objects *objects, const struct code *code,
                                uint64_t offset, const uint8_t *bytes, size_t size)
{
    uint8_t own[HEADER_BYTES];
    int descriptor = open_file(objects, code->object->path);
    ssize_t count = pread(descriptor, own, size, (off_t)offset);
    close(descriptor);
    size_t differences = 0;
    for (ssize_t i = 0; i < count; i++) {
        differences += own[i] != bytes[i];
    }
    return differences;
}

/* The header settles it, but a static program may never read its own. */
void objects_check(struct objects *objects, const struct mapping *mapping, uint64_t pc)
{
    struct pmusim *machine = objects->codes->machine;
    struct code *code = mapping->place.code;
    uint8_t bytes[HEADER_BYTES];
    bool differs = false;
    if (pmusim_read_virtual(machine, code->header + mapping->place.bias, bytes, sizeof bytes) &&
        memcmp(bytes, ELFMAG, SELFMAG) == 0) {
        differs = count_differences(objects, code, 0, bytes, sizeof bytes) != 0;
        code->checks_left = 0;
    } else if (pmusim_read_virtual(machine, pc, bytes, CHECKED_CODE_BYTES)) {
        differs = count_differences(objects, code, pc - mapping->header, bytes,
                                    CHECKED_CODE_BYTES) > MOST_PATCHED_BYTES;
        code->checks_left--;
    }
    if (differs) {
        say("%s: is no longer the file that the guest runs, so the profile has no symbols for it",
            code->object->path);
        pmusim_object_close(code->elf);
        code->elf = NULL;
        code->checks_left = 0;
        code->object->build_id = "";
    }
}

/* The vDSO. A process has only the pages that it has touched, but the kernel has them in a row. */

struct page_search {
    uint8_t bytes[PMUSIM_PAGE_BYTES];
    uint64_t address;
};

static bool is_other_page(void *context, uint64_t address, const uint8_t *bytes)
{
    struct page_search *search = context;
    search->address = address;
    return memcmp(bytes, search->bytes, sizeof search->bytes) != 0;
}

static struct pmusim_object *copy_vdso(struct pmusim *machine, struct page_search *first,
                                       size_t size)
{
    uint8_t *image = must(malloc(size));
    int descriptor = memfd_create("vdso", MFD_CLOEXEC);
    if (!pmusim_visit_pages(machine, is_other_page, first) &&
        pmusim_read_physical(machine, first->address, image, size)) {
        write_all(descriptor, image, size);
    }
    free(image);
    return open_elf(descriptor);
}

struct code *objects_find_vdso(struct objects *objects, const struct mapping *mapping)
{
    struct pmusim *machine = objects->codes->machine;
    struct page_search first;
    uint64_t size = mapping->end - mapping->start;
    if (size > LARGEST_VDSO ||
        !pmusim_read_virtual(machine, mapping->start, first.bytes, sizeof first.bytes)) {
        return objects->latest_vdso;
    }
    void **place =
        must(map_place(&objects->by_identity, XXH3_64bits(first.bytes, sizeof first.bytes), 0));
    if (*place == NULL) {
        *place = add_elf(objects, "[vdso]", copy_vdso(machine, &first, size));
    }
    return objects->latest_vdso = *place;
}

/* The kernel has lines if it was booted from a vmlinux that has them, or if its debug package is
 * installed, and if it runs where it was linked. */
struct code *objects_add_kernel(struct objects *objects)
{
    struct pmusim *machine = objects->codes->machine;
    const struct tasks *tasks = objects->guest->tasks;
    struct pmusim_object_info wanted = {0};
    kernel_build_id(machine, tasks, wanted.build_id);
    struct pmusim_object *own = pmusim_guest_object(machine);
    struct pmusim_object *elf =
        pmusim_object_info(own).has_lines ? own : find_debug_file(objects, "", &wanted);
    struct pmusim_symbol symbol = {0};
    if (elf != NULL && !(pmusim_object_symbol_at(elf, tasks_function(tasks, "schedule"), &symbol) &&
                         strcmp(symbol.name, "schedule") == 0)) {
        pmusim_object_close(elf != own ? elf : NULL);
        elf = NULL;
    }
    struct code *code = codes_add(objects->codes, "[kernel]", elf);
    code->object->build_id = profile_keep_text(objects->codes->profile, wanted.build_id);
    size_t size = 0;
    symbol_list_read_kallsyms(&code->symbols, must(strdup(tasks_kallsyms(tasks, &size))));
    return code;
}

/* Generated code. */

struct code *objects_add_generated(struct objects *objects)
{
    struct code *code = codes_add(objects->codes, "[memory]", NULL);
    code->is_generated = true;
    return code;
}

bool objects_read_perf_map(struct objects *objects, struct code *generated, uint32_t pid)
{
    char *path = text_format("/tmp/perf-%u.map", pid);
    FILE *file = fdopen(open_file(objects, path), "r");
    free(path);
    if (file == NULL) {
        return false;
    }
    char *text = NULL;
    if (getdelim(&text, &(size_t){0}, '\0', file) > 0) {
        symbol_list_read_perf_map(&generated->symbols, text);
    } else {
        free(text);
    }
    fclose(file);
    return true;
}

void objects_free(struct objects *objects)
{
    map_free(&objects->by_identity);
}
