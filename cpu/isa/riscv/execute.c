/* The instructions that the core executes in place of the generated code. */
#include "cpu/isa/risc/semihosting.h"
#include "cpu/isa/riscv/cpu.h"

void riscv_retire(struct riscv_cpu *cpu)
{
    struct engine *engine = &cpu->risc.engine;
    cpu->registers->pc = riscv_unsigned(cpu, cpu->registers->pc + engine->instruction->size);
    engine_retire(engine, cpu->registers->pc);
}

/* Linux marks the reset after a panic as warm, and firmware asks the board for the same reset
 * whatever the type. So the hart passes the type on, at an address past those of the CSRs. */
static void execute_ecall(struct riscv_cpu *cpu)
{
    enum { REGISTER_A7 = 17, SBI_SYSTEM_RESET = 0x53525354, BOARD_RESET_TYPE = 0x1000 };
    const struct pmusim_bus *bus = cpu->risc.engine.wiring.bus;
    if (cpu->state.privilege == PRIVILEGE_SUPERVISOR &&
        riscv_get(cpu, REGISTER_A7) == SBI_SYSTEM_RESET) {
        cpu->risc.engine.has_used_bus = true;
        bus->write(bus->context, PMUSIM_SPACE_REGISTER, BOARD_RESET_TYPE, 4,
                   riscv_get(cpu, REGISTER_A0));
    }
    riscv_raise(cpu, (struct riscv_fault){CAUSE_ECALL + cpu->state.privilege, 0});
}

/* A privileged ebreak between these two hints is a call for semihosting. */
static bool is_semihosting(struct riscv_cpu *cpu)
{
    static const uint32_t sequence[] = {0x01f01013, 0x00100073, 0x40705013};
    uint32_t words[3];
    return cpu->state.privilege != PRIVILEGE_USER && cpu->state.command_line[0] != '\0' &&
           risc_read_virtual(&cpu->risc.engine.core, cpu->registers->pc - 4, words, sizeof words) &&
           memcmp(words, sequence, sizeof words) == 0;
}

static void execute_ebreak(struct riscv_cpu *cpu)
{
    if (!is_semihosting(cpu)) {
        riscv_raise(cpu, (struct riscv_fault){CAUSE_BREAKPOINT, cpu->registers->pc});
        return;
    }
    cpu->risc.engine.has_used_bus = true;
    riscv_set(cpu, REGISTER_A0,
              semihosting_call(&cpu->risc, cpu->state.command_line,
                               (uint32_t)riscv_get(cpu, REGISTER_A0), riscv_get(cpu, REGISTER_A1)));
    riscv_retire(cpu);
}

/* For an instruction of the supervisor's, which a bit of mstatus can keep for M mode. */
static bool is_allowed(const struct riscv_cpu *cpu, uint64_t trapping_bit)
{
    return cpu->state.privilege == PRIVILEGE_MACHINE ||
           (cpu->state.privilege == PRIVILEGE_SUPERVISOR && !riscv_has_status(cpu, trapping_bit));
}

/* Returns false if it is illegal. */
static bool execute(struct riscv_cpu *cpu, const struct riscv_instruction *instruction)
{
    uint32_t operation = instruction->encoding->operation;
    if (instruction->encoding->format == RISCV_FORMAT_CSR) {
        return riscv_execute_csr(cpu, instruction);
    }
    if (operation == RISCV_ECALL) {
        execute_ecall(cpu);
    } else if (operation == RISCV_EBREAK) {
        execute_ebreak(cpu);
    } else if (operation == RISCV_MRET && cpu->state.privilege == PRIVILEGE_MACHINE) {
        riscv_return(cpu, PRIVILEGE_MACHINE);
    } else if (operation == RISCV_SRET && is_allowed(cpu, STATUS_TSR)) {
        riscv_return(cpu, PRIVILEGE_SUPERVISOR);
    } else if (operation == RISCV_WFI && is_allowed(cpu, STATUS_TW)) {
        cpu->state.halted = true;
        riscv_retire(cpu);
    } else if (operation == RISCV_SFENCE && is_allowed(cpu, STATUS_TVM)) {
        riscv_retire(cpu);
    } else {
        return false;
    }
    return true;
}

/* The second half is fetched only if the first says that there is one. */
static bool fetch(struct riscv_cpu *cpu, uint8_t bytes[4])
{
    uint64_t pc = cpu->registers->pc;
    return risc_fetch(&cpu->risc, pc, bytes, 2) == 2 &&
           (riscv_size_of(bytes[0]) == 2 ||
            risc_fetch(&cpu->risc, riscv_unsigned(cpu, pc + 2), bytes + 2, 2) == 2);
}

void riscv_execute(struct riscv_cpu *cpu)
{
    uint8_t bytes[4] = {0};
    cpu->risc.engine.core.last_pc = cpu->registers->pc;
    if (!fetch(cpu, bytes) || cpu->risc.engine.instruction->operation == OPERATION_UNFETCHABLE) {
        riscv_raise(cpu, cpu->fault);
        return;
    }
    const struct riscv_instruction instruction = riscv_decode(bytes, cpu->risc.is_64_bit);
    if (!execute(cpu, &instruction)) {
        uint32_t word = 0;
        memcpy(&word, bytes, sizeof word);
        riscv_raise(cpu, (struct riscv_fault){CAUSE_ILLEGAL, word});
    }
}
