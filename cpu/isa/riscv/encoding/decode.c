/* Finds an instruction's row in the table, and takes its operands apart. */
#include "cpu/isa/riscv/encoding/encoding.h"

enum { MAJOR_OPCODE = 0x7f, HIGH_SHIFT_BIT = 1 << 25 };

uint32_t riscv_fixed_bits(const struct riscv_encoding *encoding)
{
    static const uint32_t masks[] = {
        [RISCV_FORMAT_NONE] = 0xffffffff,
        [RISCV_FORMAT_R] = 0xfe00707f,
        [RISCV_FORMAT_I] = 0x0000707f,
        [RISCV_FORMAT_S] = 0x0000707f,
        [RISCV_FORMAT_B] = 0x0000707f,
        [RISCV_FORMAT_U] = 0x0000007f,
        [RISCV_FORMAT_J] = 0x0000007f,
        [RISCV_FORMAT_SHIFT] = 0xfc00707f,
        [RISCV_FORMAT_UNARY] = 0xfff0707f,
        [RISCV_FORMAT_CSR] = 0x0000707f,
        [RISCV_FORMAT_SOURCES] = 0xfe007fff,
        [RISCV_FORMAT_ATOMIC] = 0xf800707f,
        [RISCV_FORMAT_RESERVE] = 0xf9f0707f,
        [RISCV_FORMAT_ROUNDED] = 0xfe00007f,
        [RISCV_FORMAT_ROUNDED_UNARY] = 0xfff0007f,
        [RISCV_FORMAT_FUSED] = 0x0600007f,
    };
    return masks[encoding->format];
}

static bool has_reserved_operand(const struct riscv_encoding *encoding, uint32_t word,
                                 bool is_64_bit)
{
    uint32_t rounding = word >> 12 & 7;
    if (encoding->format == RISCV_FORMAT_SHIFT) {
        return (word & HIGH_SHIFT_BIT) && (!is_64_bit || (encoding->flags & RISCV_WORD));
    }
    return encoding->format >= RISCV_FORMAT_ROUNDED && rounding >= RISCV_ROUNDING_MODES &&
           rounding != RISCV_DYNAMIC_ROUNDING;
}

static const struct riscv_encoding *find(uint32_t word, bool is_64_bit)
{
    static const struct riscv_encoding illegal = {.name = "illegal"};
    const struct riscv_encoding *row = riscv_encodings;
    const struct riscv_encoding *end = riscv_encodings + riscv_encoding_count;
    for (size_t count = riscv_encoding_count; count != 0; count /= 2) {
        if ((row[count / 2].match & MAJOR_OPCODE) < (word & MAJOR_OPCODE)) {
            row += count / 2 + 1;
            count--;
        }
    }
    for (; row < end && ((row->match ^ word) & MAJOR_OPCODE) == 0; row++) {
        if ((word & riscv_fixed_bits(row)) == row->match && riscv_has(row, is_64_bit)) {
            return has_reserved_operand(row, word, is_64_bit) ? &illegal : row;
        }
    }
    return &illegal;
}

static uint32_t immediate_of(uint32_t format, uint32_t word)
{
    uint32_t sign = -(word >> 31);
    switch (format) {
    case RISCV_FORMAT_I:
        return sign << 12 | word >> 20;
    case RISCV_FORMAT_S:
        return sign << 12 | (word >> 20 & 0xfe0) | (word >> 7 & 0x1f);
    case RISCV_FORMAT_B:
        return sign << 12 | (word << 4 & 0x800) | (word >> 20 & 0x7e0) | (word >> 7 & 0x1e);
    case RISCV_FORMAT_U:
        return word & 0xfffff000;
    case RISCV_FORMAT_J:
        return sign << 20 | (word & 0xff000) | (word >> 9 & 0x800) | (word >> 20 & 0x7fe);
    case RISCV_FORMAT_SHIFT:
        return word >> 20 & 0x3f;
    case RISCV_FORMAT_CSR:
        return word >> 20;
    default:
        return 0;
    }
}

struct riscv_instruction riscv_decode(const uint8_t *bytes, bool is_64_bit)
{
    uint32_t size = riscv_size_of(bytes[0]);
    uint16_t half = (uint16_t)(bytes[0] | bytes[1] << 8);
    uint32_t word = size == 2 ? riscv_expand(half, is_64_bit)
                              : half | (uint32_t)(bytes[2] | bytes[3] << 8) << 16;
    const struct riscv_encoding *encoding = find(word, is_64_bit);
    return (struct riscv_instruction){
        .encoding = encoding,
        .word = word,
        .immediate = (int32_t)immediate_of(encoding->format, word),
        .size = (uint8_t)size,
        .rd = word >> 7 & 31,
        .rs1 = word >> 15 & 31,
        .rs2 = word >> 20 & 31,
        .funct3 = word >> 12 & 7,
    };
}
