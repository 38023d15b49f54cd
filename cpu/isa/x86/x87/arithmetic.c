/* The x87's operations whose results are exact, or exactly rounded. */
#include "cpu/isa/x86/x87/number.h"

#include <gmp.h>

#define HALF (UINT64_C(1) << 63)

/* Precision control applies only to the four basic operations and to the square root. */
static struct x87_format controlled_format(const struct x87_context *context)
{
    static const uint8_t precisions[4] = {24, 64, 53, 64};
    return (struct x87_format){precisions[(context->control >> X87_PRECISION_SHIFT) & 3], X87_BIAS};
}

/* Rounds `bits` times 2^(`exponent` - 127), which is not zero. */
static inline struct x87_number round_wide(struct x87_context *context, bool is_negative,
                                           int32_t exponent, x87_wide bits)
{
    uint64_t high = (uint64_t)(bits >> 64);
    int32_t shift = high != 0 ? __builtin_clzll(high) : 64 + __builtin_clzll((uint64_t)bits);
    bits <<= shift;
    struct x87_number number = {(uint64_t)(bits >> 64), exponent - shift, X87_FINITE, is_negative,
                                false};
    return x87_round(context, number, (uint64_t)bits, controlled_format(context));
}

static bool is_smaller(struct x87_number a, struct x87_number b)
{
    if (a.kind != X87_FINITE || b.kind != X87_FINITE) {
        return a.kind < b.kind;
    }
    return a.exponent != b.exponent ? a.exponent < b.exponent : a.significand < b.significand;
}

int x87_compare(struct x87_number a, struct x87_number b)
{
    bool differ = a.is_negative != b.is_negative && (a.kind != X87_ZERO || b.kind != X87_ZERO);
    int order = differ ? 1 : (int)is_smaller(b, a) - (int)is_smaller(a, b);
    return a.is_negative ? -order : order;
}

struct x87_number x87_add(struct x87_context *context, struct x87_number a, struct x87_number b)
{
    bool subtracts = a.is_negative != b.is_negative;
    x87_note_denormals(context, a, b);
    if (is_smaller(a, b)) {
        struct x87_number larger = b;
        b = a;
        a = larger;
    }
    if (a.kind == X87_INFINITE) {
        return subtracts && b.kind == X87_INFINITE ? x87_invalid(context) : a;
    }

    /* Any bit that is shifted out of the smaller one leaves its lowest bit set. */
    uint32_t gap = (uint32_t)(a.exponent - b.exponent);
    x87_wide whole = (x87_wide)b.significand << 63;
    x87_wide smaller = gap < 127 ? whole >> gap : 0;
    smaller |= gap > 63 && (gap >= 127 ? whole != 0 : smaller << gap != whole);
    x87_wide sum = ((x87_wide)a.significand << 63) + (subtracts ? -smaller : smaller);
    if (sum == 0) {
        bool rounds_down = ((context->control >> X87_ROUNDING_SHIFT) & 3) == X87_DOWN;
        return x87_zero(subtracts ? rounds_down : a.is_negative);
    }
    return round_wide(context, a.is_negative, a.exponent + 1, sum);
}

struct x87_number x87_subtract(struct x87_context *context, struct x87_number a,
                               struct x87_number b)
{
    b.is_negative = !b.is_negative;
    return x87_add(context, a, b);
}

struct x87_number x87_multiply(struct x87_context *context, struct x87_number a,
                               struct x87_number b)
{
    bool is_negative = a.is_negative != b.is_negative;
    bool has_zero = a.kind == X87_ZERO || b.kind == X87_ZERO;
    x87_note_denormals(context, a, b);
    if (a.kind == X87_INFINITE || b.kind == X87_INFINITE) {
        return has_zero ? x87_invalid(context) : x87_infinity(is_negative);
    }
    return has_zero ? x87_zero(is_negative)
                    : round_wide(context, is_negative, a.exponent + b.exponent + 1,
                                 (x87_wide)a.significand * b.significand);
}

struct x87_number x87_divide(struct x87_context *context, struct x87_number a, struct x87_number b)
{
    bool is_negative = a.is_negative != b.is_negative;
    if (a.kind == X87_FINITE && b.kind == X87_ZERO) {
        context->raised |= X87_ZERO_DIVIDE;
        return x87_infinity(is_negative);
    }
    x87_note_denormals(context, a, b);
    if (a.kind != X87_FINITE || b.kind != X87_FINITE) {
        return a.kind == b.kind  ? x87_invalid(context)
               : a.kind > b.kind ? x87_infinity(is_negative)
                                 : x87_zero(is_negative);
    }
    bool is_below_1 = a.significand < b.significand;
    x87_wide dividend = (x87_wide)a.significand << (63 + is_below_1);
    struct x87_number quotient = {(uint64_t)(dividend / b.significand),
                                  a.exponent - b.exponent - is_below_1, X87_FINITE, is_negative,
                                  false};
    uint64_t left = (uint64_t)dividend - quotient.significand * b.significand;
    uint64_t rest = (left > b.significand - left ? HALF : 0) | (left != 0); /* it is never a tie */
    return x87_round(context, quotient, rest, controlled_format(context));
}

struct x87_number x87_square_root(struct x87_context *context, struct x87_number a,
                                  struct x87_number b)
{
    if (a.is_negative && a.kind != X87_ZERO) {
        return x87_invalid(context);
    }
    if (a.kind != X87_FINITE) {
        return a;
    }
    x87_note_denormals(context, a, b);
    int32_t is_odd = a.exponent & 1;
    x87_wide square = (x87_wide)a.significand << (63 + is_odd);
    mp_limb_t root = 0;
    mpn_sqrtrem(&root, NULL, (const mp_limb_t[]){(uint64_t)square, (uint64_t)(square >> 64)}, 2);
    x87_wide left = square - (x87_wide)root * root;
    a.significand = root;
    a.exponent = (a.exponent - is_odd) / 2;
    return x87_round(context, a, (left > root ? HALF : 0) | (left != 0),
                     controlled_format(context));
}

struct x87_number x87_integral(struct x87_context *context, struct x87_number a,
                               struct x87_number b)
{
    x87_note_denormals(context, a, b);
    return a.kind != X87_FINITE || a.exponent >= 63
               ? a
               : x87_normalize(a.is_negative, 63, x87_round_to_integer(context, a));
}

/* An operand as the result. A denormal one underflows, if that is unmasked. */
static struct x87_number as_result(struct x87_context *context, struct x87_number number)
{
    return number.kind == X87_FINITE ? x87_round(context, number, 0, X87_EXTENDED) : number;
}

struct x87_number x87_scale(struct x87_context *context, struct x87_number a, struct x87_number b)
{
    enum { WIDEST_SCALE = 20 }; /* in bits; any such power is far out of range */
    x87_note_denormals(context, a, b);
    if (b.kind == X87_INFINITE) {
        if (a.kind == (b.is_negative ? X87_INFINITE : X87_ZERO)) {
            return x87_invalid(context);
        }
        return b.is_negative ? x87_zero(a.is_negative) : x87_infinity(a.is_negative);
    }
    if (b.kind == X87_FINITE && b.exponent >= 0) {
        int32_t width = b.exponent < WIDEST_SCALE ? b.exponent : WIDEST_SCALE;
        int32_t power = (int32_t)(b.significand >> (63 - width));
        a.exponent += b.is_negative ? -power : power;
    }
    return as_result(context, a);
}

struct x87_number x87_exponent(struct x87_context *context, struct x87_number a,
                               struct x87_number b)
{
    x87_note_denormals(context, a, b);
    context->raised |= a.kind == X87_ZERO ? X87_ZERO_DIVIDE : 0;
    return a.kind == X87_FINITE ? x87_from_integer(a.exponent) : x87_infinity(a.kind == X87_ZERO);
}

struct x87_number x87_significand(struct x87_context *context, struct x87_number a,
                                  struct x87_number b)
{
    x87_note_denormals(context, a, b);
    a.exponent = 0;
    return a;
}

/* When the exponents are 64 or more apart, one instruction reduces the gap by 32 to 63. */
static struct x87_number remainder_of(struct x87_context *context, struct x87_number a,
                                      struct x87_number b, bool is_nearest)
{
    if (a.kind == X87_INFINITE || b.kind == X87_ZERO) {
        return x87_invalid(context);
    }
    x87_note_denormals(context, a, b);
    int32_t gap = a.exponent - b.exponent;
    if (a.kind == X87_ZERO || b.kind == X87_INFINITE || gap < -1) {
        return as_result(context, a);
    }
    bool is_partial = gap >= 64;
    int32_t shift = is_partial ? 32 + gap % 32 : gap < 0 ? 0 : gap;
    x87_wide dividend = (x87_wide)a.significand << shift;
    x87_wide divisor = (x87_wide)b.significand << (gap < 0);
    uint64_t quotient = (uint64_t)(dividend / divisor);
    x87_wide left = dividend - quotient * divisor;
    if (is_nearest && !is_partial && 2 * left + (quotient & 1) > divisor) {
        left = divisor - left;
        quotient++;
        a.is_negative = !a.is_negative;
    }
    context->raised |= is_partial
                           ? X87_C2
                           : ((quotient & 4) ? X87_C0 : 0U) | ((quotient & 2) ? X87_C3 : 0U) |
                                 ((quotient & 1) ? X87_C1 : 0U);
    return as_result(context, x87_normalize(a.is_negative, a.exponent - shift, (uint64_t)left));
}

struct x87_number x87_remainder(struct x87_context *context, struct x87_number a,
                                struct x87_number b)
{
    return remainder_of(context, a, b, false);
}

struct x87_number x87_nearest_remainder(struct x87_context *context, struct x87_number a,
                                        struct x87_number b)
{
    return remainder_of(context, a, b, true);
}
