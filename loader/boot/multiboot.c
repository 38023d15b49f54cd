/* The Multiboot 1 boot information, laid out much as QEMU does it: the tables and strings in low
 * memory, and the modules on the pages after the guest.
 *
 * Left out: the boot device, ELF sections, drives, APM and video. */
#include "loader/boot/multiboot.h"

#include "loader/formats/contents.h"
#include "loader/formats/sizes.h"

#include <endian.h>
#include <inttypes.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define LOADER_NAME "pmusim"

/* The PC's memory. */
enum {
    PAGE_SIZE = 0x1000,
    INFORMATION_START = 0x9000,
    LOWER_MEMORY_END = 0x9fc00,
    VIDEO_START = 0xa0000,
    BIOS_START = 0xf0000,
    UPPER_MEMORY_START = 0x100000,
};

/* Byte offsets in the information structure, and its flags. */
enum {
    INFO_FLAGS = 0,
    INFO_MEM_LOWER = 4,
    INFO_MEM_UPPER = 8,
    INFO_CMDLINE = 16,
    INFO_MODS_COUNT = 20,
    INFO_MODS_ADDR = 24,
    INFO_MMAP_LENGTH = 44,
    INFO_MMAP_ADDR = 48,
    INFO_BOOT_LOADER_NAME = 64,
    INFO_SIZE = 128,

    HAS_MEMORY = 1U << 0,
    HAS_CMDLINE = 1U << 2,
    HAS_MODS = 1U << 3,
    HAS_MMAP = 1U << 6,
    HAS_BOOT_LOADER_NAME = 1U << 9,
};

enum { MOD_START = 0, MOD_END = 4, MOD_STRING = 8, MOD_SIZE = 16 };

enum {
    MMAP_ENTRY_SIZE = 0, /* which does not count itself */
    MMAP_BASE = 4,
    MMAP_LENGTH = 12,
    MMAP_TYPE = 20,
    MMAP_SIZE = 24,
    MMAP_ENTRIES = 4,

    MMAP_AVAILABLE = 1,
    MMAP_RESERVED = 2,
};

/* What follows the information structure; the strings come last. */
enum {
    MMAP_OFFSET = INFO_SIZE,
    MODS_OFFSET = MMAP_OFFSET + MMAP_ENTRIES * MMAP_SIZE,
};

struct range {
    uint64_t start;
    uint64_t end;
};

struct module {
    char path[PATH_MAX];
    const char *string; /* what the guest is told: the base name and the arguments */
};

struct boot {
    const struct image *image;
    uint8_t *memory;
    uint64_t memory_size;
    struct range above; /* free upper memory, on either side of the guest */
    struct range below;
    uint64_t information;
    uint64_t next_string;
};

static uint64_t smaller(uint64_t a, uint64_t b)
{
    return a < b ? a : b;
}

static uint64_t page_align(uint64_t address)
{
    return (address + PAGE_SIZE - 1) / PAGE_SIZE * PAGE_SIZE;
}

static void find_free_memory(struct boot *boot)
{
    boot->above = boot->below = (struct range){UPPER_MEMORY_START, boot->memory_size};
    for (size_t i = 0; i < boot->image->segment_count; i++) {
        const struct segment *segment = &boot->image->segments[i];
        uint64_t end = page_align(segment->load_address + segment->size);
        if (segment->load_address < boot->memory_size && end > UPPER_MEMORY_START) {
            boot->below.end = smaller(boot->below.end, segment->load_address);
            boot->above.start = end > boot->above.start ? end : boot->above.start;
        }
    }
    if (boot->above.start == UPPER_MEMORY_START) {
        boot->below.end = boot->below.start;
    }
}

static bool take(struct range *range, uint64_t size, uint64_t *address)
{
    if (range->start + size > range->end) {
        return false;
    }
    *address = range->start;
    range->start = page_align(range->start + size);
    return true;
}

static bool allocate(struct boot *boot, const char *path, const char *what, uint64_t size,
                     uint64_t *address, struct pmusim_error *error)
{
    /* Even an empty module gets an address of its own. */
    uint64_t room = size != 0 ? size : 1;
    return take(&boot->above, room, address) || take(&boot->below, room, address) ||
           pmusim_fail(error, "%s: %s (%s) does not fit beside the guest in %s of RAM; %s", path,
                       what, size_in_words(size).text, size_in_words(boot->memory_size).text,
                       memory_advice(boot->above.start + room, "make it smaller").text);
}

static bool place_information(struct boot *boot, uint64_t size, struct pmusim_error *error)
{
    uint64_t end = INFORMATION_START + size;
    bool fits_low = end <= smaller(LOWER_MEMORY_END, boot->memory_size);
    for (size_t i = 0; i < boot->image->segment_count; i++) {
        const struct segment *segment = &boot->image->segments[i];
        fits_low &= segment->load_address >= end ||
                    segment->load_address + segment->size <= INFORMATION_START;
    }
    boot->information = INFORMATION_START;
    return fits_low || allocate(boot, boot->image->path, "the boot information", size,
                                &boot->information, error);
}

static void put(const struct boot *boot, uint64_t offset, uint64_t value)
{
    uint32_t word = htole32((uint32_t)value);
    memcpy(boot->memory + boot->information + offset, &word, sizeof word);
}

/* Stores the three texts as one string, and returns its address. */
static uint64_t put_string(struct boot *boot, const char *first, const char *second,
                           const char *third)
{
    uint64_t address = boot->next_string;
    char *start = (char *)boot->memory + address;
    char *end = stpcpy(stpcpy(stpcpy(start, first), second), third);
    boot->next_string += (uint64_t)(end - start) + 1;
    return address;
}

static void put_memory_map(const struct boot *boot)
{
    const struct {
        struct range range;
        uint32_t type;
    } map[MMAP_ENTRIES] = {
        {{0, smaller(LOWER_MEMORY_END, boot->memory_size)}, MMAP_AVAILABLE},
        {{LOWER_MEMORY_END, VIDEO_START}, MMAP_RESERVED},
        {{BIOS_START, UPPER_MEMORY_START}, MMAP_RESERVED},
        {{UPPER_MEMORY_START, boot->memory_size}, MMAP_AVAILABLE},
    };
    uint64_t count = boot->memory_size > UPPER_MEMORY_START ? MMAP_ENTRIES : MMAP_ENTRIES - 1;
    for (uint64_t i = 0; i < count; i++) {
        uint64_t entry = MMAP_OFFSET + i * MMAP_SIZE;
        put(boot, entry + MMAP_ENTRY_SIZE, MMAP_SIZE - sizeof(uint32_t));
        put(boot, entry + MMAP_BASE, map[i].range.start);
        put(boot, entry + MMAP_LENGTH, map[i].range.end - map[i].range.start);
        put(boot, entry + MMAP_TYPE, map[i].type);
    }
    put(boot, INFO_MMAP_ADDR, boot->information + MMAP_OFFSET);
    put(boot, INFO_MMAP_LENGTH, count * MMAP_SIZE);
    put(boot, INFO_MEM_LOWER, map[0].range.end / KIB);
    put(boot, INFO_MEM_UPPER,
        (boot->memory_size - smaller(boot->memory_size, UPPER_MEMORY_START)) / KIB);
}

/* A module's path may itself hold spaces, so it is the longest run of words that names a file. If
 * none does, it is the whole text, for the message. */
static struct module split_module(const struct image *image, const char *text)
{
    struct module module;
    snprintf(module.path, sizeof module.path, "%s", text);
    while (!file_exists(image->files, module.path)) {
        char *space = strrchr(module.path, ' ');
        if (space == NULL) {
            snprintf(module.path, sizeof module.path, "%s", text);
            break;
        }
        *space = '\0';
    }
    module.string = text + (file_base_name(module.path) - module.path);
    return module;
}

static bool load_module(struct boot *boot, uint64_t entry, const struct module *module,
                        struct pmusim_error *error)
{
    struct file file;
    uint64_t address = 0;
    bool loaded = file_open(&file, boot->image->files, module->path, error) &&
                  allocate(boot, module->path, "the module", file.size, &address, error) &&
                  file_read(&file, 0, boot->memory + address, file.size, error);
    file_close(&file);
    if (loaded) {
        put(boot, entry + MOD_START, address);
        put(boot, entry + MOD_END, address + file.size);
        put(boot, entry + MOD_STRING, put_string(boot, module->string, "", ""));
    }
    return loaded;
}

static bool put_information(struct boot *boot, const char *append, const struct module *modules,
                            size_t module_count, struct pmusim_error *error)
{
    const char *name = file_base_name(boot->image->path);
    uint64_t tables_size = MODS_OFFSET + module_count * MOD_SIZE;
    uint64_t strings_size = sizeof LOADER_NAME + strlen(name) + sizeof " " + strlen(append);
    for (size_t i = 0; i < module_count; i++) {
        strings_size += strlen(modules[i].string) + 1;
    }
    if (!place_information(boot, tables_size + strings_size, error)) {
        return false;
    }
    boot->next_string = boot->information + tables_size;

    put(boot, INFO_FLAGS, HAS_MEMORY | HAS_CMDLINE | HAS_MODS | HAS_MMAP | HAS_BOOT_LOADER_NAME);
    put(boot, INFO_BOOT_LOADER_NAME, put_string(boot, LOADER_NAME, "", ""));
    put(boot, INFO_CMDLINE, put_string(boot, name, " ", append));
    put_memory_map(boot);
    put(boot, INFO_MODS_COUNT, module_count);
    put(boot, INFO_MODS_ADDR, boot->information + MODS_OFFSET);
    for (size_t i = 0; i < module_count; i++) {
        if (!load_module(boot, MODS_OFFSET + i * MOD_SIZE, &modules[i], error)) {
            return false;
        }
    }
    return true;
}

static bool check_requirements(const struct image *image, const struct pmusim_log *log,
                               struct pmusim_error *error)
{
    uint32_t known = MULTIBOOT_ALIGN_MODULES | MULTIBOOT_WANTS_MEMORY | MULTIBOOT_WANTS_VIDEO;
    uint32_t unknown = image->multiboot.flags & MULTIBOOT_REQUIREMENTS & ~known;
    if (unknown != 0) {
        return pmusim_fail(
            error,
            "%s: its Multiboot header requires unsupported features (flags 0x%" PRIx32
            "); of bits 0 to 15, only 0 to 2 are defined",
            image->path, unknown);
    }
    /* QEMU boots such a guest too. It can tell from the information flags what it did not get. */
    if ((image->multiboot.flags & MULTIBOOT_WANTS_VIDEO) && log != NULL) {
        pmusim_warn(log, PMUSIM_WARNING_UNMODELLED,
                    "the Multiboot header asks for a video mode, and this machine has no display");
    }
    return true;
}

bool multiboot_has_header(const struct image *image)
{
    return image->multiboot.present;
}

bool multiboot_load(const struct image *image, const struct multiboot_request *request,
                    const struct pmusim_ram *ram, struct multiboot_start *start,
                    struct pmusim_error *error)
{
    if (!check_requirements(image, request->log, error) ||
        !image_load(image, ram, &start->entry, error)) {
        return false;
    }
    struct boot boot = {
        .image = image,
        .memory = ram->banks[0].bytes,
        .memory_size = smaller(ram->banks[0].size, 4 * GIB - PAGE_SIZE),
    };
    find_free_memory(&boot);

    struct module *modules = calloc(request->module_count + 1, sizeof modules[0]);
    if (modules == NULL) {
        return pmusim_fail(error, "%s: out of memory", image->path);
    }
    for (size_t i = 0; i < request->module_count; i++) {
        modules[i] = split_module(image, request->modules[i]);
    }
    bool loaded = put_information(&boot, request->append != NULL ? request->append : "", modules,
                                  request->module_count, error);
    free(modules);
    start->information = (uint32_t)boot.information;
    return loaded;
}
