/* Carries interrupt messages from a local APIC or the I/O APIC to the local APICs.
 *
 * Chosen: a message arrives at once. One for the lowest priority goes to the first of the CPUs with
 * the lowest processor priority. Left out: SMI, ExtINT, and INIT to the bootstrap processor, which
 * has no firmware to return to. */
#ifndef SIM_DEVICES_APIC_BUS_H
#define SIM_DEVICES_APIC_BUS_H

#include "sim/devices/lapic.h"

/* What the cores themselves have to do, as sets of CPUs. */
struct apic_orders {
    uint64_t init;
    uint64_t start_up; /* those that are waiting begin at `entry` */
    uint64_t entry;
};

/* `sender` is NULL for the I/O APIC. */
struct apic_orders apic_bus_send(struct lapic *apics, uint32_t count, const struct lapic *sender,
                                 struct apic_message message, const struct pmusim_log *log);

/* The line, if any, that a message from the I/O APIC would raise on this CPU now. */
uint32_t apic_bus_line_for(const struct lapic *apics, uint32_t count, uint32_t cpu,
                           struct apic_message message);

#endif
