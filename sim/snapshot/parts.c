#include "sim/snapshot/parts.h"

#include <string.h>
#include <sys/mman.h>

struct parts {
    struct machine_state machine;
    struct pmusim_totals totals;
    uint64_t last_pc;
    struct pmusim_error crash;
    uint8_t states[]; /* of the core, the PMU and the board */
};

size_t parts_size(struct pmusim *machine)
{
    size_t pmu_size = 0;
    pmu_state(machine->pmu, &pmu_size);
    return sizeof(struct parts) + machine->core->state_size + pmu_size + machine->board->state_size;
}

void parts_save(struct pmusim *machine, void *bytes)
{
    struct core *core = machine->core;
    struct parts *parts = bytes;
    size_t pmu_size = 0;
    const void *pmu = pmu_state(machine->pmu, &pmu_size);
    *parts = (struct parts){machine->state, core->totals, core->last_pc, core->crash};
    core->ops->save(core, parts->states);
    memcpy(parts->states + core->state_size, pmu, pmu_size);
    memcpy(parts->states + core->state_size + pmu_size, machine->board_state,
           machine->board->state_size);
}

void parts_restore(struct pmusim *machine, const void *bytes)
{
    struct core *core = machine->core;
    const struct parts *parts = bytes;
    size_t pmu_size = 0;
    void *pmu = pmu_state(machine->pmu, &pmu_size);
    machine->state = parts->machine;
    core->totals = parts->totals;
    core->last_pc = parts->last_pc;
    core->crash = parts->crash;
    core->ops->restore(core, parts->states);
    memcpy(pmu, parts->states + core->state_size, pmu_size);
    memcpy(machine->board_state, parts->states + core->state_size + pmu_size,
           machine->board->state_size);
}

void parts_zero_ram(struct pmusim *machine)
{
    const struct pmusim_ram *ram = &machine->bus.ram;
    for (uint32_t i = 0; i < ram->bank_count; i++) {
        madvise(ram->banks[i].bytes, ram->banks[i].size, MADV_DONTNEED);
    }
}
