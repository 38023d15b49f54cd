#include "sim/devices/acpi.h"

#include "sim/devices/ioapic.h"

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
enum { RSDT = 0x40, FACS = 0x80, DSDT = 0xc0, FADT = 0x100, MADT = 0x200 };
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

static uint8_t *add_entry(uint8_t *entry, uint8_t type, uint8_t size, const uint8_t *rest)
{
    entry[0] = type;
    entry[1] = size;
    return mempcpy(entry + 2, rest, size - 2U);
}

static void write_madt(uint8_t *madt, uint32_t cpu_count)
{
    enum { LOCAL_APIC = 0, IO_APIC = 1, OVERRIDE = 2, LOCAL_NMI = 4 };
    enum { HAS_8259S = 1, ENABLED = 1, ALL_CPUS = 0xff, LINT1 = 1 };
    put(madt, 36, 4, LAPIC_BASE);
    put(madt, 40, 4, HAS_8259S);
    uint8_t *next = madt + 44;
    for (uint32_t cpu = 0; cpu < cpu_count; cpu++) {
        next = add_entry(next, LOCAL_APIC, 8, (uint8_t[6]){(uint8_t)cpu, (uint8_t)cpu, ENABLED});
    }
    uint8_t ioapic[10] = {0};
    put(ioapic, 2, 4, IOAPIC_BASE);
    next = add_entry(next, IO_APIC, 12, ioapic);
    next = add_entry(next, OVERRIDE, 10, (uint8_t[8]){0, 0, ACPI_PIT_PIN});
    next = add_entry(next, LOCAL_NMI, 6, (uint8_t[4]){ALL_CPUS, 0, 0, LINT1});
    finish_table(madt, "APIC", 1, (size_t)(next - madt));
}

void acpi_write_tables(uint8_t *bytes, uint32_t address, uint32_t cpu_count)
{
    /* Name (_S5, Package (2) {0, 0}) */
    static const uint8_t power_off[] = {0x08, '_', 'S', '5', '_', 0x12, 4, 2, 0, 0};
    memcpy(bytes + DSDT + HEADER_BYTES, power_off, sizeof power_off);
    finish_table(bytes + DSDT, "DSDT", 2, HEADER_BYTES + sizeof power_off);

    put_text(bytes + FACS, 0, "FACS");
    put(bytes + FACS, 4, 4, FACS_BYTES);
    write_fadt(bytes + FADT, address);

    put(bytes + RSDT, HEADER_BYTES, 4, address + FADT);
    if (cpu_count > 1) {
        write_madt(bytes + MADT, cpu_count);
        put(bytes + RSDT, HEADER_BYTES + 4, 4, address + MADT);
    }
    finish_table(bytes + RSDT, "RSDT", 1, HEADER_BYTES + (cpu_count > 1 ? 8 : 4));

    put_text(bytes, 0, "RSD PTR ");
    put_text(bytes, 9, "PMUSIM");
    put(bytes, 16, 4, address + RSDT);
    put_checksum(bytes, 8, ROOT_BYTES);
}
