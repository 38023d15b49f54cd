/* PSTATE, and the mode that the translator derives from it. */
#include "cpu/isa/aarch64/cpu.h"

uint32_t aarch64_pstate(const struct aarch64_cpu *cpu)
{
    const struct aarch64_flags *flags = cpu->view->flags;
    return (flags->negative & 1U << 31) | (uint32_t)(flags->not_zero == 0) << 30 |
           flags->carry << 29 | flags->overflow >> 31 << 28 | (uint32_t)cpu->words[DAIF] |
           cpu->state.control;
}

bool aarch64_condition_holds(const struct aarch64_cpu *cpu, uint32_t condition)
{
    uint32_t pstate = aarch64_pstate(cpu);
    bool zero = bit(pstate, 30);
    bool carry = bit(pstate, 29);
    bool less = bit(pstate, 31) != bit(pstate, 28);
    const bool tests[] = {zero,           carry, bit(pstate, 31), bit(pstate, 28),
                          carry && !zero, !less, !less && !zero};
    return condition / 2 == 7 || tests[condition / 2] != bit(condition, 0);
}

bool aarch64_has_mode(const struct aarch64_cpu *cpu, uint32_t pstate)
{
    uint32_t level = (pstate & PSTATE_EL) >> PSTATE_EL_SHIFT;
    return !(pstate & (PSTATE_AARCH32 | 2)) && level <= 1U + cpu->state.has_el2 &&
           (level != 0 || !(pstate & PSTATE_SP));
}

static uint64_t *stack_pointer_home(struct aarch64_cpu *cpu)
{
    return &cpu->words[SP_EL0 + ((cpu->state.control & PSTATE_SP) ? aarch64_level(cpu) : 0)];
}

void aarch64_set_pstate(struct aarch64_cpu *cpu, uint32_t value)
{
    uint32_t optional = cpu->chip->mmfr2 != 0 ? PSTATE_PAN | PSTATE_UAO : 0;
    *stack_pointer_home(cpu) = cpu->general->x[AARCH64_SP];
    cpu->state.control = value & (PSTATE_SP | PSTATE_EL | PSTATE_IL | PSTATE_SS | optional);
    cpu->general->x[AARCH64_SP] = *stack_pointer_home(cpu);
    cpu->words[DAIF] = value & DAIF_BITS;
    *cpu->view->flags = (struct aarch64_flags){.negative = value & 1U << 31,
                                               .not_zero = !bit(value, 30),
                                               .carry = bit(value, 29),
                                               .overflow = value >> 28 << 31};
    if (cpu->state.control & PSTATE_PAN) {
        aarch64_hide_user_pages(cpu);
    }
    aarch64_configure(cpu);
}

uint32_t aarch64_float_trap(const struct aarch64_cpu *cpu)
{
    enum { EL1_MAY = 1 << 20, EL0_MAY = 3 << 20, CPTR_TFP = 1 << 10 };
    uint32_t level = aarch64_level(cpu);
    uint64_t needed = level == 0 ? EL0_MAY : level == 1 ? EL1_MAY : 0;
    if ((cpu->words[CPACR_EL1] & needed) != needed) {
        return 1;
    }
    return (cpu->words[CPTR_EL2] & CPTR_TFP) ? 2 : 0;
}

void aarch64_configure(struct aarch64_cpu *cpu)
{
    enum { GUARDS = HCR_TVM | HCR_TRVM | HCR_TTLB | HCR_TPU | HCR_TPC | HCR_TSW | HCR_TID2 };
    enum { DCZID_64_BYTES = 4, DCZID_PROHIBITED = 1 << 4 };
    uint32_t level = aarch64_level(cpu);
    uint32_t control = cpu->state.control;
    bool is_guarded =
        level == 1 && ((aarch64_hcr(cpu) & GUARDS) || (cpu->state.mdcr & (MDCR_TDA | MDCR_TDE)));
    bool zva_traps =
        (aarch64_hcr(cpu) & HCR_TDZ) || (level == 0 && !(cpu->words[SCTLR_EL1] & SCTLR_DZE));
    *cpu->view->mode =
        AARCH64_MODE_ALWAYS | (level != 0 ? AARCH64_MODE_PRIVILEGED : 0) |
        (aarch64_float_trap(cpu) != 0 ? AARCH64_MODE_FLOAT_TRAPS : 0) |
        (level == 1 && !(control & PSTATE_UAO) ? AARCH64_MODE_LOWERS : 0) |
        ((control & PSTATE_SP) ? AARCH64_MODE_OWN_STACK : 0) |
        (zva_traps ? AARCH64_MODE_ZVA_TRAPS : 0) | (is_guarded ? AARCH64_MODE_GUARDED : 0) |
        ((cpu->words[level == 2 ? SCTLR_EL2 : SCTLR_EL1] & SCTLR_A) ? AARCH64_MODE_ALIGNS : 0) |
        (aarch64_is_watched(cpu) ? AARCH64_MODE_CHECKS : 0);
    cpu->words[CURRENT_EL] = control & PSTATE_EL;
    cpu->words[DCZID_EL0] = DCZID_64_BYTES | (zva_traps ? DCZID_PROHIBITED : 0);
}
