/* What the rest of pmusim knows of an instruction set. Each folder of cpu/isa defines one in its
 * architecture.c, and a row of the table of machines names it. */
#ifndef CPU_CORE_ARCHITECTURE_H
#define CPU_CORE_ARCHITECTURE_H

#include "cpu/core/core.h"
#include "pmusim/debug.h"

struct architecture {
    core_factory *create_core;
    const char *register_name; /* what it calls a system register */
    uint64_t code_mode_bits;   /* of a pointer to code: those that choose a mode, such as Thumb */

    bool (*is_in_delay_slot)(struct core *core); /* NULL if it has no delay slots */

    /* States what has to hold for the core to take the PMU's interrupt, with the macros of
     * common/links.h. `line` is as board_links returns it. */
    void (*links)(struct core *core, uint32_t line, struct pmusim_chain *chain);

    /* One for each ELF machine. None where GDB has a fixed layout, which is the core's own. */
    struct pmusim_gdb_layout gdb_layouts[2];
};

/* clang-format off */
#define GDB_FEATURE(name) {"org.gnu.gdb." name, 0, NULL, 0, 0}
#define GDB_NAMED(names, bits, type) {names, bits, type, 0, 0}
#define GDB_NUMBERED(name, count, bits, type) {name, bits, type, 0, count}
/* clang-format on */

#endif
