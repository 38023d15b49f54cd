/* The GIC's part of the chain from an overflow to a sample, and the names of its registers. */
#ifndef SIM_DEVICES_GIC_LINKS_H
#define SIM_DEVICES_GIC_LINKS_H

#include "sim/devices/controller.h"
#include "sim/devices/gic_registers.h"

/* Version 1 has names of its own. */
extern const struct controller_register gic_v1_distributor_registers[];
extern const struct controller_register gic_v1_cpu_registers[];
extern const struct controller_register gic_distributor_registers[];
extern const struct controller_register gic_cpu_registers[];
extern const struct controller_register gic_redistributor_registers[];
extern const struct controller_register gic_system_registers[]; /* from ICC_PMR */

/* `bitmaps` is the address that the offsets of the interrupt's enable and group count from. Returns
 * the core's line that the interrupt raises. */
uint32_t gic_links(const struct gic *gic, uint32_t cpu, uint64_t bitmaps, uint32_t interrupt,
                   struct pmusim_chain *chain);

#endif
