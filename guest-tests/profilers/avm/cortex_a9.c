/* The Cortex-A9's six event counters. */
#include "profilers/avm/chip.h"
#include "runtime/arm/arm.h"

enum { ANY = 0x3f, PMCR_ENABLE = 1 };

static const struct chip_event events[] = {
    {0x11, ANY, "cycles"},
    {0x68, ANY, "instructions"},
    {0x12, ANY, "branches"},
    {0x10, ANY, "mispredicts"},
    {0x0c, ANY, "PC writes"},
    {0x6e, ANY, "returns"},
    {0x01, ANY, "I-cache misses"},
    {0x02, ANY, "ITLB misses"},
    {0x04, ANY, "D-cache accesses"},
    {0x03, ANY, "D-cache misses"},
    {0x05, ANY, "DTLB misses"},
    {0x06, ANY, "loads"},
    {0x07, ANY, "stores"},
    {0x09, ANY, "exceptions"},
    {0x60, ANY, "I-cache stall cycles"},
    {0x61, ANY, "D-cache stall cycles"},
    {0x81, ANY, "write stall cycles"},
    {0x93, ANY, "interrupts"},
    {0},
};

static const struct chip_ratio ratios[] = {
    {"instructions per cycle", "instructions", "cycles"},
    {"branches mispredicted", "mispredicts", "branches"},
    {"I-cache miss rate", "I-cache misses", "instructions"},
    {"D-cache miss rate", "D-cache misses", "D-cache accesses"},
    {"ITLB miss rate", "ITLB misses", "instructions"},
    {"DTLB miss rate", "DTLB misses", "D-cache accesses"},
    {0},
};

const struct chip chip = {6, {0x01, 0x03, 0x81, 0x68, 0x11, 0x04}, false, events, ratios};

void chip_count(uint32_t counter, uint32_t code, enum chip_levels levels)
{
    (void)levels;
    write_cp15(CP15_PMCR, PMCR_ENABLE);
    write_cp15(CP15_PMSELR, counter);
    write_cp15(CP15_PMXEVTYPER, code);
    write_cp15(CP15_PMXEVCNTR, 0);
    write_cp15(CP15_PMCNTENSET, 1U << counter);
}

void chip_stop(uint32_t counter)
{
    write_cp15(CP15_PMCNTENCLR, 1U << counter);
}

uint32_t chip_read(uint32_t counter)
{
    write_cp15(CP15_PMSELR, counter);
    return read_cp15(CP15_PMXEVCNTR);
}
