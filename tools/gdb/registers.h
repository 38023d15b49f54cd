/* A machine's registers, by the names, sizes and numbers that GDB knows them by. */
#ifndef TOOLS_GDB_REGISTERS_H
#define TOOLS_GDB_REGISTERS_H

#include "pmusim/debug.h"

enum { MAX_GDB_REGISTERS = 128, MAX_REGISTER_BYTES = 16 };

struct gdb_registers {
    size_t count;
    struct gdb_register {
        size_t index; /* the machine's; SIZE_MAX for one that it lacks, which reads as 0 */
        uint32_t size;
    } each[MAX_GDB_REGISTERS];
    char *description; /* XML; empty where GDB has a fixed layout */
    size_t description_size;

    /* GDB expects to be stopped before a watched access, and steps over it by itself. */
    bool watches_before_access;
};

bool gdb_registers_init(struct gdb_registers *registers, struct pmusim *machine);
void gdb_registers_free(struct gdb_registers *registers);

/* In the guest's byte order. */
void gdb_register_read(const struct gdb_register *which, struct pmusim *machine, uint8_t *bytes);
bool gdb_register_write(const struct gdb_register *which, struct pmusim *machine,
                        const uint8_t *bytes);

#endif
