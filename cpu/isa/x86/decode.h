/* Splits an x86 instruction into its fields. */
#ifndef CPU_ISA_X86_DECODE_H
#define CPU_ISA_X86_DECODE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* An opcode is its last byte, plus one of these for the escape bytes before it. */
enum { MAP_0F = 0x100, MAP_0F38 = 0x200, MAP_0F3A = 0x300 };

enum { X86_NO_REGISTER = 16, X86_NEXT_IP };

enum { PREFIX_REPNE = 0xf2, PREFIX_REP = 0xf3 };

/* What leads to the opcode's map. After some prefixes, or with an unknown map, VEX is invalid. */
enum x86_escape { ESCAPE_LEGACY, ESCAPE_VEX, ESCAPE_EVEX, ESCAPE_INVALID };

/* What an opcode does with its ModRM operand when that is in memory. */
enum x86_operand_use {
    USE_NO_MODRM = '.',
    USE_NOTHING = 'n',
    USE_READ = 'r',
    USE_WRITE = 'w',
    USE_MODIFY = 'm',
    USE_BY_GROUP = 'g',      /* depends on the reg field or a prefix */
    USE_REGISTER_ONLY = 'c', /* the mod field is ignored */
    USE_UNDEFINED = 'x',     /* on every chip modelled; nothing after the opcode is decoded */
};

struct x86_decoded {
    uint16_t opcode;
    uint8_t size;
    enum x86_operand_use use;
    bool in_memory; /* it has a ModRM operand, and that is in memory */
    uint8_t group;  /* ModRM's reg field */
    uint8_t reg;    /* the same, with REX.R */
    uint8_t rm;     /* with REX.B, which is all that it has if there is no ModRM */
    uint8_t operand_size;
    uint8_t address_size;
    uint8_t segment; /* enum x86_segment_register; that of its memory operand */
    uint8_t repeat;  /* PREFIX_REP, PREFIX_REPNE or 0 */

    /* What selects among the instructions of one opcode. A VEX prefix has all of these. */
    uint8_t escape;   /* enum x86_escape */
    uint8_t selector; /* the last of the prefixes F2 and F3, else 66, else 0 */
    uint8_t vvvv;
    bool has_w;
    bool is_256_bits;

    /* The memory operand. */
    bool has_sib;
    uint8_t base;  /* a register, X86_NO_REGISTER or X86_NEXT_IP */
    uint8_t index; /* a register or X86_NO_REGISTER */
    uint8_t scale;
    int32_t displacement;

    bool has_size_prefix;
    bool has_rex;
    bool locked;
    uint8_t immediate_size;
    uint64_t immediate; /* zero-extended */
};

/* `code_size` is 2, 4 or 8. Returns false if the instruction needs more than `available` bytes. */
bool x86_decode(const uint8_t *bytes, size_t available, uint8_t code_size,
                struct x86_decoded *decoded);

#endif
