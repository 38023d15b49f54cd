/* A guest's symbols and source lines, which are read on first use. */
#ifndef LOADER_SYMBOLS_H
#define LOADER_SYMBOLS_H

#include "loader/image.h"
#include "pmusim/pmusim.h"

bool symbols_at(struct image *image, uint64_t address, struct pmusim_symbol *symbol);
bool symbols_named(struct image *image, const char *name, struct pmusim_symbol *symbol);

/* As pmusim_describe_address. */
void symbols_describe(struct image *image, uint64_t address, char *text, size_t size);

#endif
