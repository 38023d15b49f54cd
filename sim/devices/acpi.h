/* As much of ACPI as an operating system needs to turn the machine off and to reset it: the PM1
 * registers, at QEMU's ports, and the tables that tell of them. No event ever happens. */
#ifndef SIM_DEVICES_ACPI_H
#define SIM_DEVICES_ACPI_H

#include <stdbool.h>
#include <stdint.h>

enum { ACPI_PM_PORT = 0x600, ACPI_PM_PORTS = 6, ACPI_RESET_PORT = 0xcf9, ACPI_RESET_BIT = 4 };

enum { ACPI_PIT_PIN = 2 }; /* of the I/O APIC; every other IRQ has the pin of its own number */

struct acpi {
    uint8_t enables[2];
};

uint8_t acpi_read(const struct acpi *acpi, uint32_t offset);

/* Returns whether the power goes off. */
bool acpi_write(struct acpi *acpi, uint32_t offset, uint8_t value);

/* Into 2 KiB of zeros at the physical address `address`, with the root pointer first. With several
 * CPUs there is also a MADT, which lists them and the I/O APIC. */
void acpi_write_tables(uint8_t *bytes, uint32_t address, uint32_t cpu_count);

#endif
