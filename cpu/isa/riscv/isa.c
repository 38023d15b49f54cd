/* RISC-V's answers to the Unicorn engine. */
#include "cpu/isa/riscv/cpu.h"

static uint64_t pc(struct engine *engine)
{
    return riscv_of(engine)->registers->pc;
}

static uint64_t stack_pointer(struct engine *engine)
{
    return riscv_get(riscv_of(engine), REGISTER_SP);
}

static enum pmusim_level level(struct engine *engine)
{
    return riscv_level(riscv_of(engine));
}

static bool decode(struct engine *engine, const uint8_t *bytes, size_t available,
                   const struct instruction *previous, struct instruction *instruction)
{
    (void)previous;
    const struct riscv_cpu *cpu = riscv_of(engine);
    if (available < riscv_size_of(bytes[0])) {
        return false;
    }
    const struct riscv_instruction decoded = riscv_decode(bytes, cpu->risc.is_64_bit);
    *instruction = riscv_summarize(&decoded, cpu->registers->mode, cpu->state.privilege);
    return true;
}

/* A branch changes no register, so its condition is still there to be tested. */
static bool branch_was_taken(struct engine *engine, uint64_t address)
{
    const struct riscv_cpu *cpu = riscv_of(engine);
    uint8_t bytes[4] = {0};
    access_read_ram(engine, address, ACCESS_READ, AS_OBSERVER, bytes, sizeof bytes);
    const struct riscv_instruction branch = riscv_decode(bytes, cpu->risc.is_64_bit);
    uint64_t first = cpu->registers->general[branch.rs1];
    uint64_t second = cpu->registers->general[branch.rs2];
    const bool holds[] = {first == second, false, (int64_t)first < (int64_t)second, first < second};
    return holds[branch.funct3 / 2] != bit(branch.funct3, 0);
}

const struct isa riscv_isa = {
    .pc = pc,
    .stack_pointer = stack_pointer,
    .level = level,
    .address_space = riscv_address_space,
    .walk = riscv_walk,
    .decode = decode,
    .classify = riscv_classify,
    .branch_was_taken = branch_was_taken,
};
