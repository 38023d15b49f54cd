/* The GIC, of version 2 or 3. Group 0 is FIQ, and group 1 is IRQ. */
#include "runtime/aarch64/aarch64.h"
#include "runtime/cpus.h"

enum { DISTRIBUTOR = 0x08000000, GROUPS = 0x080, ENABLES = 0x100, PRIORITIES = 0x400 };
enum { INTERFACE = 0x08010000, PRIORITY_MASK = 0x4, ACKNOWLEDGE = 0xc, END_OF_INTERRUPT = 0x10 };
enum { REDISTRIBUTORS = 0x080a0000, WAKER = 0x14, FRAME_BYTES = 0x10000 };
enum { BOTH_GROUPS = 3, ACKNOWLEDGES_BOTH = 4, GROUP_0_IS_FIQ = 8, AFFINITY_ROUTING = 1 << 4 };

static bool is_version_3;

static uintptr_t redistributor(void)
{
    return REDISTRIBUTORS + (uintptr_t)cpu_number() * 2 * FRAME_BYTES;
}

void gic_route(uint32_t interrupt, bool is_fast)
{
    uintptr_t base = is_version_3 ? redistributor() + FRAME_BYTES : DISTRIBUTOR;
    uint32_t bit = 1U << interrupt;
    *word_at(base + GROUPS) = (*word_at(base + GROUPS) & ~bit) | (is_fast ? 0 : bit);
    ((volatile uint8_t *)word_at(base + PRIORITIES))[interrupt] = is_fast ? 0x40 : 0x80;
    *word_at(base + ENABLES) = bit;
}

void gic_start(void)
{
    is_version_3 = (read_system(id_aa64pfr0_el1) >> 24 & 0xf) != 0;
    *word_at(DISTRIBUTOR) = BOTH_GROUPS | (is_version_3 ? AFFINITY_ROUTING : 0);
    if (is_version_3) {
        *word_at(redistributor() + WAKER) = 0;
        write_system(icc_sre_el1, 1);
        write_system(icc_pmr_el1, 0xf0);
        write_system(icc_igrpen0_el1, 1);
        write_system(icc_igrpen1_el1, 1);
    } else {
        *word_at(INTERFACE + PRIORITY_MASK) = 0xf0;
        *word_at(INTERFACE) = BOTH_GROUPS | ACKNOWLEDGES_BOTH | GROUP_0_IS_FIQ;
    }
}

uint32_t gic_acknowledge(bool is_fast)
{
    if (!is_version_3) {
        return *word_at(INTERFACE + ACKNOWLEDGE);
    }
    return (uint32_t)(is_fast ? read_system(icc_iar0_el1) : read_system(icc_iar1_el1));
}

void gic_end(uint32_t interrupt, bool is_fast)
{
    if (!is_version_3) {
        *word_at(INTERFACE + END_OF_INTERRUPT) = interrupt;
    } else if (is_fast) {
        write_system(icc_eoir0_el1, interrupt);
    } else {
        write_system(icc_eoir1_el1, interrupt);
    }
}
