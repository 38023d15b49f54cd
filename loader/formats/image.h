/* A guest's file, which is ELF, a Linux kernel or a flat Multiboot image: what it is for, and its
 * segments. */
#ifndef LOADER_FORMATS_IMAGE_H
#define LOADER_FORMATS_IMAGE_H

#include "pmusim/bus.h"
#include "pmusim/pmusim.h"

struct image;

struct image_target {
    uint16_t elf_machine;
    const char *architecture; /* for messages, such as "ARM" */
    bool is_64_bit;
    bool is_big_endian;
};

/* Checks the file, and keeps it open. Every message begins with its path. `files` are those of
 * struct pmusim_options, and have to last until it is loaded. */
struct image *image_open(const struct pmusim_file *files, size_t file_count, const char *path,
                         struct pmusim_error *error);

/* Opens any ELF program, library or debug file, for its symbols and lines alone. */
struct image *image_open_object(struct pmusim_file file, struct pmusim_error *error);

void image_close(struct image *image); /* or NULL */

/* The image's own file and those that have been loaded with it, by their base names. */
const struct pmusim_file *image_files(const struct image *image, size_t *count);

/* A text that begins with the path of one of those files, without that file's directory. */
const char *image_strip_directory(const struct image *image, const char *text);

const char *image_path(const struct image *image);
struct image_target image_target(const struct image *image);

/* Whether it is a Linux kernel. */
bool image_is_linux(const struct image *image);

/* Copies the segments to their physical addresses in zeroed RAM, and gives the physical address
 * of the entry point. */
bool image_load(const struct image *image, const struct pmusim_ram *ram, uint64_t *entry,
                struct pmusim_error *error);

/* The same for a file whose addresses are those of a window onto RAM, as the entry point stays. */
bool image_load_through(const struct image *image, uint64_t (*physical)(uint64_t address),
                        const struct pmusim_ram *ram, uint64_t *entry, struct pmusim_error *error);

#endif
