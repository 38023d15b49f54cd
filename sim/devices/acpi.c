#include "sim/devices/acpi.h"

#include <string.h>

enum { ENABLE_LOW = 2, ENABLE_HIGH, CONTROL_LOW, CONTROL_HIGH };
enum { SCI_ENABLED = 0x01, SLEEP_BITS = 0x3c, SLEEP_NOW_IN_S5 = 0x20 };

uint8_t acpi_read(const struct acpi *acpi, uint32_t offset)
{
    if (offset == ENABLE_LOW || offset == ENABLE_HIGH) {
        return acpi->enables[offset - ENABLE_LOW];
    }
    return offset == CONTROL_LOW ? SCI_ENABLED : 0;
}

bool acpi_write(struct acpi *acpi, uint32_t offset, uint8_t value)
{
    if (offset == ENABLE_LOW || offset == ENABLE_HIGH) {
        acpi->enables[offset - ENABLE_LOW] = value;
    }
    return offset == CONTROL_HIGH && (value & SLEEP_BITS) == SLEEP_NOW_IN_S5;
}

/* Where each table is, from the root pointer. */
enum { RSDT = 0x40, FACS = 0x80, DSDT = 0xc0, FADT = 0x100 };
enum { ROOT_BYTES = 20, HEADER_BYTES = 36, FACS_BYTES = 64, FADT_BYTES = 244 };

static void put(uint8_t *bytes, size_t offset, size_t size, uint64_t value)
{
    memcpy(bytes + offset, &value, size);
}

static void put_text(uint8_t *bytes, size_t offset, const char *text)
{
    for (size_t i = 0; text[i] != '\0'; i++) {
        bytes[offset + i] = (uint8_t)text[i];
    }
}

static void put_checksum(uint8_t *bytes, size_t offset, size_t size)
{
    uint8_t sum = 0;
    for (size_t i = 0; i < size; i++) {
        sum = (uint8_t)(sum - bytes[i]);
    }
    bytes[offset] = sum;
}

static void finish_table(uint8_t *table, const char *signature, uint8_t revision, size_t size)
{
    put_text(table, 0, signature);
    put(table, 4, 4, size);
    table[8] = revision;
    put_text(table, 10, "PMUSIMPMUSIM  ");
    put_checksum(table, 9, size);
}

static void write_fadt(uint8_t *fadt, uint32_t address)
{
    enum { SCI_IRQ = 9, NO_C2_OR_C3 = 0x0fff0fff, IO_SPACE_8_BITS = 0x0801 };
    enum { HAS_LEGACY_DEVICES = 1, HAS_NO_VGA = 4 }; /* and no 8042 */
    enum {
        HAS_WBINVD = 1,
        NO_POWER_BUTTON = 0x10,
        NO_SLEEP_BUTTON = 0x20,
        NO_RTC_WAKE = 0x40,
        HAS_RESET = 0x400
    };
    put(fadt, 36, 4, address + FACS);
    put(fadt, 40, 4, address + DSDT);
    put(fadt, 46, 2, SCI_IRQ);
    put(fadt, 56, 4, ACPI_PM_PORT);
    put(fadt, 64, 4, ACPI_PM_PORT + CONTROL_LOW);
    put(fadt, 88, 1, CONTROL_LOW);
    put(fadt, 89, 1, ACPI_PM_PORTS - CONTROL_LOW);
    put(fadt, 96, 4, NO_C2_OR_C3);
    put(fadt, 109, 2, HAS_LEGACY_DEVICES | HAS_NO_VGA);
    put(fadt, 112, 4, HAS_WBINVD | NO_POWER_BUTTON | NO_SLEEP_BUTTON | NO_RTC_WAKE | HAS_RESET);
    put(fadt, 116, 2, IO_SPACE_8_BITS);
    put(fadt, 120, 8, ACPI_RESET_PORT);
    put(fadt, 128, 1, ACPI_RESET_BIT);
    finish_table(fadt, "FACP", 3, FADT_BYTES);
}

void acpi_write_tables(uint8_t *bytes, uint32_t address)
{
    /* Name (_S5, Package (2) {0, 0}) */
    static const uint8_t power_off[] = {0x08, '_', 'S', '5', '_', 0x12, 4, 2, 0, 0};
    memcpy(bytes + DSDT + HEADER_BYTES, power_off, sizeof power_off);
    finish_table(bytes + DSDT, "DSDT", 2, HEADER_BYTES + sizeof power_off);

    put_text(bytes + FACS, 0, "FACS");
    put(bytes + FACS, 4, 4, FACS_BYTES);
    write_fadt(bytes + FADT, address);

    put(bytes + RSDT, HEADER_BYTES, 4, address + FADT);
    finish_table(bytes + RSDT, "RSDT", 1, HEADER_BYTES + 4);

    put_text(bytes, 0, "RSD PTR ");
    put_text(bytes, 9, "PMUSIM");
    put(bytes, 16, 4, address + RSDT);
    put_checksum(bytes, 8, ROOT_BYTES);
}
