/* The x87's arithmetic, on numbers that have been unpacked from their formats. None of it uses the
 * host's floating point, so the results are the same on every host. */
#ifndef CPU_ISA_X86_X87_NUMBER_H
#define CPU_ISA_X86_X87_NUMBER_H

#include "cpu/unicorn/registers/x86.h"

/* The status word. The first six bits are also the masks in the control word. */
enum {
    X87_INVALID = 1 << 0,
    X87_DENORMAL = 1 << 1,
    X87_ZERO_DIVIDE = 1 << 2,
    X87_OVERFLOW = 1 << 3,
    X87_UNDERFLOW = 1 << 4,
    X87_INEXACT = 1 << 5,
    X87_EXCEPTIONS = 0x3f,
    X87_STACK_FAULT = 1 << 6,
    X87_PENDING = 1 << 7, /* an unmasked exception waits for the next instruction */
    X87_C0 = 1 << 8,
    X87_C1 = 1 << 9, /* after arithmetic: the result was rounded away from zero */
    X87_C2 = 1 << 10,
    X87_TOP_SHIFT = 11,
    X87_C3 = 1 << 14,
    X87_BUSY = 1 << 15,
    X87_CONDITIONS = X87_C0 | X87_C1 | X87_C2 | X87_C3,
};

enum { X87_PRECISION_SHIFT = 8, X87_ROUNDING_SHIFT = 10, X87_BIAS = 16383 };

enum x87_rounding { X87_TO_NEAREST, X87_DOWN, X87_UP, X87_TO_ZERO };

/* The first three are in order of magnitude. */
enum x87_kind {
    X87_ZERO,
    X87_FINITE,
    X87_INFINITE,
    X87_NAN,
    X87_UNSUPPORTED, /* its integer bit is clear, and it is neither zero nor denormal */
    X87_EMPTY,       /* from a register that holds nothing */
};

#define X87_INTEGER_BIT (UINT64_C(1) << 63)
#define X87_QUIET_BIT (UINT64_C(1) << 62)

/* A finite number is `significand` times 2^(`exponent` - 63). An operand always has its integer bit
 * set, even if it was denormal. A result lacks the bit if it is denormal. */
struct x87_number {
    uint64_t significand;
    int32_t exponent;
    uint8_t kind; /* enum x87_kind */
    bool is_negative;
    bool was_denormal;
};

#define X87_INDEFINITE \
    ((struct x87_number){X87_INTEGER_BIT | X87_QUIET_BIT, 0, X87_NAN, true, false})

struct x87_format {
    uint32_t precision; /* in bits, with the integer bit */
    int32_t bias;       /* which is also the largest exponent */
};

#define X87_SINGLE ((struct x87_format){24, 127})
#define X87_DOUBLE ((struct x87_format){53, 1023})
#define X87_EXTENDED ((struct x87_format){64, X87_BIAS})

/* The control word under which an instruction runs, and the status bits that it has raised. */
struct x87_context {
    uint32_t control;
    uint32_t raised;
};

__extension__ typedef unsigned __int128 x87_wide;

/* An operand with the value `significand` times 2^(`exponent` - 63). */
static inline struct x87_number x87_normalize(bool is_negative, int32_t exponent,
                                              uint64_t significand)
{
    if (significand == 0) {
        return (struct x87_number){.kind = X87_ZERO, .is_negative = is_negative};
    }
    int32_t shift = __builtin_clzll(significand);
    return (struct x87_number){significand << shift, exponent - shift, X87_FINITE, is_negative,
                               false};
}

static inline struct x87_number x87_unpack(struct x87_register value)
{
    int32_t biased = value.sign_and_exponent & 0x7fff;
    struct x87_number number = {value.significand, biased - X87_BIAS, X87_FINITE,
                                value.sign_and_exponent >> 15, false};
    if (biased == 0) {
        number = x87_normalize(number.is_negative, 1 - X87_BIAS, value.significand);
        number.was_denormal = value.significand != 0;
    } else if ((value.significand & X87_INTEGER_BIT) == 0) {
        number.kind = X87_UNSUPPORTED;
    } else if (biased == 0x7fff) {
        number.kind = value.significand == X87_INTEGER_BIT ? X87_INFINITE : X87_NAN;
    }
    return number;
}

/* The exponent field of a result in a format with this bias. */
static inline uint32_t x87_biased_exponent(struct x87_number number, int32_t bias)
{
    if (number.kind >= X87_INFINITE) {
        return (uint32_t)(2 * bias + 1);
    }
    return (number.significand & X87_INTEGER_BIT) ? (uint32_t)(number.exponent + bias) : 0;
}

static inline struct x87_register x87_pack(struct x87_number number)
{
    return (struct x87_register){
        number.significand,
        (uint16_t)((uint32_t)number.is_negative << 15 | x87_biased_exponent(number, X87_BIAS))};
}

static inline struct x87_number x87_zero(bool is_negative)
{
    return (struct x87_number){.kind = X87_ZERO, .is_negative = is_negative};
}

static inline struct x87_number x87_infinity(bool is_negative)
{
    return (struct x87_number){X87_INTEGER_BIT, 0, X87_INFINITE, is_negative, false};
}

static inline struct x87_number x87_from_integer(int64_t value)
{
    return x87_normalize(value < 0, 63, value < 0 ? -(uint64_t)value : (uint64_t)value);
}

static inline struct x87_number x87_invalid(struct x87_context *context)
{
    context->raised |= X87_INVALID;
    return X87_INDEFINITE;
}

static inline void x87_note_denormals(struct x87_context *context, struct x87_number a,
                                      struct x87_number b)
{
    context->raised |= (a.was_denormal | b.was_denormal) ? X87_DENORMAL : 0;
}

static inline bool x87_are_numbers(struct x87_number a, struct x87_number b)
{
    return a.kind < X87_NAN && b.kind < X87_NAN;
}

static inline uint32_t x87_rounding_status(uint64_t dropped, bool is_away)
{
    return (dropped != 0 ? X87_INEXACT : 0U) | (is_away ? X87_C1 : 0U);
}

/* rounding.c */

/* The result of an operation whose operands are not both numbers. */
struct x87_number x87_choose_nan(struct x87_context *context, struct x87_number a,
                                 struct x87_number b);

/* Rounds the finite `number`. `rest` has the bits that follow its significand, and is odd if any
 * after those is set. */
struct x87_number x87_round(struct x87_context *context, struct x87_number number, uint64_t rest,
                            struct x87_format format);

/* The magnitude of the integer that a number rounds to. Its exponent has to be below 64. */
uint64_t x87_round_to_integer(struct x87_context *context, struct x87_number number);

/* Conversions from and to the single and the double format. */
struct x87_number x87_from_float(uint64_t bits, struct x87_format format);
uint64_t x87_to_float(struct x87_context *context, struct x87_number number,
                      struct x87_format format);

/* arithmetic.c and transcendental.c. The operands of these are numbers or infinities. One that
 * takes a single operand is given it twice. */

typedef struct x87_number x87_operation(struct x87_context *context, struct x87_number a,
                                        struct x87_number b);

x87_operation x87_add, x87_subtract, x87_multiply, x87_divide, x87_square_root;
x87_operation x87_integral, x87_scale, x87_exponent, x87_significand;

/* These set C2 if the remainder is partial, and else put the quotient in C0, C3 and C1. */
x87_operation x87_remainder, x87_nearest_remainder;

/* 2^a - 1; b log2(a); b log2(a + 1); and the angle of the point (a, b). */
x87_operation x87_power_less_1, x87_logarithm, x87_logarithm_of_successor, x87_arctangent;

/* The operand is infinite, or below 2^63 in magnitude. */
x87_operation x87_sine, x87_cosine, x87_tangent;

/* Negative, zero or positive, as `a` is less than, equal to or greater than `b`. */
int x87_compare(struct x87_number a, struct x87_number b);

#endif
