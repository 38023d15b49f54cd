/* The AP7000's interrupt controller. It masks and acknowledges nothing: a device has to drop its
 * own line.
 *
 * Chosen: of the groups at one level, the lowest wins. */
#ifndef SIM_DEVICES_AT32_INTC_H
#define SIM_DEVICES_AT32_INTC_H

#include "sim/devices/controller.h"

enum { INTC_GROUPS = 33, INTC_LEVELS = 4, INTC_BYTES = 0x210 };

struct at32_intc {
    uint32_t priorities[INTC_GROUPS];
    uint32_t requests[INTC_GROUPS]; /* a bit for each line; the board sets them */
};

extern const struct controller_register intc_registers[];

uint32_t intc_read(const struct at32_intc *intc, uint32_t offset);
void intc_write(struct at32_intc *intc, uint32_t offset, uint32_t value);

static inline uint32_t intc_level(const struct at32_intc *intc, uint32_t group)
{
    return intc->priorities[group] >> 30;
}

/* The offset of a group's handler from EVBA. */
static inline uint32_t intc_handler(const struct at32_intc *intc, uint32_t group)
{
    return intc->priorities[group] & 0xffffff;
}

/* The group that requests a level, or INTC_GROUPS if none does. */
uint32_t intc_cause(const struct at32_intc *intc, uint32_t level);

#endif
