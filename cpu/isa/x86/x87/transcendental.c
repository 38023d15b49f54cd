/* The x87's logarithms, exponential and trigonometry. MPFR computes each to 16 more bits than a
 * register has, and that is then rounded as any other result. A chip's own results are within one
 * unit in the last place of these, and differ from one maker to another. */
#include "cpu/isa/x86/x87/x87.h"

#include <fenv.h>
#include <mpfr.h>

enum { WORKING_BITS = 80 };

_Static_assert(GMP_NUMB_BITS == 64, "a working number has two limbs");

/* Replaces `x` by the result, rounded towards zero. */
typedef void function(mpfr_ptr x, mpfr_srcptr y);

static void to_mpfr(mpfr_ptr to, struct x87_number number)
{
    if (number.kind == X87_INFINITE) {
        mpfr_set_inf(to, 1);
    } else {
        mpfr_set_ui_2exp(to, number.significand, number.exponent - 63, MPFR_RNDZ);
    }
    mpfr_setsign(to, to, number.is_negative, MPFR_RNDZ);
}

static struct x87_number from_mpfr(struct x87_context *context, mpfr_srcptr value, bool is_inexact)
{
    bool is_negative = mpfr_signbit(value) != 0;
    if (!mpfr_regular_p(value)) {
        return mpfr_zero_p(value) ? x87_zero(is_negative) : x87_infinity(is_negative);
    }
    const mp_limb_t *limbs = mpfr_custom_get_significand(value);
    struct x87_number number = {limbs[1], (int32_t)mpfr_get_exp(value) - 1, X87_FINITE, is_negative,
                                false};
    return x87_round(context, number, limbs[0] | is_inexact, X87_EXTENDED);
}

static struct x87_number compute(struct x87_context *context, function *operation,
                                 struct x87_number a, struct x87_number b)
{
    MPFR_DECL_INIT(x, WORKING_BITS);
    MPFR_DECL_INIT(y, WORKING_BITS);
    to_mpfr(x, a);
    to_mpfr(y, b);

    /* MPFR makes estimates in the host's floating point, whose state may be the guest's. */
    fenv_t environment;
    fegetenv(&environment);
    fesetenv(FE_DFL_ENV);
    mpfr_clear_flags();
    operation(x, y);
    fesetenv(&environment);

    if (mpfr_nan_p(x)) {
        return x87_invalid(context);
    }
    if (mpfr_divby0_p() && b.kind == X87_FINITE) {
        context->raised |= X87_ZERO_DIVIDE;
    } else {
        x87_note_denormals(context, a, b);
    }
    struct x87_number result = from_mpfr(context, x, mpfr_inexflag_p() != 0);
    if (a.kind == X87_FINITE && result.kind == X87_FINITE) { /* even a logarithm that is exact */
        context->raised |=
            X87_INEXACT | ((result.significand & X87_INTEGER_BIT) ? 0 : X87_UNDERFLOW);
    }
    return result;
}

void x87_free_caches(void)
{
    mpfr_free_cache2(MPFR_FREE_LOCAL_CACHE);
}

static void power_less_1(mpfr_ptr x, mpfr_srcptr y)
{
    (void)y;
    if (mpfr_regular_p(x) && mpfr_integer_p(x)) { /* the result is exact */
        mpfr_exp2(x, x, MPFR_RNDZ);
        mpfr_sub_ui(x, x, 1, MPFR_RNDZ);
        return;
    }
    MPFR_DECL_INIT(ln_2, WORKING_BITS);
    mpfr_const_log2(ln_2, MPFR_RNDZ);
    mpfr_mul(x, x, ln_2, MPFR_RNDZ);
    mpfr_expm1(x, x, MPFR_RNDZ);
}

static void logarithm(mpfr_ptr x, mpfr_srcptr y)
{
    mpfr_log2(x, x, MPFR_RNDZ);
    mpfr_mul(x, x, y, MPFR_RNDZ);
}

static void logarithm_of_successor(mpfr_ptr x, mpfr_srcptr y)
{
    MPFR_DECL_INIT(ln_2, WORKING_BITS);
    mpfr_const_log2(ln_2, MPFR_RNDZ);
    mpfr_log1p(x, x, MPFR_RNDZ);
    mpfr_div(x, x, ln_2, MPFR_RNDZ);
    mpfr_mul(x, x, y, MPFR_RNDZ);
}

static void arctangent(mpfr_ptr x, mpfr_srcptr y)
{
    mpfr_atan2(x, y, x, MPFR_RNDZ);
}

/* Reduces an angle to within an eighth of a turn of zero, and returns the number of quarter turns
 * that it has lost, modulo 4. The chips do that with only 66 bits of pi, as their manuals say, so
 * the sine of a large angle is not its true one. */
static uint32_t reduce(mpfr_ptr angle)
{
    MPFR_DECL_INIT(quarter_turn, WORKING_BITS);
    long turns = 0;
    mpfr_set_ui_2exp(quarter_turn, 0xc90fdaa22168c234, 2, MPFR_RNDZ);
    mpfr_add_ui(quarter_turn, quarter_turn, 3, MPFR_RNDZ);
    mpfr_div_2ui(quarter_turn, quarter_turn, 65, MPFR_RNDZ);
    mpfr_remquo(angle, &turns, angle, quarter_turn, MPFR_RNDZ);
    return (uint32_t)turns & 3;
}

static void sine_after(mpfr_ptr angle, uint32_t quarter_turns)
{
    ((quarter_turns & 1) ? mpfr_cos : mpfr_sin)(angle, angle, MPFR_RNDZ);
    if (quarter_turns & 2) {
        mpfr_neg(angle, angle, MPFR_RNDZ);
    }
}

static void sine(mpfr_ptr x, mpfr_srcptr y)
{
    (void)y;
    sine_after(x, reduce(x));
}

static void cosine(mpfr_ptr x, mpfr_srcptr y)
{
    (void)y;
    sine_after(x, reduce(x) + 1);
}

static void tangent(mpfr_ptr x, mpfr_srcptr y)
{
    (void)y;
    if (reduce(x) & 1) {
        mpfr_cot(x, x, MPFR_RNDZ);
        mpfr_neg(x, x, MPFR_RNDZ);
    } else {
        mpfr_tan(x, x, MPFR_RNDZ);
    }
}

/* Beyond 1 the manuals leave the result undefined, and the chips return the operand. */
struct x87_number x87_power_less_1(struct x87_context *context, struct x87_number a,
                                   struct x87_number b)
{
    if (a.kind == X87_FINITE && a.exponent >= (a.significand == X87_INTEGER_BIT)) {
        context->raised |= X87_INEXACT;
        return a;
    }
    return compute(context, power_less_1, a, b);
}

struct x87_number x87_logarithm(struct x87_context *context, struct x87_number a,
                                struct x87_number b)
{
    return compute(context, logarithm, a, b);
}

struct x87_number x87_logarithm_of_successor(struct x87_context *context, struct x87_number a,
                                             struct x87_number b)
{
    return compute(context, logarithm_of_successor, a, b);
}

struct x87_number x87_arctangent(struct x87_context *context, struct x87_number a,
                                 struct x87_number b)
{
    return compute(context, arctangent, a, b);
}

struct x87_number x87_sine(struct x87_context *context, struct x87_number a, struct x87_number b)
{
    return compute(context, sine, a, b);
}

struct x87_number x87_cosine(struct x87_context *context, struct x87_number a, struct x87_number b)
{
    return compute(context, cosine, a, b);
}

struct x87_number x87_tangent(struct x87_context *context, struct x87_number a, struct x87_number b)
{
    return compute(context, tangent, a, b);
}
