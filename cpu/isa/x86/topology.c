/* What CPUID says of a CPU's place in the machine. A CPU's number is its APIC ID. */
#include "cpu/isa/x86/cpu.h"

#define HAS_APIC (1U << 9)

static bool apic_is_enabled(const struct x86_cpu *cpu)
{
    enum { APIC_BASE_MSR = 0x1b, ENABLE = 1 << 11 };
    const struct pmusim_bus *bus = cpu->engine.wiring.bus;
    uint64_t base = 0;
    bus->read(bus->context, PMUSIM_SPACE_REGISTER, APIC_BASE_MSR, 8, &base);
    return (base & ENABLE) != 0;
}

/* The levels of leaf 0xb are threads and then cores. */
static void describe_level(struct cpuid_leaf *leaf, uint32_t level, uint32_t id)
{
    leaf->eax = 0;
    leaf->ebx = level <= 1;
    leaf->ecx = (level <= 1 ? (level + 1) << 8 : 0) | (level & UINT8_MAX);
    leaf->edx = id;
}

/* Each CPU is a package of one core. C libraries tune themselves by the number of cores that share
 * a cache, so otherwise a program's counts would depend on the number of CPUs. */
void x86_add_topology(const struct x86_cpu *cpu, uint32_t subleaf, struct cpuid_leaf *leaf)
{
    uint32_t id = cpu->engine.core.cpu;
    if (leaf->leaf == 1) {
        leaf->ebx += id << 24;
        leaf->edx &= apic_is_enabled(cpu) ? UINT32_MAX : ~HAS_APIC;
    } else if (leaf->leaf == 0xb && x86_has(cpu->chip, FEATURE_X2APIC)) {
        describe_level(leaf, subleaf, id);
    } else if (leaf->leaf == 0x8000001e) {
        leaf->eax = cpu->chip->is_amd ? id : 0;
        leaf->ebx = 0;
    }
}
