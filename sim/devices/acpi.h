/* As much of ACPI as an operating system needs to turn the machine off and to reset it: the PM1
 * registers, at QEMU's ports, and the tables that tell of them. No event ever happens. */
#ifndef SIM_DEVICES_ACPI_H
#define SIM_DEVICES_ACPI_H

#include <stdbool.h>
#include <stdint.h>

enum { ACPI_PM_PORT = 0x600, ACPI_PM_PORTS = 6, ACPI_RESET_PORT = 0xcf9, ACPI_RESET_BIT = 4 };

struct acpi {
    uint8_t enables[2];
};

uint8_t acpi_read(const struct acpi *acpi, uint32_t offset);

/* Returns whether the power goes off. */
bool acpi_write(struct acpi *acpi, uint32_t offset, uint8_t value);

/* Into 1 KiB of zeros at the physical address `address`, with the root pointer first. */
void acpi_write_tables(uint8_t *bytes, uint32_t address);

#endif
