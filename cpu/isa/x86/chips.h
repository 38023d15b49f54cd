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

/* The registers in which CPUID gives features. */
enum x86_feature_word {
    LEAF_1_EDX,
    LEAF_1_ECX,
    LEAF_7_EBX,
    LEAF_7_ECX,
    LEAF_7_EDX,
    LEAF_D_1_EAX,
    EXTENDED_1_EDX,
    EXTENDED_1_ECX,
};

/* A feature's number is its place in those registers. */
enum x86_feature {
    FEATURE_CLFLUSH = 32 * LEAF_1_EDX + 19,
    FEATURE_MMX = 32 * LEAF_1_EDX + 23,
    FEATURE_SSE = 32 * LEAF_1_EDX + 25,
    FEATURE_SSE2 = 32 * LEAF_1_EDX + 26,
    FEATURE_SSE3 = 32 * LEAF_1_ECX + 0,
    FEATURE_PCLMUL = 32 * LEAF_1_ECX + 1,
    FEATURE_SSSE3 = 32 * LEAF_1_ECX + 9,
    FEATURE_FMA = 32 * LEAF_1_ECX + 12,
    FEATURE_CX16 = 32 * LEAF_1_ECX + 13,
    FEATURE_PCID = 32 * LEAF_1_ECX + 17,
    FEATURE_SSE4_1 = 32 * LEAF_1_ECX + 19,
    FEATURE_SSE4_2 = 32 * LEAF_1_ECX + 20,
    FEATURE_X2APIC = 32 * LEAF_1_ECX + 21,
    FEATURE_MOVBE = 32 * LEAF_1_ECX + 22,
    FEATURE_POPCNT = 32 * LEAF_1_ECX + 23,
    FEATURE_TSC_DEADLINE = 32 * LEAF_1_ECX + 24,
    FEATURE_AES = 32 * LEAF_1_ECX + 25,
    FEATURE_XSAVE = 32 * LEAF_1_ECX + 26,
    FEATURE_OSXSAVE = 32 * LEAF_1_ECX + 27, /* in no table: it is a copy of the bit in CR4 */
    FEATURE_AVX = 32 * LEAF_1_ECX + 28,
    FEATURE_F16C = 32 * LEAF_1_ECX + 29,
    FEATURE_RDRAND = 32 * LEAF_1_ECX + 30,
    FEATURE_FSGSBASE = 32 * LEAF_7_EBX + 0,
    FEATURE_BMI1 = 32 * LEAF_7_EBX + 3,
    FEATURE_AVX2 = 32 * LEAF_7_EBX + 5,
    FEATURE_SMEP = 32 * LEAF_7_EBX + 7,
    FEATURE_BMI2 = 32 * LEAF_7_EBX + 8,
    FEATURE_INVPCID = 32 * LEAF_7_EBX + 10,
    FEATURE_RDSEED = 32 * LEAF_7_EBX + 18,
    FEATURE_ADX = 32 * LEAF_7_EBX + 19,
    FEATURE_SMAP = 32 * LEAF_7_EBX + 20,
    FEATURE_CLFLUSHOPT = 32 * LEAF_7_EBX + 23,
    FEATURE_SHA = 32 * LEAF_7_EBX + 29,
    FEATURE_UMIP = 32 * LEAF_7_ECX + 2,
    FEATURE_RDPID = 32 * LEAF_7_ECX + 22,
    FEATURE_ARCH_CAPABILITIES = 32 * LEAF_7_EDX + 29,
    FEATURE_XSAVEOPT = 32 * LEAF_D_1_EAX + 0,
    FEATURE_XSAVEC = 32 * LEAF_D_1_EAX + 1,
    FEATURE_XGETBV1 = 32 * LEAF_D_1_EAX + 2,
    FEATURE_XSAVES = 32 * LEAF_D_1_EAX + 3,
    FEATURE_GIGABYTE_PAGES = 32 * EXTENDED_1_EDX + 26,
    FEATURE_RDTSCP = 32 * EXTENDED_1_EDX + 27,
    FEATURE_LAHF = 32 * EXTENDED_1_ECX + 0,
    FEATURE_LZCNT = 32 * EXTENDED_1_ECX + 5,
    FEATURE_PREFETCHW = 32 * EXTENDED_1_ECX + 8,
};

#define FEATURE_BIT(name) (1U << FEATURE_##name % 32)

struct x86_chip {
    int32_t unicorn_model;
    bool has_long_mode; /* and with it EFER, NX and syscall */
    bool is_amd;
    const char *brand; /* or NULL */
    const struct cpuid_leaf *leaves;
    size_t leaf_count;
};

/* A leaf or subleaf that the chip lacks is all zeros. */
struct cpuid_leaf x86_cpuid(const struct x86_chip *chip, uint32_t leaf, uint32_t subleaf);

bool x86_has(const struct x86_chip *chip, enum x86_feature feature);

#endif
