/* The header by which a file declares itself a Multiboot 1 guest. */
#include "loader/formats/contents.h"

#include <endian.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#define HEADER_MAGIC 0x1BADB002U

/* Byte offsets in the header. */
enum {
    MAGIC = 0,
    FLAGS = 4,
    CHECKSUM = 8,
    SHORT_HEADER_SIZE = 12,
    HEADER_ADDR = 12,
    LOAD_ADDR = 16,
    LOAD_END_ADDR = 20,
    BSS_END_ADDR = 24,
    ENTRY_ADDR = 28,
    LONG_HEADER_SIZE = 32,
};

static uint32_t word_at(const struct head *head, size_t offset)
{
    uint32_t word = 0;
    memcpy(&word, head->bytes + offset, sizeof word);
    return le32toh(word);
}

struct multiboot_header multiboot_find_header(const struct head *head)
{
    for (size_t at = 0; at + SHORT_HEADER_SIZE <= head->size; at += sizeof(uint32_t)) {
        uint32_t flags = word_at(head, at + FLAGS);
        if (word_at(head, at + MAGIC) == HEADER_MAGIC &&
            HEADER_MAGIC + flags + word_at(head, at + CHECKSUM) == 0) {
            return (struct multiboot_header){.present = true, .flags = flags, .offset = at};
        }
    }
    return (struct multiboot_header){.present = false};
}

static bool fail_field(const struct image *image, const char *name, uint32_t value,
                       const char *problem, struct pmusim_error *error)
{
    return pmusim_fail(error, "%s: bad Multiboot header: %s (0x%" PRIx32 ") %s", image->path, name,
                       value, problem);
}

bool multiboot_read_addresses(struct image *image, const struct head *head,
                              struct pmusim_error *error)
{
    size_t at = image->multiboot.offset;
    if (!file_holds(&image->file, at, LONG_HEADER_SIZE, "the Multiboot header", error)) {
        return false;
    }
    if (at + LONG_HEADER_SIZE > head->size) {
        return pmusim_fail(error, "%s: bad Multiboot header: it must end within the first 8 KiB",
                           image->path);
    }
    uint32_t header = word_at(head, at + HEADER_ADDR);
    uint32_t load = word_at(head, at + LOAD_ADDR);
    uint32_t load_end = word_at(head, at + LOAD_END_ADDR);
    uint32_t bss_end = word_at(head, at + BSS_END_ADDR);
    uint32_t entry = word_at(head, at + ENTRY_ADDR);

    if (load > header) {
        return fail_field(image, "load_addr", load, "is above header_addr", error);
    }
    if (header - load > at) {
        return fail_field(image, "load_addr", load, "is before the start of the file", error);
    }
    if (load_end != 0 && load_end < load) {
        return fail_field(image, "load_end_addr", load_end, "is below load_addr", error);
    }
    uint64_t offset = at - (header - load);
    uint64_t file_size = load_end != 0 ? load_end - load : image->file.size - offset;
    if (!file_holds(&image->file, offset, file_size, "the Multiboot image", error)) {
        return false;
    }
    if (bss_end != 0 && bss_end < load + file_size) {
        return fail_field(image, "bss_end_addr", bss_end, "is inside the loaded data", error);
    }
    if (entry < load || entry - load >= file_size) {
        return fail_field(image, "entry_addr", entry, "is outside the loaded data", error);
    }

    image->segments = malloc(sizeof image->segments[0]);
    if (image->segments == NULL) {
        return pmusim_fail(error, "%s: out of memory", image->path);
    }
    image->segments[image->segment_count++] = (struct segment){
        .offset = offset,
        .file_size = file_size,
        .load_address = load,
        .run_address = load,
        .size = bss_end != 0 ? bss_end - load : file_size,
    };
    image->entry = entry;
    return true;
}
