/* The local APIC's part of the chain from an overflow to a sample, and the names of its registers.
 */
#ifndef SIM_DEVICES_LAPIC_LINKS_H
#define SIM_DEVICES_LAPIC_LINKS_H

#include "sim/devices/controller.h"
#include "sim/devices/lapic.h"

extern const struct controller_register lapic_registers[];
extern const struct controller_register x2apic_registers[];
extern const struct controller_register lapic_base_register[];

/* Returns the core's line that LVTPC asks for. */
uint32_t lapic_links(const struct lapic *apic, enum lapic_lvt source, struct pmusim_chain *chain);

#endif
