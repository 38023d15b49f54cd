/* Loads a guest that is started with a device tree, and its initrd. */
#ifndef LOADER_BOOT_LINUX_IMAGE_H
#define LOADER_BOOT_LINUX_IMAGE_H

#include "loader/formats/image.h"

enum { LINUX_TREE_ROOM = 1 << 16 };

/* A panic then resets the machine at once, and is the only reset that is warm. */
#define LINUX_PANIC_ARGUMENTS "panic=-1 reboot=panic_warm"

/* Physical addresses. The caller writes the tree, for which there are LINUX_TREE_ROOM bytes. */
struct linux_layout {
    uint64_t entry;
    uint64_t tree;
    uint64_t initrd_start;
    uint64_t initrd_end; /* 0 for none */
    char command_line[2048];
};

/* A kernel's Image goes as far past the start of main memory as its header asks, and an ELF file
 * where it is linked. The initrd, which is the one module of the options, goes above it.
 * A Linux kernel's command line has `linux_arguments` before those of the options. */
bool linux_image_load(const struct image *image, const struct pmusim_options *options,
                      const char *linux_arguments, const struct pmusim_ram *ram,
                      struct linux_layout *layout, struct pmusim_error *error);

#endif
