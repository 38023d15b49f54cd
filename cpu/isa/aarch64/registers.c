/* The AArch64 registers, for debuggers and traces. */
#include "cpu/isa/aarch64/cpu.h"

#define SYSTEM(name, word)                           \
    {                                                \
        name, AARCH64_FIRST_SYSTEM + (word), 8, 0, 0 \
    }

const struct core_register aarch64_register_table[] = {
    {"x", 0, 8, 31, 0},
    {"sp", AARCH64_SP, 8, 0, 0},
    {"pc", AARCH64_PC, 8, 0, 0},
    {"cpsr", AARCH64_PSTATE, 4, 0, 0},
    {"v", AARCH64_V0, 16, 32, 0},
    {"fpsr", AARCH64_FPSR, 4, 0, 0},
    {"fpcr", AARCH64_FPCR, 4, 0, 0},
    SYSTEM("sp_el0", SP_EL0),
    SYSTEM("tpidr_el0", TPIDR_EL0),
    SYSTEM("sctlr_el1", SCTLR_EL1),
    SYSTEM("tcr_el1", TCR_EL1),
    SYSTEM("ttbr0_el1", TTBR0_EL1),
    SYSTEM("ttbr1_el1", TTBR1_EL1),
    SYSTEM("vbar_el1", VBAR_EL1),
    SYSTEM("elr_el1", ELR_EL1),
    SYSTEM("spsr_el1", SPSR_EL1),
    SYSTEM("esr_el1", ESR_EL1),
    SYSTEM("far_el1", FAR_EL1),
    SYSTEM("hcr_el2", HCR_EL2),
    SYSTEM("elr_el2", ELR_EL2),
    SYSTEM("spsr_el2", SPSR_EL2),
    SYSTEM("esr_el2", ESR_EL2),
    {NULL, 0, 0, 0, 0},
};

/* Unicorn gives a vector register whole, and this says which half a number stands for. */
static int32_t unicorns_number(uint32_t number, uint32_t *half)
{
    *half = number < AARCH64_FPSR ? (number - AARCH64_V0) % 2 : 0;
    return number == AARCH64_FPSR   ? UC_ARM64_REG_FPSR
           : number == AARCH64_FPCR ? UC_ARM64_REG_FPCR
                                    : UC_ARM64_REG_Q0 + (int32_t)(number - AARCH64_V0) / 2;
}

uint64_t aarch64_read_register(struct core *core, uint32_t number)
{
    const struct aarch64_cpu *cpu = aarch64_of(core);
    struct target *target = cpu->risc.engine.target;
    uint32_t word = number - AARCH64_FIRST_SYSTEM;
    if (number <= AARCH64_PSTATE) {
        return number == AARCH64_PSTATE ? aarch64_pstate(cpu)
               : number == AARCH64_PC   ? cpu->general->pc
                                        : cpu->general->x[number];
    }
    if (number >= AARCH64_FIRST_SYSTEM) {
        bool is_in_use = word == SP_EL0 && !(cpu->state.control & PSTATE_SP);
        return is_in_use                ? cpu->general->x[AARCH64_SP]
               : word < SYSTEM_WORD_END ? cpu->words[word]
                                        : 0;
    }
    uint64_t halves[2] = {0, 0};
    uint32_t half = 0;
    target->ops->read_register(target, unicorns_number(number, &half), halves);
    return halves[half];
}

bool aarch64_write_register(struct core *core, uint32_t number, uint64_t value)
{
    struct aarch64_cpu *cpu = aarch64_of(core);
    struct target *target = cpu->risc.engine.target;
    if (number <= AARCH64_SP) {
        cpu->general->x[number] = value;
    } else if (number == AARCH64_PC) {
        cpu->general->pc = value;
    } else if (number == AARCH64_PSTATE && aarch64_has_mode(cpu, (uint32_t)value)) {
        aarch64_set_pstate(cpu, (uint32_t)value);
    } else if (number >= AARCH64_V0 && number <= AARCH64_FPCR) {
        uint64_t halves[2] = {0, 0};
        uint32_t half = 0;
        int32_t unicorns = unicorns_number(number, &half);
        target->ops->read_register(target, unicorns, halves);
        halves[half] = value;
        target->ops->write_register(target, unicorns, halves);
    } else {
        return false;
    }
    return true;
}
