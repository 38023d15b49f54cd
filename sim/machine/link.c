/* The link, through which a guest and the host exchange whole messages. */
#include "sim/machine/machine.h"

#include <stdlib.h>

static bool exchange(struct pmusim *machine, uint64_t address)
{
    uint8_t *buffer = machine->link_buffer;
    uint32_t size = 0;
    if (!pmusim_read_virtual(machine, address, &size, sizeof size) || size > PMUSIM_LINK_BYTES ||
        !pmusim_read_virtual(machine, address + sizeof size, buffer, size)) {
        return false;
    }
    struct pmusim_exchange messages = {
        .request = buffer, .request_size = size, .answer = buffer + PMUSIM_LINK_BYTES};
    machine->link.exchange(machine->link.context, &messages);
    machine_tell_exchange(machine, &messages);
    size = (uint32_t)messages.answer_size;
    return pmusim_write_virtual(machine, address, &size, sizeof size) &&
           pmusim_write_virtual(machine, address + sizeof size, messages.answer, size);
}

void machine_serve_link(struct pmusim *machine, uint64_t address)
{
    if (machine->link_buffer == NULL) {
        machine->link_buffer = malloc(2 * PMUSIM_LINK_BYTES);
    }
    if (machine->link_buffer == NULL || !exchange(machine, address)) {
        pmusim_warn(&machine->log, PMUSIM_WARNING_GUEST,
                    "the link was given a message that is too long, or is not in writable RAM");
    }
}
