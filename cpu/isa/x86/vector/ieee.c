#include "cpu/isa/x86/vector/ieee.h"

__extension__ typedef unsigned __int128 uint128;

enum kind { ZERO, FINITE, INFINITE, QUIET_NAN, SIGNALLING_NAN };

/* A finite one is significand * 2^exponent. A NaN's significand is its fraction, from bit 63 down.
 */
struct number {
    uint128 significand;
    int32_t exponent;
    enum kind kind;
    bool is_negative;
    bool is_denormal;
};

/* Formats, by their size. */

static int32_t fraction_bits(uint32_t size)
{
    return size == 8 ? 52 : size == 4 ? 23 : 10;
}

static int32_t bias(uint32_t size)
{
    return size == 8 ? 1023 : size == 4 ? 127 : 15;
}

static uint64_t zero(uint32_t size, bool is_negative)
{
    return (uint64_t)is_negative << (8 * size - 1);
}

static uint64_t infinity(uint32_t size, bool is_negative)
{
    return zero(size, is_negative) | (uint64_t)(2 * bias(size) + 1) << fraction_bits(size);
}

static uint64_t quiet_nan(uint32_t size, const struct number *nan)
{
    uint64_t fraction = (uint64_t)nan->significand | 1ULL << 63;
    return infinity(size, nan->is_negative) | fraction >> (64 - fraction_bits(size));
}

static uint64_t invalid(struct ieee *self)
{
    self->flags |= MXCSR_INVALID;
    return quiet_nan(self->size, &(struct number){.is_negative = true});
}

static struct number unpack(const struct ieee *self, uint64_t bits)
{
    int32_t width = fraction_bits(self->size);
    int32_t top = 2 * bias(self->size) + 1;
    int32_t exponent = (int32_t)(bits >> width) & top;
    uint64_t fraction = bits & ((1ULL << width) - 1);
    struct number number = {.is_negative = (bits >> (8 * self->size - 1) & 1) != 0};
    if (exponent == top) {
        number.significand = fraction << (64 - width);
        number.kind = fraction == 0             ? INFINITE
                      : fraction >> (width - 1) ? QUIET_NAN
                                                : SIGNALLING_NAN;
    } else if (exponent != 0 || (fraction != 0 && !(self->control & MXCSR_DAZ))) {
        number.kind = FINITE;
        number.is_denormal = exponent == 0;
        number.significand = fraction | (uint64_t)(exponent != 0) << width;
        number.exponent = exponent + (exponent == 0) - bias(self->size) - width;
    }
    return number;
}

static int32_t bit_length(uint128 value)
{
    uint64_t high = (uint64_t)(value >> 64);
    return high != 0 ? 128 - __builtin_clzll(high) : 64 - __builtin_clzll((uint64_t)value);
}

/* Lengthens a finite number's significand to so many bits. */
static void normalize(struct number *number, int32_t length)
{
    int32_t shift = length - bit_length(number->significand);
    number->significand <<= shift;
    number->exponent -= shift;
}

/* Rounding. */

/* Bit 0 of the result is set if any bit has been lost. */
static uint128 shift_sticky(uint128 value, int32_t count)
{
    return count > 127 ? value != 0 : value >> count | ((value & (((uint128)1 << count) - 1)) != 0);
}

static bool rounds_outwards(const struct ieee *self, bool is_negative)
{
    return self->rounding == (is_negative ? DOWNWARDS : UPWARDS);
}

/* The magnitude as a whole multiple of 2^exponent, which must fit in 64 bits. */
static uint64_t round_to(const struct ieee *self, const struct number *number, int32_t exponent,
                         bool *is_inexact)
{
    int32_t shift = exponent - number->exponent - 2;
    uint128 quarters =
        shift >= 0 ? shift_sticky(number->significand, shift) : number->significand << -shift;
    uint64_t whole = (uint64_t)(quarters >> 2);
    uint64_t rest = (uint64_t)quarters & 3;
    *is_inexact = rest != 0;
    return whole + (self->rounding == TO_NEAREST
                        ? rest + (whole & 1) > 2
                        : rest != 0 && rounds_outwards(self, number->is_negative));
}

static bool is_masked(const struct ieee *self, uint32_t exception)
{
    return (self->control & exception << MXCSR_MASK_SHIFT) != 0;
}

static uint64_t pack_tiny(struct ieee *self, const struct number *number, uint32_t size)
{
    bool is_inexact = true;
    uint64_t fraction =
        (self->control & MXCSR_FTZ)
            ? 0
            : round_to(self, number, 1 - bias(size) - fraction_bits(size), &is_inexact);
    self->flags |= is_inexact ? MXCSR_UNDERFLOW | MXCSR_INEXACT : 0;
    return zero(size, number->is_negative) | fraction;
}

/* Overflow and underflow are judged after rounding as if the exponent had no bounds. If they are
 * unmasked, there is no result, and that rounding also says whether it is inexact. */
static uint64_t pack(struct ieee *self, const struct number *number, uint32_t size)
{
    if (number->kind != FINITE) {
        return (number->kind == ZERO ? zero : infinity)(size, number->is_negative);
    }
    int32_t width = fraction_bits(size);
    int32_t exponent = number->exponent + bit_length(number->significand) - 1;
    bool is_inexact = false;
    uint64_t significand = round_to(self, number, exponent - width, &is_inexact);
    exponent += bias(size) + (int32_t)(significand >> (width + 1));
    if (exponent < 1 && is_masked(self, MXCSR_UNDERFLOW)) {
        return pack_tiny(self, number, size);
    }
    self->flags |= (is_inexact ? MXCSR_INEXACT : 0) | (exponent < 1 ? MXCSR_UNDERFLOW : 0);
    if (exponent > 2 * bias(size)) {
        self->flags |= MXCSR_OVERFLOW | (is_masked(self, MXCSR_OVERFLOW) ? MXCSR_INEXACT : 0);
        return infinity(size, number->is_negative) -
               (self->rounding != TO_NEAREST && !rounds_outwards(self, number->is_negative));
    }
    return zero(size, number->is_negative) | (uint64_t)exponent << width |
           (significand & ((1ULL << width) - 1));
}

/* Operands. A NaN, an invalid operation and a division by zero each hide a denormal operand. */

/* If one of them is a NaN, the result is the first such. */
static bool has_nan(struct ieee *self, const struct number *operands, uint32_t count,
                    uint64_t *result)
{
    bool found = false;
    while (count-- > 0) {
        if (operands[count].kind >= QUIET_NAN) {
            self->flags |= operands[count].kind == SIGNALLING_NAN ? MXCSR_INVALID : 0;
            *result = quiet_nan(self->size, &operands[count]);
            found = true;
        }
    }
    return found;
}

static void note_denormals(struct ieee *self, const struct number *operands, uint32_t count)
{
    for (uint32_t i = 0; i < count; i++) {
        self->flags |= operands[i].is_denormal ? MXCSR_DENORMAL : 0;
    }
}

/* Arithmetic. */

static bool cancel_infinities(const struct number *a, const struct number *b)
{
    return a->kind == INFINITE && b->kind == INFINITE && a->is_negative != b->is_negative;
}

static struct number sum(const struct ieee *self, struct number a, struct number b)
{
    const struct number cancelled = {.is_negative = self->rounding == DOWNWARDS};
    if (a.kind != FINITE || b.kind != FINITE) {
        return a.kind > b.kind                                     ? a
               : a.kind < b.kind || a.is_negative == b.is_negative ? b
                                                                   : cancelled;
    }
    normalize(&a, 126);
    normalize(&b, 126);
    bool is_a_larger =
        a.exponent != b.exponent ? a.exponent > b.exponent : a.significand > b.significand;
    struct number larger = is_a_larger ? a : b;
    const struct number *smaller = is_a_larger ? &b : &a;
    uint128 part = shift_sticky(smaller->significand, larger.exponent - smaller->exponent);
    larger.significand += a.is_negative == b.is_negative ? part : -part;
    return larger.significand != 0 ? larger : cancelled;
}

static bool multiply_zero_by_infinity(const struct number *a, const struct number *b)
{
    return (a->kind == ZERO && b->kind == INFINITE) || (a->kind == INFINITE && b->kind == ZERO);
}

static struct number product(const struct number *a, const struct number *b)
{
    return (struct number){
        .significand = a->significand * b->significand,
        .exponent = a->exponent + b->exponent,
        .kind = a->kind != FINITE ? a->kind : b->kind,
        .is_negative = a->is_negative != b->is_negative,
    };
}

uint64_t ieee_add(struct ieee *self, uint64_t a, uint64_t b, bool subtracts)
{
    struct number terms[] = {unpack(self, a), unpack(self, b)};
    uint64_t nan = 0;
    if (has_nan(self, terms, 2, &nan)) {
        return nan;
    }
    terms[1].is_negative ^= subtracts;
    if (cancel_infinities(&terms[0], &terms[1])) {
        return invalid(self);
    }
    note_denormals(self, terms, 2);
    const struct number result = sum(self, terms[0], terms[1]);
    return pack(self, &result, self->size);
}

uint64_t ieee_multiply(struct ieee *self, uint64_t a, uint64_t b)
{
    const struct number factors[] = {unpack(self, a), unpack(self, b)};
    uint64_t nan = 0;
    if (has_nan(self, factors, 2, &nan)) {
        return nan;
    }
    if (multiply_zero_by_infinity(&factors[0], &factors[1])) {
        return invalid(self);
    }
    note_denormals(self, factors, 2);
    const struct number result = product(&factors[0], &factors[1]);
    return pack(self, &result, self->size);
}

uint64_t ieee_fused(struct ieee *self, uint64_t a, uint64_t b, uint64_t c, bool negates_product,
                    bool negates_addend)
{
    struct number operands[] = {unpack(self, a), unpack(self, b), unpack(self, c)};
    uint64_t nan = 0;
    if (has_nan(self, operands, 3, &nan)) {
        return nan;
    }
    operands[0].is_negative ^= negates_product;
    operands[2].is_negative ^= negates_addend;
    struct number result = product(&operands[0], &operands[1]);
    if (multiply_zero_by_infinity(&operands[0], &operands[1]) ||
        cancel_infinities(&result, &operands[2])) {
        return invalid(self);
    }
    note_denormals(self, operands, 3);
    result = sum(self, result, operands[2]);
    return pack(self, &result, self->size);
}

uint64_t ieee_divide(struct ieee *self, uint64_t a, uint64_t b)
{
    struct number operands[] = {unpack(self, a), unpack(self, b)};
    struct number *quotient = &operands[0];
    const struct number *divisor = &operands[1];
    uint64_t nan = 0;
    if (has_nan(self, operands, 2, &nan)) {
        return nan;
    }
    if (quotient->kind == divisor->kind && divisor->kind != FINITE) {
        return invalid(self);
    }
    quotient->is_negative ^= divisor->is_negative;
    if (divisor->kind == ZERO) {
        self->flags |= quotient->kind == FINITE ? MXCSR_ZERO_DIVIDE : 0;
        return infinity(self->size, quotient->is_negative);
    }
    note_denormals(self, operands, 2);
    if (divisor->kind == INFINITE) {
        quotient->kind = ZERO;
    } else if (quotient->kind == FINITE) {
        normalize(quotient, 126);
        uint128 whole = quotient->significand / divisor->significand;
        quotient->significand = whole | (whole * divisor->significand != quotient->significand);
        quotient->exponent -= divisor->exponent;
    }
    return pack(self, quotient, self->size);
}

/* Bit 0 is set if it is not exact. */
static uint64_t sticky_root(uint128 value)
{
    uint64_t root = 0;
    for (uint64_t bit = 1ULL << bit_length(value) / 2; bit != 0; bit >>= 1) {
        root |= (uint128)(root | bit) * (root | bit) <= value ? bit : 0;
    }
    return root | ((uint128)root * root != value);
}

uint64_t ieee_square_root(struct ieee *self, uint64_t a)
{
    struct number number = unpack(self, a);
    uint64_t nan = 0;
    if (has_nan(self, &number, 1, &nan)) {
        return nan;
    }
    if (number.is_negative && number.kind != ZERO) {
        return invalid(self);
    }
    note_denormals(self, &number, 1);
    if (number.kind == FINITE) {
        int32_t length = 2 * fraction_bits(self->size) + 8;
        normalize(&number, length);
        normalize(&number, length + (number.exponent & 1));
        number.significand = sticky_root(number.significand);
        number.exponent /= 2;
    }
    return pack(self, &number, self->size);
}

/* A number that is in the same order as the operand is among the others. */
static int64_t rank(const struct ieee *self, const struct number *number, uint64_t bits)
{
    int64_t magnitude = number->kind == ZERO ? 0 : (int64_t)(bits & ~zero(self->size, true));
    return number->is_negative ? -magnitude : magnitude;
}

enum ieee_relation ieee_compare(struct ieee *self, uint64_t a, uint64_t b, bool signals)
{
    const struct number operands[] = {unpack(self, a), unpack(self, b)};
    uint64_t nan = 0;
    if (has_nan(self, operands, 2, &nan)) {
        self->flags |= signals ? MXCSR_INVALID : 0;
        return IS_UNORDERED;
    }
    note_denormals(self, operands, 2);
    int64_t first = rank(self, &operands[0], a);
    int64_t second = rank(self, &operands[1], b);
    return first < second ? IS_LESS : first == second ? IS_EQUAL : IS_GREATER;
}

uint64_t ieee_select(struct ieee *self, uint64_t a, uint64_t b, enum ieee_relation relation)
{
    uint64_t chosen = ieee_compare(self, a, b, true) == relation ? a : b;
    const struct number number = unpack(self, chosen);
    return number.kind == ZERO ? zero(self->size, number.is_negative) : chosen;
}

/* Conversions. */

static void round_to_whole(struct ieee *self, struct number *number, bool *is_inexact)
{
    if (number->kind == FINITE && number->exponent < 0) {
        number->significand = round_to(self, number, 0, is_inexact);
        number->exponent = 0;
        number->kind = number->significand != 0 ? FINITE : ZERO;
    }
}

uint64_t ieee_round_to_integral(struct ieee *self, uint64_t a)
{
    struct number number = unpack(self, a);
    uint64_t nan = 0;
    bool is_inexact = false;
    if (has_nan(self, &number, 1, &nan)) {
        return nan;
    }
    round_to_whole(self, &number, &is_inexact);
    self->flags |= is_inexact ? MXCSR_INEXACT : 0;
    return pack(self, &number, self->size);
}

uint64_t ieee_to_integer(struct ieee *self, uint64_t a, uint32_t size)
{
    struct number number = unpack(self, a);
    uint64_t indefinite = zero(size, true);
    bool is_inexact = false;
    round_to_whole(self, &number, &is_inexact);
    if (number.kind > FINITE || number.exponent > 64 ||
        number.significand << number.exponent > indefinite - !number.is_negative) {
        self->flags |= MXCSR_INVALID;
        return indefinite;
    }
    uint64_t magnitude = (uint64_t)(number.significand << number.exponent);
    self->flags |= is_inexact ? MXCSR_INEXACT : 0;
    return number.is_negative ? -magnitude : magnitude;
}

uint64_t ieee_from_integer(struct ieee *self, int64_t a, uint32_t size)
{
    uint64_t magnitude = a < 0 ? -(uint64_t)a : (uint64_t)a;
    const struct number number = {
        .significand = magnitude, .kind = a != 0 ? FINITE : ZERO, .is_negative = a < 0};
    return pack(self, &number, size);
}

uint64_t ieee_convert(struct ieee *self, uint64_t a, uint32_t size)
{
    const struct number number = unpack(self, a);
    uint64_t nan = 0;
    if (has_nan(self, &number, 1, &nan)) {
        return quiet_nan(size, &number);
    }
    note_denormals(self, &number, self->size != 2); /* a half is never reported */
    return pack(self, &number, size);
}

/* The manuals only bound the error, at 1.5 * 2^-12, and chips differ. This divides each power of
 * two into 2,048 intervals, or 1,024 for the root, and gives the value at an interval's middle
 * rounded to 12 bits of fraction. */
static uint16_t approximate(uint32_t interval, bool of_root)
{
    uint64_t doubled = of_root ? 0 : (1U << 26) / (4097 + 2 * interval);
    uint64_t middle = (2049 + 2 * (interval % 1024)) << (interval < 1024);
    for (uint64_t bit = 1 << 13; of_root && bit != 0; bit >>= 1) {
        doubled |= (doubled | bit) * (doubled | bit) * middle <= 1ULL << 39 ? bit : 0;
    }
    return (uint16_t)((doubled + 1) / 2);
}

uint32_t ieee_reciprocal(uint32_t a, bool of_root, uint16_t known[IEEE_INTERVALS])
{
    const uint32_t sign = 1U << 31;
    const uint32_t infinite = 0x7f800000;
    const uint32_t quiet = 1U << 22;
    uint32_t exponent = (a & infinite) >> 23;
    if (exponent == 0 || (a & ~sign) > infinite) {
        return exponent == 0 ? (a & sign) | infinite : a | quiet;
    }
    if (of_root && (a & sign)) {
        return sign | infinite | quiet;
    }
    if (exponent > (of_root ? 254 : 252)) {
        return a & sign;
    }
    uint32_t interval = (a >> (of_root ? 13 : 12)) % IEEE_INTERVALS;
    if (known[interval] == 0) {
        known[interval] = approximate(interval, of_root);
    }
    exponent = of_root ? (380 - exponent) / 2 : 253 - exponent;
    return (a & sign) + ((exponent - 1) << 23) + ((uint32_t)known[interval] << 11);
}
