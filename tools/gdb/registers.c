#include "tools/gdb/registers.h"

#include <stdlib.h>
#include <string.h>

/* A 32-bit x86's eax is the machine's rax. */
static size_t find_register(struct pmusim *machine, const char *name)
{
    struct pmusim_register found;
    for (size_t i = 0; pmusim_read_register(machine, i, &found); i++) {
        if (strcmp(found.name, name) == 0 ||
            (name[0] == 'e' && found.name[0] == 'r' && strcmp(found.name + 1, name + 1) == 0)) {
            return i;
        }
    }
    return SIZE_MAX;
}

static void add_row(struct gdb_registers *registers, struct pmusim *machine,
                    const struct pmusim_gdb_row *row, FILE *xml)
{
    const char *rest = row->names;
    for (uint32_t i = 0; row->count != 0 ? i < row->count : *rest != '\0'; i++) {
        char name[16];
        if (row->count != 0) {
            snprintf(name, sizeof name, "%s%u", row->names, row->first + i);
        } else {
            rest += snprintf(name, sizeof name, "%.*s", (int)strcspn(rest, " "), rest);
            rest += *rest == ' ';
        }
        fprintf(xml, "<reg name='%s' bitsize='%u' type='%s'/>", name, row->bits, row->type);
        registers->each[registers->count++] =
            (struct gdb_register){find_register(machine, name), row->bits / 8};
    }
}

/* GDB shows YMM registers if it is told of their upper halves, which older chips lack. */
static bool is_absent(struct pmusim *machine, const struct pmusim_gdb_row *feature)
{
    return strstr(feature->names, "i386.avx") != NULL &&
           find_register(machine, "ymm0h") == SIZE_MAX;
}

static void describe(struct gdb_registers *registers, struct pmusim *machine,
                     const struct pmusim_gdb_layout *layout, FILE *xml)
{
    registers->watches_before_access = layout->watches_before_access;
    fprintf(xml, "<?xml version='1.0'?><target><architecture>%s</architecture><osabi>none</osabi>",
            layout->architecture);
    for (const struct pmusim_gdb_row *row = layout->rows; row->names != NULL; row++) {
        if (row->bits != 0) {
            add_row(registers, machine, row, xml);
        } else if (is_absent(machine, row)) {
            row++;
        } else { /* a type is known only inside the feature that defines it */
            fprintf(xml, "%s<feature name='%s'>%s", row == layout->rows ? "" : "</feature>",
                    row->names, layout->types);
        }
    }
    fputs("</feature></target>", xml);
}

/* On Blackfin and AVR32, the machine's order is GDB's, which ends with the PC. */
static void take_fixed_layout(struct gdb_registers *registers, struct pmusim *machine)
{
    for (size_t last = find_register(machine, "pc"); registers->count <= last; registers->count++) {
        registers->each[registers->count] =
            (struct gdb_register){registers->count, sizeof(uint32_t)};
    }
}

bool gdb_registers_init(struct gdb_registers *registers, struct pmusim *machine)
{
    *registers = (struct gdb_registers){0};
    FILE *xml = open_memstream(&registers->description, &registers->description_size);
    if (xml == NULL) {
        return false;
    }
    const struct pmusim_gdb_layout *layout = pmusim_gdb_layout(machine);
    if (layout != NULL) {
        describe(registers, machine, layout, xml);
    } else {
        take_fixed_layout(registers, machine);
    }
    return fclose(xml) == 0;
}

void gdb_registers_free(struct gdb_registers *registers)
{
    free(registers->description);
}

static void copy_in_order(const struct pmusim *machine, uint8_t *to, const uint8_t *from,
                          uint32_t size)
{
    for (uint32_t i = 0; i < size; i++) {
        to[i] = from[pmusim_is_big_endian(machine) ? size - 1 - i : i];
    }
}

void gdb_register_read(const struct gdb_register *which, struct pmusim *machine, uint8_t *bytes)
{
    struct pmusim_register found = {0};
    pmusim_read_register(machine, which->index, &found);
    copy_in_order(machine, bytes, (const uint8_t *)found.value, which->size);
}

bool gdb_register_write(const struct gdb_register *which, struct pmusim *machine,
                        const uint8_t *bytes)
{
    uint64_t value[2] = {0};
    copy_in_order(machine, (uint8_t *)value, bytes, which->size);
    return which->index == SIZE_MAX || pmusim_write_register(machine, which->index, value);
}
