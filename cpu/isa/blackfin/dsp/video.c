/* The video ALU: four bytes at once, taken from a register pair at the offset in I0 or I1. */
#include "cpu/isa/blackfin/dsp/dsp.h"

#include <stdlib.h>

static uint32_t aligned(const struct registers *registers, uint32_t word, uint32_t position,
                        uint32_t index_register)
{
    const uint32_t *pair = &registers->file[bits(word, position, 3)];
    bool reversed = bit(word, FIELD_S);
    uint64_t bytes = (uint64_t)pair[!reversed] << 32 | pair[reversed];
    return (uint32_t)(bytes >> (8 * (registers->file[BLACKFIN_I0 + index_register] % 4)));
}

static uint32_t first_quad(const struct registers *registers, uint32_t word)
{
    return aligned(registers, word, 3, 0);
}

static uint32_t second_quad(const struct registers *registers, uint32_t word)
{
    return aligned(registers, word, 0, 1);
}

static int32_t byte_of(uint32_t quad, uint32_t index)
{
    return (int32_t)bits(quad, 8 * index, 8);
}

static void sum_absolute_differences(struct registers *registers, uint32_t word)
{
    uint32_t left = first_quad(registers, word);
    uint32_t right = second_quad(registers, word);
    uint32_t sums[2] = {(uint32_t)registers->accumulator[0], (uint32_t)registers->accumulator[1]};
    for (uint32_t i = 0; i < 4; i++) {
        bool ignored = false;
        int64_t sum =
            (uint16_t)half_of(sums[i / 2], i % 2) + abs(byte_of(left, i) - byte_of(right, i));
        set_half(&sums[i / 2], i % 2, saturate_unsigned(sum, 16, &ignored));
    }
    registers->accumulator[0] = sums[0];
    registers->accumulator[1] = sums[1];
}

static void average_pairs(struct registers *registers, uint32_t word)
{
    uint32_t left = first_quad(registers, word);
    uint32_t right = second_quad(registers, word);
    int32_t rounding = !bit(word, FIELD_OP_LOW);
    uint32_t result = 0;
    for (uint32_t i = 0; i < 4; i++) {
        result |= (uint32_t)((byte_of(left, i) + byte_of(right, i) + rounding) / 2) << (8 * i);
    }
    *destination0(registers, word) = result;
}

/* Both operands are aligned by I0. */
static void average_fours(struct registers *registers, uint32_t word)
{
    uint32_t left = first_quad(registers, word);
    uint32_t right = aligned(registers, word, 0, 0);
    int32_t sums[2];
    sums[0] = sums[1] = bit(word, FIELD_OP_LOW) ? 0 : 2;
    for (uint32_t i = 0; i < 4; i++) {
        sums[i / 2] += byte_of(left, i) + byte_of(right, i);
    }
    *destination0(registers, word) = join_halves(sums[1] / 4, sums[0] / 4)
                                     << (8 * bit(word, FIELD_HL));
}

static void add_and_clip(struct registers *registers, uint32_t word)
{
    uint32_t halves = first_quad(registers, word);
    uint32_t bytes = second_quad(registers, word);
    bool upper = bit(word, FIELD_HL);
    uint32_t result = 0;
    for (uint32_t high = 0; high < 2; high++) {
        bool ignored = false;
        int64_t sum = half_of(halves, high) + byte_of(bytes, 2 * high + !upper);
        set_half(&result, high, saturate_unsigned(sum, 8, &ignored) << (8 * upper));
    }
    *destination0(registers, word) = result;
}

static void widen(struct registers *registers, uint32_t word, uint32_t right, int32_t sign)
{
    uint32_t left = first_quad(registers, word);
    int32_t halves[4];
    for (uint32_t i = 0; i < 4; i++) {
        halves[i] = byte_of(left, i) + sign * byte_of(right, i);
    }
    *destination0(registers, word) = join_halves(halves[1], halves[0]);
    *destination1(registers, word) = join_halves(halves[3], halves[2]);
}

static void add_bytes(struct registers *registers, uint32_t word)
{
    widen(registers, word, second_quad(registers, word), bit(word, FIELD_OP_LOW) ? -1 : 1);
}

static void unpack_bytes(struct registers *registers, uint32_t word)
{
    widen(registers, word, 0, 0);
}

static uint32_t even_bytes(uint32_t quad)
{
    return (uint32_t)(byte_of(quad, 2) << 8 | byte_of(quad, 0));
}

static void pack_bytes(struct registers *registers, uint32_t word)
{
    *destination0(registers, word) =
        join_halves(even_bytes(source1(registers, word)), even_bytes(source0(registers, word)));
}

static void no_result(struct registers *registers, uint32_t word)
{
    (void)registers;
    (void)word;
}

/* The sources must be R1:0 or R3:2. */
#define ON_PAIRS(code, aop, hl) ALU_MASK(aop, ANY, 0, hl) | 055, ALU_MATCH(code, aop, ANY, 0, hl)
#define PAIRS " ({?4/R1:0/R3:2}, {?1/R1:0/R3:2})"
#define REVERSED "{?13// (R)}"

const struct form blackfin_video_forms[] = {
    {ON_PAIRS(18, 0, 0), "SAA" PAIRS REVERSED, .compute = sum_absolute_differences,
     .traits = ALIGNS_LOADS},
    {ALU(18, 3, 0, 0, 0), "DISALGNEXCPT", .compute = no_result, .traits = ALIGNS_LOADS},
    {ON_PAIRS(20, 0, 0), "{R9} = BYTEOP1P" PAIRS REVERSED, .compute = average_pairs,
     .traits = ALIGNS_LOADS},
    {ON_PAIRS(20, 1, 0), "{R9} = BYTEOP1P" PAIRS " (T{?13//, R})", .compute = average_pairs,
     .traits = ALIGNS_LOADS},
    {ON_PAIRS(21, 0, 0), "({R6}, {R9}) = BYTEOP16P" PAIRS REVERSED, .compute = add_bytes,
     .traits = ALIGNS_LOADS | TWO_RESULTS},
    {ON_PAIRS(21, 1, 0), "({R6}, {R9}) = BYTEOP16M" PAIRS REVERSED, .compute = add_bytes,
     .traits = ALIGNS_LOADS | TWO_RESULTS},
    {ON_PAIRS(22, 0, ANY), "{R9} = BYTEOP2P" PAIRS " (RND{H21}{?13//, R})",
     .compute = average_fours, .traits = ALIGNS_LOADS},
    {ON_PAIRS(22, 1, ANY), "{R9} = BYTEOP2P" PAIRS " (T{H21}{?13//, R})", .compute = average_fours,
     .traits = ALIGNS_LOADS},
    {ON_PAIRS(23, 0, ANY), "{R9} = BYTEOP3P" PAIRS " ({?21/LO/HI}{?13//, R})",
     .compute = add_and_clip, .traits = ALIGNS_LOADS},
    {ALU(24, 0, 0, 0, 0), "{R9} = BYTEPACK ({R3}, {R0})", .compute = pack_bytes,
     .traits = ALIGNS_LOADS},
    {ON_PAIRS(24, 1, 0), "({R6}, {R9}) = BYTEUNPACK {?4/R1:0/R3:2}" REVERSED,
     .compute = unpack_bytes, .traits = ALIGNS_LOADS | TWO_RESULTS},
    {0xf7fffe00, 0xc0031800, "MNOP", .compute = no_result},
    {0},
};
