#include "sim/devices/ioapic.h"

#include "sim/devices/lapic_parts.h"

enum { SELECT = 0x00, WINDOW = 0x10, EOI = 0x40 };
enum { REG_ID, REG_VERSION, REG_ARBITRATION, REG_ENTRIES = 0x10 };
enum { ID_WRITABLE = 0xf << ID_SHIFT, VERSION = (IOAPIC_PINS - 1) << 16 | 0x20 };
enum { COMMAND = VECTOR | MODE | ICR_LOGICAL | LVT_LEVEL };
enum { LOW, HIGH };

void ioapic_reset(struct ioapic *ioapic)
{
    *ioapic = (struct ioapic){0};
    for (uint32_t pin = 0; pin < IOAPIC_PINS; pin++) {
        ioapic->entries[pin][LOW] = LVT_MASK;
    }
}

bool ioapic_is_masked(const struct ioapic *ioapic, uint32_t pin)
{
    return (ioapic->entries[pin][LOW] & LVT_MASK) != 0;
}

bool ioapic_would_send(const struct ioapic *ioapic, uint32_t pin)
{
    return (ioapic->entries[pin][LOW] & (LVT_MASK | LVT_REMOTE_IRR)) == 0;
}

struct apic_message ioapic_message(const struct ioapic *ioapic, uint32_t pin)
{
    const uint32_t *entry = ioapic->entries[pin];
    return (struct apic_message){entry[LOW] & COMMAND, apic_destination(entry[HIGH] >> ID_SHIFT)};
}

/* A level-triggered input asks again after each EOI, for as long as it is high. */
static void sample(struct ioapic *ioapic, uint32_t pin, bool has_risen)
{
    uint32_t *entry = &ioapic->entries[pin][LOW];
    bool is_level = (*entry & LVT_LEVEL) != 0;
    if (ioapic_would_send(ioapic, pin) && (is_level ? ioapic->levels >> pin & 1 : has_risen)) {
        *entry |= is_level ? LVT_REMOTE_IRR : 0;
        ioapic->requests |= 1U << pin;
    }
}

void ioapic_set_pin(struct ioapic *ioapic, uint32_t pin, bool level)
{
    bool has_risen = level && (ioapic->levels >> pin & 1) == 0;
    ioapic->levels = (ioapic->levels & ~(1U << pin)) | (uint32_t)level << pin;
    sample(ioapic, pin, has_risen);
}

void ioapic_end_interrupt(struct ioapic *ioapic, uint32_t vector)
{
    for (uint32_t pin = 0; pin < IOAPIC_PINS; pin++) {
        if ((ioapic->entries[pin][LOW] & VECTOR) == vector) {
            ioapic->entries[pin][LOW] &= ~(uint32_t)LVT_REMOTE_IRR;
            sample(ioapic, pin, false);
        }
    }
}

uint32_t ioapic_read(const struct ioapic *ioapic, uint32_t offset)
{
    uint32_t word = ioapic->selected - REG_ENTRIES;
    if (offset != WINDOW) {
        return offset == SELECT ? ioapic->selected : 0;
    }
    if (ioapic->selected <= REG_ARBITRATION) {
        return ioapic->selected == REG_VERSION ? VERSION : ioapic->id;
    }
    return word < 2 * IOAPIC_PINS ? ioapic->entries[word / 2][word % 2] : 0;
}

static void write_window(struct ioapic *ioapic, uint32_t value)
{
    uint32_t word = ioapic->selected - REG_ENTRIES;
    if (ioapic->selected == REG_ID) {
        ioapic->id = value & ID_WRITABLE;
    } else if (word < 2 * IOAPIC_PINS && word % 2 == HIGH) {
        ioapic->entries[word / 2][HIGH] = value >> ID_SHIFT << ID_SHIFT;
    } else if (word < 2 * IOAPIC_PINS) {
        uint32_t *entry = &ioapic->entries[word / 2][LOW];
        uint32_t remote_irr = (value & LVT_LEVEL) ? *entry & LVT_REMOTE_IRR : 0;
        *entry = (value & (COMMAND | LVT_POLARITY | LVT_MASK)) | remote_irr;
        sample(ioapic, word / 2, false);
    }
}

void ioapic_write(struct ioapic *ioapic, uint32_t offset, uint32_t value)
{
    if (offset == SELECT) {
        ioapic->selected = value & UINT8_MAX;
    } else if (offset == WINDOW) {
        write_window(ioapic, value);
    } else if (offset == EOI) {
        ioapic_end_interrupt(ioapic, value & VECTOR);
    }
}
