/* The 34K's four counters. */
#include "profilers/avm/chip.h"
#include "runtime/mips/mips.h"

enum { EVEN = 0x5, ODD = 0xa, ANY = EVEN | ODD };
enum { IN_EXCEPTION = 1, IN_KERNEL = 2, IN_SUPERVISOR = 4, IN_USER = 8, EVENT_SHIFT = 5 };

static const struct chip_event events[] = {
    {0, ANY, "cycles"},
    {1, ANY, "instructions"},
    {2, EVEN, "branches"},
    {2, ODD, "mispredicts"},
    {3, EVEN, "returns"},
    {3, ODD, "mispredicted returns"},
    {5, EVEN, "ITLB accesses"},
    {5, ODD, "ITLB misses"},
    {6, EVEN, "DTLB accesses"},
    {6, ODD, "DTLB misses"},
    {9, EVEN, "I-cache accesses"},
    {9, ODD, "I-cache misses"},
    {10, EVEN, "D-cache accesses"},
    {10, ODD, "D-cache write-backs"},
    {11, ANY, "D-cache misses"},
    {15, EVEN, "loads"},
    {15, ODD, "stores"},
    {17, EVEN, "no-operations"},
    {17, ODD, "multiplies and divides"},
    {18, EVEN, "stall cycles"},
    {21, ODD, "L2 accesses"},
    {22, EVEN, "L2 misses"},
    {23, EVEN, "exceptions"},
    {0},
};

static const struct chip_ratio ratios[] = {
    {"instructions per cycle", "instructions", "cycles"},
    {"stalled cycles", "stall cycles", "cycles"},
    {"branches mispredicted", "mispredicts", "branches"},
    {"I-cache miss rate", "I-cache misses", "I-cache accesses"},
    {"D-cache miss rate", "D-cache misses", "D-cache accesses"},
    {"L2 miss rate", "L2 misses", "L2 accesses"},
    {"ITLB miss rate", "ITLB misses", "ITLB accesses"},
    {"DTLB miss rate", "DTLB misses", "DTLB accesses"},
    {0},
};

const struct chip chip = {4, {10, 11, 18, 0}, true, events, ratios};

void chip_count(uint32_t counter, uint32_t code, enum chip_levels levels)
{
    uint32_t modes = (levels != LEVELS_KERNEL ? IN_USER : 0) |
                     (levels != LEVELS_USER ? IN_EXCEPTION | IN_KERNEL | IN_SUPERVISOR : 0);
    mips_write_performance(2 * counter, code << EVENT_SHIFT | modes);
    mips_write_performance(2 * counter + 1, 0);
}

void chip_stop(uint32_t counter)
{
    mips_write_performance(2 * counter, 0);
}

uint32_t chip_read(uint32_t counter)
{
    return mips_read_performance(2 * counter + 1);
}
