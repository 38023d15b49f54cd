#include "pmu/core/tests/memory.h"

#include <string.h>

static uint8_t memory[MEMORY_SIZE];

static uint8_t *find(uint64_t address, size_t size)
{
    return address - MEMORY_BASE <= MEMORY_SIZE - size ? memory + (address - MEMORY_BASE) : NULL;
}

static bool read_virtual(void *context, uint64_t address, void *bytes, size_t size)
{
    (void)context;
    const uint8_t *at = find(address, size);
    return at != NULL && memcpy(bytes, at, size) != NULL;
}

static bool write_virtual(void *context, uint64_t address, const void *bytes, size_t size)
{
    (void)context;
    uint8_t *at = find(address, size);
    return at != NULL && memcpy(at, bytes, size) != NULL;
}

static uint8_t *map_virtual(void *context, uint64_t address, size_t size)
{
    (void)context;
    return address % MEMORY_PAGE + size <= MEMORY_PAGE ? find(address, size) : NULL;
}

static uint64_t pc(void *context)
{
    (void)context;
    return MEMORY_PC;
}

static uint64_t read_register(void *context, uint32_t number)
{
    (void)context;
    return MEMORY_REGISTERS + number;
}

struct rig *memory_rig_create(const struct pmu_model *model)
{
    memset(memory, 0, sizeof memory);
    struct rig *rig = rig_create(model);
    rig->host.read_virtual = read_virtual;
    rig->host.write_virtual = write_virtual;
    rig->host.map_virtual = map_virtual;
    static struct pmusim_known_pages none = {.epoch = 1};
    rig->host.known = &none;
    rig->host.pc = pc;
    rig->host.read_register = read_register;
    return rig;
}

uint64_t memory_get(uint64_t address, size_t size)
{
    uint64_t value = 0;
    assert_true(read_virtual(NULL, address, &value, size));
    return value;
}

void memory_put(uint64_t address, size_t size, uint64_t value)
{
    assert_true(write_virtual(NULL, address, &value, size));
}

void memory_describe(uint64_t address, size_t field_size, uint64_t base, uint64_t maximum,
                     uint64_t threshold)
{
    const uint64_t fields[] = {base, base, maximum, threshold};
    for (size_t i = 0; i < 4; i++) {
        memory_put(address + i * field_size, field_size, fields[i]);
    }
}

bool memory_take(struct rig *rig, struct pmusim_branch branch)
{
    bool stops = rig_budget(rig).reports_branches && pmu_branch(rig->pmu, &branch);
    if (stops) {
        pmu_advance(rig->pmu);
    }
    return stops;
}

void memory_take_numbered(struct rig *rig, uint64_t first, uint64_t last)
{
    for (uint64_t number = first; number <= last; number++) {
        memory_take(rig, (struct pmusim_branch){.from = number * 0x100,
                                                .to = number * 0x100 + 1,
                                                .from_level = PMUSIM_KERNEL,
                                                .to_level = PMUSIM_KERNEL});
    }
}
