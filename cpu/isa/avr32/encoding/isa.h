/* The AVR32 instruction set: one table, and the decoder, disassembler and assembler that share it.
 * It knows nothing of the core, so tools may use it too. */
#ifndef CPU_ISA_AVR32_ENCODING_ISA_H
#define CPU_ISA_AVR32_ENCODING_ISA_H

#include "cpu/isa/avr32/encoding/operations.h"
#include "pmusim/error.h"

#include <stddef.h>
#include <stdint.h>

enum { AVR32_SP = 13, AVR32_LR = 14, AVR32_PC = 15 };

/* One encoding. Each operand has a letter, which marks its bits in `pattern` (most significant
 * first, and capitals before small letters) and stands in braces in `syntax`:
 *
 *   d   destination         x, y  sources; without x, it is d     s  the register that is stored
 *   p   pointer             i     index register                  m  register list
 *   k   constant            n, w  shift or bit number, width      v  the value returned in r12
 *   c   condition           g, h  halfword of x, of y             b  byte of a register
 *
 * A kind may follow the letter, as in {k:s*4}, a signed field that counts words. */
struct avr32_form {
    enum avr32_operation operation;
    const char *pattern;
    const char *syntax;
};

enum { AVR32_FORM_COUNT = 328 };

extern const struct avr32_form avr32_forms[];

enum avr32_kind {
    AVR32_REGISTER,      /* the default */
    AVR32_CONDITION,     /* the default for c */
    AVR32_HALF,          /* the default for g and h: 0 is bottom, 1 is top */
    AVR32_BYTE,          /* the default for b: 0 is bottom, 3 is top */
    AVR32_PAIR,          /* pair: an even register */
    AVR32_UNSIGNED,      /* u */
    AVR32_SIGNED,        /* s */
    AVR32_DISTANCE,      /* pc: signed, from this instruction; written as the target */
    AVR32_POOL,          /* pool: unsigned, from this instruction's word; written as the target */
    AVR32_SIGNED_POOL,   /* spool */
    AVR32_LIST_16,       /* list16: as in all lists, the value has a bit for each register */
    AVR32_LIST_12_PC,    /* list12pc: any of r0-r11, and always pc */
    AVR32_LIST_8,        /* list8: r0-r3, r4-r7, r8-r9, r10, r11, r12, lr, pc */
    AVR32_LIST_5_PC,     /* list5pc: the first five of those, and always pc */
    AVR32_RESULT,        /* ret2: 0, 1 or -1 */
    AVR32_RESULT_SOURCE, /* retreg: a register, but sp, lr and pc stand for 0, -1 and 1 */
    AVR32_JAVA_STEP,     /* josp: -4 to 4, but not 0 */
    AVR32_COPROCESSOR_LIST,  /* crlist: from cr0-cr7 or from cr8-cr15 */
    AVR32_COPROCESSOR_PAIRS, /* crpairs */
};

struct avr32_operand {
    char letter;
    enum avr32_kind kind;
    uint32_t scale; /* a value is a multiple of this */
    uint32_t width; /* bits in the instruction */
};

enum { AVR32_MAX_OPERANDS = 7 };

/* Describes the operands in the order of the syntax, and returns their number. */
size_t avr32_operands(const struct avr32_form *form,
                      struct avr32_operand operands[AVR32_MAX_OPERANDS]);

/* The value that the low `width` bits of `field` stand for. Every field has one. */
int32_t avr32_operand_value(const struct avr32_operand *operand, uint32_t field);

/* 2 or 4 bytes. */
uint32_t avr32_form_size(const struct avr32_form *form);

/* How a form uses its pointer. */
enum avr32_addressing {
    AVR32_DISPLACED, /* p[k], or just p */
    AVR32_INDEXED,   /* p[i << n] */
    AVR32_POST_INCREMENT,
    AVR32_PRE_DECREMENT,
};

enum avr32_addressing avr32_form_addressing(const struct avr32_form *form);

struct avr32_instruction {
    const struct avr32_form *form;
    uint32_t letters;   /* a bit for each operand that it has, from bit 0 for a */
    int32_t values[26]; /* by letter; 0 for the others */
};

static inline bool avr32_has(const struct avr32_instruction *instruction, char letter)
{
    return (instruction->letters >> (letter - 'a')) & 1;
}

static inline int32_t avr32_get(const struct avr32_instruction *instruction, char letter)
{
    return instruction->values[letter - 'a'];
}

static inline void avr32_set(struct avr32_instruction *instruction, char letter, int32_t value)
{
    instruction->letters |= 1U << (letter - 'a');
    instruction->values[letter - 'a'] = value;
}

/* A `word` holds an instruction with its first halfword at the top. The lower half of a 2-byte
 * instruction's word is ignored, and is 0 in a result. */
static inline uint32_t avr32_size(uint32_t word)
{
    return word >> 29 == 7 ? 4 : 2;
}

/* Returns false for an illegal opcode. */
bool avr32_decode(uint32_t word, struct avr32_instruction *instruction);

/* Returns false if an operand does not fit the instruction's form. */
bool avr32_encode(const struct avr32_instruction *instruction, uint32_t *word);

enum { AVR32_TEXT_SIZE = 128 };

/* Writes the instruction as GNU as takes it, or "illegal". A target is written as an address, or
 * as ".+N" if `address` is NULL. */
void avr32_disassemble(uint32_t word, const uint32_t *address, char text[AVR32_TEXT_SIZE]);

/* Where an instruction is being assembled. */
struct avr32_place {
    uint32_t address;
    uint32_t least_size; /* 4 asks for a long form if there is one, so that relaxation ends */

    /* Gives the value of an expression, which has no blank at either end, or sets `error`. */
    bool (*evaluate)(void *context, const char *text, size_t length, int64_t *value,
                     struct pmusim_error *error);
    void *context;
};

struct avr32_code {
    uint32_t word;
    uint32_t size;
    enum avr32_operation operation;
    bool is_out_of_range; /* the cause of a failure, which another pass may cure; `size` is set */
};

/* Assembles one instruction, without label or comment, to the shortest form that fits.
 *
 * Beyond the table it takes `cp`, `ret`, the conditions `hs` and `lo`, r13 to r15, a left-out
 * "<< 0", `lddpc Rd, LABEL`, `mcall LABEL`, and `rjmp`, `pushm` and `popm` where only a long form
 * will do. */
bool avr32_assemble(const char *text, const struct avr32_place *place, struct avr32_code *code,
                    struct pmusim_error *error);

#endif
