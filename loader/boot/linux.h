/* Linux's x86 boot protocol, for a bzImage or a vmlinux. */
#ifndef LOADER_BOOT_LINUX_H
#define LOADER_BOOT_LINUX_H

#include "loader/formats/image.h"

struct linux_request {
    const char *append; /* or NULL */
    const char *initrd; /* a path, or NULL */
    uint64_t acpi_root; /* where the caller puts the ACPI tables, between 0xa0000 and 1 MiB */
};

struct linux_start {
    uint64_t entry;
    uint64_t parameters; /* the physical address that the kernel expects in ESI */
    bool is_64_bit;
};

/* Loads the kernel, the initrd and the boot parameters into zeroed RAM that starts at address 0. */
bool linux_load(const struct image *image, const struct linux_request *request,
                const struct pmusim_ram *ram, struct linux_start *start,
                struct pmusim_error *error);

/* For a kernel that has just asked for a reset, other than by `warm_reset` of its board. */
bool linux_has_panicked(const struct image *image, const struct pmusim_ram *ram);

#endif
