/* The AArch64 core: Armv8-A at EL0 to EL2, without AArch32. See docs/machines/aarch64.md. */
#ifndef CPU_ISA_AARCH64_AARCH64_H
#define CPU_ISA_AARCH64_AARCH64_H

#include "cpu/core/core.h"

/* A chip is its ID registers. */
struct aarch64_chip {
    uint64_t midr;
    uint64_t pfr0; /* without EL2, which a guest has only if it starts there */
    uint64_t dfr0;
    uint64_t isar0;
    uint64_t isar1;
    uint64_t mmfr0;
    uint64_t mmfr1;
    uint64_t mmfr2;
};

extern const struct aarch64_chip aarch64_cortex_a53;
extern const struct aarch64_chip aarch64_neoverse_n1;

/* Its model is one of those. Its FIQ is PMUSIM_LINE_NMI. */
core_factory aarch64_create;

#endif
