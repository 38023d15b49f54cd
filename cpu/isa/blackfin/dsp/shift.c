/* The shifter: shifts and rotations of words, halves, pairs of halves and accumulators. */
#include "cpu/isa/blackfin/dsp/dsp.h"

/* What a shift to the left does about the bits that it loses. */
enum overflow_rule {
    IGNORES,
    FLAGS_LOST_BITS, /* a bit that only reaches the sign's place is not lost */
    FLAGS_OVERFLOW,
    SATURATES,
    SATURATES_ON_SIGN, /* only if the sign changes */
};

struct shift {
    int64_t count; /* to the left; from -32 to 32 */
    bool keeps_sign;
    enum overflow_rule rule;
};

static int64_t shift_value(int64_t value, uint32_t width, struct shift shift, bool *overflow)
{
    uint64_t unsigned_value = (uint64_t)value & ((UINT64_C(1) << width) - 1);
    if (shift.count <= 0) {
        return shift.keeps_sign ? value >> -shift.count
                                : sign_extend(unsigned_value >> -shift.count, width);
    }
    int64_t exact = (int64_t)((uint64_t)value << shift.count);
    int64_t wrapped = sign_extend((uint64_t)exact, width);
    bool overflows = shift.rule != IGNORES && wrapped != exact;
    if (shift.rule == FLAGS_LOST_BITS) {
        overflows &= (unsigned_value << shift.count) >> width != 0;
    } else if (shift.rule == SATURATES_ON_SIGN) {
        overflows = (wrapped < 0) != (value < 0);
    }
    *overflow |= overflows;
    return overflows && shift.rule >= SATURATES ? saturate(exact, width, overflow) : wrapped;
}

static void shift_word(struct registers *registers, uint32_t word, struct shift shift)
{
    bool overflow = false;
    int64_t result = shift_value((int32_t)source1(registers, word), 32, shift, &overflow);
    *destination0(registers, word) = flag_result(registers, (uint32_t)result);
    set_v(registers, overflow);
}

static void shift_half(struct registers *registers, uint32_t word, struct shift shift)
{
    bool overflow = false;
    int64_t result =
        shift_value(half_of(source1(registers, word), bit(word, 12)), 16, shift, &overflow);
    set_half(destination0(registers, word), bit(word, 13), result);
    flag_result(registers, (uint32_t)result);
    set_v(registers, overflow);
}

static void shift_halves(struct registers *registers, uint32_t word, struct shift shift)
{
    bool overflow = false;
    int64_t high = shift_value(half_of(source1(registers, word), true), 16, shift, &overflow);
    int64_t low = shift_value(half_of(source1(registers, word), false), 16, shift, &overflow);
    *destination0(registers, word) = join_halves(high, low);
    flag_either(registers, high, low);
    set_v(registers, overflow);
}

static bool has_constant(uint32_t word)
{
    return bit(word, 23);
}

static int64_t count_of(const struct registers *registers, uint32_t word)
{
    return sign_extend(has_constant(word) ? word >> 3 : source0(registers, word), 6);
}

/* The values of the `sop` field. */
enum { ARITHMETIC, SATURATING, LOGICAL };

static struct shift plain_shift(const struct registers *registers, uint32_t word,
                                enum overflow_rule arithmetic, enum overflow_rule logical)
{
    uint32_t kind = bits(word, 14, 2);
    enum overflow_rule rule = kind == SATURATING ? SATURATES : arithmetic;
    return (struct shift){count_of(registers, word), kind != LOGICAL,
                          kind == LOGICAL ? logical : rule};
}

static void word_by_register(struct registers *registers, uint32_t word)
{
    shift_word(registers, word, plain_shift(registers, word, FLAGS_OVERFLOW, FLAGS_OVERFLOW));
}

static void half_by_register(struct registers *registers, uint32_t word)
{
    shift_half(registers, word, plain_shift(registers, word, FLAGS_OVERFLOW, IGNORES));
}

static void halves_by_register(struct registers *registers, uint32_t word)
{
    shift_halves(registers, word, plain_shift(registers, word, FLAGS_OVERFLOW, IGNORES));
}

static void word_by_constant(struct registers *registers, uint32_t word)
{
    shift_word(registers, word, plain_shift(registers, word, FLAGS_LOST_BITS, FLAGS_LOST_BITS));
}

/* An arithmetic shift of a half has only five bits of count, so 17 to the right is 15 to the left.
 */
static struct shift short_shift(const struct registers *registers, uint32_t word)
{
    struct shift shift = plain_shift(registers, word, FLAGS_OVERFLOW, FLAGS_LOST_BITS);
    if (shift.keeps_sign && shift.count < -16) {
        shift.count += 32;
        shift.rule = shift.rule == SATURATES ? SATURATES_ON_SIGN : shift.rule;
    }
    return shift;
}

static void half_by_constant(struct registers *registers, uint32_t word)
{
    shift_half(registers, word, short_shift(registers, word));
}

static void halves_by_constant(struct registers *registers, uint32_t word)
{
    struct shift shift = short_shift(registers, word);
    if (shift.rule == SATURATES_ON_SIGN) {
        shift.rule = FLAGS_OVERFLOW;
    } else if (shift.rule == SATURATES) {
        shift.count = sign_extend((uint64_t)shift.count, 5);
    }
    shift_halves(registers, word, shift);
}

static void shift_accumulator(struct registers *registers, uint32_t word)
{
    uint32_t number = bit(word, 12);
    struct shift shift = {count_of(registers, word), !bit(word, FIELD_OP_LOW), IGNORES};
    bool overflow = false;
    int64_t result = shift_value(registers->accumulator[number], 40, shift, &overflow);
    registers->accumulator[number] = result;
    set_az_an(registers, result == 0, result < 0);
    set_av(registers, number, overflow);
}

/* CC is one more bit of the ring, above the value's. */
static uint64_t rotate(struct registers *registers, uint32_t word, uint64_t value, uint32_t width)
{
    int64_t count = count_of(registers, word);
    uint32_t left = (uint32_t)(count < 0 ? count + width + 1 : count);
    uint64_t ring = (uint64_t)registers->cc << width | value;
    ring = ring << left | ring >> (width + 1 - left);
    registers->cc = (ring >> width) & 1;
    return ring;
}

static void rotate_word(struct registers *registers, uint32_t word)
{
    *destination0(registers, word) =
        (uint32_t)rotate(registers, word, source1(registers, word), 32);
}

static void rotate_accumulator(struct registers *registers, uint32_t word)
{
    uint32_t number = bit(word, 12);
    registers->accumulator[number] =
        sign_extend(rotate(registers, word, unsigned_accumulator(registers, number), 40), 40);
}

#define TO_HALF "{R9}.{H13} = "
#define HALF "{R0}.{H12}"
#define ACCUMULATOR "{?12/A0/A1}"
#define LEFT " << {u3:5}"
#define RIGHT "{n3:6}"

const struct form blackfin_shift_forms[] = {
    {SHIFT(0, 0, ANY), TO_HALF "ASHIFT " HALF " BY {R3}.L", .compute = half_by_register},
    {SHIFT(0, 1, ANY), TO_HALF "ASHIFT " HALF " BY {R3}.L (S)", .compute = half_by_register},
    {SHIFT(0, 2, ANY), TO_HALF "LSHIFT " HALF " BY {R3}.L", .compute = half_by_register},
    {SHIFT(1, 0, 0), "{R9} = ASHIFT {R0} BY {R3}.L (V)", .compute = halves_by_register},
    {SHIFT(1, 1, 0), "{R9} = ASHIFT {R0} BY {R3}.L (V, S)", .compute = halves_by_register},
    {SHIFT(1, 2, 0), "{R9} = LSHIFT {R0} BY {R3}.L (V)", .compute = halves_by_register},
    {SHIFT(2, 0, 0), "{R9} = ASHIFT {R0} BY {R3}.L", .compute = word_by_register},
    {SHIFT(2, 1, 0), "{R9} = ASHIFT {R0} BY {R3}.L (S)", .compute = word_by_register},
    {SHIFT(2, 2, 0), "{R9} = LSHIFT {R0} BY {R3}.L", .compute = word_by_register},
    {SHIFT(2, 3, 0), "{R9} = ROT {R0} BY {R3}.L", .compute = rotate_word},
    {SHIFT(3, 0, A0_OR_A1), ACCUMULATOR " = ASHIFT " ACCUMULATOR " BY {R3}.L",
     .compute = shift_accumulator},
    {SHIFT(3, 1, A0_OR_A1), ACCUMULATOR " = LSHIFT " ACCUMULATOR " BY {R3}.L",
     .compute = shift_accumulator},
    {SHIFT(3, 2, A0_OR_A1), ACCUMULATOR " = ROT " ACCUMULATOR " BY {R3}.L",
     .compute = rotate_accumulator},

    {SHIFT_BY_CONSTANT(0, 0, ANY, ANY), TO_HALF HALF " >>> " RIGHT, .compute = half_by_constant},
    {SHIFT_BY_CONSTANT(0, 1, ANY, 0), TO_HALF HALF LEFT " (S)", .compute = half_by_constant},
    {SHIFT_BY_CONSTANT(0, 1, ANY, 1), TO_HALF HALF " >>> " RIGHT " (S)",
     .compute = half_by_constant},
    {SHIFT_BY_CONSTANT(0, 2, ANY, 0), TO_HALF HALF LEFT, .compute = half_by_constant},
    {SHIFT_BY_CONSTANT(0, 2, ANY, 1), TO_HALF HALF " >> " RIGHT, .compute = half_by_constant},
    {SHIFT_BY_CONSTANT(1, 0, 0, ANY), "{R9} = {R0} >>> " RIGHT " (V)",
     .compute = halves_by_constant},
    {SHIFT_BY_CONSTANT(1, 1, 0, 0), "{R9} = {R0}" LEFT " (V, S)", .compute = halves_by_constant},
    {SHIFT_BY_CONSTANT(1, 1, 0, 1), "{R9} = {R0} >>> " RIGHT " (V, S)",
     .compute = halves_by_constant},
    {SHIFT_BY_CONSTANT(1, 2, 0, 0), "{R9} = {R0}" LEFT " (V)", .compute = halves_by_constant},
    {SHIFT_BY_CONSTANT(1, 2, 0, 1), "{R9} = {R0} >> " RIGHT " (V)", .compute = halves_by_constant},
    {SHIFT_BY_CONSTANT(2, 0, 0, ANY), "{R9} = {R0} >>> " RIGHT, .compute = word_by_constant},
    {SHIFT_BY_CONSTANT(2, 1, 0, 0), "{R9} = {R0}" LEFT " (S)", .compute = word_by_constant},
    {SHIFT_BY_CONSTANT(2, 1, 0, 1), "{R9} = {R0} >>> " RIGHT " (S)", .compute = word_by_constant},
    {SHIFT_BY_CONSTANT(2, 2, 0, 0), "{R9} = {R0}" LEFT, .compute = word_by_constant},
    {SHIFT_BY_CONSTANT(2, 2, 0, 1), "{R9} = {R0} >> " RIGHT, .compute = word_by_constant},
    {SHIFT_BY_CONSTANT(2, 3, 0, ANY), "{R9} = ROT {R0} BY {s3:6}", .compute = rotate_word},
    {SHIFT_BY_CONSTANT(3, 0, A0_OR_A1, 0), ACCUMULATOR " = " ACCUMULATOR LEFT,
     .compute = shift_accumulator},
    {SHIFT_BY_CONSTANT(3, 0, A0_OR_A1, 1), ACCUMULATOR " = " ACCUMULATOR " >>> " RIGHT,
     .compute = shift_accumulator},
    {SHIFT_BY_CONSTANT(3, 1, A0_OR_A1, ANY), ACCUMULATOR " = " ACCUMULATOR " >> " RIGHT,
     .compute = shift_accumulator},
    {SHIFT_BY_CONSTANT(3, 2, A0_OR_A1, ANY), ACCUMULATOR " = ROT " ACCUMULATOR " BY {s3:6}",
     .compute = rotate_accumulator},
    {0},
};
