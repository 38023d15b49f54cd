#include "cpu/isa/x86/chips.h"

#include "cpu/unicorn/registers/x86.h"

#include <string.h>

#define GENUINE_INTEL 0x756e6547, 0x6c65746e, 0x49656e69
#define LEAVES(table) .leaves = (table), .leaf_count = sizeof(table) / sizeof(table)[0]

#define BRAND_LEAF 0x80000002U

/* Leaf 1, EDX: FPU, DE, PSE, TSC, MSR, PAE, MCE, CX8, APIC, SEP, MTRR, PGE, MCA, CMOV, PAT, MMX,
 * FXSR and SSE. VME and PSE-36 are not modelled. */
#define P6_FEATURES 0x0381fbfdU

static const struct cpuid_leaf pentium_3_leaves[] = {
    {0, ANY_SUBLEAF, 2, GENUINE_INTEL},
    {1, ANY_SUBLEAF, 0x683, 0x2, 0, P6_FEATURES},
    {2, ANY_SUBLEAF, 0x03020101, 0, 0, 0x0c040882},
};

const struct x86_chip x86_pentium_3 = {
    .unicorn_model = UC_CPU_X86_PENTIUM3,
    LEAVES(pentium_3_leaves),
};

/* And CLFLUSH, the Debug Store and SSE2. */
#define SSE2_FEATURES (P6_FEATURES | 1U << 19 | 1U << 21 | 1U << 26)

/* Leaf 1, ECX: SSE3, the 64-bit Debug Store and its ring filters, SSSE3, CMPXCHG16B, and the
 * PERF_CAPABILITIES MSR. */
#define CORE_2_FEATURES (1U << 0 | 1U << 2 | 1U << 4 | 1U << 9 | 1U << 13 | 1U << 15)
#define SSE4_1 (1U << 19)

/* Leaf 1, EBX: one logical processor, and CLFLUSH in lines of 64 bytes. */
#define ONE_PROCESSOR 0x10800U

/* clang-format off */
#define CORE_2_LEAVES                                                                              \
    {0, ANY_SUBLEAF, 0xa, GENUINE_INTEL},                                                          \
    /* PMU version 2, with 2 general and 3 fixed counters of 40 bits. */                           \
    {0xa, ANY_SUBLEAF, 0x07280202, 0, 0, 0x503},                                                   \
    {0x80000000, ANY_SUBLEAF, 0x80000008, 0, 0, 0},                                                \
    {0x80000001, ANY_SUBLEAF, 0, 0, 1, 0x20100800}, /* LAHF; SYSCALL, NX, long mode */             \
    {0x80000008, ANY_SUBLEAF, 0x3024, 0, 0, 0}      /* 48 linear and 36 physical address bits */
/* clang-format on */

static const struct cpuid_leaf pentium_m_leaves[] = {
    {0, ANY_SUBLEAF, 2, GENUINE_INTEL},
    {1, ANY_SUBLEAF, 0x6d8, 0x816, 0, SSE2_FEATURES},
    {2, ANY_SUBLEAF, 0x02b3b001, 0xf0, 0, 0x2c04307d},
    {0x80000000, ANY_SUBLEAF, 0x80000004, 0, 0, 0},
};

const struct x86_chip x86_pentium_m = {
    .unicorn_model = UC_CPU_X86_COREDUO,
    .brand = "Intel(R) Pentium(R) M processor 1000MHz",
    LEAVES(pentium_m_leaves),
};

static const struct cpuid_leaf pentium_4_leaves[] = {
    {0, ANY_SUBLEAF, 2, GENUINE_INTEL},
    {1, ANY_SUBLEAF, 0xf29, ONE_PROCESSOR | 0x9, 0, SSE2_FEATURES},
    {2, ANY_SUBLEAF, 0x665b5101, 0, 0, 0x007b7040},
    {0x80000000, ANY_SUBLEAF, 0x80000004, 0, 0, 0},
};

const struct x86_chip x86_pentium_4 = {
    .unicorn_model = UC_CPU_X86_COREDUO,
    .brand = "Intel(R) Pentium(R) 4 CPU 1.00GHz",
    LEAVES(pentium_4_leaves),
};

static const struct cpuid_leaf core_2_leaves[] = {
    {1, ANY_SUBLEAF, 0x6fb, ONE_PROCESSOR, CORE_2_FEATURES, SSE2_FEATURES},
    {2, ANY_SUBLEAF, 0x05b0b101, 0x005657f0, 0, 0x2cb43049},
    CORE_2_LEAVES,
};

const struct x86_chip x86_core_2 = {
    .unicorn_model = UC_CPU_X86_CORE2DUO,
    .has_long_mode = true,
    .brand = "Intel(R) Core(TM)2 CPU @ 1.00GHz",
    LEAVES(core_2_leaves),
};

static const struct cpuid_leaf penryn_leaves[] = {
    {1, ANY_SUBLEAF, 0x10676, ONE_PROCESSOR, CORE_2_FEATURES | SSE4_1, SSE2_FEATURES},
    {2, ANY_SUBLEAF, 0x05b0b101, 0x005657f0, 0, 0x2cb4304e},
    CORE_2_LEAVES,
};

const struct x86_chip x86_penryn = {
    .unicorn_model = UC_CPU_X86_PENRYN,
    .has_long_mode = true,
    .brand = "Intel(R) Core(TM)2 CPU (Penryn) @ 1.00GHz",
    LEAVES(penryn_leaves),
};

struct cpuid_leaf x86_cpuid(const struct x86_chip *chip, uint32_t leaf, uint32_t subleaf)
{
    for (size_t i = 0; i < chip->leaf_count; i++) {
        const struct cpuid_leaf *row = &chip->leaves[i];
        if (row->leaf == leaf && (row->subleaf == subleaf || row->subleaf == ANY_SUBLEAF)) {
            return *row;
        }
    }
    uint32_t words[3][4] = {{0}};
    uint32_t part = leaf - BRAND_LEAF;
    if (chip->brand == NULL || part >= 3) {
        return (struct cpuid_leaf){.leaf = leaf, .subleaf = subleaf};
    }
    memcpy(words, chip->brand, strlen(chip->brand));
    return (struct cpuid_leaf){leaf,           subleaf,        words[part][0],
                               words[part][1], words[part][2], words[part][3]};
}
