#include "kernel/symbols.h"

/* In order of address, and ended by a row with no name. */
extern const struct symbol symbol_table[];

const struct symbol *symbol_at(uintptr_t address)
{
    static uint32_t count;
    while (symbol_table[count].name != NULL) {
        count++;
    }
    uint32_t low = 0;
    for (uint32_t high = count; high - low > 1;) {
        uint32_t middle = (low + high) / 2;
        *(symbol_table[middle].address <= address ? &low : &high) = middle;
    }
    const struct symbol *symbol = &symbol_table[low];
    return address - symbol->address < symbol->size ? symbol : NULL;
}

void symbol_print(struct writer *out, uintptr_t address)
{
    const struct symbol *symbol = symbol_at(address);
    if (symbol != NULL) {
        writer_printf(out, "%s+0x%x/0x%x", symbol->name, (uint32_t)address - symbol->address,
                      symbol->size);
    } else {
        writer_printf(out, "0x%x", (uint32_t)address);
    }
}
