/* Looking at a machine from outside. */
#include "loader/symbols/symbols.h"
#include "sim/machine/machine.h"

#include <string.h>

static void add_totals(struct pmusim_totals *sums, const struct pmusim_totals *totals)
{
    for (size_t event = 0; event < sizeof sums->count / sizeof sums->count[0]; event++) {
        for (uint32_t level = 0; level < PMUSIM_LEVEL_COUNT; level++) {
            sums->count[event][level] += totals->count[event][level];
        }
    }
}

bool pmusim_cpu_stats(const struct pmusim *machine, uint32_t cpu, struct pmusim_stats *stats)
{
    if (cpu >= machine->cpu_count) {
        return false;
    }
    const struct cpu_state *state = &machine->cpus[cpu].state;
    *stats = (struct pmusim_stats){
        .machine = machine->type->name,
        .totals = machine->cpus[cpu].core->totals,
        .halted_cycles = state->halted_cycles,
        .overflows = state->overflows,
        .pmu_interrupts = state->pmu_interrupts,
        .warnings = machine->warnings.count + machine->absences.count,
    };
    return true;
}

void pmusim_stats(const struct pmusim *machine, struct pmusim_stats *stats)
{
    pmusim_cpu_stats(machine, 0, stats);
    for (const struct cpu *cpu = &machine->cpus[1]; cpu < machine->cpus + machine->cpu_count;
         cpu++) {
        add_totals(&stats->totals, &cpu->core->totals);
        stats->halted_cycles += cpu->state.halted_cycles;
        stats->overflows += cpu->state.overflows;
        stats->pmu_interrupts += cpu->state.pmu_interrupts;
    }
}

bool pmusim_select_cpu(struct pmusim *machine, uint32_t cpu)
{
    machine->current = cpu < machine->cpu_count ? &machine->cpus[cpu] : machine->current;
    return cpu < machine->cpu_count;
}

uint32_t pmusim_cpu_count(const struct pmusim *machine)
{
    return machine->cpu_count;
}

struct pmusim_origin pmusim_current_origin(struct pmusim *machine)
{
    return core_origin(machine->current->core);
}

uint64_t pmusim_time(const struct pmusim *machine)
{
    return cpu_now(machine->current);
}

uint64_t pmusim_clock_hz(const struct pmusim *machine)
{
    return machine->type->platform->clock_hz;
}

uint64_t pmusim_pc(struct pmusim *machine)
{
    return machine->current->core->ops->pc(machine->current->core);
}

uint64_t pmusim_last_pc(struct pmusim *machine)
{
    return machine->current->core->last_pc;
}

bool pmusim_interrupt_due(struct pmusim *machine)
{
    uint32_t lines = board_lines(machine->board_state);
    return lines != 0 &&
           (lines & machine->current->core->ops->open_lines(machine->current->core)) != 0;
}

bool pmusim_read_physical(struct pmusim *machine, uint64_t address, void *bytes, size_t size)
{
    const uint8_t *ram = pmusim_ram_at(&machine->ram, address, size);
    if (ram != NULL) {
        memcpy(bytes, ram, size);
    }
    return ram != NULL;
}

bool pmusim_read_virtual(struct pmusim *machine, uint64_t address, void *bytes, size_t size)
{
    return machine->current->core->ops->read_virtual(machine->current->core, address, bytes, size);
}

bool pmusim_write_virtual(struct pmusim *machine, uint64_t address, const void *bytes, size_t size)
{
    return machine->current->core->ops->write_virtual(machine->current->core, address, bytes, size);
}

void pmusim_print_registers(struct pmusim *machine, FILE *out)
{
    machine->current->core->ops->dump(machine->current->core, out);
}

uint64_t pmusim_code_address(const struct pmusim *machine, uint64_t pointer)
{
    return pointer & ~machine->type->architecture->code_mode_bits;
}

bool pmusim_is_linux(const struct pmusim *machine)
{
    return image_is_linux(machine->image);
}

bool pmusim_is_big_endian(const struct pmusim *machine)
{
    return image_target(machine->image).is_big_endian;
}

struct pmusim_object *pmusim_guest_object(struct pmusim *machine)
{
    return (struct pmusim_object *)machine->image;
}

bool pmusim_symbol_at(struct pmusim *machine, uint64_t address, struct pmusim_symbol *symbol)
{
    return symbols_at(machine->image, address, symbol);
}

bool pmusim_symbol_named(struct pmusim *machine, const char *name, struct pmusim_symbol *symbol)
{
    return symbols_named(machine->image, name, symbol);
}

void pmusim_describe_address(struct pmusim *machine, uint64_t address, char *text, size_t size)
{
    symbols_describe(machine->image, address, text, size);
}

void pmusim_describe_site(struct pmusim *machine, uint64_t address, char *text, size_t size)
{
    symbols_describe_site(machine->image, address, text, size);
}

bool pmusim_source_line(struct pmusim *machine, uint64_t address, const char **path, uint32_t *line)
{
    return symbols_line_at(machine->image, address, path, line);
}
