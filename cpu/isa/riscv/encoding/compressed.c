/* The C extension: each compressed instruction stands for one of 32 bits. */
#include "cpu/isa/riscv/encoding/encoding.h"

/* The words that they stand for, without operands. */
enum {
    LW = 0x2003,
    LD = 0x3003,
    FLW = 0x2007,
    FLD = 0x3007,
    LOAD_TO_STORE = 0x20,
    ADDI = 0x13,
    ADDIW = 0x1b,
    SLLI = 0x1013,
    SRLI = 0x5013,
    SRAI = 0x40005013,
    ANDI = 0x7013,
    LUI = 0x37,
    ADD = 0x33,
    BEQ = 0x63,
    BNE = 0x1063,
    JALR = 0x67,
    JAL = 0x6f,
    EBREAK = 0x100073,
};

enum { RA = 1, SP = 2 };

uint32_t riscv_store_offset(uint32_t offset)
{
    return (offset & 0xfe0) << 20 | (offset & 0x1f) << 7;
}

uint32_t riscv_branch_offset(uint32_t offset)
{
    return (offset & 0x1000) << 19 | (offset & 0x7e0) << 20 | (offset & 0x1e) << 7 |
           (offset & 0x800) >> 4;
}

uint32_t riscv_jump_offset(uint32_t offset)
{
    return (offset & 0x100000) << 11 | (offset & 0x7fe) << 20 | (offset & 0x800) << 9 |
           (offset & 0xff000);
}

/* Bits `high` to `low` of the instruction, moved to begin at bit `place`. */
static uint32_t take(uint32_t half, uint32_t high, uint32_t low, uint32_t place)
{
    return (half >> low & ((2U << (high - low)) - 1)) << place;
}

/* Bit 12 is the sign of every immediate that has one. This extends it from bit `place` up. */
static uint32_t sign(uint32_t half, uint32_t place)
{
    return -(half >> 12 & 1) << place;
}

/* `last` is rs2 or an immediate. */
static uint32_t make(uint32_t word, uint32_t rd, uint32_t rs1, uint32_t last)
{
    return word | rd << 7 | rs1 << 15 | last << 20;
}

static uint32_t short_register(uint32_t half, uint32_t low)
{
    return 8 + take(half, low + 2, low, 0);
}

/* The load that bits 14:13 choose. A store has bit 15 set as well. */
static uint32_t load_of(uint32_t half, bool is_64_bit)
{
    const uint32_t loads[] = {0, FLD, LW, is_64_bit ? LD : FLW};
    return loads[take(half, 14, 13, 0)];
}

static uint32_t make_store(uint32_t load, uint32_t base, uint32_t source, uint32_t offset)
{
    return make(load + LOAD_TO_STORE, 0, base, source) | riscv_store_offset(offset);
}

static uint32_t expand_quadrant_0(uint32_t half, bool is_64_bit)
{
    uint32_t load = load_of(half, is_64_bit);
    uint32_t data = short_register(half, 2);
    uint32_t base = short_register(half, 7);
    if (load == 0) {
        uint32_t offset = take(half, 12, 11, 4) | take(half, 10, 7, 6) | take(half, 6, 6, 2) |
                          take(half, 5, 5, 3);
        return half >> 15 == 0 && offset != 0 ? make(ADDI, data, SP, offset) : 0;
    }
    uint32_t offset = take(half, 12, 10, 3) |
                      (load == LD || load == FLD ? take(half, 6, 5, 6)
                                                 : take(half, 6, 6, 2) | take(half, 5, 5, 6));
    return half >> 15 == 0 ? make(load, data, base, offset) : make_store(load, base, data, offset);
}

static uint32_t expand_arithmetic(uint32_t half)
{
    /* sub, xor, or, and, subw and addw */
    static const uint32_t words[8] = {0x40000033, 0x4033, 0x6033, 0x7033, 0x4000003b, 0x3b};
    uint32_t rd = short_register(half, 7);
    uint32_t low = take(half, 6, 2, 0);
    uint32_t word = words[take(half, 12, 12, 2) | take(half, 6, 5, 0)];
    switch (take(half, 11, 10, 0)) {
    case 0:
        return make(SRLI, rd, rd, take(half, 12, 12, 5) | low);
    case 1:
        return make(SRAI, rd, rd, take(half, 12, 12, 5) | low);
    case 2:
        return make(ANDI, rd, rd, sign(half, 5) | low);
    default:
        return word != 0 ? make(word, rd, rd, short_register(half, 2)) : 0;
    }
}

static uint32_t expand_jump(uint32_t half, uint32_t link)
{
    uint32_t offset = sign(half, 11) | take(half, 11, 11, 4) | take(half, 10, 9, 8) |
                      take(half, 8, 8, 10) | take(half, 7, 7, 6) | take(half, 6, 6, 7) |
                      take(half, 5, 3, 1) | take(half, 2, 2, 5);
    return make(JAL, link, 0, 0) | riscv_jump_offset(offset);
}

static uint32_t expand_quadrant_1(uint32_t half, bool is_64_bit)
{
    uint32_t rd = take(half, 11, 7, 0);
    uint32_t immediate = sign(half, 5) | take(half, 6, 2, 0);
    switch (half >> 13) {
    case 0:
        return make(ADDI, rd, rd, immediate);
    case 1:
        return !is_64_bit ? expand_jump(half, RA) : rd != 0 ? make(ADDIW, rd, rd, immediate) : 0;
    case 2:
        return make(ADDI, rd, 0, immediate);
    case 3:
        if (immediate == 0) {
            return 0;
        }
        return rd != SP ? make(LUI, rd, 0, 0) | immediate << 12
                        : make(ADDI, SP, SP,
                               sign(half, 9) | take(half, 6, 6, 4) | take(half, 5, 5, 6) |
                                   take(half, 4, 3, 7) | take(half, 2, 2, 5));
    case 4:
        return expand_arithmetic(half);
    case 5:
        return expand_jump(half, 0);
    default:
        return make(half >> 13 == 6 ? BEQ : BNE, 0, short_register(half, 7), 0) |
               riscv_branch_offset(sign(half, 8) | take(half, 11, 10, 3) | take(half, 6, 5, 6) |
                                   take(half, 4, 3, 1) | take(half, 2, 2, 5));
    }
}

static uint32_t expand_registers(uint32_t rd, uint32_t rs2, bool has_bit_12)
{
    if (rs2 != 0) {
        return make(ADD, rd, has_bit_12 ? rd : 0, rs2);
    }
    if (rd != 0) {
        return make(JALR, has_bit_12 ? RA : 0, rd, 0);
    }
    return has_bit_12 ? EBREAK : 0;
}

static uint32_t expand_quadrant_2(uint32_t half, bool is_64_bit)
{
    uint32_t load = load_of(half, is_64_bit);
    uint32_t rd = take(half, 11, 7, 0);
    uint32_t rs2 = take(half, 6, 2, 0);
    uint32_t wide = load == LD || load == FLD;
    if (load == 0) {
        return half >> 15 == 0 ? make(SLLI, rd, rd, take(half, 12, 12, 5) | rs2)
                               : expand_registers(rd, rs2, take(half, 12, 12, 0) != 0);
    }
    if (half >> 15 != 0) {
        return make_store(load, SP, rs2,
                          take(half, 12, 9 + wide, 2 + wide) | take(half, 8 + wide, 7, 6));
    }
    uint32_t offset =
        take(half, 12, 12, 5) | take(half, 6, 4 + wide, 2 + wide) | take(half, 3 + wide, 2, 6);
    return rd != 0 || load == FLW || load == FLD ? make(load, rd, SP, offset) : 0;
}

uint32_t riscv_expand(uint16_t half, bool is_64_bit)
{
    return half % 4 == 0   ? expand_quadrant_0(half, is_64_bit)
           : half % 4 == 1 ? expand_quadrant_1(half, is_64_bit)
                           : expand_quadrant_2(half, is_64_bit);
}
