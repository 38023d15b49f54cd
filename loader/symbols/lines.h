/* A guest's source lines, from its DWARF. */
#ifndef LOADER_SYMBOLS_LINES_H
#define LOADER_SYMBOLS_LINES_H

#include "loader/formats/image.h"

/* `address` is the one that the code was linked at. */
bool lines_at(struct image *image, uint64_t address, const char **path, uint32_t *line);

#endif
