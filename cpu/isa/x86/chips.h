/* What tells one x86 chip from another, apart from its PMU. */
#ifndef CPU_ISA_X86_CHIPS_H
#define CPU_ISA_X86_CHIPS_H

#include "cpu/isa/x86/x86.h"

#define ANY_SUBLEAF UINT32_MAX

/* What CPUID gives for a leaf in EAX and a subleaf in ECX. A leaf that ignores ECX is one row with
 * ANY_SUBLEAF. The first row that fits is used, so such a row may also end a leaf's other rows. */
struct cpuid_leaf {
    uint32_t leaf;
    uint32_t subleaf;
    uint32_t eax, ebx, ecx, edx;
};

struct x86_chip {
    int32_t unicorn_model;
    bool has_long_mode; /* and with it EFER, NX and syscall */
    const char *brand;  /* or NULL */
    const struct cpuid_leaf *leaves;
    size_t leaf_count;
};

/* A leaf or subleaf that the chip lacks is all zeros. */
struct cpuid_leaf x86_cpuid(const struct x86_chip *chip, uint32_t leaf, uint32_t subleaf);

#endif
