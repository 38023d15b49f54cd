/* A guest's symbols and source lines, which are read on first use. */
#ifndef LOADER_SYMBOLS_SYMBOLS_H
#define LOADER_SYMBOLS_SYMBOLS_H

#include "loader/formats/image.h"
#include "pmusim/object.h"

/* A function or object wins over a label inside it. Any other label reaches to the next symbol or
 * the end of its section, and that is its size. Code that runs at its load address is found too. */
bool symbols_at(struct image *image, uint64_t address, struct pmusim_symbol *symbol);

/* A global symbol wins over a local one. */
bool symbols_named(struct image *image, const char *name, struct pmusim_symbol *symbol);

bool symbols_line_at(struct image *image, uint64_t address, const char **path, uint32_t *line);

/* As pmusim_object_frames_at. */
size_t symbols_frames_at(struct image *image, uint64_t address, struct pmusim_source_frame *frames,
                         size_t most);

/* As pmusim_describe_address and pmusim_describe_site. */
void symbols_describe(struct image *image, uint64_t address, char *text, size_t size);
void symbols_describe_site(struct image *image, uint64_t address, char *text, size_t size);

#endif
