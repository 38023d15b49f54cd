#include "cpu/core/architecture.h"

#include "common/links.h"
#include "cpu/isa/aarch64/cpu.h"

#include <elf.h>

/* clang-format off */
static const struct pmusim_gdb_row aarch64_rows[] = {
    GDB_FEATURE("aarch64.core"), GDB_NUMBERED("x", 31, 64, "uint64"), GDB_NAMED("sp", 64, "data_ptr"),
    GDB_NAMED("pc", 64, "code_ptr"), GDB_NAMED("cpsr", 32, "uint32"),
    GDB_FEATURE("aarch64.fpu"), GDB_NUMBERED("v", 32, 128, "uint128"), GDB_NAMED("fpsr fpcr", 32, "uint32"),
    GDB_FEATURE("aarch64.system"),
    GDB_NAMED("sp_el0 tpidr_el0 sctlr_el1 tcr_el1 ttbr0_el1 ttbr1_el1 vbar_el1 elr_el1 spsr_el1 "
              "esr_el1 far_el1 hcr_el2 elr_el2 spsr_el2 esr_el2", 64, "uint64"),
    {0},
};
/* clang-format on */

static void links(struct core *core, uint32_t line, struct pmusim_chain *chain)
{
    const struct aarch64_cpu *cpu = aarch64_of(core);
    bool is_fast = line == PMUSIM_LINE_NMI;
    uint64_t routing = is_fast ? HCR_FMO : HCR_IMO;
    if (aarch64_level(cpu) == 2) {
        LINK(chain, CPU, NEEDS_SET(cpu->words[HCR_EL2], routing | HCR_TGE), .name = "HCR_EL2",
             .field = is_fast ? "FMO" : "IMO",
             .remedy = "set it, or the interrupt waits until the core leaves EL2");
    }
    bool is_open = (aarch64_open_lines(cpu) & line) != 0;
    uint64_t mask = is_fast ? PSTATE_F : PSTATE_I;
    LINK(chain, CPU, NEEDS(is_open || !(cpu->words[DAIF] & mask), cpu->words[DAIF], mask),
         .name = "DAIF", .field = is_fast ? "F" : "I",
         .remedy = is_fast ? "enable FIQs with `msr daifclr, #1`, or put the interrupt in group 1, "
                             "which makes it an IRQ"
                           : "enable interrupts with `msr daifclr, #2`");
}

const struct architecture aarch64_architecture = {
    .create_core = aarch64_create,
    .links = links,
    .register_name = "system register",
    .gdb_layouts = {{"aarch64", aarch64_rows, "", EM_AARCH64, true}},
};
