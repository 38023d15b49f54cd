#include "sim/snapshot/parts.h"

#include <string.h>
#include <sys/mman.h>

/* The bytes are a struct cpu_part for each CPU, the machine's own state, and the board's. */
struct cpu_part {
    struct cpu_state state;
    struct pmusim_totals totals;
    uint64_t last_pc;
    struct pmusim_error crash;
    uint8_t states[]; /* of the core, and then of the PMU */
};

/* It is rounded up, so that the next CPU's part is aligned too. */
static size_t cpu_part_size(const struct cpu *cpu)
{
    const size_t alignment = _Alignof(struct cpu_part);
    size_t pmu_size = 0;
    pmu_state(cpu->pmu, &pmu_size);
    size_t size = sizeof(struct cpu_part) + cpu->core->state_size + pmu_size;
    return (size + alignment - 1) / alignment * alignment;
}

static void save_cpu(const struct cpu *cpu, struct cpu_part *part)
{
    struct core *core = cpu->core;
    size_t pmu_size = 0;
    const void *pmu = pmu_state(cpu->pmu, &pmu_size);
    *part = (struct cpu_part){cpu->state, core->totals, core->last_pc, core->crash};
    core->ops->save(core, part->states);
    memcpy(part->states + core->state_size, pmu, pmu_size);
}

static void restore_cpu(struct cpu *cpu, const struct cpu_part *part)
{
    struct core *core = cpu->core;
    size_t pmu_size = 0;
    void *pmu = pmu_state(cpu->pmu, &pmu_size);
    cpu->state = part->state;
    core->totals = part->totals;
    core->last_pc = part->last_pc;
    core->crash = part->crash;
    core->ops->restore(core, part->states);
    memcpy(pmu, part->states + core->state_size, pmu_size);
}

size_t parts_size(struct pmusim *machine)
{
    return machine->cpu_count * cpu_part_size(machine->cpus) + sizeof machine->state +
           board_state_size(machine->board, machine->cpu_count);
}

void parts_save(struct pmusim *machine, void *bytes)
{
    uint8_t *next = bytes;
    for (uint32_t i = 0; i < machine->cpu_count; i++) {
        save_cpu(&machine->cpus[i], (void *)next);
        next += cpu_part_size(&machine->cpus[i]);
    }
    next = mempcpy(next, &machine->state, sizeof machine->state);
    memcpy(next, machine->board_state, board_state_size(machine->board, machine->cpu_count));
}

void parts_restore(struct pmusim *machine, const void *bytes)
{
    const uint8_t *next = bytes;
    for (uint32_t i = 0; i < machine->cpu_count; i++) {
        restore_cpu(&machine->cpus[i], (const void *)next);
        next += cpu_part_size(&machine->cpus[i]);
    }
    memcpy(&machine->state, next, sizeof machine->state);
    memcpy(machine->board_state, next + sizeof machine->state,
           board_state_size(machine->board, machine->cpu_count));
    machine->current = &machine->cpus[machine->state.schedule.cpu];
    if (machine->cpu_count > 1) {
        machine_tell_turn(machine);
    }
}

void parts_zero_ram(struct pmusim *machine)
{
    const struct pmusim_ram *ram = &machine->ram;
    for (uint32_t i = 0; i < ram->bank_count; i++) {
        madvise(ram->banks[i].bytes, ram->banks[i].size, MADV_DONTNEED);
    }
}
