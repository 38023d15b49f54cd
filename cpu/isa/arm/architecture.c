#include "cpu/core/architecture.h"

#include "common/links.h"
#include "cpu/isa/arm/arm.h"
#include "cpu/isa/arm/cpu.h"

#include <elf.h>

/* clang-format off */
static const struct pmusim_gdb_row arm_rows[] = {
    GDB_FEATURE("arm.core"), GDB_NUMBERED("r", 13, 32, "uint32"), GDB_NAMED("sp", 32, "data_ptr"),
    GDB_NAMED("lr", 32, "int"), GDB_NAMED("pc", 32, "code_ptr"), GDB_NAMED("cpsr", 32, "int"),
    GDB_FEATURE("arm.vfp"), GDB_NUMBERED("d", 32, 64, "ieee_double"), GDB_NAMED("fpscr", 32, "int"),
    GDB_FEATURE("arm.neon"),
    GDB_FEATURE("arm.system"), GDB_NAMED("spsr sctlr ttbr0 vbar dfsr dfar", 32, "uint32"),
    {0},
};
/* clang-format on */

static void links(struct core *core, uint32_t line, struct pmusim_chain *chain)
{
    uint32_t status = arm_of(core)->state.control;
    if (line == PMUSIM_LINE_NMI) {
        LINK(chain, CPU, NEEDS_CLEAR(status, PSR_F), .name = "CPSR", .field = "F",
             .remedy = "enable FIQs with `cpsie f`, or make it an IRQ with ICDISR or ICCICR");
    } else {
        LINK(chain, CPU, NEEDS_CLEAR(status, PSR_I), .name = "CPSR", .field = "I",
             .remedy = "enable interrupts with `cpsie i`");
    }
}

const struct architecture arm_architecture = {
    .create_core = arm_create,
    .links = links,
    .register_name = "CP15 register",
    .code_mode_bits = 1,
    .gdb_layouts = {{"arm", arm_rows, "", EM_ARM, true}},
};
