#include "loader/formats/image.h"

#include "loader/formats/contents.h"
#include "loader/formats/identify.h"
#include "loader/formats/lines.h"
#include "loader/formats/sizes.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static bool read_elf(struct image *image, const struct head *head, struct pmusim_error *error)
{
    if (!image_read_elf_header(image, head, error)) {
        return false;
    }
    if (image->target.elf_machine == EM_386 || image->target.elf_machine == EM_X86_64) {
        image->multiboot = multiboot_find_header(head);
    }
    bool found_segments = image->multiboot.flags & MULTIBOOT_HAS_ADDRESSES
                              ? multiboot_read_addresses(image, head, error)
                              : image_read_elf_segments(image, error);
    return found_segments && image_check_elf_end(image, error);
}

static bool read_flat(struct image *image, struct head *head, struct pmusim_error *error)
{
    image->multiboot = multiboot_find_header(head);
    if (image->multiboot.flags & MULTIBOOT_HAS_ADDRESSES) {
        image->target.elf_machine = EM_386;
        image->target.architecture = identify_abi(EM_386).name;
        return multiboot_read_addresses(image, head, error);
    }

    if (!linux_is_image(head) && !linux_unpack_image(image, head, error)) {
        return false;
    }
    if (linux_is_image(head)) {
        return linux_read_image(image, head, error);
    }
    struct file_kind kind = identify_file(head->bytes, head->size);
    return pmusim_fail(error, "%s: not an ELF file: it looks like %s; %s", image->path, kind.name,
                       kind.remedy);
}

static bool read_image(struct image *image, struct pmusim_error *error)
{
    if (!file_open(&image->file, image->files, image->path, error)) {
        return false;
    }
    if (image->file.size == 0) {
        return pmusim_fail(error, "%s: the file is empty; build or copy it again", image->path);
    }

    struct head head;
    head.size = image->file.size < sizeof head.bytes ? image->file.size : sizeof head.bytes;
    if (!file_read(&image->file, 0, head.bytes, head.size, error)) {
        return false;
    }
    if (image->is_object) {
        return image_read_elf_header(image, &head, error);
    }
    bool is_elf = memcmp(head.bytes, ELFMAG, head.size < SELFMAG ? head.size : SELFMAG) == 0;
    return is_elf                    ? read_elf(image, &head, error)
           : linux_is_bzimage(&head) ? linux_read_bzimage(image, &head, error)
                                     : read_flat(image, &head, error);
}

static struct image *open_image(const struct pmusim_file *files, size_t file_count,
                                const char *path, bool is_object, struct pmusim_error *error)
{
    size_t path_size = strlen(path) + 1;
    struct image *image = calloc(1, sizeof *image + path_size);
    struct file_set *set = malloc(sizeof *set);
    if (image == NULL || set == NULL) {
        free(image);
        free(set);
        pmusim_fail(error, "%s: out of memory", path);
        return NULL;
    }
    *set = (struct file_set){.stand_ins = files, .stand_in_count = file_count};
    image->files = set;
    image->is_object = is_object;
    memcpy(image->path, path, path_size);
    if (!read_image(image, error)) {
        image_close(image);
        return NULL;
    }
    if (image->target.elf_machine == EM_RISCV) { /* the one number stands for both */
        image->target.architecture = image->target.is_64_bit ? "64-bit RISC-V" : "32-bit RISC-V";
    }
    return image;
}

struct image *image_open(const struct pmusim_file *files, size_t file_count, const char *path,
                         struct pmusim_error *error)
{
    return open_image(files, file_count, path, false, error);
}

struct image *image_open_object(struct pmusim_file file, struct pmusim_error *error)
{
    return open_image(&file, 1, file.name, true, error);
}

void image_close(struct image *image)
{
    while (image != NULL) {
        struct image *debug_file = image->debug_file;
        lines_close(image);
        elf_end(image->elf);
        file_close(&image->file);
        file_set_free(image->files);
        free(image->files);
        free(image->symbols);
        free(image->segments);
        free(image);
        image = debug_file;
    }
}

const struct pmusim_file *image_files(const struct image *image, size_t *count)
{
    *count = image->files->opened_count;
    return image->files->opened;
}

const char *image_strip_directory(const struct image *image, const char *text)
{
    size_t longest = 0;
    const char *stripped = text;
    for (size_t i = 0; i < image->files->opened_count; i++) {
        const char *path = image->files->paths[i];
        size_t length = strlen(path);
        if (length > longest && strncmp(text, path, length) == 0) {
            longest = length;
            stripped = text + (file_base_name(path) - path);
        }
    }
    return stripped;
}

const char *image_path(const struct image *image)
{
    return image->path;
}

struct image_target image_target(const struct image *image)
{
    return image->target;
}

bool image_is_linux(const struct image *image)
{
    return image->is_linux;
}

static bool fail_outside_ram(const struct image *image, const struct segment *segment,
                             const struct pmusim_bank *memory, struct pmusim_error *error)
{
    struct phrase relink;
    snprintf(relink.text, sizeof relink.text, "link it to load within 0x%" PRIx64 "-0x%" PRIx64,
             memory->base, memory->base + memory->size - 1);

    uint64_t needed = UINT64_MAX;
    if (segment->load_address >= memory->base &&
        segment->size <= UINT64_MAX - segment->load_address) {
        needed = segment->load_address + segment->size - memory->base;
    }
    return pmusim_fail(
        error, "%s: segment %zu (0x%" PRIx64 ", %s) is outside this machine's %s of RAM; %s",
        image->path, segment->number, segment->load_address, size_in_words(segment->size).text,
        size_in_words(memory->size).text, memory_advice(needed, relink.text).text);
}

bool image_load_through(const struct image *image, uint64_t (*physical)(uint64_t address),
                        const struct pmusim_ram *ram, uint64_t *entry, struct pmusim_error *error)
{
    for (size_t i = 0; i < image->segment_count; i++) {
        struct segment segment = image->segments[i];
        segment.load_address = physical(segment.load_address);
        uint8_t *bytes = pmusim_ram_at(ram, segment.load_address, segment.size);
        if (bytes == NULL) {
            return fail_outside_ram(image, &segment, &ram->banks[0], error);
        }
        if (!file_read(&image->file, segment.offset, bytes, segment.file_size, error)) {
            return false;
        }
    }
    *entry = image->entry;
    return true;
}

static uint64_t same_address(uint64_t address)
{
    return address;
}

bool image_load(const struct image *image, const struct pmusim_ram *ram, uint64_t *entry,
                struct pmusim_error *error)
{
    return image_load_through(image, same_address, ram, entry, error);
}
