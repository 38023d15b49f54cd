/* What the loader knows about an open image. Private to the loader. */
#ifndef LOADER_FORMATS_CONTENTS_H
#define LOADER_FORMATS_CONTENTS_H

#include "loader/formats/file.h"
#include "loader/formats/image.h"

#include <elfutils/libdw.h>
#include <gelf.h>

struct segment {
    size_t number; /* of its program header */
    uint64_t offset;
    uint64_t file_size;
    uint64_t load_address;
    uint64_t run_address;
    uint64_t size; /* in memory; not 0 */
};

struct multiboot_header {
    bool present;
    uint32_t flags;
    size_t offset; /* in the file */
};

/* The file stays open, and is read rather than mapped, so symbols cost nothing until they are
 * wanted and a rebuild during a run cannot fault the host. */
struct image {
    struct file file;
    struct file_set *files; /* through which any other file of the guest is opened */
    Elf *elf;               /* NULL for a file of another format */
    bool is_linux;
    bool is_movable;   /* its addresses are offsets in main memory */
    bool hides_panics; /* the kernel may be too old to mark the reset that follows one */
    struct image_target target;
    char unknown_architecture[32];
    struct multiboot_header multiboot;

    struct segment *segments;
    size_t segment_count;
    uint64_t entry; /* physical */

    bool is_object;           /* it is not a guest, and is open only for its symbols and lines */
    struct image *debug_file; /* or NULL */

    bool symbols_read;
    struct symbol *symbols;
    size_t symbol_count;

    bool dwarf_read;
    Dwarf *dwarf;
    struct inlines *inlines; /* for each unit */
    size_t unit_count;
    struct unit_range *ranges; /* by address */
    size_t range_count;
    void *source_paths; /* a tsearch tree of those that were joined to a directory */
    struct unpacked_section *unpacked;

    char path[];
};

/* The start of the file, as far as a Multiboot header may lie. */
struct head {
    size_t size;
    uint8_t bytes[8192];
};

/* elf.c: the first opens `elf` and sets `target`; the second sets `segments` and `entry`. */
bool image_read_elf_header(struct image *image, const struct head *head,
                           struct pmusim_error *error);
bool image_read_elf_segments(struct image *image, struct pmusim_error *error);

/* NULL if there is no section of that name. */
Elf_Scn *image_find_section(const struct image *image, const char *name, GElf_Shdr *header);

/* Loading needs no section headers, but linkers put them last, so they show a cut anywhere. */
bool image_check_elf_end(const struct image *image, struct pmusim_error *error);

/* linux.c: the second sets `target`, `segments` and `entry`. */
bool linux_is_bzimage(const struct head *head);
bool linux_read_bzimage(struct image *image, const struct head *head, struct pmusim_error *error);

/* linux_image.c: the first replaces `file` and `head` if they are a compressed Image, and else does
 * nothing. The last sets `target`, `segments` and `entry`. */
bool linux_unpack_image(struct image *image, struct head *head, struct pmusim_error *error);
bool linux_is_image(const struct head *head);
bool linux_read_image(struct image *image, const struct head *head, struct pmusim_error *error);

/* multiboot_header.c: a header's address fields give `segments` and `entry` in place of ELF's. */
enum {
    MULTIBOOT_ALIGN_MODULES = 1U << 0,
    MULTIBOOT_WANTS_MEMORY = 1U << 1,
    MULTIBOOT_WANTS_VIDEO = 1U << 2,
    MULTIBOOT_REQUIREMENTS = 0xffff,
    MULTIBOOT_HAS_ADDRESSES = 1U << 16,
};

struct multiboot_header multiboot_find_header(const struct head *head);
bool multiboot_read_addresses(struct image *image, const struct head *head,
                              struct pmusim_error *error);

#endif
