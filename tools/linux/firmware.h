/* The firmware under which a RISC-V kernel boots, unless the user names one. */
#ifndef TOOLS_LINUX_FIRMWARE_H
#define TOOLS_LINUX_FIRMWARE_H

#include "pmusim/error.h"

/* Returns the path of Debian's OpenSBI, which is fetched once into the cache folder, or NULL. The
 * path lasts until the next call. */
const char *firmware_find(struct pmusim_error *error);

#endif
