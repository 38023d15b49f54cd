#include "cpu/isa/x86/decode.h"

#include "cpu/isa/x86/architecture.h"

#include <string.h>

/* The opcode maps, laid out as in the manual. An entry is an enum x86_operand_use, and then the
 * immediate: b byte, w word, z word or dword, v any operand size, a address, p far pointer,
 * e the three bytes of enter, t as z or b but only for test. What a vector instruction does with
 * its operand is not here, but in vector/table.c. */
/* clang-format off */
static const char one_byte_map[16][49] = {
    /*       0  1  2  3  4  5  6  7  8  9  A  B  C  D  E  F */
    /* 0 */ "m  m  r  r  .b .z .  .  m  m  r  r  .b .z .  .  ",
    /* 1 */ "m  m  r  r  .b .z .  .  m  m  r  r  .b .z .  .  ",
    /* 2 */ "m  m  r  r  .b .z .  .  m  m  r  r  .b .z .  .  ",
    /* 3 */ "m  m  r  r  .b .z .  .  r  r  r  r  .b .z .  .  ",
    /* 4 */ ".  .  .  .  .  .  .  .  .  .  .  .  .  .  .  .  ",
    /* 5 */ ".  .  .  .  .  .  .  .  .  .  .  .  .  .  .  .  ",
    /* 6 */ ".  .  r  g  .  .  .  .  .z rz .b rb .  .  .  .  ",
    /* 7 */ ".b .b .b .b .b .b .b .b .b .b .b .b .b .b .b .b ",
    /* 8 */ "gb gz gb gb r  r  m  m  w  w  r  r  w  n  r  w  ",
    /* 9 */ ".  .  .  .  .  .  .  .  .  .  .p .  .  .  .  .  ",
    /* A */ ".a .a .a .a .  .  .  .  .b .z .  .  .  .  .  .  ",
    /* B */ ".b .b .b .b .b .b .b .b .v .v .v .v .v .v .v .v ",
    /* C */ "mb mb .w .  r  r  wb wz .e .  .w .  .  .b .  .  ",
    /* D */ "m  m  m  m  .b .b .  .  r  g  r  g  r  g  r  g  ",
    /* E */ ".b .b .b .b .b .b .b .b .z .z .p .b .  .  .  .  ",
    /* F */ ".  .  .  .  .  .  gt gt .  .  .  .  .  .  m  g  ",
};

static const char two_byte_map[16][49] = {
    /*       0  1  2  3  4  5  6  7  8  9  A  B  C  D  E  F */
    /* 0 */ "g  g  r  r  x  .  .  .  .  .  x  x  x  n  x  x  ",
    /* 1 */ "r  w  r  w  r  r  r  w  n  n  n  n  n  n  n  n  ",
    /* 2 */ "c  c  c  c  x  x  x  x  r  w  r  w  r  r  r  r  ",
    /* 3 */ ".  .  .  .  .  .  x  x  .  x  .  x  x  x  x  x  ",
    /* 4 */ "r  r  r  r  r  r  r  r  r  r  r  r  r  r  r  r  ",
    /* 5 */ "r  r  r  r  r  r  r  r  r  r  r  r  r  r  r  r  ",
    /* 6 */ "r  r  r  r  r  r  r  r  r  r  r  r  r  r  r  r  ",
    /* 7 */ "rb rb rb rb r  r  r  .  x  x  x  x  r  r  r  w  ",
    /* 8 */ ".z .z .z .z .z .z .z .z .z .z .z .z .z .z .z .z ",
    /* 9 */ "w  w  w  w  w  w  w  w  w  w  w  w  w  w  w  w  ",
    /* A */ ".  .  .  r  mb m  x  x  .  .  x  m  mb m  g  r  ",
    /* B */ "m  m  r  m  r  r  r  r  r  x  gb m  r  r  r  r  ",
    /* C */ "m  m  rb w  rb rb rb m  .  .  .  .  .  .  .  .  ",
    /* D */ "r  r  r  r  r  r  w  r  r  r  r  r  r  r  r  r  ",
    /* E */ "r  r  r  r  r  r  r  w  r  r  r  r  r  r  r  r  ",
    /* F */ "r  r  r  r  r  r  r  r  r  r  r  r  r  r  r  x  ",
};
/* clang-format on */

enum { REX_B = 1, REX_X = 2, REX_R = 4, REX_W = 8 };

struct reader {
    const uint8_t *bytes;
    size_t available;
    size_t used; /* goes past `available` if the instruction does */
};

static uint64_t take(struct reader *reader, size_t size)
{
    uint64_t value = 0;
    if (reader->used + size <= reader->available) {
        memcpy(&value, reader->bytes + reader->used, size);
    }
    reader->used += size;
    return value;
}

static bool apply_prefix(struct x86_decoded *decoded, uint8_t byte, uint8_t code_size)
{
    switch (byte) {
    case 0x26:
    case 0x2e:
    case 0x36:
    case 0x3e:
        decoded->segment = code_size == 8 ? decoded->segment : (byte >> 3) & 3;
        return true;
    case 0x64:
    case 0x65:
        decoded->segment = (uint8_t)(FS + (byte & 1));
        return true;
    case 0x66:
        decoded->has_size_prefix = true;
        decoded->selector = decoded->repeat != 0 ? decoded->selector : byte;
        decoded->operand_size = code_size == 2 ? 4 : 2;
        return true;
    case 0x67:
        decoded->address_size = code_size == 4 ? 2 : 4;
        return true;
    case 0xf0:
        decoded->locked = true;
        return true;
    case PREFIX_REPNE:
    case PREFIX_REP:
        decoded->repeat = decoded->repeat == PREFIX_REP ? PREFIX_REP : byte;
        decoded->selector = byte;
        return true;
    default:
        return false;
    }
}

/* Outside 64-bit code, these bytes are les, lds and bound unless a register would follow. */
static bool begins_vex(struct reader reader, uint8_t byte, uint8_t code_size)
{
    return (byte == 0xc4 || byte == 0xc5 || byte == 0x62) &&
           (code_size == 8 || take(&reader, 1) >= 0xc0);
}

/* Reads the rest of a VEX or EVEX prefix and the opcode, and returns the REX bits that it has. */
static uint8_t read_vex(struct reader *reader, uint8_t first, bool has_rex,
                        struct x86_decoded *decoded)
{
    static const uint8_t selectors[] = {0, 0x66, PREFIX_REP, PREFIX_REPNE};
    uint32_t high = (uint32_t)take(reader, 1);
    uint32_t low = first == 0xc5 ? high & 0x7f : (uint32_t)take(reader, 1);
    high = first == 0xc5 ? (high & 0x80) | 0x61 : high;
    take(reader, first == 0x62);
    uint32_t map = high & 31;
    bool has_map = map >= 1 && map <= 3;
    decoded->escape = has_rex || decoded->selector != 0 || decoded->locked ? ESCAPE_INVALID
                      : first == 0x62                                      ? ESCAPE_EVEX
                      : has_map                                            ? ESCAPE_VEX
                                                                           : ESCAPE_INVALID;
    decoded->opcode = (uint16_t)((has_map ? map << 8 : MAP_0F38) | take(reader, 1));
    decoded->selector = selectors[low & 3];
    decoded->is_256_bits = (low & 4) != 0;
    decoded->vvvv = ~low >> 3 & 15;
    return (uint8_t)((low >> 4 & REX_W) | (~high >> 5 & 7));
}

/* Reads the prefixes and the opcode, and returns the REX prefix in force. */
static uint8_t read_opcode(struct reader *reader, uint8_t code_size, struct x86_decoded *decoded)
{
    uint8_t rex = 0;
    uint8_t byte = (uint8_t)take(reader, 1);
    for (;; byte = (uint8_t)take(reader, 1)) {
        if (code_size == 8 && (byte & 0xf0) == 0x40) {
            rex = byte;
        } else if (apply_prefix(decoded, byte, code_size)) {
            rex = 0;
        } else {
            break;
        }
    }
    if (begins_vex(*reader, byte, code_size)) {
        return read_vex(reader, byte, rex != 0, decoded) & (code_size == 8 ? 15 : REX_W);
    }
    decoded->opcode = byte;
    if (byte == 0x0f) {
        byte = (uint8_t)take(reader, 1);
        decoded->opcode = MAP_0F | byte;
        if (byte == 0x38 || byte == 0x3a) {
            decoded->opcode = (uint16_t)((byte == 0x38 ? MAP_0F38 : MAP_0F3A) | take(reader, 1));
        }
    }
    return rex;
}

static const char *map_entry(uint16_t opcode)
{
    size_t row = (opcode >> 4) & 15;
    size_t column = (size_t)(opcode & 15) * 3;
    switch (opcode & ~0xff) {
    case MAP_0F:
        return &two_byte_map[row][column];
    case MAP_0F38:
        return "r ";
    case MAP_0F3A:
        return "rb";
    default:
        return &one_byte_map[row][column];
    }
}

static void read_address_of_16_bits(struct reader *reader, uint8_t mod, struct x86_decoded *decoded)
{
    static const uint8_t bases[] = {RBX, RBX, RBP, RBP, RSI, RDI, RBP, RBX};
    uint8_t form = decoded->rm % 8;
    bool has_base = mod != 0 || form != 6;
    uint64_t displacement = take(reader, has_base ? mod : 2);
    decoded->base = has_base ? bases[form] : X86_NO_REGISTER;
    decoded->index = form >= 4 ? X86_NO_REGISTER : (form & 1) ? RDI : RSI;
    decoded->displacement = mod == 1 ? (int8_t)displacement : (int16_t)displacement;
}

static void read_modrm(struct reader *reader, uint8_t rex, uint8_t code_size,
                       struct x86_decoded *decoded)
{
    uint8_t modrm = (uint8_t)take(reader, 1);
    uint8_t mod = modrm >> 6;
    uint8_t base = modrm & 7;
    decoded->group = (modrm >> 3) & 7;
    decoded->reg = (uint8_t)(decoded->group | ((rex & REX_R) ? 8 : 0));
    decoded->rm = (uint8_t)(base | ((rex & REX_B) ? 8 : 0));
    decoded->in_memory = mod != 3 && decoded->use != USE_REGISTER_ONLY;
    if (!decoded->in_memory) {
        return;
    }
    decoded->scale = 1;
    if (decoded->address_size == 2) {
        read_address_of_16_bits(reader, mod, decoded);
        return;
    }
    uint8_t in_place_of_base = code_size == 8 ? X86_NEXT_IP : X86_NO_REGISTER;
    decoded->index = X86_NO_REGISTER;
    decoded->has_sib = base == 4;
    if (decoded->has_sib) {
        uint8_t sib = (uint8_t)take(reader, 1);
        uint8_t index = (uint8_t)(((sib >> 3) & 7) | ((rex & REX_X) ? 8 : 0));
        decoded->index = index == RSP ? X86_NO_REGISTER : index;
        decoded->scale = (uint8_t)(1 << (sib >> 6));
        base = sib & 7;
        in_place_of_base = X86_NO_REGISTER;
    }
    bool has_base = mod != 0 || base != 5;
    decoded->base = has_base ? (uint8_t)(base | ((rex & REX_B) ? 8 : 0)) : in_place_of_base;
    uint64_t displacement = take(reader, mod == 2 || !has_base ? 4 : mod);
    decoded->displacement = (int32_t)(mod == 1 ? (displacement ^ 0x80) - 0x80 : displacement);
}

static uint8_t immediate_size(char kind, const struct x86_decoded *decoded)
{
    uint8_t word_or_dword = decoded->operand_size == 2 ? 2 : 4;
    switch (kind) {
    case 'b':
        return 1;
    case 'w':
        return 2;
    case 'e':
        return 3;
    case 'z':
        return word_or_dword;
    case 'v':
        return decoded->operand_size;
    case 'a':
        return decoded->address_size;
    case 'p':
        return (uint8_t)(word_or_dword + 2);
    case 't':
        return decoded->group > 1 ? 0 : (decoded->opcode & 1) ? word_or_dword : 1;
    default:
        return 0;
    }
}

bool x86_decode(const uint8_t *bytes, size_t available, uint8_t code_size,
                struct x86_decoded *decoded)
{
    struct reader reader = {bytes, available, 0};
    *decoded = (struct x86_decoded){
        .operand_size = code_size == 2 ? 2 : 4,
        .address_size = code_size,
        .segment = X86_SEGMENT_COUNT,
    };
    uint8_t rex = read_opcode(&reader, code_size, decoded);
    decoded->has_rex = rex != 0;
    decoded->rm = (rex & REX_B) ? 8 : 0;
    decoded->has_w = (rex & REX_W) != 0;
    if (decoded->has_w && code_size == 8) {
        decoded->operand_size = 8;
    }

    const char *entry = map_entry(decoded->opcode);
    decoded->use = (enum x86_operand_use)entry[0];
    if (decoded->use != USE_NO_MODRM && decoded->use != USE_UNDEFINED) {
        read_modrm(&reader, rex, code_size, decoded);
    }
    if (decoded->segment == X86_SEGMENT_COUNT) {
        decoded->segment =
            decoded->in_memory && (decoded->base == RSP || decoded->base == RBP) ? SS : DS;
    }
    decoded->immediate_size = immediate_size(entry[1], decoded);
    decoded->immediate = take(&reader, decoded->immediate_size);
    decoded->size = (uint8_t)reader.used;
    return reader.used <= available;
}
