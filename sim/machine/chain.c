/* Joins the links of a CPU's PMU, its interrupt controller and its core. */
#include "pmusim/debug.h"
#include "sim/machine/machine.h"

void cpu_add_interrupt_links(struct cpu *cpu, struct pmusim_chain *chain)
{
    const struct pmusim *machine = cpu->machine;
    uint32_t line = board_links(machine->board, machine->board_state, &cpu->board_host, chain);
    size_t first = chain->count;
    if (machine->type->architecture->links != NULL) {
        machine->type->architecture->links(cpu->core, line, chain);
    }
    for (size_t i = first; i < chain->count; i++) {
        chain->links[i].is_in_core = true;
    }
}

bool pmusim_pmu_line(const struct pmusim *machine)
{
    return pmu_wants_service(machine->current->pmu);
}

bool pmusim_read_chain(struct pmusim *machine, uint32_t cpu, size_t counter,
                       struct pmusim_chain *chain)
{
    if (cpu >= machine->cpu_count || !pmu_chain(machine->cpus[cpu].pmu, counter, chain)) {
        return false;
    }
    machine->cpus[cpu].board_host.is_extended_pmu =
        pmu_is_extended(machine->cpus[cpu].pmu, counter);
    cpu_add_interrupt_links(&machine->cpus[cpu], chain);
    return true;
}
