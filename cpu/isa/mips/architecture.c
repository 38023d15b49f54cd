#include "cpu/core/architecture.h"

#include "cpu/isa/mips/mips.h"

#include <elf.h>

/* clang-format off */
static const struct pmusim_gdb_row mips_rows[] = {
    GDB_FEATURE("mips.cpu"), GDB_NUMBERED("r", 32, 32, "int"), GDB_NAMED("lo hi pc", 32, "int"),
    GDB_FEATURE("mips.cp0"), GDB_NAMED("status badvaddr cause epc entryhi ebase", 32, "int"),
    GDB_FEATURE("mips.fpu"), GDB_NUMBERED("f", 32, 32, "ieee_single"), GDB_NAMED("fcsr fir", 32, "int"),
    {0},
};
/* clang-format on */

const struct architecture mips_architecture = {
    .create_core = mips_create,
    .register_name = "CP0 register",
    .gdb_layouts = {{"mips", mips_rows, "", EM_MIPS, true}},
};
