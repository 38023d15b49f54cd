/* The RISC-V registers, for debuggers and traces. */
#include "cpu/isa/riscv/cpu.h"

/* clang-format off */
#define CSR(name, number, size) {name, RISCV_CSR_0 + (number), size, 0, 0}
#define REGISTERS(size) \
    {"x", 0, size, 32, 0}, {"pc", RISCV_PC, size, 0, 0}, {"f", RISCV_F0, size, 32, 0}, \
    CSR("fflags", 0x001, 4), CSR("frm", 0x002, 4), CSR("fcsr", 0x003, 4), \
    CSR("sstatus", 0x100, size), CSR("stvec", 0x105, size), CSR("scounteren", 0x106, size), \
    CSR("sscratch", 0x140, size), CSR("sepc", 0x141, size), CSR("scause", 0x142, size), \
    CSR("stval", 0x143, size), CSR("satp", 0x180, size), \
    CSR("mstatus", 0x300, size), CSR("medeleg", 0x302, size), CSR("mideleg", 0x303, size), \
    CSR("mie", 0x304, size), CSR("mtvec", 0x305, size), CSR("mcounteren", 0x306, size), \
    CSR("mscratch", 0x340, size), CSR("mepc", 0x341, size), CSR("mcause", 0x342, size), \
    CSR("mtval", 0x343, size), CSR("mhartid", 0xf14, size), {"priv", RISCV_PRIVILEGE, size, 0, 0}
/* clang-format on */

const struct core_register riscv_register_table_32[] = {REGISTERS(4), {NULL, 0, 0, 0, 0}};
const struct core_register riscv_register_table_64[] = {REGISTERS(8), {NULL, 0, 0, 0, 0}};

uint64_t riscv_read_register(struct core *core, uint32_t number)
{
    const struct riscv_cpu *cpu = riscv_of(core);
    if (number >= RISCV_CSR_0) {
        const struct riscv_csr *csr = riscv_find_csr(number - RISCV_CSR_0, cpu->risc.is_64_bit);
        return csr != NULL ? riscv_read_csr(cpu, csr) : 0;
    }
    return number < RISCV_PC    ? riscv_get(cpu, number)
           : number == RISCV_PC ? cpu->registers->pc
           : number == RISCV_PRIVILEGE
               ? cpu->state.privilege
               : riscv_unsigned(cpu, cpu->registers->floats[number - RISCV_F0]);
}

bool riscv_write_register(struct core *core, uint32_t number, uint64_t value)
{
    struct riscv_cpu *cpu = riscv_of(core);
    const struct riscv_csr *csr =
        number >= RISCV_CSR_0 ? riscv_find_csr(number - RISCV_CSR_0, cpu->risc.is_64_bit) : NULL;
    if (csr != NULL && csr->writable != 0) {
        riscv_write_csr(cpu, csr, value);
    } else if (number != 0 && number < RISCV_PC) {
        riscv_set(cpu, number, value);
    } else if (number == RISCV_PC && value % 2 == 0) {
        cpu->registers->pc = riscv_unsigned(cpu, value);
    } else if (number >= RISCV_F0 && number < RISCV_PRIVILEGE) {
        cpu->registers->floats[number - RISCV_F0] = cpu->risc.is_64_bit ? value : value | NAN_BOX;
    } else {
        return false;
    }
    return true;
}
