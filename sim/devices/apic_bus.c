#include "sim/devices/apic_bus.h"

#include "sim/devices/lapic_parts.h"

static bool is_in_logical(const struct lapic *apic, uint32_t destination)
{
    uint32_t id = lapic_logical_id(apic);
    if (lapic_is_x2apic(apic)) {
        return destination >> 16 == id >> 16 && (destination & id & UINT16_MAX) != 0;
    }
    id >>= ID_SHIFT;
    return apic->dfr == DFR_FLAT ? (destination & id) != 0
                                 : destination >> 4 == id >> 4 && (destination & id & 0xf) != 0;
}

static bool is_addressed(const struct lapic *apic, const struct lapic *sender,
                         struct apic_message message)
{
    uint32_t shorthand = message.command & ICR_SHORTHAND;
    if (shorthand != 0) {
        return shorthand == ICR_ALL || (apic == sender) == (shorthand == ICR_SELF);
    }
    if (message.destination == APIC_BROADCAST) {
        return true;
    }
    if (message.command & ICR_LOGICAL) {
        return is_in_logical(apic, message.destination);
    }
    return message.destination == (lapic_is_x2apic(apic) ? apic->number : apic->id >> ID_SHIFT);
}

static uint64_t receivers_of(const struct lapic *apics, uint32_t count, const struct lapic *sender,
                             struct apic_message message)
{
    uint64_t receivers = 0;
    uint32_t lowest = UINT32_MAX;
    for (uint32_t cpu = 0; cpu < count; cpu++) {
        const struct lapic *apic = &apics[cpu];
        if (!(apic->base_msr & BASE_ENABLE) || !is_addressed(apic, sender, message) ||
            (is_vectored(message.command) && !(apic->svr & SVR_ENABLE))) {
            continue;
        }
        if ((message.command & MODE) != MODE_LOWEST_PRIORITY) {
            receivers |= UINT64_C(1) << cpu;
        } else if (lapic_priority(apic) < lowest) {
            lowest = lapic_priority(apic);
            receivers = UINT64_C(1) << cpu;
        }
    }
    return receivers;
}

struct apic_orders apic_bus_send(struct lapic *apics, uint32_t count, const struct lapic *sender,
                                 struct apic_message message, const struct pmusim_log *log)
{
    uint32_t mode = message.command & MODE;
    struct apic_orders orders = {.entry = (message.command & VECTOR) << 12};

    /* An INIT de-assert only serves bus arbitration. */
    if (mode == MODE_INIT && (message.command & (ICR_LEVEL | ICR_ASSERT)) == ICR_LEVEL) {
        return orders;
    }
    for (uint64_t rest = receivers_of(apics, count, sender, message); rest != 0; rest &= rest - 1) {
        struct lapic *apic = &apics[__builtin_ctzll(rest)];
        if (is_vectored(message.command)) {
            lapic_accept(apic, message.command, sender == NULL && (message.command & LVT_LEVEL));
        } else if (mode == MODE_NMI) {
            apic->nmi = true;
        } else if (mode == MODE_STARTUP) {
            orders.start_up |= rest & -rest;
        } else if (mode == MODE_INIT && !(apic->base_msr & BASE_BSP)) {
            apic->nmi = apic->nmi_from_pmu = false;
            lapic_initialize(apic);
            orders.init |= rest & -rest;
        } else {
            pmusim_warn(log, PMUSIM_WARNING_UNMODELLED,
                        "an interrupt with delivery mode %u was ignored; SMI, ExtINT and INIT to "
                        "the bootstrap processor are not modelled",
                        mode >> 8);
        }
    }
    return orders;
}

uint32_t apic_bus_line_for(const struct lapic *apics, uint32_t count, uint32_t cpu,
                           struct apic_message message)
{
    if ((receivers_of(apics, count, NULL, message) >> cpu & 1) == 0) {
        return 0;
    }
    if (is_vectored(message.command)) {
        return lapic_is_deliverable(&apics[cpu], message.command & VECTOR) ? PMUSIM_LINE_IRQ : 0;
    }
    return (message.command & MODE) == MODE_NMI ? PMUSIM_LINE_NMI : 0;
}
