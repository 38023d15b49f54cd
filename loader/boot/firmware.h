/* Loads the firmware that runs before a RISC-V guest, such as OpenSBI. */
#ifndef LOADER_BOOT_FIRMWARE_H
#define LOADER_BOOT_FIRMWARE_H

#include "loader/formats/image.h"

/* The file is raw code for the start of `memory`, or an ELF file. One that is linked below `memory`
 * is taken to be position-independent, and goes at its start too. It has to end below the guest,
 * and becomes the last of the guest's files. */
bool firmware_load(const struct image *guest, const char *path, const struct pmusim_bank *memory,
                   uint64_t *entry, struct pmusim_error *error);

#endif
