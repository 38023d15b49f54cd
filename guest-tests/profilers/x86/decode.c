#include "profilers/x86/decode.h"

/* Each opcode has a letter in each of two maps. Its operands:
 *
 *   .  none       b  8-bit immediate    h  16-bit immediate    z  immediate of operand size
 *   m  ModRM      B  ModRM and b        Z  ModRM and z         a  an address
 *   p  a prefix   e  h and b            ?  unknown
 *
 * What it writes:
 *
 *   .  nothing    r  ModRM's register   m  ModRM's other operand    o  the opcode's register
 *   *  memory, and any register but ESP and EBP                     x  all of r, m and *
 *   X  o and * */

/* clang-format off */
static const char operand_map[2][257] = {
  /* 0123456789ABCDEF      0123456789ABCDEF */
    "mmmmbz..mmmmbz.?"    "mmmmbz..mmmmbz.."  /* 00 */
    "mmmmbzp.mmmmbzp."    "mmmmbzp.mmmmbzp."  /* 20 */
    "................"    "................"  /* 40 */
    "..mmppp?zZbB...."    "bbbbbbbbbbbbbbbb"  /* 60 */
    "BZBBmmmmmmmmmmmm"    "..........?....."  /* 80 */
    "aaaa....bz......"    "bbbbbbbbzzzzzzzz"  /* A0 */
    "BBh.mmBZe.??.b.."    "mmmmbb..mmmmmmmm"  /* C0 */
    "bbbbbbbbzz?b...."    "p?pp..mm......mm", /* E0 */

    "mmmm??.?..???m??"    "mmmmmmmmmmmmmmmm"  /* 0F 00 */
    "mmmm????mmmmmmmm"    "....????????????"  /* 0F 20 */
    "mmmmmmmmmmmmmmmm"    "mmmmmmmmmmmmmmmm"  /* 0F 40 */
    "mmmmmmmmmmmmmmmm"    "BBBBmmm.????mmmm"  /* 0F 60 */
    "zzzzzzzzzzzzzzzz"    "mmmmmmmmmmmmmmmm"  /* 0F 80 */
    "...mBm??..?mBmmm"    "mmmmmmmmm?Bmmmmm"  /* 0F A0 */
    "mmBmBBBm........"    "mmmmmmmmmmmmmmmm"  /* 0F C0 */
    "mmmmmmmmmmmmmmmm"    "mmmmmmmmmmmmmmm?", /* 0F E0 */
};

static const char write_map[2][257] = {
    "*m*r**..*m*r**.."    "*m*r**..*m*r**.."  /* 00 */
    "*m*r**.**m*r**.*"    "*m*r**.*.......*"  /* 20 */
    "oooooooooooooooo"    "........oooooooo"  /* 40 */
    ".*.m.....r.r****"    "................"  /* 60 */
    "*m*m..*x*m*rmr.m"    ".XXXXXXX**.....*"  /* 80 */
    "********..******"    "********oooooooo"  /* A0 */
    "*m..rr*m....***."    "*m*m************"  /* C0 */
    "***.**......**.."    "......*x......*m", /* E0 */

    "mmrr............"    "********........"  /* 0F 00 */
    "mm......****rr.."    "****............"  /* 0F 20 */
    "rrrrrrrrrrrrrrrr"    "r***************"  /* 0F 40 */
    "****************"    "**************m*"  /* 0F 60 */
    "................"    "****************"  /* 0F 80 */
    "..*.mm.....mmm*r"    "*xrmrrrrr.mmrrrr"  /* 0F A0 */
    "*x***r**oooooooo"    "*******r********"  /* 0F C0 */
    "****************"    "****************", /* 0F E0 */
};
/* clang-format on */

enum {
    OPERAND_SIZE_PREFIX = 0x66,
    TWO_BYTE_ESCAPE = 0x0F,
    MOVSXD = 0x63,
    SCRATCH_REGISTERS = (REGISTER_BIT(NO_REGISTER) - 1) & ~(REGISTER_BIT(ESP) | REGISTER_BIT(EBP)),
    IS_64_BIT = sizeof(uintptr_t) == 8,

    REX = 0x40,
    REX_W = 8,
    REX_R = 4,
    REX_X = 2,
    REX_B = 1,
};

struct reader {
    const uint8_t *code;
    uint32_t size;
    uint32_t position; /* past `size` if the code was too short */
    uint32_t rex;
    bool relative; /* the memory operand is relative to the PC */
};

/* Reads a little-endian number, and extends its sign. */
static uintptr_t take(struct reader *reader, uint32_t bytes)
{
    uintptr_t value = 0;
    for (uint32_t i = 0; i < bytes; i++, reader->position++) {
        uintptr_t byte = reader->position < reader->size ? reader->code[reader->position] : 0;
        value |= byte << 8 * i;
    }
    uintptr_t sign = bytes == 0 ? 0 : (uintptr_t)1 << (8 * bytes - 1);
    return (value ^ sign) - sign;
}

static uint8_t take_byte(struct reader *reader)
{
    return (uint8_t)take(reader, 1);
}

static uint32_t register_number(const struct reader *reader, uint32_t field, uint32_t rex_bit)
{
    return (field & 7) | ((reader->rex & rex_bit) != 0 ? 8 : 0);
}

static void decode_modrm(struct reader *reader, struct instruction *instruction)
{
    static const uint8_t displacement_sizes[] = {0, 1, 4, 0};
    uint32_t modrm = take_byte(reader);
    uint32_t mode = modrm >> 6;
    instruction->reg = register_number(reader, modrm >> 3, REX_R);
    instruction->base = register_number(reader, modrm, REX_B);
    instruction->in_memory = mode != 3;
    if (instruction->in_memory && (modrm & 7) == ESP) {
        uint32_t sib = take_byte(reader);
        instruction->scale = sib >> 6;
        uint32_t index = register_number(reader, sib >> 3, REX_X);
        instruction->index = index == ESP ? NO_REGISTER : index;
        instruction->base = register_number(reader, sib, REX_B);
    }
    if (mode == 0 && (instruction->base & 7) == EBP) {
        reader->relative = IS_64_BIT && (modrm & 7) == EBP;
        instruction->base = NO_REGISTER;
        mode = 2;
    }
    instruction->displacement = take(reader, displacement_sizes[mode]);
}

static uint32_t immediate_size(char operands, const struct instruction *instruction)
{
    uint32_t full = instruction->operand_size == 2 ? 2 : 4;
    if (instruction->opcode >> 3 == 0xB8 >> 3) { /* the one immediate that can have 64 bits */
        return instruction->operand_size;
    }
    /* Of group 3, only test has an immediate. */
    if ((instruction->opcode | 1) == 0xF7 && instruction->reg < 2) {
        return instruction->opcode == 0xF6 ? 1 : full;
    }
    switch (operands) {
    case 'b':
    case 'B':
        return 1;
    case 'h':
        return 2;
    case 'e':
        return 3;
    case 'a':
        return sizeof(uintptr_t);
    case 'z':
    case 'Z':
        return full;
    default:
        return 0;
    }
}

static bool only_reads_operand(const struct instruction *instruction)
{
    switch (instruction->opcode) {
    case 0x80:
    case 0x81:
    case 0x83:
        return instruction->reg == 7; /* cmp */
    case 0xF6:
    case 0xF7:
        return instruction->reg < 2; /* test */
    case 0xFF:
        return instruction->reg >= 2; /* call, jmp, push */
    default:
        return false;
    }
}

static void note_writes(char writes, struct instruction *instruction)
{
    if (only_reads_operand(instruction)) {
        return;
    }
    if (writes == '*' || writes == 'x' || writes == 'X') {
        instruction->written = SCRATCH_REGISTERS;
        instruction->stores = true;
    }
    if (writes == 'o' || writes == 'X') {
        instruction->written |= REGISTER_BIT(instruction->opcode_register);
    }
    /* In group 3, the register field is part of the opcode. */
    if (writes == 'r' || (writes == 'x' && instruction->opcode != 0xF7)) {
        instruction->written |= REGISTER_BIT(instruction->reg);
    }
    if (writes == 'm' || writes == 'x') {
        instruction->written |= instruction->in_memory ? 0 : REGISTER_BIT(instruction->base);
        instruction->stores |= instruction->in_memory;
    }
}

bool x86_decode(const uint8_t *code, uint32_t size, struct instruction *instruction)
{
    struct reader reader = {.code = code, .size = size};
    *instruction =
        (struct instruction){.operand_size = 4, .base = NO_REGISTER, .index = NO_REGISTER};

    uint8_t byte = take_byte(&reader);
    for (; operand_map[0][byte] == 'p'; byte = take_byte(&reader)) {
        instruction->operand_size = byte == OPERAND_SIZE_PREFIX ? 2 : instruction->operand_size;
    }
    if (IS_64_BIT && (byte & 0xF0) == REX) {
        reader.rex = byte;
        instruction->operand_size = (byte & REX_W) != 0 ? 8 : instruction->operand_size;
        byte = take_byte(&reader);
    }
    bool escaped = byte == TWO_BYTE_ESCAPE;
    byte = escaped ? take_byte(&reader) : byte;
    instruction->opcode = escaped ? TWO_BYTE_ESCAPE << 8 | byte : byte;
    instruction->opcode_register = register_number(&reader, byte, REX_B);

    char operands = operand_map[escaped][byte];
    if (operands == 'm' || operands == 'B' || operands == 'Z') {
        decode_modrm(&reader, instruction);
    }
    instruction->immediate = take(&reader, immediate_size(operands, instruction));
    instruction->length = reader.position;
    instruction->displacement += reader.relative ? (uintptr_t)code + reader.position : 0;
    note_writes((char)(IS_64_BIT && instruction->opcode == MOVSXD ? 'r' : write_map[escaped][byte]),
                instruction);
    return operands != '?' && reader.position <= size;
}
