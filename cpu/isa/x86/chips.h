/* What tells one x86 chip from another, apart from its PMU. */
#ifndef CPU_ISA_X86_CHIPS_H
#define CPU_ISA_X86_CHIPS_H

#include "cpu/isa/x86/x86.h"

struct cpuid_leaf {
    uint32_t leaf;
    uint32_t eax, ebx, ecx, edx;
};

struct x86_chip {
    int32_t unicorn_model;
    bool has_long_mode; /* and with it EFER, NX and syscall */
    const char *brand;  /* or NULL */
    const struct cpuid_leaf *leaves;
    size_t leaf_count;
};

/* A leaf that the chip lacks is all zeros. */
struct cpuid_leaf x86_cpuid(const struct x86_chip *chip, uint32_t leaf);

#endif
