#include "sim/devices/bfin_sic.h"

enum { FIRST_LEVEL = 7, LAST_LEVEL = 15, INPUTS_PER_IAR = 8 };

void sic_reset(struct bfin_sic *sic)
{
    *sic = (struct bfin_sic){{
        [SIC_IAR0] = 0x22211000,
        [SIC_IAR1] = 0x43333332,
        [SIC_IAR2] = 0x55555444,
        [SIC_IAR3] = 0x66655555,
        [SIC_IWR] = UINT32_MAX,
    }};
}

void sic_write(struct bfin_sic *sic, enum sic_register which, uint32_t value)
{
    if (which != SIC_ISR) {
        sic->registers[which] = value;
    }
}

void sic_set_inputs(struct bfin_sic *sic, uint32_t inputs)
{
    sic->registers[SIC_ISR] = inputs;
}

uint32_t sic_levels(const struct bfin_sic *sic, uint32_t inputs)
{
    uint32_t levels = 0;
    for (uint32_t rest = inputs & sic->registers[SIC_IMASK]; rest != 0; rest &= rest - 1) {
        uint32_t input = (uint32_t)__builtin_ctz(rest);
        uint32_t assignments = sic->registers[SIC_IAR0 + input / INPUTS_PER_IAR];
        uint32_t level = FIRST_LEVEL + (assignments >> 4 * (input % INPUTS_PER_IAR) & 0xF);
        levels |= level <= LAST_LEVEL ? 1U << level : 0;
    }
    return levels;
}
