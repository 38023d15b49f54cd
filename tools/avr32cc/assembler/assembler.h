/* The assembler and the linker, which are one: it reads the assembly of a whole program, and only
 * then chooses addresses and encodings. So there are no relocations. */
#ifndef AVR32CC_ASSEMBLER_ASSEMBLER_H
#define AVR32CC_ASSEMBLER_ASSEMBLER_H

#include "tools/avr32cc/support/support.h"

struct program;

struct program *program_create(void);

/* Reads and checks one file. The member of an archive is linked only if it defines a name that the
 * program lacks. */
void program_read(struct program *program, const char *name, struct text assembly, bool is_member);

/* `script` is in a subset of ld's language. If its data is NULL, the default script applies. */
void program_link(struct program *program, const char *script_name, struct text script);

void program_write(const struct program *program, const char *path, bool strip);

#endif
