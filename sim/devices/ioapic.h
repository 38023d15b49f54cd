/* The I/O APIC: an 82093AA with 24 inputs, and the EOI register of version 0x20.
 *
 * Chosen, as in QEMU: an input is asserted when it is high, whatever its polarity bit says. An edge
 * on a masked input is lost. */
#ifndef SIM_DEVICES_IOAPIC_H
#define SIM_DEVICES_IOAPIC_H

#include "sim/devices/lapic.h"

#define IOAPIC_BASE 0xfec00000U

enum { IOAPIC_BYTES = 0x1000, IOAPIC_PINS = 24 };

struct ioapic {
    uint32_t selected;
    uint32_t id;
    uint32_t levels;
    uint32_t requests; /* the pins that have a message for the board to send; it clears them */
    uint32_t entries[IOAPIC_PINS][2];
};

void ioapic_reset(struct ioapic *ioapic);
uint32_t ioapic_read(const struct ioapic *ioapic, uint32_t offset);
void ioapic_write(struct ioapic *ioapic, uint32_t offset, uint32_t value);

void ioapic_set_pin(struct ioapic *ioapic, uint32_t pin, bool level);
void ioapic_end_interrupt(struct ioapic *ioapic, uint32_t vector);

bool ioapic_is_masked(const struct ioapic *ioapic, uint32_t pin);

/* Whether a rising edge would send the pin's message. */
bool ioapic_would_send(const struct ioapic *ioapic, uint32_t pin);
struct apic_message ioapic_message(const struct ioapic *ioapic, uint32_t pin);

#endif
