/* The back ends that fit in one file each. */
#ifndef TOOLS_DEV_RANDOM_BACKENDS_H
#define TOOLS_DEV_RANDOM_BACKENDS_H

#include "tools/dev/random/backend.h"

extern const struct backend arm_backend, thumb_backend;
extern const struct backend avr32_backend;
extern const struct backend blackfin_backend;
extern const struct backend mips_backend, mipsel_backend;

#endif
