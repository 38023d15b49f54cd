/* The symbols and source lines of an ELF file: the guest's own, or a program or library that runs
 * under the guest's operating system. Addresses are those that the file was linked at, and texts
 * last as long as the object. */
#ifndef PMUSIM_OBJECT_H
#define PMUSIM_OBJECT_H

#include "pmusim/pmusim.h"

#ifdef __cplusplus
extern "C" {
#endif

struct pmusim_object;

/* It lasts as long as the machine, and must not be closed. */
struct pmusim_object *pmusim_guest_object(struct pmusim *machine);

/* The descriptor stays the caller's. The name is for errors. */
struct pmusim_object *pmusim_object_open(struct pmusim_file file, struct pmusim_error *error);
void pmusim_object_close(struct pmusim_object *object); /* or NULL */

struct pmusim_object_info {
    char build_id[65];      /* in hexadecimal; empty if there is none */
    const char *debug_link; /* the name of its separate debug file; or NULL */
    uint32_t debug_link_crc;
    bool has_lines;
};

struct pmusim_object_info pmusim_object_info(struct pmusim_object *object);

/* Has symbols and lines looked up in a separate debug file first, which the object takes over. */
void pmusim_object_use_debug_file(struct pmusim_object *object, struct pmusim_object *debug_file);

/* What has to be added to an offset in the file to give its address, within a range of the file
 * that is mapped as code. */
uint64_t pmusim_object_offset_bias(struct pmusim_object *object, uint64_t offset, uint64_t size);

/* In a stripped program or library, a function that only the unwind table knows has the name "". */
bool pmusim_object_symbol_at(struct pmusim_object *object, uint64_t address,
                             struct pmusim_symbol *symbol);

struct pmusim_source_frame {
    const char *inlined; /* the function that the line is in; NULL if that is the symbol's own */
    const char *path;
    uint32_t line;
};

/* Gives an instruction's line, and then the line of each inlined call that led to it, out to the
 * symbol's own function. Returns their number, which is 0 if there is no line. Where there are more
 * than `most`, some before the last are left out. */
size_t pmusim_object_frames_at(struct pmusim_object *object, uint64_t address,
                               struct pmusim_source_frame *frames, size_t most);

#ifdef __cplusplus
}
#endif

#endif
