#include "profilers/x86/decode.h"

/* Each opcode has a letter in each of two maps. Its operands:
 *
 *   .  none       b  8-bit immediate    h  16-bit immediate    z  immediate of operand size
 *   m  ModRM      B  ModRM and b        Z  ModRM and z         a  32-bit address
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
    SCRATCH_REGISTERS = 0xFF & ~(REGISTER_BIT(ESP) | REGISTER_BIT(EBP)),
};

struct reader {
    const uint8_t *code;
    uint32_t size;
    uint32_t position; /* past `size` if the code was too short */
};

/* Reads a little-endian number, and extends its sign. */
static uint32_t take(struct reader *reader, uint32_t bytes)
{
    uint32_t value = 0;
    for (uint32_t i = 0; i < bytes; i++, reader->position++) {
        uint32_t byte = reader->position < reader->size ? reader->code[reader->position] : 0;
        value |= byte << 8 * i;
    }
    uint32_t sign = bytes == 0 ? 0 : 1U << (8 * bytes - 1);
    return (value ^ sign) - sign;
}

static uint8_t take_byte(struct reader *reader)
{
    return (uint8_t)take(reader, 1);
}

static void decode_modrm(struct reader *reader, struct instruction *instruction)
{
    static const uint8_t displacement_sizes[] = {0, 1, 4, 0};
    uint32_t modrm = take_byte(reader);
    uint32_t mode = modrm >> 6;
    instruction->reg = modrm >> 3 & 7;
    instruction->base = modrm & 7;
    instruction->in_memory = mode != 3;
    if (instruction->in_memory && instruction->base == ESP) {
        uint32_t sib = take_byte(reader);
        instruction->scale = sib >> 6;
        instruction->index = (sib >> 3 & 7) == ESP ? NO_REGISTER : sib >> 3 & 7;
        instruction->base = sib & 7;
    }
    if (mode == 0 && instruction->base == EBP) {
        instruction->base = NO_REGISTER;
        mode = 2;
    }
    instruction->displacement = take(reader, displacement_sizes[mode]);
}

static uint32_t immediate_size(char operands, const struct instruction *instruction)
{
    uint32_t full = instruction->narrow ? 2 : 4;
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
        return 4;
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
        instruction->written |= REGISTER_BIT(instruction->opcode & 7);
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
    struct reader reader = {code, size, 0};
    *instruction = (struct instruction){.base = NO_REGISTER, .index = NO_REGISTER};

    uint8_t byte = take_byte(&reader);
    for (; operand_map[0][byte] == 'p'; byte = take_byte(&reader)) {
        instruction->narrow |= byte == OPERAND_SIZE_PREFIX;
    }
    bool escaped = byte == TWO_BYTE_ESCAPE;
    byte = escaped ? take_byte(&reader) : byte;
    instruction->opcode = escaped ? TWO_BYTE_ESCAPE << 8 | byte : byte;

    char operands = operand_map[escaped][byte];
    if (operands == 'm' || operands == 'B' || operands == 'Z') {
        decode_modrm(&reader, instruction);
    }
    instruction->immediate = take(&reader, immediate_size(operands, instruction));
    instruction->length = reader.position;
    note_writes(write_map[escaped][byte], instruction);
    return operands != '?' && reader.position <= size;
}
