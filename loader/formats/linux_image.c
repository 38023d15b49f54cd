/* Linux kernels that run wherever they are put: arm64's and RISC-V's Image, and Arm's zImage. An
 * Image may be compressed, either as a whole or as the payload of an EFI program. */
#include "loader/formats/contents.h"
#include "loader/formats/identify.h"
#include "loader/formats/sizes.h"

#include <archive.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

enum { TEXT_OFFSET = 0x08, IMAGE_SIZE = 0x10, FLAGS = 0x18, MAGIC = 0x38, HEADER_SIZE = 0x40 };
enum { PE_OFFSET = 0x3c, FLAG_BIG_ENDIAN = 1 };
enum { ZIMAGE_MAGIC = 0x24, ZIMAGE_END = 0x2c, ZIMAGE_ORDER = 0x30, ZBOOT_PAYLOAD = 8 };
enum { PE_SECTION_COUNT = 6, PE_OPTIONS_SIZE = 20, PE_OPTIONS = 24, PE_SECTION_SIZE = 40 };
enum { SECTION_RAW_SIZE = 16, SECTION_RAW_OFFSET = 20 };

#define RV32_TEXT_OFFSET (4 * MIB) /* nothing else in the header tells it from RV64 */
#define ZIMAGE_OFFSET (32 * MIB)   /* clear of where it unpacks itself to */
#define LARGEST_IMAGE (512 * MIB)

static uint64_t field(const struct head *head, uint64_t offset, size_t size)
{
    uint64_t value = 0;
    if (offset + size <= head->size) {
        memcpy(&value, head->bytes + offset, size);
    }
    return value;
}

static bool has_text(const struct head *head, size_t offset, const char *text)
{
    return head->size >= HEADER_SIZE && memcmp(head->bytes + offset, text, strlen(text)) == 0;
}

static uint16_t machine_of(const struct head *head)
{
    return has_text(head, MAGIC, "ARM\x64")                   ? EM_AARCH64
           : has_text(head, MAGIC, "RSC\x05")                 ? EM_RISCV
           : has_text(head, ZIMAGE_MAGIC, "\x18\x28\x6f\x01") ? EM_ARM
                                                              : EM_NONE;
}

bool linux_is_image(const struct head *head)
{
    return machine_of(head) != EM_NONE;
}

/* How long the file has to be. An Image says so only if it is also an EFI program. */
static uint64_t stated_length(const struct head *head)
{
    if (machine_of(head) == EM_ARM) {
        return field(head, ZIMAGE_END, 4);
    }
    uint64_t pe = field(head, PE_OFFSET, 4);
    uint64_t count = field(head, pe + PE_SECTION_COUNT, 2);
    uint64_t last =
        pe + PE_OPTIONS + field(head, pe + PE_OPTIONS_SIZE, 2) + (count - 1) * PE_SECTION_SIZE;
    return has_text(head, 0, "MZ") && count != 0
               ? field(head, last + SECTION_RAW_OFFSET, 4) + field(head, last + SECTION_RAW_SIZE, 4)
               : HEADER_SIZE;
}

bool linux_read_image(struct image *image, const struct head *head, struct pmusim_error *error)
{
    uint16_t machine = machine_of(head);
    bool is_zimage = machine == EM_ARM;
    uint64_t offset = is_zimage ? ZIMAGE_OFFSET : field(head, TEXT_OFFSET, 8);
    uint64_t size = is_zimage ? 0 : field(head, IMAGE_SIZE, 8);
    if (offset > LARGEST_IMAGE || size > LARGEST_IMAGE) {
        return pmusim_fail(error, "%s: damaged Linux Image: its size or its offset is impossible",
                           image->path);
    }
    if (is_zimage ? has_text(head, ZIMAGE_ORDER, "\x04\x03\x02\x01")
                  : (field(head, FLAGS, 8) & FLAG_BIG_ENDIAN) != 0) {
        return pmusim_fail(error, "%s: is a big-endian kernel; use a little-endian one",
                           image->path);
    }
    image->segments = calloc(1, sizeof image->segments[0]);
    if (image->segments == NULL) {
        return pmusim_fail(error, "%s: out of memory", image->path);
    }
    image->is_linux = image->is_movable = true;
    image->hides_panics = is_zimage; /* its board has only one kind of reset */
    image->target = (struct image_target){
        .elf_machine = machine,
        .architecture = identify_abi(machine).name,
        .is_64_bit = machine == EM_AARCH64 || (machine == EM_RISCV && offset != RV32_TEXT_OFFSET),
    };
    image->entry = offset;
    image->segments[image->segment_count++] = (struct segment){
        .file_size = image->file.size,
        .load_address = offset,
        .run_address = offset,
        .size = size > image->file.size ? size : image->file.size,
    };
    return file_holds(&image->file, 0, stated_length(head), "the kernel", error);
}

/* Unpacking. */

struct packed {
    const struct file *file;
    uint64_t offset;
    uint8_t bytes[1 << 15];
};

static la_ssize_t read_packed(struct archive *archive, void *context, const void **bytes)
{
    (void)archive;
    struct packed *packed = context;
    ssize_t count =
        pread(packed->file->descriptor, packed->bytes, sizeof packed->bytes, (off_t)packed->offset);
    packed->offset += count > 0 ? (uint64_t)count : 0;
    *bytes = packed->bytes;
    return count;
}

/* Puts the unpacked bytes, of which `head` has the first, in the place of the image's file. */
static bool replace_file(struct image *image, struct archive *archive, const struct head *head,
                         struct pmusim_error *error)
{
    struct file unpacked = {.path = image->path, .descriptor = memfd_create("Image", MFD_CLOEXEC)};
    struct head part = *head;
    la_ssize_t count = (la_ssize_t)part.size;
    while (count > 0 && unpacked.size <= LARGEST_IMAGE &&
           write(unpacked.descriptor, part.bytes, (size_t)count) == count) {
        unpacked.size += (uint64_t)count;
        count = archive_read_data(archive, part.bytes, sizeof part.bytes);
    }
    if (count != 0) {
        pmusim_fail(error, "%s: cannot unpack the kernel: %s", image->path,
                    count < 0                       ? "it is damaged or cut short; copy it again"
                    : unpacked.size > LARGEST_IMAGE ? "it is larger than the limit of 512 MiB"
                                                    : strerror(errno));
        file_close(&unpacked);
        return false;
    }
    file_close(&image->file);
    image->file = unpacked;
    return true;
}

bool linux_unpack_image(struct image *image, struct head *head, struct pmusim_error *error)
{
    struct packed packed = {.file = &image->file};
    packed.offset = has_text(head, 4, "zimg") ? field(head, ZBOOT_PAYLOAD, 4) : 0;
    struct archive *archive = archive_read_new();
    struct archive_entry *entry = NULL;
    struct head inner = {0};
    archive_read_support_filter_gzip(archive);
    archive_read_support_filter_xz(archive);
    archive_read_support_filter_zstd(archive);
    archive_read_support_format_raw(archive);
    if (archive_read_open(archive, &packed, NULL, read_packed, NULL) == ARCHIVE_OK &&
        archive_read_next_header(archive, &entry) == ARCHIVE_OK) {
        la_ssize_t count = archive_read_data(archive, inner.bytes, sizeof inner.bytes);
        inner.size = count > 0 ? (size_t)count : 0;
    }
    bool is_whole = !linux_is_image(&inner) || replace_file(image, archive, &inner, error);
    *head = linux_is_image(&inner) ? inner : *head;
    archive_read_free(archive);
    return is_whole;
}
