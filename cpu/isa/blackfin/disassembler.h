/* Blackfin instructions as text, in the syntax of the GNU assembler. */
#ifndef CPU_ISA_BLACKFIN_DISASSEMBLER_H
#define CPU_ISA_BLACKFIN_DISASSEMBLER_H

#include <stdint.h>
#include <stdio.h>

/* `halves` holds the whole instruction or bundle; blackfin_length says how long that is. */
void blackfin_disassemble(const uint16_t *halves, uint32_t pc, FILE *out);

#endif
