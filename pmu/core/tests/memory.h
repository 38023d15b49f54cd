/* Gives a rig's PMU a little memory, and a core that takes branches. */
#ifndef PMU_CORE_TESTS_MEMORY_H
#define PMU_CORE_TESTS_MEMORY_H

#include "pmu/core/tests/rig.h"

/* Only these addresses are mapped. Direct access ends at each page's end. */
enum { MEMORY_BASE = 0x10000, MEMORY_PAGE = 0x1000, MEMORY_SIZE = 4 * MEMORY_PAGE };

/* The core's PC, and what its register N holds less N. */
enum { MEMORY_PC = 0x777000, MEMORY_REGISTERS = 0x5500 };

/* Clears the memory, which all rigs share. */
struct rig *memory_rig_create(const struct pmu_model *model);

uint64_t memory_get(uint64_t address, size_t size);
void memory_put(uint64_t address, size_t size, uint64_t value);

/* Writes a buffer's base, index (the base again), maximum and threshold at `address`. */
void memory_describe(uint64_t address, size_t field_size, uint64_t base, uint64_t maximum,
                     uint64_t threshold);

/* Does as a core and the run loop would, and returns whether the PMU asked the core to stop. */
bool memory_take(struct rig *rig, struct pmusim_branch branch);

/* Takes the branches `first` to `last` in ring 0. Branch N goes from N * 0x100 to the next byte. */
void memory_take_numbered(struct rig *rig, uint64_t first, uint64_t last);

#endif
