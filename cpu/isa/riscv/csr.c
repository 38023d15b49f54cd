/* The CSR instructions, for the hart's own registers and for those on the bus. */
#include "cpu/isa/riscv/cpu.h"

enum {
    CSR_FCSR = 0x003,
    CSR_SIE = 0x104,
    CSR_SIP = 0x144,
    CSR_STIMECMP = 0x14d,
    CSR_STIMECMPH = 0x15d,
    CSR_SATP = 0x180,
    CSR_CYCLE = 0xc00,
    CSR_TIME = 0xc01,
    CSR_SCOUNTOVF = 0xda0,
    CSR_HIGH_HALF = 0x80,
    COUNTERS = 32,
    RESERVED_MPP = 2 << STATUS_MPP_SHIFT,
};

enum { SATP_BARE, SATP_SV39 = 8, SATP_SV48 };

void riscv_update_mode(struct riscv_cpu *cpu)
{
    uint32_t privilege = cpu->state.privilege;
    uint64_t rounding = cpu->registers->csrs[SLOT_FCSR] >> FCSR_ROUNDING_SHIFT;
    cpu->registers->mode =
        (cpu->risc.is_64_bit ? HART_64_BIT : 0) |
        (privilege == PRIVILEGE_USER ? HART_FETCHES_AS_USER | HART_ACCESSES_AS_USER : 0) |
        (riscv_data_privilege(cpu) != privilege ? HART_ACCESSES_AS_USER : 0) |
        (riscv_has_status(cpu, STATUS_FS) ? HART_HAS_FLOAT : 0) |
        (rounding >= RISCV_ROUNDING_MODES ? HART_CANNOT_ROUND : 0);
}

/* The hart's own. */

/* The supervisor sees only the interrupts that have been delegated to it. */
static uint64_t visible_bits(const struct riscv_cpu *cpu, const struct riscv_csr *csr)
{
    return csr->number == CSR_SIE || csr->number == CSR_SIP ? cpu->registers->csrs[SLOT_MIDELEG]
                                                            : UINT64_MAX;
}

uint64_t riscv_read_csr(const struct riscv_cpu *cpu, const struct riscv_csr *csr)
{
    uint64_t value = csr->slot == SLOT_IP ? riscv_pending(cpu) : cpu->registers->csrs[csr->slot];
    return riscv_unsigned(cpu, (value & csr->readable & visible_bits(cpu, csr)) >> csr->shift);
}

/* What a slot holds after a write of `wanted`, where a field has values that it does not take. */
static uint64_t legalize(const struct riscv_cpu *cpu, uint32_t slot, uint64_t wanted)
{
    const uint64_t *csrs = cpu->registers->csrs;
    uint64_t dirty = riscv_top_bit(cpu->risc.is_64_bit);
    uint64_t kept = 0;
    if (slot == SLOT_STATUS) {
        wanted = (wanted & STATUS_FS) == STATUS_FS ? wanted | dirty : wanted & ~dirty;
        kept = (wanted & STATUS_MPP) == RESERVED_MPP ? STATUS_MPP : 0;
    } else if (slot == SLOT_SATP) {
        uint64_t mode = wanted >> 60;
        kept = mode == SATP_BARE || mode == SATP_SV39 || mode == SATP_SV48 ? 0 : UINT64_MAX;
    } else if (slot == SLOT_IP) { /* the PMU keeps LCOFIP */
        kept =
            1U << INTERRUPT_LCOFI | ((csrs[SLOT_MENVCFG] & ENVCFG_STCE) ? 1U << INTERRUPT_STI : 0);
    }
    return (wanted & ~kept) | (csrs[slot] & kept);
}

void riscv_write_csr(struct riscv_cpu *cpu, const struct riscv_csr *csr, uint64_t value)
{
    uint64_t *csrs = cpu->registers->csrs;
    uint64_t mask =
        csr->writable & visible_bits(cpu, csr) & riscv_unsigned(cpu, UINT64_MAX) << csr->shift;
    csrs[csr->slot] =
        legalize(cpu, csr->slot, (csrs[csr->slot] & ~mask) | (value << csr->shift & mask));
    riscv_update_mode(cpu);
}

static uint64_t new_value(const struct riscv_cpu *cpu, const struct riscv_instruction *instruction,
                          uint64_t old)
{
    uint32_t operation = instruction->encoding->operation;
    uint64_t operand =
        bit(instruction->funct3, 2) ? instruction->rs1 : riscv_get(cpu, instruction->rs1);
    return operation == RISCV_CSR_WRITE ? operand
           : operation == RISCV_CSR_SET ? old | operand
                                        : old & ~operand;
}

static void write_bus(struct riscv_cpu *cpu, uint32_t number, uint64_t value)
{
    const struct pmusim_bus *bus = cpu->risc.engine.wiring.bus;
    cpu->risc.engine.has_used_bus = true;
    bus->write(bus->context, PMUSIM_SPACE_REGISTER, number, cpu->risc.is_64_bit ? 8 : 4, value);
}

/* A read-modify-write of mip takes SEIP from what software has set, and not from the PLIC. */
static void use_own(struct riscv_cpu *cpu, const struct riscv_instruction *instruction,
                    const struct riscv_csr *csr)
{
    const uint64_t overflow = 1U << INTERRUPT_LCOFI;
    uint64_t *csrs = cpu->registers->csrs;
    uint64_t old = riscv_read_csr(cpu, csr);
    uint64_t value =
        new_value(cpu, instruction, csr->slot == SLOT_IP ? csrs[SLOT_IP] | (old & overflow) : old);
    if (riscv_writes_csr(instruction)) {
        csrs[SLOT_STATUS] |=
            csr->slot == SLOT_FCSR ? STATUS_FS | riscv_top_bit(cpu->risc.is_64_bit) : 0;
        riscv_write_csr(cpu, csr, value);
    }
    riscv_set(cpu, instruction->rd, old);
    riscv_retire(cpu);
    if (csr->slot == SLOT_IP && ((old ^ value) & overflow & visible_bits(cpu, csr)) != 0) {
        write_bus(cpu, csr->number, value & overflow);
    }
}

/* The counters and the timer. */

bool riscv_is_timer_csr(uint32_t number)
{
    return number == CSR_TIME || number == CSR_TIME + CSR_HIGH_HALF || number == CSR_STIMECMP ||
           number == CSR_STIMECMPH;
}

/* The counters that the current mode may read. */
static uint64_t enabled_counters(const struct riscv_cpu *cpu)
{
    const uint64_t *csrs = cpu->registers->csrs;
    return cpu->state.privilege == PRIVILEGE_MACHINE ? UINT64_MAX
           : cpu->state.privilege == PRIVILEGE_SUPERVISOR
               ? csrs[SLOT_MCOUNTEREN]
               : csrs[SLOT_MCOUNTEREN] & csrs[SLOT_SCOUNTEREN];
}

static bool may_use_bus(const struct riscv_cpu *cpu, uint32_t number)
{
    if (cpu->risc.is_64_bit && (number == CSR_TIME + CSR_HIGH_HALF || number == CSR_STIMECMPH)) {
        return false;
    }
    if ((number & ~(uint32_t)CSR_HIGH_HALF) - CSR_CYCLE < COUNTERS) {
        return (enabled_counters(cpu) >> number % COUNTERS & 1) != 0;
    }
    return !riscv_is_timer_csr(number) || cpu->state.privilege == PRIVILEGE_MACHINE ||
           ((enabled_counters(cpu) >> CSR_TIME % COUNTERS & 1) != 0 &&
            (cpu->registers->csrs[SLOT_MENVCFG] & ENVCFG_STCE));
}

static bool use_bus(struct riscv_cpu *cpu, const struct riscv_instruction *instruction)
{
    const struct pmusim_bus *bus = cpu->risc.engine.wiring.bus;
    uint32_t number = (uint32_t)instruction->immediate;
    bool reads = instruction->encoding->operation != RISCV_CSR_WRITE || instruction->rd != 0;
    uint64_t old = 0;
    cpu->risc.engine.has_used_bus = true;
    if (!may_use_bus(cpu, number) ||
        (reads && bus->read(bus->context, PMUSIM_SPACE_REGISTER, number,
                            cpu->risc.is_64_bit ? 8 : 4, &old) != PMUSIM_ACCESS_OK)) {
        return false;
    }
    uint64_t value = riscv_unsigned(cpu, new_value(cpu, instruction, old));
    if (riscv_writes_csr(instruction) &&
        bus->probe(bus->context, number, value) != PMUSIM_ACCESS_OK) {
        return false;
    }
    riscv_set(cpu, instruction->rd, number == CSR_SCOUNTOVF ? old & enabled_counters(cpu) : old);
    riscv_retire(cpu);
    if (riscv_writes_csr(instruction)) {
        write_bus(cpu, number, value);
    }
    return true;
}

/* All of them. */

bool riscv_may_use_csr(const struct riscv_instruction *instruction, uint32_t mode,
                       uint32_t privilege)
{
    uint32_t number = (uint32_t)instruction->immediate;
    return privilege >= bits(number, 9, 8) &&
           !(bits(number, 11, 10) == 3 && riscv_writes_csr(instruction)) &&
           (number > CSR_FCSR || (mode & HART_HAS_FLOAT));
}

bool riscv_execute_csr(struct riscv_cpu *cpu, const struct riscv_instruction *instruction)
{
    uint32_t number = (uint32_t)instruction->immediate;
    uint32_t privilege = cpu->state.privilege;
    if (!riscv_may_use_csr(instruction, cpu->registers->mode, privilege) ||
        (number == CSR_SATP && privilege != PRIVILEGE_MACHINE &&
         riscv_has_status(cpu, STATUS_TVM))) {
        return false;
    }
    const struct riscv_csr *csr = riscv_find_csr(number, cpu->risc.is_64_bit);
    uint64_t old = 0;
    if (csr != NULL) {
        use_own(cpu, instruction, csr);
    } else if (riscv_read_pmp(cpu, number, &old)) {
        if (riscv_writes_csr(instruction)) {
            riscv_write_pmp(cpu, number, new_value(cpu, instruction, old));
        }
        riscv_set(cpu, instruction->rd, old);
        riscv_retire(cpu);
    } else {
        return use_bus(cpu, instruction);
    }
    return true;
}
