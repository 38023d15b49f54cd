#include "loader/boot/linux.h"

#include "loader/formats/contents.h"
#include "loader/formats/identify.h"
#include "loader/formats/sizes.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Offsets in the boot parameters. From SETUP_SECTORS on, a bzImage begins with the same. */
enum {
    ACPI_ROOT = 0x070,
    MAP_COUNT = 0x1e8,
    SETUP_SECTORS = 0x1f1,
    SYSTEM_PARAGRAPHS = 0x1f4,
    SIGNATURE = 0x202,
    VERSION = 0x206,
    LOADER_TYPE = 0x210,
    INITRD_ADDRESS = 0x218,
    INITRD_SIZE = 0x21c,
    COMMAND_LINE = 0x228,
    IS_RELOCATABLE = 0x234,
    EXTENDED_FLAGS = 0x236,
    SETUP_DATA = 0x250,
    PREFERRED_ADDRESS = 0x258,
    INIT_SIZE = 0x260,
    HEADER_END = 0x290,
    MAP = 0x2d0,
};

enum { SECTOR = 512, OLDEST_VERSION = 0x20c, FLAG_64_BIT = 1, UNKNOWN_LOADER = 0xff };
enum { MAP_RAM = 1, MAP_RESERVED, MAP_ENTRY_BYTES = 20, SETUP_RANDOM_SEED = 9, SEED_BYTES = 32 };

/* Physical addresses. */
enum { RESET_FLAG = 0x472, PARAMETERS = 0x7000, SEED = 0x8000, TEXT = 0x9000, LOW_END = 0x9fc00 };
enum { TEXT_BYTES = 2048, WARM_RESET = 0x1234 };

/* A panic then resets the machine at once, and is the only reset that is marked as warm. */
#define DEFAULT_ARGUMENTS "console=ttyS0 panic=-1 reboot=panic_warm"

enum { VERSION_OF_LINUX_5_5 = 0x20f }; /* the first protocol whose kernels all know that */

static uint64_t get(const uint8_t *bytes, size_t offset, size_t size)
{
    uint64_t value = 0;
    memcpy(&value, bytes + offset, size);
    return value;
}

static void put(uint8_t *bytes, size_t offset, size_t size, uint64_t value)
{
    memcpy(bytes + offset, &value, size);
}

bool linux_is_bzimage(const struct head *head)
{
    return head->size >= HEADER_END && memcmp(head->bytes + SIGNATURE, "HdrS", 4) == 0;
}

bool linux_read_bzimage(struct image *image, const struct head *head, struct pmusim_error *error)
{
    const uint8_t *header = head->bytes;
    if (get(header, VERSION, 2) < OLDEST_VERSION) {
        return pmusim_fail(
            error,
            "%s: is a bzImage of boot protocol %u.%02u; use Linux 3.8 or later, which has 2.12",
            image->path, header[VERSION + 1], header[VERSION]);
    }
    image->segments = calloc(1, sizeof image->segments[0]);
    if (image->segments == NULL) {
        return pmusim_fail(error, "%s: out of memory", image->path);
    }
    image->is_linux = true;
    image->hides_panics = get(header, VERSION, 2) < VERSION_OF_LINUX_5_5;
    image->target.is_64_bit = (header[EXTENDED_FLAGS] & FLAG_64_BIT) != 0;
    image->target.elf_machine = image->target.is_64_bit ? EM_X86_64 : EM_386;
    image->target.architecture = identify_abi(image->target.elf_machine).name;
    image->entry = header[IS_RELOCATABLE] ? get(header, PREFERRED_ADDRESS, 8) : MIB;

    uint64_t offset = (1U + (header[SETUP_SECTORS] != 0 ? header[SETUP_SECTORS] : 4U)) * SECTOR;
    uint64_t size = get(header, SYSTEM_PARAGRAPHS, 4) * 16;
    uint64_t needed = get(header, INIT_SIZE, 4);
    if (size == 0 || needed < size || image->entry < MIB) {
        return pmusim_fail(error, "%s: damaged bzImage: its sizes or its address are impossible",
                           image->path);
    }
    if (!file_holds(&image->file, offset, size - 15, "the kernel", error)) {
        return false;
    }
    image->segments[image->segment_count++] = (struct segment){
        .offset = offset,
        .file_size = size < image->file.size - offset ? size : image->file.size - offset,
        .load_address = image->entry,
        .run_address = image->entry,
        .size = needed,
    };
    return true;
}

static bool load_initrd(const struct image *image, const char *path,
                        const struct pmusim_bank *memory, struct pmusim_error *error)
{
    struct file file;
    if (!file_open(&file, image->files, path, error)) {
        return false;
    }
    const struct segment *last = &image->segments[image->segment_count - 1];
    uint64_t needed = last->load_address + last->size + file.size + MIB;
    uint64_t top = memory->size < 2 * GIB ? memory->size : 2 * GIB;
    uint64_t address = (top - file.size) / (4 * KIB) * (4 * KIB);
    bool is_loaded = needed <= top
                         ? file_read(&file, 0, memory->bytes + address, file.size, error)
                         : pmusim_fail(error, "%s: its %s do not fit beside the kernel; %s", path,
                                       size_in_words(file.size).text,
                                       memory_advice(needed <= 2 * GIB ? 2 * needed : UINT64_MAX,
                                                     "make it smaller")
                                           .text);
    put(memory->bytes + PARAMETERS, INITRD_ADDRESS, 4, address);
    put(memory->bytes + PARAMETERS, INITRD_SIZE, 4, file.size);
    file_close(&file);
    return is_loaded;
}

static void add_range(uint8_t *parameters, uint64_t start, uint64_t end, uint32_t type)
{
    uint8_t *entry = parameters + MAP + MAP_ENTRY_BYTES * parameters[MAP_COUNT]++;
    put(entry, 0, 8, start);
    put(entry, 8, 8, end - start);
    put(entry, 16, 4, type);
}

/* The same on every boot. Without a seed, the first program to want randomness waits for it. */
static void add_seed(uint8_t *memory)
{
    put(memory + SEED, 8, 4, SETUP_RANDOM_SEED);
    put(memory + SEED, 12, 4, SEED_BYTES);
    put(memory + PARAMETERS, SETUP_DATA, 8, SEED);
}

bool linux_load(const struct image *image, const struct linux_request *request,
                const struct pmusim_ram *ram, struct linux_start *start, struct pmusim_error *error)
{
    const struct pmusim_bank *memory = &ram->banks[0];
    uint8_t *parameters = memory->bytes + PARAMETERS;
    *start = (struct linux_start){.parameters = PARAMETERS, .is_64_bit = image->elf != NULL};
    if (!image_load(image, ram, &start->entry, error) ||
        (image->elf == NULL && !file_read(&image->file, SETUP_SECTORS, parameters + SETUP_SECTORS,
                                          HEADER_END - SETUP_SECTORS, error))) {
        return false;
    }
    if (image->elf != NULL) {
        memcpy(parameters + SIGNATURE, "HdrS", 4); /* NOLINT(bugprone-not-null-terminated-result) */
        put(parameters, VERSION, 2, OLDEST_VERSION);
    }
    if (snprintf((char *)memory->bytes + TEXT, TEXT_BYTES, DEFAULT_ARGUMENTS " %s",
                 request->append != NULL ? request->append : "") >= TEXT_BYTES) {
        return pmusim_fail(
            error,
            "%s: the command line is too long; Linux takes %zu more bytes after '" DEFAULT_ARGUMENTS
            "'",
            image->path, TEXT_BYTES - sizeof DEFAULT_ARGUMENTS - 1);
    }
    parameters[LOADER_TYPE] = UNKNOWN_LOADER;
    put(parameters, COMMAND_LINE, 4, TEXT);
    put(parameters, ACPI_ROOT, 8, request->acpi_root);
    add_range(parameters, 0, LOW_END, MAP_RAM);
    add_range(parameters, LOW_END, MIB, MAP_RESERVED);
    add_range(parameters, MIB, memory->size, MAP_RAM);
    add_seed(memory->bytes);
    return request->initrd == NULL || load_initrd(image, request->initrd, memory, error);
}

bool linux_has_panicked(const struct image *image, const struct pmusim_ram *ram)
{
    return image->hides_panics ||
           (!image->is_movable && get(ram->banks[0].bytes, RESET_FLAG, 2) == WARM_RESET);
}
