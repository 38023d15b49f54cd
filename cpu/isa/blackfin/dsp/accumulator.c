/* The ALU on the two 40-bit accumulators. */
#include "cpu/isa/blackfin/dsp/dsp.h"

#include <stdlib.h>

static bool sum_carries(const struct registers *registers)
{
    return (unsigned_accumulator(registers, 0) + unsigned_accumulator(registers, 1)) >> 40;
}

/* Most of these instructions name A0, A1 or both in one field. */
static bool is_named(uint32_t word, uint32_t accumulator)
{
    return bit(word, FIELD_OP_HIGH) || bit(word, FIELD_OP_LOW) == accumulator;
}

static void clear(struct registers *registers, uint32_t word)
{
    for (uint32_t i = 0; i < 2; i++) {
        if (is_named(word, i)) {
            registers->accumulator[i] = 0;
        }
    }
}

static void copy(struct registers *registers, uint32_t word)
{
    registers->accumulator[bit(word, FIELD_S)] = registers->accumulator[!bit(word, FIELD_S)];
}

static void load_word(struct registers *registers, uint32_t word)
{
    registers->accumulator[bit(word, FIELD_OP_HIGH)] = (int32_t)source0(registers, word);
}

static void load_half(struct registers *registers, uint32_t word)
{
    uint32_t number = bit(word, FIELD_OP_HIGH) ? BLACKFIN_A1W : BLACKFIN_A0W;
    uint32_t value = blackfin_get(registers, number);
    set_half(&value, bit(word, FIELD_HL), half_of(source0(registers, word), bit(word, FIELD_HL)));
    blackfin_set(registers, number, value);
}

static void load_extension(struct registers *registers, uint32_t word)
{
    blackfin_set(registers, bit(word, FIELD_OP_HIGH) ? BLACKFIN_A1X : BLACKFIN_A0X,
                 source0(registers, word));
}

static void read_extension(struct registers *registers, uint32_t word)
{
    set_half(destination0(registers, word), false,
             registers->accumulator[bit(word, FIELD_OP_LOW)] >> 32);
}

/* Puts `change` of each named accumulator, saturated to `width`, in itself or in `target`. */
static void transform(struct registers *registers, uint32_t word, uint32_t target, uint32_t width,
                      int64_t (*change)(int64_t value))
{
    int64_t results[2] = {1, 1};
    for (uint32_t i = 0; i < 2; i++) {
        if (is_named(word, i)) {
            uint32_t into = bit(word, FIELD_OP_HIGH) ? i : target;
            bool overflow = false;
            results[i] = saturate(change(registers->accumulator[i]), width, &overflow);
            registers->accumulator[into] = results[i];
            set_av(registers, into, overflow);
        }
    }
    flag_either(registers, results[0], results[1]);
}

static int64_t same(int64_t value)
{
    return value;
}

static int64_t magnitude(int64_t value)
{
    return llabs(value);
}

static int64_t negative(int64_t value)
{
    return -value;
}

static void saturate_to_word(struct registers *registers, uint32_t word)
{
    transform(registers, word, bit(word, FIELD_OP_LOW), 32, same);
}

static void absolute(struct registers *registers, uint32_t word)
{
    transform(registers, word, bit(word, FIELD_HL), 40, magnitude);
}

static void negate(struct registers *registers, uint32_t word)
{
    bool both = bit(word, FIELD_OP_HIGH);
    transform(registers, word, bit(word, FIELD_HL), 40, negative);
    if (both || !bit(word, FIELD_HL)) {
        registers->ac0 = registers->accumulator[0] == 0;
    }
    if (both || bit(word, FIELD_HL)) {
        set_other_flag(registers, ASTAT_AC1, registers->accumulator[1] == 0);
    }
}

/* (W32) keeps the low word and the sign, and clears the bits between them. */
static void set_a0(struct registers *registers, uint32_t word, int64_t value, bool overflow)
{
    if (bit(word, FIELD_S)) {
        value &= ~(INT64_C(0x7f) << 32);
    }
    registers->accumulator[0] = value;
    set_az_an(registers, value == 0, value < 0);
    set_av(registers, 0, overflow);
}

static void add(struct registers *registers, uint32_t word)
{
    bool overflow = false;
    int64_t sum = saturate(registers->accumulator[0] + registers->accumulator[1], 40, &overflow);
    registers->ac0 = sum_carries(registers);
    set_a0(registers, word, sum, overflow);
}

static void subtract(struct registers *registers, uint32_t word)
{
    bool overflow = false;
    int64_t difference =
        saturate(registers->accumulator[0] - registers->accumulator[1], 40, &overflow);
    registers->ac0 = unsigned_accumulator(registers, 1) < unsigned_accumulator(registers, 0);
    set_a0(registers, word, difference, overflow || (bit(word, FIELD_S) && difference < 0));
}

static void add_into_word(struct registers *registers, uint32_t word)
{
    add(registers, word);
    bool overflow = false;
    int64_t result = saturate(registers->accumulator[0], 32, &overflow);
    *destination0(registers, word) = flag_result(registers, (uint32_t)result);
    set_v(registers, overflow);
}

static void add_into_half(struct registers *registers, uint32_t word)
{
    add(registers, word);
    bool overflow = false;
    int64_t result = saturate(round_off_half(registers, registers->accumulator[0]), 16, &overflow);
    set_half(destination0(registers, word), bit(word, FIELD_HL), result);
    flag_result(registers, (uint32_t)result);
    set_v(registers, overflow);
}

static void add_own_halves(struct registers *registers, uint32_t word)
{
    for (uint32_t i = 0; i < 2; i++) {
        uint32_t halves = (uint32_t)registers->accumulator[i];
        *(i ? destination1 : destination0)(registers, word) =
            (uint32_t)(half_of(halves, true) + half_of(halves, false));
    }
}

static void add_and_subtract(struct registers *registers, uint32_t word)
{
    uint32_t left = !bit(word, FIELD_OP_LOW);
    const int64_t *values = registers->accumulator;
    bool overflow = false;
    int64_t sum = fit(values[0] + values[1], 32, bit(word, FIELD_S), &overflow);
    int64_t difference = fit(values[left] - values[!left], 32, bit(word, FIELD_S), &overflow);
    *destination1(registers, word) = (uint32_t)sum;
    *destination0(registers, word) = (uint32_t)difference;
    flag_either(registers, sum, difference);
    set_v(registers, overflow);
    set_other_flag(registers, ASTAT_AC1, sum_carries(registers));
    registers->ac0 =
        unsigned_accumulator(registers, !left) <= unsigned_accumulator(registers, left);
}

const struct form blackfin_accumulator_forms[] = {
    {ALU(8, 0, 0, 0, 0), "A0 = 0", .compute = clear},
    {ALU(8, 1, 0, 0, 0), "A1 = 0", .compute = clear},
    {ALU(8, 2, 0, 0, 0), "A1 = A0 = 0", .compute = clear},
    {ALU(8, 0, 1, 0, 0), "A0 = A0 (S)", .compute = saturate_to_word},
    {ALU(8, 1, 1, 0, 0), "A1 = A1 (S)", .compute = saturate_to_word},
    {ALU(8, 2, 1, 0, 0), "A1 = A1 (S), A0 = A0 (S)", .compute = saturate_to_word},
    {ALU(8, 3, ANY, 0, 0), "{?13/A0 = A1/A1 = A0}", .compute = copy},
    {ALU(9, 0, 0, 0, ANY), "A0.{H21} = {R3}.{H21}", .compute = load_half},
    {ALU(9, 2, 0, 0, ANY), "A1.{H21} = {R3}.{H21}", .compute = load_half},
    {ALU(9, 0, 1, 0, 0), "A0 = {R3}", .compute = load_word},
    {ALU(9, 2, 1, 0, 0), "A1 = {R3}", .compute = load_word},
    {ALU(9, 1, 0, 0, 0), "A0.X = {R3}.L", .compute = load_extension},
    {ALU(9, 3, 0, 0, 0), "A1.X = {R3}.L", .compute = load_extension},
    {ALU(10, 0, 0, 0, 0), "{R9}.L = A0.X", .compute = read_extension},
    {ALU(10, 1, 0, 0, 0), "{R9}.L = A1.X", .compute = read_extension},
    {ALU(11, 0, 0, 0, 0), "{R9} = (A0 += A1)", .compute = add_into_word},
    {ALU(11, 1, 0, 0, ANY), "{R9}.{H21} = (A0 += A1)", .compute = add_into_half},
    {ALU(11, 2, ANY, 0, 0), "A0 += A1{?13// (W32)}", .compute = add},
    {ALU(11, 3, ANY, 0, 0), "A0 -= A1{?13// (W32)}", .compute = subtract},
    {ALU(12, 1, 0, 0, 0), "{R6} = A1.L + A1.H, {R9} = A0.L + A0.H", .compute = add_own_halves,
     .traits = TWO_RESULTS},
    {ALU(14, 0, 0, 0, ANY), "{?21/A0/A1} = -A0", .compute = negate},
    {ALU(14, 1, 0, 0, ANY), "{?21/A0/A1} = -A1", .compute = negate},
    {ALU(14, 3, 0, 0, 0), "A1 = -A1, A0 = -A0", .compute = negate},
    {ALU(16, 0, 0, 0, ANY), "{?21/A0/A1} = ABS A0", .compute = absolute},
    {ALU(16, 1, 0, 0, ANY), "{?21/A0/A1} = ABS A1", .compute = absolute},
    {ALU(16, 3, 0, 0, 0), "A1 = ABS A1, A0 = ABS A0", .compute = absolute},
    {ALU(17, 0, ANY, 0, 0), "{R6} = A1 + A0, {R9} = A1 - A0 ({?13/NS/S})",
     .compute = add_and_subtract, .traits = TWO_RESULTS},
    {ALU(17, 1, ANY, 0, 0), "{R6} = A0 + A1, {R9} = A0 - A1 ({?13/NS/S})",
     .compute = add_and_subtract, .traits = TWO_RESULTS},
    {0},
};
