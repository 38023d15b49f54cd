#include "cpu/core/architecture.h"

#include "common/links.h"
#include "cpu/isa/avr32/avr32.h"
#include "cpu/isa/avr32/cpu.h"

static void links(struct core *core, uint32_t line, struct pmusim_chain *chain)
{
    static const char *const masks[] = {"I0M", "I1M", "I2M", "I3M"};
    uint32_t status = ((struct avr32 *)core)->state.system[SR];
    uint32_t level = (uint32_t)__builtin_ctz(line / PMUSIM_LINE_LEVEL(0));
    LINK(chain, CPU, NEEDS_CLEAR(status, SR_GM), .name = "SR", .field = "GM",
         .remedy = "enable interrupts with `csrf 16`");
    LINK(chain, CPU, NEEDS_CLEAR(status, (uint32_t)SR_I0M << level), .name = "SR",
         .field = masks[level],
         .remedy = "clear it, or give group 0 another level in the INTC's IPR");
}

const struct architecture avr32_architecture = {
    .create_core = avr32_create,
    .links = links,
    .register_name = "system register",
};
