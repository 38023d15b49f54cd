#include "cpu/isa/x86/chips.h"

#include "cpu/isa/x86/architecture.h"
#include "cpu/unicorn/registers/x86.h"

#include <string.h>

#define GENUINE_INTEL 0x756e6547, 0x6c65746e, 0x49656e69
#define AUTHENTIC_AMD 0x68747541, 0x444d4163, 0x69746e65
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
    {1, ANY_SUBLEAF, 0x10676, ONE_PROCESSOR, CORE_2_FEATURES | FEATURE_BIT(SSE4_1), SSE2_FEATURES},
    {2, ANY_SUBLEAF, 0x05b0b101, 0x005657f0, 0, 0x2cb4304e},
    CORE_2_LEAVES,
};

const struct x86_chip x86_penryn = {
    .unicorn_model = UC_CPU_X86_PENRYN,
    .has_long_mode = true,
    .brand = "Intel(R) Core(TM)2 CPU (Penryn) @ 1.00GHz",
    LEAVES(penryn_leaves),
};

/* What Ice Lake and Zen 4 share, in leaf 1's ECX, leaf 7's EBX and leaf 0x80000001. */
#define V3_FEATURES                                                                       \
    (FEATURE_BIT(SSE3) | FEATURE_BIT(PCLMUL) | FEATURE_BIT(SSSE3) | FEATURE_BIT(FMA) |    \
     FEATURE_BIT(CX16) | FEATURE_BIT(SSE4_1) | FEATURE_BIT(SSE4_2) | FEATURE_BIT(MOVBE) | \
     FEATURE_BIT(POPCNT) | FEATURE_BIT(AES) | FEATURE_BIT(XSAVE) | FEATURE_BIT(AVX) |     \
     FEATURE_BIT(F16C) | FEATURE_BIT(RDRAND) | FEATURE_BIT(PCID))
#define V3_LEAF_7_FEATURES                                                                   \
    (FEATURE_BIT(BMI1) | FEATURE_BIT(AVX2) | FEATURE_BIT(BMI2) | FEATURE_BIT(RDSEED) |       \
     FEATURE_BIT(ADX) | FEATURE_BIT(CLFLUSHOPT) | FEATURE_BIT(SHA) | FEATURE_BIT(FSGSBASE) | \
     FEATURE_BIT(SMEP) | FEATURE_BIT(SMAP) | FEATURE_BIT(INVPCID))
#define V3_LEAF_7_ECX (FEATURE_BIT(UMIP) | FEATURE_BIT(RDPID))
#define V3_EXTENDED_ECX (FEATURE_BIT(LAHF) | FEATURE_BIT(LZCNT) | FEATURE_BIT(PREFETCHW))
#define LONG_MODE_FEATURES 0x20100800U /* with SYSCALL and NX */
#define V3_EXTENDED_EDX (LONG_MODE_FEATURES | FEATURE_BIT(GIGABYTE_PAGES) | FEATURE_BIT(RDTSCP))

/* The core fills in EBX of the first two, which is the size for the present XCR0. */
/* clang-format off */
#define XSAVE_LEAVES \
    {0xd, 0, XCR0_ALL, 0, XSAVE_BYTES, 0}, \
    {0xd, 1, FEATURE_BIT(XSAVEOPT) | FEATURE_BIT(XSAVEC) | FEATURE_BIT(XGETBV1) | FEATURE_BIT(XSAVES), 0, 0, 0}, \
    {0xd, 2, XSAVE_BYTES - XSAVE_AVX_OFFSET, XSAVE_AVX_OFFSET, 0, 0}
/* clang-format on */

#define APIC_TIMER_ALWAYS_RUNS (1U << 2)
#define INVARIANT_TSC (1U << 8)

/* EAX, EBX, ECX and EDX of a subleaf of Intel's leaf 4 or AMD's 0x8000001D, for 64-byte lines. */
enum { DATA_CACHE = 1, INSTRUCTION_CACHE, UNIFIED_CACHE };
#define CACHE(type, level, kibibytes, ways) \
    0x100 | (level) << 5 | (type), ((ways)-1U) << 22 | 63, (kibibytes)*16 / (ways)-1, 0

#define X2APIC_FEATURES (FEATURE_BIT(X2APIC) | FEATURE_BIT(TSC_DEADLINE))

static const struct cpuid_leaf ice_lake_leaves[] = {
    {0, ANY_SUBLEAF, 0xd, GENUINE_INTEL},
    {1, ANY_SUBLEAF, 0x606a6, ONE_PROCESSOR, CORE_2_FEATURES | V3_FEATURES | X2APIC_FEATURES,
     SSE2_FEATURES},
    {2, ANY_SUBLEAF, 0x00feff01, 0xf0, 0, 0}, /* see leaf 4 */
    {4, 0, CACHE(DATA_CACHE, 1, 48, 12)},
    {4, 1, CACHE(INSTRUCTION_CACHE, 1, 32, 8)},
    {4, 2, CACHE(UNIFIED_CACHE, 2, 1280, 20)},
    {4, 3, CACHE(UNIFIED_CACHE, 3, 12288, 12)},
    {6, ANY_SUBLEAF, APIC_TIMER_ALWAYS_RUNS, 0, 0, 0},
    {7, 0, 0, V3_LEAF_7_FEATURES, V3_LEAF_7_ECX, FEATURE_BIT(ARCH_CAPABILITIES)},
    /* PMU version 5, with 8 general and 4 fixed counters of 48 bits. */
    {0xa, ANY_SUBLEAF, 0x08300805, 0, 0xf, 0x8604},
    XSAVE_LEAVES,
    {0x80000000, ANY_SUBLEAF, 0x80000008, 0, 0, 0},
    {0x80000001, ANY_SUBLEAF, 0, 0, V3_EXTENDED_ECX, V3_EXTENDED_EDX},
    {0x80000006, ANY_SUBLEAF, 0, 0, 0x05007040, 0}, /* the second-level cache again */
    {0x80000007, ANY_SUBLEAF, 0, 0, 0, INVARIANT_TSC},
    {0x80000008, ANY_SUBLEAF, 0x3024, 0, 0, 0},
};

const struct x86_chip x86_ice_lake = {
    .unicorn_model = UC_CPU_X86_ICELAKE_SERVER,
    .has_long_mode = true,
    .brand = "Intel(R) Xeon(R) CPU (Ice Lake) @ 1.00GHz",
    LEAVES(ice_lake_leaves),
};

/* AMD has no Debug Store, and repeats most of leaf 1's EDX in leaf 0x80000001. */
#define AMD_FEATURES (SSE2_FEATURES & ~(1U << 21))
#define AMD_REPEATED_FEATURES (AMD_FEATURES & 0x0183f3ffU)

/* Leaf 0x80000001, ECX: the extended LVT entries, IBS and the six core counters. */
#define AMD_PMU_FEATURES (1U << 3 | 1U << 10 | 1U << 23)

static const struct cpuid_leaf zen_4_leaves[] = {
    {0, ANY_SUBLEAF, 0xd, AUTHENTIC_AMD},
    {1, ANY_SUBLEAF, 0xa10f11, ONE_PROCESSOR, V3_FEATURES | X2APIC_FEATURES, AMD_FEATURES},
    {6, ANY_SUBLEAF, APIC_TIMER_ALWAYS_RUNS, 0, 0, 0},
    {7, 0, 0, V3_LEAF_7_FEATURES, V3_LEAF_7_ECX, 0},
    XSAVE_LEAVES,
    {0x80000000, ANY_SUBLEAF, 0x80000022, AUTHENTIC_AMD},
    {0x80000001, ANY_SUBLEAF, 0xa10f11, 0, V3_EXTENDED_ECX | AMD_PMU_FEATURES,
     V3_EXTENDED_EDX | AMD_REPEATED_FEATURES},
    {0x80000005, ANY_SUBLEAF, 0xff48ff40, 0xff48ff40, 0x20080140, 0x20080140}, /* TLBs and caches */
    {0x80000006, ANY_SUBLEAF, 0x5c002200, 0x6c004200, 0x04006140, 0x01008140},
    {0x80000007, ANY_SUBLEAF, 0, 0, 0, INVARIANT_TSC},
    {0x80000008, ANY_SUBLEAF, 0x3024, 0, 0, 0},
    {0x8000001b, ANY_SUBLEAF, 0xbff, 0, 0, 0}, /* all of IBS but IbsOpData4 */
    {0x8000001d, 0, CACHE(DATA_CACHE, 1, 32, 8)},
    {0x8000001d, 1, CACHE(INSTRUCTION_CACHE, 1, 32, 8)},
    {0x8000001d, 2, CACHE(UNIFIED_CACHE, 2, 1024, 8)},
    {0x8000001d, 3, CACHE(UNIFIED_CACHE, 3, 32768, 16)},
    /* PerfMonV2, LbrExtV2 and freezing; 6 counters and 16 last branch records. */
    {0x80000022, ANY_SUBLEAF, 0x7, 0x106, 0, 0},
};

const struct x86_chip x86_zen_4 = {
    .unicorn_model = UC_CPU_X86_ICELAKE_SERVER,
    .has_long_mode = true,
    .is_amd = true,
    .brand = "AMD EPYC Processor (Zen 4)",
    LEAVES(zen_4_leaves),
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

bool x86_has(const struct x86_chip *chip, enum x86_feature feature)
{
    enum { IN_EAX, IN_EBX, IN_ECX, IN_EDX };
    static const struct {
        uint32_t leaf, subleaf, place;
    } words[] = {
        [LEAF_1_EDX] = {1, 0, IN_EDX},
        [LEAF_1_ECX] = {1, 0, IN_ECX},
        [LEAF_7_EBX] = {7, 0, IN_EBX},
        [LEAF_7_ECX] = {7, 0, IN_ECX},
        [LEAF_7_EDX] = {7, 0, IN_EDX},
        [LEAF_D_1_EAX] = {0xd, 1, IN_EAX},
        [EXTENDED_1_EDX] = {0x80000001, 0, IN_EDX},
        [EXTENDED_1_ECX] = {0x80000001, 0, IN_ECX},
    };
    struct cpuid_leaf leaf = x86_cpuid(chip, words[feature / 32].leaf, words[feature / 32].subleaf);
    const uint32_t values[] = {leaf.eax, leaf.ebx, leaf.ecx, leaf.edx};
    return (values[words[feature / 32].place] >> feature % 32 & 1) != 0;
}
