/* Start-up, from Multiboot to main.
 *
 *   paging=1    runs the guest on pages of 4 KiB that map it to itself */
#include "runtime/arguments.h"
#include "runtime/machine.h"
#include "runtime/x86/internal.h"
#include "runtime/x86/paging.h"

enum {
    MULTIBOOT_BOOT_MAGIC = 0x2BADB002,
    MULTIBOOT_HAS_COMMAND_LINE = 1 << 2,
};

struct multiboot_information {
    uint32_t flags;
    uint32_t memory_lower, memory_upper, boot_device;
    uint32_t command_line;
};

static const char *command_line = "";

const char *machine_command_line(void)
{
    return command_line;
}

uintptr_t machine_stack_end(bool user)
{
    return (uintptr_t)(user ? x86_user_stack : x86_kernel_stack) + STACK_SIZE;
}

uint32_t x86_family(void)
{
    return read_cpuid(1).eax >> 8 & 0xF;
}

uint32_t x86_model(void)
{
    uint32_t signature = read_cpuid(1).eax;
    return (signature >> 12 & 0xF0) | (signature >> 4 & 0xF);
}

enum x86_chip x86_chip(void)
{
    enum { GENU = 0x756E6547, PMU_LEAF = 0xA };
    struct cpuid first = read_cpuid(0);
    if (first.ebx != GENU) {
        const uint32_t amd_pmu_leaf = 0x80000022;
        bool has_perfmon_v2 =
            read_cpuid(0x80000000).eax >= amd_pmu_leaf && (read_cpuid(amd_pmu_leaf).eax & 1) != 0;
        return has_perfmon_v2 ? CHIP_ZEN_4 : CHIP_PENTIUM_3;
    }
    uint32_t version = first.eax >= PMU_LEAF ? read_cpuid(PMU_LEAF).eax & 0xFF : 0;
    if (version >= 2) {
        return version >= 5 ? CHIP_ICE_LAKE : CHIP_CORE_2;
    }
    if (x86_family() == 0xF) {
        return CHIP_NETBURST;
    }
    return x86_model() == 0x9 || x86_model() == 0xD ? CHIP_PENTIUM_M : CHIP_PENTIUM_3;
}

static void init_floating_point(void)
{
    change_cr0(CR0_EM | CR0_TS, false);
    change_cr0(CR0_MP | CR0_NE, true);
    __asm__ volatile("fninit");
    change_cr4(CR4_OSFXSR, true);
}

void x86_start(uint32_t magic, const struct multiboot_information *information)
{
    if (magic == MULTIBOOT_BOOT_MAGIC && (information->flags & MULTIBOOT_HAS_COMMAND_LINE) != 0) {
        /* NOLINTNEXTLINE(performance-no-int-to-ptr): Multiboot's pointers have 32 bits */
        command_line = (const char *)(uintptr_t)information->command_line;
    }
    x86_init_descriptors();
    x86_init_devices();
    init_floating_point();
    x86_init_counters();
    if (argument_number("paging", 0) != 0) {
        space_enter(space_create(X86_IS_64_BIT ? PAGING_LONG : PAGING_32));
    }
    machine_exit((uint32_t)main());
}
