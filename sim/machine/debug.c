/* Registers, the PMU's state and probes, for debuggers and traces. */
#include "pmusim/debug.h"

#include "sim/machine/machine.h"

#include <stdlib.h>
#include <string.h>

uint16_t pmusim_elf_machine(const struct pmusim *machine)
{
    return image_target(machine->image).elf_machine;
}

const struct pmusim_gdb_layout *pmusim_gdb_layout(const struct pmusim *machine)
{
    const struct architecture *architecture = machine->type->architecture;
    for (size_t i = 0; i < sizeof architecture->gdb_layouts / sizeof architecture->gdb_layouts[0];
         i++) {
        if (architecture->gdb_layouts[i].elf_machine == pmusim_elf_machine(machine)) {
            return &architecture->gdb_layouts[i];
        }
    }
    return NULL;
}

/* Returns the register's row, and leaves in `index` its place in that row. */
static const struct core_register *find_row(const struct core *core, size_t *index)
{
    for (const struct core_register *row = core->ops->registers; row != NULL && row->name != NULL;
         row++) {
        size_t count = row->count != 0 ? row->count : 1;
        if (*index < count) {
            return row;
        }
        *index -= count;
    }
    return NULL;
}

static uint32_t half_count(const struct core_register *row)
{
    return row->size > sizeof(uint64_t) ? 2 : 1;
}

uint64_t cpu_hash_registers(struct cpu *cpu)
{
    enum { GENERAL_REGISTERS = 32 }; /* at most, and they come first */
    uint64_t hash = 0;
    for (size_t i = 0; i < GENERAL_REGISTERS; i++) {
        size_t index = i;
        const struct core_register *row = find_row(cpu->core, &index);
        if (row != NULL) {
            hash += cpu->core->ops->read_register(cpu->core,
                                                  row->number + (uint32_t)index * half_count(row));
            hash = (hash ^ hash >> 29) * UINT64_C(0x9e3779b97f4a7c15);
        }
    }
    return hash;
}

bool pmusim_read_register(struct pmusim *machine, size_t index, struct pmusim_register *found)
{
    struct core *core = machine->current->core;
    const struct core_register *row = find_row(core, &index);
    if (row == NULL) {
        return false;
    }
    *found = (struct pmusim_register){.size = row->size};
    snprintf(found->name, sizeof found->name, row->count != 0 ? "%s%u" : "%s", row->name,
             (uint8_t)(row->first + index));
    uint32_t number = row->number + (uint32_t)index * half_count(row);
    for (uint32_t half = 0; half < half_count(row); half++) {
        found->value[half] = core->ops->read_register(core, number + half);
    }
    return true;
}

bool pmusim_write_register(struct pmusim *machine, size_t index, const uint64_t value[2])
{
    struct core *core = machine->current->core;
    const struct core_register *row = find_row(core, &index);
    bool is_written = row != NULL;
    struct cpu_state *state = &machine->current->state;
    if (state->activity == CPU_HALTED) { /* the register may let it wake */
        state->ready_at = cpu_now(machine->current);
    }
    for (uint32_t half = 0; is_written && half < half_count(row); half++) {
        uint32_t number = row->number + (uint32_t)index * half_count(row) + half;
        is_written = core->ops->read_register(core, number) == value[half] ||
                     core->ops->write_register(core, number, value[half]);
    }
    return is_written;
}

bool pmusim_is_in_delay_slot(const struct pmusim *machine)
{
    const struct architecture *architecture = machine->type->architecture;
    return architecture->is_in_delay_slot != NULL &&
           architecture->is_in_delay_slot(machine->current->core);
}

uint32_t pmusim_disassemble(struct pmusim *machine, uint64_t address, char *text, size_t size)
{
    return machine->current->core->ops->disassemble(machine->current->core, address, text, size);
}

bool pmusim_read_counter(const struct pmusim *machine, size_t index, struct pmusim_counter *found)
{
    return pmu_peek_counter(machine->current->pmu, index, found);
}

bool pmusim_read_pmu_register(struct pmusim *machine, size_t index,
                              struct pmusim_pmu_register *found)
{
    return pmu_peek_register(machine->current->pmu, index, found);
}

static bool are_equal(const struct pmusim_probes *first, const struct pmusim_probes *second)
{
    bool are_same = first->breakpoint_count == second->breakpoint_count &&
                    first->watchpoint_count == second->watchpoint_count &&
                    memcmp(first->breakpoints, second->breakpoints,
                           first->breakpoint_count * sizeof first->breakpoints[0]) == 0;
    for (size_t i = 0; are_same && i < first->watchpoint_count; i++) {
        const struct pmusim_watchpoint *one = &first->watchpoints[i];
        const struct pmusim_watchpoint *other = &second->watchpoints[i];
        are_same = one->address == other->address && one->size == other->size &&
                   one->on_load == other->on_load && one->on_store == other->on_store;
    }
    return are_same;
}

static bool are_within_limits(const struct pmusim_probes *probes)
{
    bool fit = probes->breakpoint_count <= PMUSIM_MAX_BREAKPOINTS &&
               probes->watchpoint_count <= PMUSIM_MAX_WATCHPOINTS;
    for (size_t i = 0; fit && i < probes->watchpoint_count; i++) {
        uint32_t size = probes->watchpoints[i].size;
        fit = size != 0 && size <= PMUSIM_MAX_WATCHED_BYTES;
    }
    return fit;
}

/* Restoring a core makes it forget its translations, which lack the new breakpoints. */
static bool forget_translations(struct pmusim *machine, struct pmusim_error *error)
{
    void *state = malloc(machine->current->core->state_size);
    if (state == NULL) {
        return pmusim_fail(error, "out of memory");
    }
    for (uint32_t i = 0; i < machine->cpu_count; i++) {
        struct core *core = machine->cpus[i].core;
        core->ops->save(core, state);
        core->ops->restore(core, state);
    }
    free(state);
    return true;
}

bool pmusim_set_probes(struct pmusim *machine, const struct pmusim_probes *probes,
                       struct pmusim_error *error)
{
    struct core *core = machine->current->core;
    if (!are_within_limits(probes)) {
        return pmusim_fail(
            error, "a machine takes %d breakpoints, and %d watchpoints of 1 to %d bytes",
            PMUSIM_MAX_BREAKPOINTS, PMUSIM_MAX_WATCHPOINTS, PMUSIM_MAX_WATCHED_BYTES);
    }
    if (are_equal(probes, &core->probes.set)) {
        return true;
    }
    for (uint32_t i = 0; i < machine->cpu_count; i++) {
        machine->cpus[i].core->probes.set = *probes;
        machine->cpus[i].core->probes.touched = NULL;
    }
    return forget_translations(machine, error);
}

bool pmusim_hook(struct pmusim *machine, uint64_t address, pmusim_hook_function *call,
                 void *context, struct pmusim_error *error)
{
    if (machine->current->core->probes.hook_count == PMUSIM_MAX_HOOKS) {
        return pmusim_fail(error, "a machine takes at most %d hooks", PMUSIM_MAX_HOOKS);
    }
    for (uint32_t i = 0; i < machine->cpu_count; i++) {
        struct probes *probes = &machine->cpus[i].core->probes;
        probes->hooks[probes->hook_count++] = (struct hook){address, call, context};
        probes->hooked_steps = PMUSIM_NO_LIMIT;
    }
    return forget_translations(machine, error);
}

/* If an interrupt comes first, its handler returns to the instruction, and the hook is called then.
 */
void cpu_call_hooks(struct cpu *cpu)
{
    struct probes *probes = &cpu->core->probes;
    uint64_t pc = cpu->core->ops->pc(cpu->core);
    if (!probes_break_within(probes, pc, 1) || pmusim_interrupt_due(cpu->machine)) {
        return;
    }
    uint64_t steps = cpu_total(cpu, PMUSIM_INSTRUCTIONS) + cpu_total(cpu, PMUSIM_INTERRUPTS);
    for (size_t i = 0; i < probes->hook_count && steps != probes->hooked_steps; i++) {
        if (probes->hooks[i].address == pc) {
            probes->hooks[i].call(probes->hooks[i].context);
        }
    }
    probes->hooked_steps = steps;
}

const struct pmusim_watchpoint *pmusim_touched_watchpoint(const struct pmusim *machine)
{
    return machine->current->core->probes.touched;
}
