#include "cpu/core/architecture.h"

#include "common/links.h"
#include "cpu/isa/mips/cpu.h"

#include <elf.h>

/* clang-format off */
static const struct pmusim_gdb_row mips_rows[] = {
    GDB_FEATURE("mips.cpu"), GDB_NUMBERED("r", 32, 32, "int"), GDB_NAMED("lo hi pc", 32, "int"),
    GDB_FEATURE("mips.cp0"), GDB_NAMED("status badvaddr cause epc entryhi ebase", 32, "int"),
    GDB_FEATURE("mips.fpu"), GDB_NUMBERED("f", 32, 32, "ieee_single"), GDB_NAMED("fcsr fir", 32, "int"),
    {0},
};
/* clang-format on */

static bool is_in_delay_slot(struct core *core)
{
    return mips_of(core)->risc.engine.delayed.is_pending;
}

static void links(struct core *core, uint32_t line, struct pmusim_chain *chain)
{
    (void)line;
    uint32_t status = mips_vpe(mips_of(core))->cp0[CP0_STATUS];
    LINK(chain, CPU, NEEDS_SET(status, INTERRUPT_7), .name = "Status", .field = "IM7");
    LINK(chain, CPU, NEEDS_SET(status, STATUS_IE), .name = "Status", .field = "IE",
         .remedy = "enable interrupts with ei");
    LINK(chain, CPU, NEEDS_CLEAR(status, STATUS_ERL), .name = "Status", .field = "ERL");
    LINK(chain, CPU, NEEDS_CLEAR(status, STATUS_EXL), .name = "Status", .field = "EXL",
         .remedy = "clear it, or end the handler with eret");
}

const struct architecture mips_architecture = {
    .create_core = mips_create,
    .links = links,
    .register_name = "CP0 register",
    .is_in_delay_slot = is_in_delay_slot,
    .gdb_layouts = {{"mips", mips_rows, "", EM_MIPS, true}},
};
