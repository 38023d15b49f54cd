#include "cpu/core/architecture.h"

#include "common/links.h"
#include "cpu/isa/riscv/cpu.h"

#include <elf.h>

/* clang-format off */
#define ROWS(bits, float_type) \
    GDB_FEATURE("riscv.cpu"), GDB_NUMBERED("x", 32, bits, "int"), GDB_NAMED("pc", bits, "code_ptr"), \
    GDB_FEATURE("riscv.fpu"), GDB_NUMBERED("f", 32, bits, float_type), GDB_NAMED("fflags frm fcsr", 32, "int"), \
    GDB_FEATURE("riscv.csr"), \
    GDB_NAMED("sstatus stvec scounteren sscratch sepc scause stval satp", bits, "int"), \
    GDB_NAMED("mstatus medeleg mideleg mie mtvec mcounteren mscratch mepc mcause mtval mhartid", bits, "int"), \
    GDB_FEATURE("riscv.virtual"), GDB_NAMED("priv", bits, "int")
/* clang-format on */

static const struct pmusim_gdb_row rows_32[] = {ROWS(32, "ieee_single"), {0}};
static const struct pmusim_gdb_row rows_64[] = {ROWS(64, "ieee_double"), {0}};

/* An interrupt for a higher mode is always enabled, and one for a lower mode never. */
static void links(struct core *core, uint32_t line, struct pmusim_chain *chain)
{
    (void)line;
    const uint64_t overflow = 1U << INTERRUPT_LCOFI;
    const struct riscv_cpu *cpu = riscv_of(core);
    const uint64_t *csrs = cpu->registers->csrs;
    uint32_t privilege = cpu->state.privilege;
    uint64_t status = csrs[SLOT_STATUS];
    if (!(csrs[SLOT_MIDELEG] & overflow)) {
        LINK(chain, CPU, NEEDS_SET(csrs[SLOT_IE], overflow), .name = "mie", .field = "LCOFIE");
        LINK(chain, CPU,
             NEEDS(privilege != PRIVILEGE_MACHINE || (status & STATUS_MIE), status, STATUS_MIE),
             .name = "mstatus", .field = "MIE");
        LINK(chain, VECTOR, HOLDS(csrs[SLOT_MTVEC], 0), .name = "mtvec");
        return;
    }
    LINK(chain, CPU, NEEDS_SET(csrs[SLOT_IE], overflow), .name = "sie", .field = "LCOFIE");
    LINK(chain, CPU, NEEDS(privilege != PRIVILEGE_MACHINE, csrs[SLOT_MIDELEG], overflow),
         .name = "mideleg", .field = "LCOFI",
         .cause = "mideleg gives the interrupt to S mode, and the hart is in M mode",
         .remedy = "clear bit 13 of mideleg to sample M mode");
    LINK(chain, CPU,
         NEEDS(privilege != PRIVILEGE_SUPERVISOR || (status & STATUS_SIE), status, STATUS_SIE),
         .name = "sstatus", .field = "SIE");
    LINK(chain, VECTOR, HOLDS(csrs[SLOT_STVEC], 0), .name = "stvec");
}

const struct architecture riscv32_architecture = {
    .create_core = riscv_create,
    .register_name = "CSR",
    .links = links,
    .gdb_layouts = {{"riscv:rv32", rows_32, "", EM_RISCV, true}},
};

const struct architecture riscv64_architecture = {
    .create_core = riscv_create,
    .register_name = "CSR",
    .links = links,
    .gdb_layouts = {{"riscv:rv64", rows_64, "", EM_RISCV, true}},
};
