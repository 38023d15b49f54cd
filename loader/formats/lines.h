/* A guest's source lines, from its DWARF. */
#ifndef LOADER_FORMATS_LINES_H
#define LOADER_FORMATS_LINES_H

#include "loader/formats/image.h"
#include "pmusim/object.h"

/* `address` is the one that the code was linked at. */
bool lines_at(struct image *image, uint64_t address, const char **path, uint32_t *line);

/* As pmusim_object_frames_at. */
size_t lines_frames_at(struct image *image, uint64_t address, struct pmusim_source_frame *frames,
                       size_t most);

/* As lines_at, but a line of an inlined helper gives way to the line that called it. */
bool lines_site_at(struct image *image, uint64_t address, const char **path, uint32_t *line);

/* Frees what was read, and so ends the life of the paths. */
void lines_close(struct image *image);

#endif
