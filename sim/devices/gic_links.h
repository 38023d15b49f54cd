/* The GIC's part of the chain from an overflow to a sample, and the names of its registers. */
#ifndef SIM_DEVICES_GIC_LINKS_H
#define SIM_DEVICES_GIC_LINKS_H

#include "sim/devices/controller.h"
#include "sim/devices/gic.h"

extern const struct controller_register gic_distributor_registers[];
extern const struct controller_register gic_cpu_registers[];

/* `distributor` is its address. Returns the core's line that the interrupt raises. */
uint32_t gic_links(const struct gic *gic, uint64_t distributor, uint32_t interrupt,
                   struct pmusim_chain *chain);

#endif
