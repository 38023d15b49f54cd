/* What CPUID says of a CPU's place in the machine. A CPU's number is its APIC ID. On a chip that
 * has x2APIC the CPUs are the cores of one package, and on an earlier one each is a package. */
#include "cpu/isa/x86/cpu.h"

#define HAS_APIC (1U << 9)
#define HAS_SEVERAL_CORES (1U << 28)

static bool apic_is_enabled(const struct x86_cpu *cpu)
{
    enum { APIC_BASE_MSR = 0x1b, ENABLE = 1 << 11 };
    const struct pmusim_bus *bus = cpu->engine.wiring.bus;
    uint64_t base = 0;
    bus->read(bus->context, PMUSIM_SPACE_REGISTER, APIC_BASE_MSR, 8, &base);
    return (base & ENABLE) != 0;
}

/* The levels of leaf 0xb are threads and then cores. */
static void describe_level(struct cpuid_leaf *leaf, uint32_t level, uint32_t cores, uint32_t bits)
{
    leaf->eax = level == 1 ? bits : 0;
    leaf->ebx = level == 0 ? 1 : level == 1 ? cores : 0;
    leaf->ecx = (level <= 1 ? (level + 1) << 8 : 0) | (level & UINT8_MAX);
}

void x86_add_topology(const struct x86_cpu *cpu, uint32_t subleaf, struct cpuid_leaf *leaf)
{
    enum { LAST_LEVEL = 3 };
    uint32_t id = cpu->engine.core.cpu;
    bool is_package = x86_has(cpu->chip, FEATURE_X2APIC);
    bool is_amd = cpu->chip->is_amd;
    uint32_t cores = is_package ? cpu->engine.wiring.cpu_count : 1;
    uint32_t bits = cores > 1 ? 32 - (uint32_t)__builtin_clz(cores - 1) : 0;
    uint32_t last_id = (1U << bits) - 1;
    uint32_t sharers = (leaf->eax >> 5 & 7) == LAST_LEVEL ? last_id << 14 : 0;
    switch (leaf->leaf) {
    case 1:
        leaf->ebx += id << 24 | last_id << 16;
        leaf->edx |= cores > 1 ? HAS_SEVERAL_CORES : 0;
        leaf->edx &= apic_is_enabled(cpu) ? UINT32_MAX : ~HAS_APIC;
        break;
    case 4:
        leaf->eax |= leaf->eax != 0 ? last_id << 26 | sharers : 0;
        break;
    case 0xb:
        if (is_package) {
            describe_level(leaf, subleaf, cores, bits);
            leaf->edx = id;
        }
        break;
    case 0x80000008:
        leaf->ecx |= is_amd ? bits << 12 | (cores - 1) : 0;
        break;
    case 0x8000001d:
        leaf->eax |= sharers;
        break;
    case 0x8000001e:
        leaf->eax = leaf->ebx = is_amd ? id : 0;
        break;
    default:
        break;
    }
}
