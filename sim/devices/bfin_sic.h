/* The BF537's system interrupt controller: it routes 32 peripheral lines to core levels 7 to 15.
 *
 * It holds no request of its own: a level is requested for as long as a peripheral's line is up.
 * Chosen: an assignment above 8 names no level, and requests nothing. */
#ifndef SIM_DEVICES_BFIN_SIC_H
#define SIM_DEVICES_BFIN_SIC_H

#include <stdint.h>

/* In the order of their addresses, which are 4 bytes apart. */
enum sic_register {
    SIC_IMASK,
    SIC_IAR0,
    SIC_IAR1,
    SIC_IAR2,
    SIC_IAR3,
    SIC_ISR,
    SIC_IWR,
    SIC_REGISTERS,
};

struct bfin_sic {
    uint32_t registers[SIC_REGISTERS];
};

void sic_reset(struct bfin_sic *sic);
void sic_write(struct bfin_sic *sic, enum sic_register which, uint32_t value);

/* `inputs` has a bit for each peripheral line that is up. */
void sic_set_inputs(struct bfin_sic *sic, uint32_t inputs);

/* The core levels, a bit for each, that these inputs request. */
uint32_t sic_levels(const struct bfin_sic *sic, uint32_t inputs);

#endif
