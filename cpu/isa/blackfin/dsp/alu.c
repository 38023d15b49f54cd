/* The ALU on data registers: 32-bit, 16-bit, and two or four 16-bit operations at once. */
#include "cpu/isa/blackfin/dsp/dsp.h"

#include <stdlib.h>

static int64_t signed0(const struct registers *registers, uint32_t word)
{
    return (int32_t)source0(registers, word);
}

static int64_t signed1(const struct registers *registers, uint32_t word)
{
    return (int32_t)source1(registers, word);
}

static int64_t combine(int64_t left, int64_t right, bool subtracts)
{
    return subtracts ? left - right : left + right;
}

/* The carry of an addition, or the absence of a borrow. */
static bool carries(int64_t left, int64_t right, bool subtracts, uint32_t mask)
{
    uint64_t first = (uint64_t)left & mask;
    uint64_t second = (uint64_t)right & mask;
    return subtracts ? second <= first : first + second > mask;
}

static void set_word(struct registers *registers, uint32_t word, int64_t value, bool overflow)
{
    *destination0(registers, word) = flag_result(registers, (uint32_t)value);
    set_v(registers, overflow);
}

static void set_one_half(struct registers *registers, uint32_t word, int64_t value, bool overflow)
{
    set_half(destination0(registers, word), bit(word, FIELD_HL), value);
    flag_result(registers, (uint32_t)value);
    set_v(registers, overflow);
}

static void set_halves(struct registers *registers, uint32_t word, int64_t high, int64_t low,
                       bool overflow)
{
    *destination0(registers, word) = join_halves(high, low);
    flag_either(registers, high, low);
    set_v(registers, overflow);
}

static void add_words(struct registers *registers, uint32_t word)
{
    int64_t left = signed0(registers, word);
    int64_t right = signed1(registers, word);
    bool subtracts = bit(word, FIELD_OP_LOW);
    bool overflow = false;
    int64_t result = fit(combine(left, right, subtracts), 32, bit(word, FIELD_S), &overflow);
    registers->ac0 = carries(left, right, subtracts, UINT32_MAX);
    set_word(registers, word, result, overflow);
}

static void add_and_subtract_words(struct registers *registers, uint32_t word)
{
    int64_t left = signed0(registers, word);
    int64_t right = signed1(registers, word);
    bool overflow = false;
    int64_t sum = fit(left + right, 32, bit(word, FIELD_S), &overflow);
    int64_t difference = fit(left - right, 32, bit(word, FIELD_S), &overflow);
    *destination1(registers, word) = (uint32_t)sum;
    *destination0(registers, word) = (uint32_t)difference;
    registers->ac0 =
        carries(left, right, false, UINT32_MAX) || carries(left, right, true, UINT32_MAX);
    flag_either(registers, sum, difference);
    set_v(registers, overflow);
}

static void add_one_half(struct registers *registers, uint32_t word)
{
    int64_t left = half_of(source0(registers, word), bit(word, FIELD_OP_HIGH));
    int64_t right = half_of(source1(registers, word), bit(word, FIELD_OP_LOW));
    bool subtracts = bit(word, 16);
    bool overflow = false;
    int64_t result = fit(combine(left, right, subtracts), 16, bit(word, FIELD_S), &overflow);
    registers->ac0 = carries(left, right, subtracts, UINT16_MAX);
    set_one_half(registers, word, result, overflow);
}

static void add_two_halves(struct registers *registers, uint32_t word)
{
    int64_t results[2];
    bool carry[2];
    bool overflow = false;
    for (uint32_t high = 0; high < 2; high++) {
        int64_t left = half_of(source0(registers, word), high);
        int64_t right = half_of(source1(registers, word), high);
        bool subtracts = bit(word, FIELD_OP_LOW + high);
        results[high] = fit(combine(left, right, subtracts), 16, bit(word, FIELD_S), &overflow);
        carry[high] = carries(left, right, subtracts, UINT16_MAX);
    }
    registers->ac0 = carry[0];
    set_other_flag(registers, ASTAT_AC1, carry[1]);
    bool crosses = bit(word, FIELD_X);
    set_halves(registers, word, results[!crosses], results[crosses], overflow);
}

static void add_four_halves(struct registers *registers, uint32_t word)
{
    int64_t results[2][2]; /* by destination and half */
    bool overflow = false;
    bool zero = false;
    bool negative = false;
    for (uint32_t i = 0; i < 4; i++) {
        bool first = i / 2;
        bool high = i % 2;
        bool subtracts = first == (!high && bit(word, FIELD_HL));
        int64_t result = combine(half_of(source0(registers, word), high),
                                 half_of(source1(registers, word), high), subtracts);
        if (bit(word, FIELD_OP_HIGH)) {
            result = bit(word, FIELD_OP_LOW) ? result * 2 : result >> 1;
        }
        result = fit(result, 16, bit(word, FIELD_S), &overflow);
        zero |= result == 0;
        negative |= result < 0;
        results[first][high] = result;
    }
    bool crosses = bit(word, FIELD_X);
    *destination1(registers, word) = join_halves(results[1][1], results[1][0]);
    *destination0(registers, word) = join_halves(results[0][!crosses], results[0][crosses]);
    set_az_an(registers, zero, negative);
    set_v(registers, overflow);
}

/* The three rounding instructions always round a tie up, whatever RND_MOD says. */
static void round_at(struct registers *registers, uint32_t word, int64_t value, uint32_t position)
{
    bool overflow = false;
    int64_t result = saturate((value + (1 << (position - 1))) >> position, 16, &overflow);
    set_one_half(registers, word, result, overflow);
}

static void add_and_round(struct registers *registers, uint32_t word)
{
    int64_t sum =
        combine(signed0(registers, word), signed1(registers, word), bit(word, FIELD_OP_LOW));
    round_at(registers, word, sum, bit(word, FIELD_OP_HIGH) ? 20 : 12);
}

static void round_to_half(struct registers *registers, uint32_t word)
{
    round_at(registers, word, signed0(registers, word), 16);
}

static int64_t extreme(int64_t left, int64_t right, uint32_t word)
{
    return (left < right) == bit(word, FIELD_OP_LOW) ? left : right;
}

static void extreme_word(struct registers *registers, uint32_t word)
{
    set_word(registers, word, extreme(signed0(registers, word), signed1(registers, word), word),
             false);
}

static void extreme_halves(struct registers *registers, uint32_t word)
{
    uint32_t left = source0(registers, word);
    uint32_t right = source1(registers, word);
    set_halves(registers, word, extreme(half_of(left, true), half_of(right, true), word),
               extreme(half_of(left, false), half_of(right, false), word), false);
}

static void absolute_word(struct registers *registers, uint32_t word)
{
    bool overflow = false;
    int64_t result = saturate(llabs(signed0(registers, word)), 32, &overflow);
    set_word(registers, word, result, overflow);
}

static void absolute_halves(struct registers *registers, uint32_t word)
{
    bool overflow = false;
    int64_t high = saturate(abs(half_of(source0(registers, word), true)), 16, &overflow);
    int64_t low = saturate(abs(half_of(source0(registers, word), false)), 16, &overflow);
    set_halves(registers, word, high, low, overflow);
}

static void negate_word(struct registers *registers, uint32_t word)
{
    bool overflow = false;
    int64_t result = fit(-signed0(registers, word), 32, bit(word, FIELD_S), &overflow);
    *destination0(registers, word) = flag_result(registers, (uint32_t)result);
    if (overflow && bit(word, FIELD_S)) {
        set_v(registers, true);
    }
}

static void negate_halves(struct registers *registers, uint32_t word)
{
    bool overflow = false;
    int64_t high = saturate(-half_of(source0(registers, word), true), 16, &overflow);
    int64_t low = saturate(-half_of(source0(registers, word), false), 16, &overflow);
    registers->ac0 = low == 0;
    set_other_flag(registers, ASTAT_AC1, high == 0);
    set_halves(registers, word, high, low, overflow);
}

static void add_on_sign(struct registers *registers, uint32_t word)
{
    int64_t sum = 0;
    for (uint32_t high = 0; high < 2; high++) {
        sum = combine(sum, half_of(source1(registers, word), high),
                      half_of(source0(registers, word), high) < 0);
    }
    *destination0(registers, word) = join_halves(sum, sum);
}

/* Each accumulator keeps the best half so far, and its destination the P0 at which it was met. */
static void search(struct registers *registers, uint32_t word)
{
    uint32_t candidates = source0(registers, word);
    for (uint32_t high = 0; high < 2; high++) {
        int64_t best = half_of((uint32_t)registers->accumulator[high], false);
        int64_t candidate = half_of(candidates, high);
        if (candidate == best ? bit(word, FIELD_OP_LOW)
                              : (candidate < best) == bit(word, FIELD_OP_HIGH)) {
            best = candidate;
            *(high ? destination1 : destination0)(registers, word) = registers->file[BLACKFIN_P0];
        }
        registers->accumulator[high] = best;
    }
}

#define SATURATION " ({?13/NS/S})"
#define FOUR_HALVES "{R6} = {R3} +|{?21/+/-} {R0}, {R9} = {R3} -|{?21/-/+} {R0}"
#define CROSS_OR_SATURATE "{?12:2// (CO)/ (S)/ (SCO)}"

const struct form blackfin_alu_forms[] = {
    {ALU(0, ANY, ANY, ANY, 0), "{R9} = {R3} {?15/+/-}|{?14/+/-} {R0}" CROSS_OR_SATURATE,
     .compute = add_two_halves},
    {ALU(1, 0, ANY, ANY, ANY), FOUR_HALVES CROSS_OR_SATURATE, .compute = add_four_halves,
     .traits = TWO_RESULTS},
    {ALU(1, 2, ANY, ANY, ANY), FOUR_HALVES " ({?12:2//CO, /S, /SCO, }ASR)",
     .compute = add_four_halves, .traits = TWO_RESULTS},
    {ALU(1, 3, ANY, ANY, ANY), FOUR_HALVES " ({?12:2//CO, /S, /SCO, }ASL)",
     .compute = add_four_halves, .traits = TWO_RESULTS},
    {ALU(2, ANY, ANY, 0, ANY), "{R9}.{H21} = {R3}.{H15} + {R0}.{H14}" SATURATION,
     .compute = add_one_half},
    {ALU(3, ANY, ANY, 0, ANY), "{R9}.{H21} = {R3}.{H15} - {R0}.{H14}" SATURATION,
     .compute = add_one_half},
    {ALU(4, 0, ANY, 0, 0), "{R9} = {R3} + {R0}" SATURATION, .compute = add_words},
    {ALU(4, 1, ANY, 0, 0), "{R9} = {R3} - {R0}" SATURATION, .compute = add_words},
    {ALU(4, 2, ANY, 0, 0), "{R6} = {R3} + {R0}, {R9} = {R3} - {R0}" SATURATION,
     .compute = add_and_subtract_words, .traits = TWO_RESULTS},
    {ALU(5, 0, 0, 0, ANY), "{R9}.{H21} = {R3} + {R0} (RND12)", .compute = add_and_round},
    {ALU(5, 1, 0, 0, ANY), "{R9}.{H21} = {R3} - {R0} (RND12)", .compute = add_and_round},
    {ALU(5, 2, 0, 1, ANY), "{R9}.{H21} = {R3} + {R0} (RND20)", .compute = add_and_round},
    {ALU(5, 3, 0, 1, ANY), "{R9}.{H21} = {R3} - {R0} (RND20)", .compute = add_and_round},
    {ALU(6, 0, 0, 0, 0), "{R9} = MAX ({R3}, {R0}) (V)", .compute = extreme_halves},
    {ALU(6, 1, 0, 0, 0), "{R9} = MIN ({R3}, {R0}) (V)", .compute = extreme_halves},
    {ALU(6, 2, 0, 0, 0), "{R9} = ABS {R3} (V)", .compute = absolute_halves},
    {ALU(7, 0, 0, 0, 0), "{R9} = MAX ({R3}, {R0})", .compute = extreme_word},
    {ALU(7, 1, 0, 0, 0), "{R9} = MIN ({R3}, {R0})", .compute = extreme_word},
    {ALU(7, 2, 0, 0, 0), "{R9} = ABS {R3}", .compute = absolute_word},
    {ALU(7, 3, ANY, 0, 0), "{R9} = -{R3}" SATURATION, .compute = negate_word},
    {ALU(12, 0, 0, 0, 0), "{R9}.H = {R9}.L = SIGN ({R3}.H) * {R0}.H + SIGN ({R3}.L) * {R0}.L",
     .compute = add_on_sign},
    {ALU(12, 3, 0, 0, ANY), "{R9}.{H21} = {R3} (RND)", .compute = round_to_half},
    {ALU(13, ANY, 0, 0, 0), "({R6}, {R9}) = SEARCH {R3} ({?14:2/GT/GE/LT/LE})", .compute = search,
     .traits = TWO_RESULTS},
    {ALU(15, 3, 0, 0, 0), "{R9} = -{R3} (V)", .compute = negate_halves},
    {0},
};
