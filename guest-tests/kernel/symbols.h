/* The guest's own functions by address. It must be built with SYMBOLS. */
#ifndef KERNEL_SYMBOLS_H
#define KERNEL_SYMBOLS_H

#include "runtime/print.h"

#include <stdint.h>

struct symbol {
    uint32_t address;
    uint32_t size;
    const char *name;
};

/* NULL outside any function. */
const struct symbol *symbol_at(uintptr_t address);

/* As Linux does: "name+0x1c/0x40", or the address. */
void symbol_print(struct writer *out, uintptr_t address);

#endif
