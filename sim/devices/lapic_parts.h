/* The bits of the local APIC's registers, and what its files offer each other. */
#ifndef SIM_DEVICES_LAPIC_PARTS_H
#define SIM_DEVICES_LAPIC_PARTS_H

#include "sim/devices/lapic.h"

#define DFR_FLAT 0xffffffffU

enum {
    BASE_BSP = 1 << 8,
    BASE_X2APIC = 1 << 10,
    BASE_ENABLE = 1 << 11,

    ID_SHIFT = 24,

    VECTOR = 0xff,
    PRIORITY_CLASS = 0xf0,

    SVR_ENABLE = 1 << 8,

    ESR_SEND_ILLEGAL_VECTOR = 1 << 5,
    ESR_RECEIVE_ILLEGAL_VECTOR = 1 << 6,
    ESR_ILLEGAL_REGISTER = 1 << 7,

    /* An LVT entry, the ICR and an entry of the I/O APIC have their common fields in one place. */
    MODE = 7 << 8,
    MODE_FIXED = 0 << 8,
    MODE_LOWEST_PRIORITY = 1 << 8,
    MODE_NMI = 4 << 8,
    MODE_INIT = 5 << 8,
    MODE_STARTUP = 6 << 8,
    MODE_EXTINT = 7 << 8,

    LVT_BUSY = 1 << 12,
    LVT_POLARITY = 1 << 13,
    LVT_REMOTE_IRR = 1 << 14,
    LVT_LEVEL = 1 << 15,
    LVT_MASK = 1 << 16,
    LVT_PERIODIC = 1 << 17,
    LVT_DEADLINE = 1 << 18,

    ICR_LOGICAL = 1 << 11,
    ICR_ASSERT = 1 << 14,
    ICR_LEVEL = 1 << 15,
    ICR_SHORTHAND = 3 << 18,
    ICR_SELF = 1 << 18,
    ICR_ALL = 2 << 18,
    ICR_ALL_BUT_SELF = 3 << 18,
};

static inline bool lapic_is_x2apic(const struct lapic *apic)
{
    return (apic->base_msr & BASE_X2APIC) != 0;
}

/* In x2APIC mode it follows from the ID: a cluster of 16, and a bit within that. */
static inline uint32_t lapic_logical_id(const struct lapic *apic)
{
    return lapic_is_x2apic(apic) ? apic->number / 16 << 16 | 1U << apic->number % 16 : apic->ldr;
}

/* Widens a destination of 8 bits. */
static inline uint32_t apic_destination(uint32_t byte)
{
    return byte == UINT8_MAX ? APIC_BROADCAST : byte;
}

static inline bool is_legal(uint32_t entry)
{
    return (entry & PRIORITY_CLASS) != 0;
}

static inline bool is_vectored(uint32_t command)
{
    return (command & MODE) == MODE_FIXED || (command & MODE) == MODE_LOWEST_PRIORITY;
}

/* The state after INIT, which keeps the ID and the mode. */
void lapic_initialize(struct lapic *apic);

void lapic_accept(struct lapic *apic, uint32_t entry, bool level_triggered);
void lapic_signal_error(struct lapic *apic, uint32_t error);
void lapic_sample_lint0(struct lapic *apic);
void lapic_mask_lvtpc(struct lapic *apic, enum lapic_outcome reason);
uint32_t lapic_priority(const struct lapic *apic);
bool lapic_is_deliverable(const struct lapic *apic, uint32_t vector);
void lapic_end_interrupt(struct lapic *apic);

uint32_t lapic_current_count(const struct lapic *apic, uint64_t now);
void lapic_start_timer(struct lapic *apic, uint64_t now, uint64_t count);

#endif
