/* Reads devices for a debugger. Each read is made on a copy of the board, so that one which would
 * acknowledge an interrupt or take a byte of input changes nothing. */
#include "pmusim/debug.h"
#include "sim/machine/machine.h"

#include <stdlib.h>
#include <string.h>

static int32_t no_input(void *context, bool idle)
{
    (void)context, (void)idle;
    return PMUSIM_INPUT_NOT_YET;
}

static bool peek(const struct pmusim *machine, enum pmusim_space space, uint64_t address,
                 uint32_t size, uint64_t *value)
{
    size_t state_size = board_state_size(machine->board, machine->cpu_count);
    void *copy = malloc(state_size);
    if (copy == NULL) {
        return false;
    }
    memcpy(copy, machine->board_state, state_size);
    struct board_host host = machine->current->board_host;
    host.now = cpu_now(machine->current);
    host.console.read = no_input;
    host.log = (struct pmusim_log){0};
    enum pmusim_access access =
        board_read(machine->board, copy, &host, space, address, size, value);
    free(copy);
    return access == PMUSIM_ACCESS_OK;
}

bool pmusim_read_device(struct pmusim *machine, uint64_t address, uint32_t size, uint64_t *value)
{
    struct core *core = machine->current->core;
    uint64_t physical = 0;
    return (size == 1 || size == 2 || size == 4) && address % size == 0 &&
           core->translate(core, address, &physical) &&
           pmusim_ram_at(&machine->ram, physical, 1) == NULL &&
           peek(machine, PMUSIM_SPACE_MEMORY, physical, size, value);
}

bool pmusim_read_controller_register(struct pmusim *machine, size_t index,
                                     struct pmusim_controller_register *found)
{
    struct board_register row;
    if (!board_register_at(machine->board, machine->board_state, &machine->current->board_host,
                           index, &row)) {
        return false;
    }
    *found = (struct pmusim_controller_register){.name = row.name, .address = row.address};
    uint32_t size = row.space == PMUSIM_SPACE_MEMORY ? sizeof(uint32_t) : sizeof(uint64_t);
    found->is_readable = peek(machine, row.space, row.address, size, &found->value);
    return true;
}

const char *pmusim_register_kind(const struct pmusim *machine)
{
    return machine->type->architecture->register_name;
}
