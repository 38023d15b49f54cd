/* The arguments that YAMON, the Malta's boot monitor, gives a MIPS program. */
#ifndef LOADER_BOOT_YAMON_H
#define LOADER_BOOT_YAMON_H

#include "loader/formats/image.h"

struct yamon_start {
    uint64_t entry;         /* as it was linked */
    uint32_t arguments[4];  /* argc, argv, the environment and the size of RAM */
    uint32_t stack_pointer; /* just below them */
};

/* Loads the image, whose load addresses may be in kseg0 or kseg1, and puts its arguments where QEMU
 * does. An image that lies there itself gets none. `append` may be NULL. */
bool yamon_load(const struct image *image, const char *append, const struct pmusim_ram *ram,
                struct yamon_start *start, struct pmusim_error *error);

#endif
