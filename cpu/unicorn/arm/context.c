#include "cpu/unicorn/arm/context.h"

#include "cpu/unicorn/arm/cpu.h"

enum { NSACR_FLOATING_POINT = 3 << 10 };

void arm_context_configure(struct risc *risc, bool is_privileged, uint32_t coprocessor_access)
{
    uint32_t status = (is_privileged ? MODE_SYSTEM : MODE_USER) | (risc->swaps_data ? PSR_E : 0);
    uc_reg_write(risc->engine.uc, UC_ARM_REG_C1_C0_2, &coprocessor_access);
    uc_reg_write(risc->engine.uc, UC_ARM_REG_CPSR, &status);
}

struct arm_context *arm_context_open(struct risc *risc, struct pmusim_error *error)
{
    uc_engine *uc = risc->engine.uc;
    struct arm_context *context = risc->registers;
    const uc_arm_cp_reg nsacr = {
        .cp = 15, .crn = 1, .crm = 1, .opc2 = 2, .val = NSACR_FLOATING_POINT};
    uc_reg_write(uc, UC_ARM_REG_CP_REG, &nsacr);

    const uint32_t status = 0x280a0000 | MODE_SYSTEM | PSR_T | PSR_E; /* C, Q and two of GE */
    const uint32_t big_endian_key = 1U << 28;
    uc_reg_write(uc, UC_ARM_REG_CPSR, &status);
    if (context->carry != 1 || context->saturated != 1 || context->greater_or_equal != 0xa ||
        context->thumb != 1 ||
        (context->translation_key & (big_endian_key | KEY_STEPPING)) != big_endian_key) {
        fail_unknown_layout(error, "ARM registers");
        return NULL;
    }
    arm_context_configure(risc, true, 0);
    return context;
}
