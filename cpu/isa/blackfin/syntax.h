/* The placeholders in a form's syntax, which give both the decoder and the disassembler their
 * operands. One is {KIND POSITION[:WIDTH][*SCALE][/CHOICE...]}, and names a field of the word:
 *
 *     R P I M   a register of that group        u s   an unsigned or a signed constant
 *     A         any register, by its number     n     a constant that is stored negated
 *     =         the register numbered POSITION  m     a constant whose sign bit is an implied 1
 *     H         L or H                          t f   an address: signed or forward from the PC
 *     ?         the choice that the field selects
 *     G         a register whose group is apart from it, in WIDTH bits at position SCALE
 *     *         a multiplier instruction, whose text is too varied for this notation */
#ifndef CPU_ISA_BLACKFIN_SYNTAX_H
#define CPU_ISA_BLACKFIN_SYNTAX_H

#include <stdint.h>

enum placeholder_type {
    PLACEHOLDER_REGISTER,
    PLACEHOLDER_CONSTANT,
    PLACEHOLDER_ADDRESS,
    PLACEHOLDER_TEXT,
    PLACEHOLDER_MULTIPLY,
};

struct placeholder {
    enum placeholder_type type;
    uint32_t value; /* for text, its length */
    const char *text;
    const char *end; /* just after the closing brace */
};

/* Evaluates the placeholder whose opening brace is at `start`, for an instruction at `pc`. */
struct placeholder blackfin_placeholder(const char *start, uint32_t word, uint32_t pc);

#endif
