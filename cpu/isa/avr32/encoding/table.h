/* What the parts of the instruction set's library share. */
#ifndef CPU_ISA_AVR32_ENCODING_TABLE_H
#define CPU_ISA_AVR32_ENCODING_TABLE_H

#include "cpu/isa/avr32/encoding/isa.h"

/* Other ways to write rows of the table. Only the assembler knows them. */
extern const struct avr32_form avr32_aliases[];
extern const size_t avr32_alias_count;

/* How the values of a kind are written, up to a NULL; or NULL if they are not names. */
const char *const *avr32_names(enum avr32_kind kind);

#endif
