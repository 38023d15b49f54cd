#include "cpu/unicorn/x86/chips.h"

#include <string.h>
#include <unicorn/unicorn.h>

#define GENUINE_INTEL 0x756e6547, 0x6c65746e, 0x49656e69
#define LEAVES(table) .leaves = (table), .leaf_count = sizeof(table) / sizeof(table)[0]

#define BRAND_LEAF 0x80000002U

/* Leaf 1, EDX: FPU, DE, PSE, TSC, MSR, PAE, MCE, CX8, APIC, SEP, MTRR, PGE, MCA, CMOV, PAT, MMX,
 * FXSR and SSE. VME and PSE-36 are not modelled. */
#define P6_FEATURES 0x0381fbfdU

static const struct cpuid_leaf pentium_3_leaves[] = {
    {0, 2, GENUINE_INTEL},
    {1, 0x683, 0x2, 0, P6_FEATURES},
    {2, 0x03020101, 0, 0, 0x0c040882},
};

const struct x86_chip x86_pentium_3 = {
    .unicorn_model = UC_CPU_X86_PENTIUM3,
    LEAVES(pentium_3_leaves),
};

struct cpuid_leaf x86_cpuid(const struct x86_chip *chip, uint32_t leaf)
{
    for (size_t i = 0; i < chip->leaf_count; i++) {
        if (chip->leaves[i].leaf == leaf) {
            return chip->leaves[i];
        }
    }
    uint32_t words[3][4] = {{0}};
    uint32_t part = leaf - BRAND_LEAF;
    if (chip->brand == NULL || part >= 3) {
        return (struct cpuid_leaf){.leaf = leaf};
    }
    memcpy(words, chip->brand, strlen(chip->brand));
    return (struct cpuid_leaf){leaf, words[part][0], words[part][1], words[part][2],
                               words[part][3]};
}
