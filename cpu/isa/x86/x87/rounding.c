/* Fits results into formats, and raises the exceptions that go with that. */
#include "cpu/isa/x86/x87/number.h"

/* An unmasked overflow or underflow brings a register's exponent back into range by this much. */
enum { EXPONENT_WRAP = 24576 };

#define HALF (UINT64_C(1) << 63)

struct x87_number x87_choose_nan(struct x87_context *context, struct x87_number a,
                                 struct x87_number b)
{
    if (a.kind > X87_NAN || b.kind > X87_NAN) {
        context->raised |= a.kind == X87_EMPTY || b.kind == X87_EMPTY ? X87_STACK_FAULT : 0;
        return x87_invalid(context);
    }
    a = a.kind == X87_NAN ? a : b;
    b = b.kind == X87_NAN ? b : a;
    context->raised |= (a.significand & b.significand & X87_QUIET_BIT) ? 0 : X87_INVALID;
    bool takes_a = a.significand == b.significand ? b.is_negative : a.significand > b.significand;
    struct x87_number chosen = takes_a ? a : b;
    chosen.significand |= X87_QUIET_BIT;
    return chosen;
}

/* The bits that rounding keeps, and those that it drops, as x87_round has them. */
struct split {
    uint64_t kept;
    uint64_t rest;
};

static inline struct split shift_right(struct split bits, uint32_t count)
{
    if (count == 0) {
        return bits;
    }
    uint64_t sticky = bits.rest != 0;
    if (count < 64) {
        return (struct split){bits.kept >> count, bits.kept << (64 - count) | sticky};
    }
    return (struct split){0, count == 64 ? bits.kept | sticky : 1};
}

static inline bool rounds_away(const struct x87_context *context, bool is_negative,
                               struct split bits)
{
    enum x87_rounding rounding = (context->control >> X87_ROUNDING_SHIFT) & 3;
    if (rounding == X87_TO_NEAREST) {
        return bits.rest > HALF - (bits.kept & 1);
    }
    return bits.rest != 0 && rounding == (is_negative ? X87_DOWN : X87_UP);
}

static inline uint64_t round_bits(struct x87_context *context, bool is_negative, struct split bits)
{
    bool is_away = rounds_away(context, is_negative, bits);
    context->raised |= x87_rounding_status(bits.rest, is_away);
    return bits.kept + is_away;
}

uint64_t x87_round_to_integer(struct x87_context *context, struct x87_number number)
{
    if (number.kind == X87_ZERO) {
        return 0;
    }
    return round_bits(
        context, number.is_negative,
        shift_right((struct split){number.significand, 0}, (uint32_t)(63 - number.exponent)));
}

/* At the low end of a significand. */
static inline uint32_t unused_bits(struct x87_format format)
{
    uint32_t unused = 64 - format.precision;
    if (unused >= 64) {
        __builtin_unreachable();
    }
    return unused;
}

static struct x87_number masked_overflow(struct x87_context *context, bool is_negative,
                                         struct x87_format format)
{
    context->raised |= X87_OVERFLOW | X87_INEXACT;
    if (rounds_away(context, is_negative, (struct split){0, UINT64_MAX})) {
        context->raised |= X87_C1;
        return x87_infinity(is_negative);
    }
    return (struct x87_number){UINT64_MAX << unused_bits(format), format.bias, X87_FINITE,
                               is_negative, false};
}

static struct x87_number denormalize(struct x87_context *context, struct x87_number number,
                                     uint64_t rest, struct x87_format format)
{
    uint32_t unused = unused_bits(format);
    struct split bits = shift_right((struct split){number.significand, rest},
                                    unused + (uint32_t)(1 - format.bias - number.exponent));
    context->raised |= bits.rest != 0 ? X87_UNDERFLOW : 0;
    number.significand = round_bits(context, number.is_negative, bits) << unused;
    number.exponent = 1 - format.bias;
    return number;
}

/* The result of an unmasked overflow or underflow. Only fscale can get beyond the wrap. */
static struct x87_number wrap(struct x87_context *context, struct x87_number number)
{
    bool is_large = number.exponent > 0;
    number.exponent += is_large ? -EXPONENT_WRAP : EXPONENT_WRAP;
    if (number.exponent > -X87_BIAS && number.exponent <= X87_BIAS) {
        return number;
    }
    context->raised = (context->raised & ~(uint32_t)X87_C1) | X87_INEXACT | (is_large ? X87_C1 : 0);
    return is_large ? x87_infinity(number.is_negative) : x87_zero(number.is_negative);
}

/* Whether a result is out of range is decided after rounding it as if it were not. */
struct x87_number x87_round(struct x87_context *context, struct x87_number number, uint64_t rest,
                            struct x87_format format)
{
    uint32_t unused = unused_bits(format);
    struct x87_context unbounded = *context;
    struct x87_number rounded = number;
    struct split bits = shift_right((struct split){number.significand, rest}, unused);
    rounded.significand = round_bits(&unbounded, number.is_negative, bits) << unused;
    if (rounded.significand == 0) { /* it has carried out */
        rounded.significand = X87_INTEGER_BIT;
        rounded.exponent++;
    }
    if (rounded.exponent > -format.bias && rounded.exponent <= format.bias) {
        *context = unbounded;
        return rounded;
    }
    uint32_t exception = rounded.exponent > 0 ? X87_OVERFLOW : X87_UNDERFLOW;
    if (context->control & exception) {
        return exception == X87_OVERFLOW ? masked_overflow(context, number.is_negative, format)
                                         : denormalize(context, number, rest, format);
    }
    if (format.bias != X87_BIAS) { /* for memory, which gets no result */
        context->raised |= exception;
        return rounded;
    }
    context->raised = unbounded.raised | exception;
    return wrap(context, rounded);
}

struct x87_number x87_from_float(uint64_t bits, struct x87_format format)
{
    uint64_t all_ones = 2 * (uint64_t)format.bias + 1;
    uint64_t above = bits >> (format.precision - 1);
    uint64_t fraction = bits << (65 - format.precision) >> 1;
    struct x87_number number = {X87_INTEGER_BIT | fraction,
                                (int32_t)(above & all_ones) - format.bias, X87_FINITE,
                                above > all_ones, false};
    if ((above & all_ones) == 0) {
        number = x87_normalize(number.is_negative, 1 - format.bias, fraction);
        number.was_denormal = fraction != 0;
    } else if ((above & all_ones) == all_ones) {
        number.kind = fraction == 0 ? X87_INFINITE : X87_NAN;
    }
    return number;
}

uint64_t x87_to_float(struct x87_context *context, struct x87_number number,
                      struct x87_format format)
{
    if (number.kind == X87_FINITE) {
        number = x87_round(context, number, 0, format);
    } else if (number.kind >= X87_NAN) {
        number = x87_choose_nan(context, number, number);
    }
    uint64_t above = x87_biased_exponent(number, format.bias) +
                     (number.is_negative ? 2 * (uint64_t)format.bias + 2 : 0);
    return above << (format.precision - 1) | number.significand << 1 >> (65 - format.precision);
}
