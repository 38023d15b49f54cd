#include "cpu/core/architecture.h"

#include "common/links.h"
#include "cpu/isa/blackfin/blackfin.h"
#include "cpu/isa/blackfin/cpu.h"

static void links(struct core *core, uint32_t line, struct pmusim_chain *chain)
{
    (void)line;
    const struct event_controller *events = &((struct blackfin *)core)->state.events;
    LINK(chain, CPU, NEEDS_SET(events->imask, 1U << LEVEL_HARDWARE_ERROR), .name = "IMASK",
         .field = "IVHW", .remedy = "set it with STI");
    LINK(chain, CPU, NEEDS_CLEAR(events->ipend, 1U << LEVEL_RESET), .name = "IPEND", .field = "RST",
         .remedy = "leave the reset level with RTI, for example to a raised IVG15");
    LINK(chain, CPU, NEEDS(current_level(events) > LEVEL_HARDWARE_ERROR, events->ipend, 0),
         .name = "IPEND",
         .cause = "IPEND shows an event of level 5 or above that is still in service",
         .remedy = "return from its handler");
    LINK(chain, CPU, NEEDS_CLEAR(events->ipend, 1U << LEVEL_GLOBAL_DISABLE), .name = "IPEND",
         .field = "IRPTEN", .remedy = "push RETI, which lets other interrupts in");
    LINK(
        chain, VECTOR,
        NEEDS(events->vectors[LEVEL_HARDWARE_ERROR] != 0, events->vectors[LEVEL_HARDWARE_ERROR], 0),
        .name = "EVT5", .remedy = "write the handler's address to it");
}

const struct architecture blackfin_architecture = {
    .create_core = blackfin_create,
    .links = links,
    .register_name = "MMR",
};
