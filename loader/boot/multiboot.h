/* The Multiboot 1 boot protocol. */
#ifndef LOADER_BOOT_MULTIBOOT_H
#define LOADER_BOOT_MULTIBOOT_H

#include "loader/formats/image.h"

#define MULTIBOOT_BOOT_MAGIC 0x2BADB002U

struct multiboot_request {
    const char *append;         /* or NULL */
    const char *const *modules; /* each "PATH" or "PATH ARGUMENTS" */
    size_t module_count;
    const struct pmusim_log *log; /* or NULL */
};

struct multiboot_start {
    uint64_t entry;
    uint32_t information; /* the physical address that the guest expects in EBX */
};

bool multiboot_has_header(const struct image *image);

/* Loads the guest, its modules and the boot information into zeroed RAM, whose bank 0 starts at
 * address 0. The guest is told the base names of the files, never their directories. */
bool multiboot_load(const struct image *image, const struct multiboot_request *request,
                    const struct pmusim_ram *ram, struct multiboot_start *start,
                    struct pmusim_error *error);

#endif
