/* The status registers, and the registers that each mode has to itself. */
#include "cpu/isa/arm/cpu.h"

enum { USER_BANK, NO_BANK = BANK_COUNT };
enum { CONTROL_BITS = PSR_MODE | PSR_F | PSR_I | PSR_A | PSR_E };

static uint32_t bank_of(uint32_t mode)
{
    static const uint8_t modes[BANK_COUNT] = {MODE_USER,       MODE_FIQ,   MODE_IRQ,
                                              MODE_SUPERVISOR, MODE_ABORT, MODE_UNDEFINED};
    uint32_t bank = 0;
    while (bank < BANK_COUNT && modes[bank] != (mode == MODE_SYSTEM ? MODE_USER : mode)) {
        bank++;
    }
    return bank;
}

bool arm_condition_holds(const struct arm_cpu *cpu, uint32_t condition)
{
    const struct arm_flags *flags = cpu->flags;
    bool zero = flags->not_zero == 0;
    bool less = bit(flags->negative ^ flags->overflow, 31);
    const bool tests[] = {
        zero,
        flags->carry != 0,
        bit(flags->negative, 31),
        bit(flags->overflow, 31),
        flags->carry != 0 && !zero,
        !less,
        !less && !zero,
    };
    return condition >= CONDITION_ALWAYS || tests[condition / 2] != bit(condition, 0);
}

uint32_t arm_cpsr(const struct arm_cpu *cpu)
{
    const struct arm_flags *flags = cpu->flags;
    uint32_t if_then = cpu->flags->if_then;
    return (flags->negative & 1U << 31) | (uint32_t)(flags->not_zero == 0) << 30 |
           flags->carry << 29 | flags->overflow >> 31 << 28 | flags->saturated << 27 |
           (if_then & 3) << 25 | flags->greater_or_equal << 16 | if_then >> 2 << 10 |
           flags->thumb << 5 | cpu->state.control;
}

static void change_banks(struct arm_cpu *cpu, uint32_t from, uint32_t to)
{
    uint32_t *general = cpu->general;
    struct arm_bank *banks = cpu->state.banks;
    banks[bank_of(from)].sp = general[ARM_SP];
    banks[bank_of(from)].lr = general[ARM_LR];
    general[ARM_SP] = banks[bank_of(to)].sp;
    general[ARM_LR] = banks[bank_of(to)].lr;
    for (uint32_t i = FIRST_FIQ_REGISTER; (from == MODE_FIQ || to == MODE_FIQ) && i < ARM_SP; i++) {
        uint32_t other = cpu->state.other_high[i - FIRST_FIQ_REGISTER];
        cpu->state.other_high[i - FIRST_FIQ_REGISTER] = general[i];
        general[i] = other;
    }
}

void arm_configure(struct arm_cpu *cpu)
{
    struct target *target = cpu->risc.engine.target;
    const struct arm_flags flags = *cpu->flags;
    uint32_t status =
        (arm_is_privileged(cpu) ? MODE_SYSTEM : MODE_USER) | (cpu->state.control & PSR_E);
    target->ops->write_register(target, UC_ARM_REG_C1_C0_2, &cpu->state.cp15[CP15_CPACR]);
    target->ops->write_register(target, UC_ARM_REG_CPSR, &status);
    *cpu->flags = flags;
}

void arm_set_cpsr(struct arm_cpu *cpu, uint32_t value)
{
    uint32_t from = arm_mode(cpu);
    uint32_t to = bank_of(value & PSR_MODE) != NO_BANK ? value & PSR_MODE : from;
    if (from != to) {
        change_banks(cpu, from, to);
    }
    bool reconfigures =
        (from == MODE_USER) != (to == MODE_USER) || ((cpu->state.control ^ value) & PSR_E);
    cpu->state.control = (value & CONTROL_BITS & ~(uint32_t)PSR_MODE) | to;
    cpu->flags->if_then = (value & PSR_T) ? bits(value, 15, 10) << 2 | bits(value, 26, 25) : 0;
    cpu->flags->if_then = cpu->flags->if_then % 16 != 0 ? cpu->flags->if_then : 0;
    cpu->risc.swaps_data = (value & PSR_E) != 0;
    if (reconfigures) {
        arm_configure(cpu);
    }
    struct arm_flags *flags = cpu->flags;
    flags->negative = value & 1U << 31;
    flags->not_zero = !bit(value, 30);
    flags->carry = bit(value, 29);
    flags->overflow = value >> 28 << 31;
    flags->saturated = bit(value, 27);
    flags->greater_or_equal = bits(value, 19, 16);
    flags->thumb = (value & PSR_T) != 0;
}

uint32_t *arm_spsr(struct arm_cpu *cpu, uint32_t mode)
{
    uint32_t bank = bank_of(mode);
    return bank != USER_BANK && bank != NO_BANK ? &cpu->state.banks[bank].spsr : NULL;
}

uint32_t *arm_banked(struct arm_cpu *cpu, uint32_t mode, uint32_t number)
{
    uint32_t bank = bank_of(mode);
    if (bank == NO_BANK) {
        return NULL;
    }
    if (bank != bank_of(arm_mode(cpu)) && (number == ARM_SP || number == ARM_LR)) {
        return number == ARM_SP ? &cpu->state.banks[bank].sp : &cpu->state.banks[bank].lr;
    }
    if ((mode == MODE_FIQ) != (arm_mode(cpu) == MODE_FIQ) && number >= FIRST_FIQ_REGISTER &&
        number < ARM_SP) {
        return &cpu->state.other_high[number - FIRST_FIQ_REGISTER];
    }
    return &cpu->general[number];
}
