/* The shifter's other work: bit fields, exponents, packing, Viterbi steps and feedback registers.
 */
#include "cpu/isa/blackfin/dsp/dsp.h"

static void set_low_half(struct registers *registers, uint32_t word, int64_t value)
{
    set_half(destination0(registers, word), false, value);
}

static void pack(struct registers *registers, uint32_t word)
{
    *destination0(registers, word) =
        join_halves(half_of(source1(registers, word), bit(word, FIELD_OP_HIGH)),
                    half_of(source0(registers, word), bit(word, FIELD_OP_LOW)));
}

static void align(struct registers *registers, uint32_t word)
{
    uint64_t bytes = (uint64_t)source1(registers, word) << 32 | source0(registers, word);
    *destination0(registers, word) = (uint32_t)(bytes >> (8 * (bits(word, 14, 2) + 1)));
}

/* How far left the value could go and still fit in `width` bits. */
static int32_t sign_bits(int64_t value, int32_t width)
{
    return __builtin_clrsbll(value) - (64 - width);
}

static void sign_bits_of_word(struct registers *registers, uint32_t word)
{
    set_low_half(registers, word, sign_bits((int32_t)source1(registers, word), 32));
}

static void sign_bits_of_half(struct registers *registers, uint32_t word)
{
    set_low_half(registers, word,
                 sign_bits(half_of(source1(registers, word), bit(word, FIELD_OP_HIGH)), 16));
}

static void sign_bits_of_accumulator(struct registers *registers, uint32_t word)
{
    set_low_half(registers, word, sign_bits(registers->accumulator[bit(word, FIELD_OP_LOW)], 32));
}

static void count_ones(struct registers *registers, uint32_t word)
{
    set_low_half(registers, word, __builtin_popcount(source1(registers, word)));
}

/* Only as many bits of the old exponent are compared as a new one can have. */
static void lower_exponent(struct registers *registers, uint32_t word, int64_t sample,
                           int32_t width)
{
    int32_t old = half_of(source0(registers, word), false);
    int32_t exponent = sign_bits(sample, width);
    set_low_half(registers, word, exponent < (old & (width - 1)) ? exponent : old);
}

static void exponent_of_word(struct registers *registers, uint32_t word)
{
    lower_exponent(registers, word, (int32_t)source1(registers, word), 32);
}

static void exponent_of_half(struct registers *registers, uint32_t word)
{
    lower_exponent(registers, word, half_of(source1(registers, word), bit(word, FIELD_OP_LOW)), 16);
}

static void exponent_of_halves(struct registers *registers, uint32_t word)
{
    int64_t high = half_of(source1(registers, word), true);
    int64_t low = half_of(source1(registers, word), false);
    lower_exponent(registers, word, sign_bits(high, 16) < sign_bits(low, 16) ? high : low, 16);
}

static void extract(struct registers *registers, uint32_t word)
{
    uint32_t pattern = source0(registers, word);
    uint32_t length = bits(pattern, 0, 5);
    uint32_t field = bits(source1(registers, word), bits(pattern, 8, 5), length);
    if (bit(word, FIELD_OP_LOW) && length != 0) {
        field = (uint32_t)sign_extend(field, length);
    }
    *destination0(registers, word) = flag_logical(registers, field);
}

static void deposit(struct registers *registers, uint32_t word)
{
    uint32_t pattern = source0(registers, word);
    uint32_t length = bits(pattern, 0, 5) < 16 ? bits(pattern, 0, 5) : 16;
    uint32_t position = bits(pattern, 8, 5);
    uint32_t field = bits(pattern, 16, length);
    uint32_t mask = (1U << length) - 1;
    if (bit(word, FIELD_OP_LOW)) {
        field = length == 0 ? 0 : (uint32_t)sign_extend(field, length);
        mask = UINT32_MAX;
    }
    uint32_t result = (source1(registers, word) & ~(mask << position)) | field << position;
    *destination0(registers, word) = flag_logical(registers, result);
}

static void set_a0(struct registers *registers, uint64_t value)
{
    registers->accumulator[0] = sign_extend(value, 40);
}

static void multiplex(struct registers *registers, uint32_t word)
{
    uint32_t *first = &registers->file[bits(word, 3, 3)];
    uint32_t *second = &registers->file[bits(word, 0, 3)];
    uint64_t stream = unsigned_accumulator(registers, 0);
    if (bit(word, FIELD_OP_LOW)) {
        set_a0(registers, stream << 2 | (*second >> 31) << 1 | *first >> 31);
        *first <<= 1;
        *second <<= 1;
    } else {
        set_a0(registers, stream >> 2 | (uint64_t)((*second & 1) << 1 | (*first & 1)) << 38);
        *first >>= 1;
        *second >>= 1;
    }
}

/* Path metrics are compared on a circle, so that they may wrap. */
static bool high_half_wins(uint32_t metrics)
{
    return (int16_t)(half_of(metrics, true) - half_of(metrics, false)) >= 0;
}

static void viterbi_single(struct registers *registers, uint32_t word)
{
    uint32_t metrics = source1(registers, word);
    uint64_t choice = high_half_wins(metrics);
    uint64_t history = unsigned_accumulator(registers, 0);
    set_a0(registers, bit(word, FIELD_OP_LOW) ? (history & ~(UINT64_C(1) << 32)) >> 1 | choice << 31
                                              : history << 1 | choice);
    set_low_half(registers, word, half_of(metrics, choice));
}

static void viterbi_dual(struct registers *registers, uint32_t word)
{
    uint32_t upper = source1(registers, word);
    uint32_t lower = source0(registers, word);
    uint64_t upper_choice = high_half_wins(upper);
    uint64_t lower_choice = high_half_wins(lower);
    int64_t history = registers->accumulator[0];
    set_a0(registers, bit(word, FIELD_OP_LOW)
                          ? (uint64_t)(history >> 2) | upper_choice << 31 | lower_choice << 30
                          : (uint64_t)history << 2 | lower_choice << 1 | upper_choice);
    *destination0(registers, word) =
        join_halves(half_of(upper, upper_choice), half_of(lower, lower_choice));
}

static bool parity_of_a0(const struct registers *registers, uint64_t taps)
{
    return __builtin_parityll(unsigned_accumulator(registers, 0) & taps);
}

static void parity(struct registers *registers, uint32_t word)
{
    registers->cc = parity_of_a0(registers, source0(registers, word));
    set_low_half(registers, word, registers->cc);
}

static void shift_then_parity(struct registers *registers, uint32_t word)
{
    set_a0(registers, unsigned_accumulator(registers, 0) << 1);
    parity(registers, word);
}

static void feedback(struct registers *registers, uint32_t word)
{
    bool value = registers->cc != parity_of_a0(registers, unsigned_accumulator(registers, 1));
    if (bit(word, FIELD_OP_LOW)) {
        registers->cc = value;
        set_low_half(registers, word, value);
    } else {
        set_a0(registers, unsigned_accumulator(registers, 0) << 1 | value);
    }
}

const struct form blackfin_field_forms[] = {
    {SHIFT(4, ANY, 0), "{R9} = PACK ({R0}.{H15}, {R3}.{H14})", .compute = pack},
    {SHIFT(5, 0, 0), "{R9}.L = SIGNBITS {R0}", .compute = sign_bits_of_word},
    {SHIFT(5, 1, 0), "{R9}.L = SIGNBITS {R0}.L", .compute = sign_bits_of_half},
    {SHIFT(5, 2, 0), "{R9}.L = SIGNBITS {R0}.H", .compute = sign_bits_of_half},
    {SHIFT(6, 0, 0), "{R9}.L = SIGNBITS A0", .compute = sign_bits_of_accumulator},
    {SHIFT(6, 1, 0), "{R9}.L = SIGNBITS A1", .compute = sign_bits_of_accumulator},
    {SHIFT(6, 3, 0), "{R9}.L = ONES {R0}", .compute = count_ones},
    {SHIFT(7, 0, 0), "{R9}.L = EXPADJ ({R0}, {R3}.L)", .compute = exponent_of_word},
    {SHIFT(7, 1, 0), "{R9}.L = EXPADJ ({R0}, {R3}.L) (V)", .compute = exponent_of_halves},
    {SHIFT(7, 2, 0), "{R9}.L = EXPADJ ({R0}.L, {R3}.L)", .compute = exponent_of_half},
    {SHIFT(7, 3, 0), "{R9}.L = EXPADJ ({R0}.H, {R3}.L)", .compute = exponent_of_half},
    {SHIFT(8, 0, 0), "BITMUX ({R3}, {R0}, A0) (ASR)", .compute = multiplex,
     .traits = WRITES_SOURCES},
    {SHIFT(8, 1, 0), "BITMUX ({R3}, {R0}, A0) (ASL)", .compute = multiplex,
     .traits = WRITES_SOURCES},
    {SHIFT(9, 0, 0), "{R9}.L = VIT_MAX ({R0}) (ASL)", .compute = viterbi_single},
    {SHIFT(9, 1, 0), "{R9}.L = VIT_MAX ({R0}) (ASR)", .compute = viterbi_single},
    {SHIFT(9, 2, 0), "{R9} = VIT_MAX ({R0}, {R3}) (ASL)", .compute = viterbi_dual},
    {SHIFT(9, 3, 0), "{R9} = VIT_MAX ({R0}, {R3}) (ASR)", .compute = viterbi_dual},
    {SHIFT(10, 0, 0), "{R9} = EXTRACT ({R0}, {R3}.L) (Z)", .compute = extract},
    {SHIFT(10, 1, 0), "{R9} = EXTRACT ({R0}, {R3}.L) (X)", .compute = extract},
    {SHIFT(10, 2, 0), "{R9} = DEPOSIT ({R0}, {R3})", .compute = deposit},
    {SHIFT(10, 3, 0), "{R9} = DEPOSIT ({R0}, {R3}) (X)", .compute = deposit},
    {SHIFT(11, 0, 0), "{R9}.L = CC = BXORSHIFT (A0, {R3})", .compute = shift_then_parity},
    {SHIFT(11, 1, 0), "{R9}.L = CC = BXOR (A0, {R3})", .compute = parity},
    {SHIFT(12, 0, 0), "A0 = BXORSHIFT (A0, A1, CC)", .compute = feedback},
    {SHIFT(12, 1, 0), "{R9}.L = CC = BXOR (A0, A1, CC)", .compute = feedback},
    {SHIFT(13, 0, 0), "{R9} = ALIGN8 ({R0}, {R3})", .compute = align},
    {SHIFT(13, 1, 0), "{R9} = ALIGN16 ({R0}, {R3})", .compute = align},
    {SHIFT(13, 2, 0), "{R9} = ALIGN24 ({R0}, {R3})", .compute = align},
    {0},
};
