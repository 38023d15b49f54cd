/* The back ends, for the rows of targets.c. */
#ifndef TOOLS_DEV_RANDOM_BACKENDS_H
#define TOOLS_DEV_RANDOM_BACKENDS_H

#include "tools/dev/random/backend.h"

extern const struct backend aarch64_backend;
extern const struct backend arm_backend, thumb_backend;
extern const struct backend avr32_backend;
extern const struct backend blackfin_backend;
extern const struct backend mips_backend, mipsel_backend;
extern const struct backend riscv32_backend, riscv64_backend;
extern const struct backend x86_backend;
extern const struct x86_target x86_p6_target, x86_pentium_m_target, x86_netburst_target,
    x86_core_2_target, x86_ice_lake_target, x86_zen_4_target;

#endif
