/* The ARM registers, for debuggers and traces. */
#include "cpu/isa/arm/cpu.h"

const struct core_register arm_register_table[] = {
    {"r", 0, 4, 13, 0},
    {"sp", ARM_SP, 4, 0, 0},
    {"lr", ARM_LR, 4, 0, 0},
    {"pc", ARM_PC, 4, 0, 0},
    {"cpsr", ARM_CPSR, 4, 0, 0},
    {"spsr", ARM_SPSR, 4, 0, 0},
    {"d", ARM_D0, 8, 32, 0},
    {"fpscr", ARM_FPSCR, 4, 0, 0},
    {"sctlr", ARM_SCTLR, 4, 0, 0},
    {"ttbr0", ARM_TTBR0, 4, 0, 0},
    {"vbar", ARM_VBAR, 4, 0, 0},
    {"dfsr", ARM_DFSR, 4, 0, 0},
    {"dfar", ARM_DFAR, 4, 0, 0},
    {NULL, 0, 0, 0, 0},
};

static bool is_floating(uint32_t number)
{
    return number >= ARM_FPSCR && number < ARM_SCTLR;
}

static int unicorns_number(uint32_t number)
{
    return number == ARM_FPSCR ? UC_ARM_REG_FPSCR : UC_ARM_REG_D0 + (int)(number - ARM_D0);
}

uint64_t arm_read_register(struct core *core, uint32_t number)
{
    static const enum cp15_register shown[] = {CP15_SCTLR, CP15_TTBR0, CP15_VBAR, CP15_DFSR,
                                               CP15_DFAR};
    struct arm_cpu *cpu = arm_of(core);
    struct target *target = cpu->risc.engine.target;
    const uint32_t *saved = arm_spsr(cpu, arm_mode(cpu));
    uint64_t value = 0;
    if (number <= ARM_PC) {
        value = cpu->general[number];
    } else if (number == ARM_CPSR) {
        value = arm_cpsr(cpu);
    } else if (number == ARM_SPSR) {
        value = saved != NULL ? *saved : 0;
    } else if (is_floating(number)) {
        target->ops->read_register(target, unicorns_number(number), &value);
    } else if (number <= ARM_DFAR) {
        value = cpu->state.cp15[shown[number - ARM_SCTLR]];
    }
    return value;
}

bool arm_write_register(struct core *core, uint32_t number, uint64_t value)
{
    struct arm_cpu *cpu = arm_of(core);
    struct target *target = cpu->risc.engine.target;
    uint32_t *saved = arm_spsr(cpu, arm_mode(cpu));
    if (number <= ARM_PC) {
        cpu->general[number] = (uint32_t)value & (number == ARM_PC ? ~1U : ~0U);
    } else if (number == ARM_CPSR) {
        arm_set_cpsr(cpu, (uint32_t)value);
    } else if (number == ARM_SPSR && saved != NULL) {
        *saved = (uint32_t)value;
    } else if (is_floating(number)) {
        target->ops->write_register(target, unicorns_number(number), &value);
    } else {
        return false;
    }
    return true;
}
