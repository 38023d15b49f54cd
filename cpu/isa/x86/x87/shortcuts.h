/* Shortcuts through the commonest instructions, which take half the time of the general code.
 * They serve when the operands are far from any exception but the inexact one, and the control word
 * is as fninit leaves it. Otherwise they change nothing and return false. */
#ifndef CPU_ISA_X86_X87_SHORTCUTS_H
#define CPU_ISA_X86_X87_SHORTCUTS_H

#include "cpu/isa/x86/x87/x87.h"

#include <string.h>

#define X87_INLINE static inline __attribute__((always_inline))

typedef bool x87_shortcut(struct x87_run *run);

X87_INLINE bool x87_is_ordinary(const struct x87_registers *registers)
{
    const uint32_t decisive = 3 << X87_ROUNDING_SHIFT | 3 << X87_PRECISION_SHIFT | X87_INEXACT;
    return (registers->control & decisive) == (3 << X87_PRECISION_SHIFT | X87_INEXACT);
}

/* Reads ST(i), if it is zero or no product of two such numbers can be out of range. */
X87_INLINE bool x87_get_plain(const struct x87_registers *registers, uint32_t index,
                              struct x87_register *value)
{
    uint32_t slot = (registers->top + index) % 8;
    value->significand = registers->values[slot].significand;
    value->sign_and_exponent = registers->values[slot].sign_and_exponent;
    uint32_t biased = value->sign_and_exponent & 0x7fffU;
    return !registers->is_empty[slot] &&
           ((value->significand >= X87_INTEGER_BIT && biased - (X87_BIAS - 0x1000) < 0x2000) ||
            (value->significand | biased) == 0);
}

X87_INLINE bool x87_widen(uint64_t bits, struct x87_format format, struct x87_register *value)
{
    uint32_t all_ones = 2 * (uint32_t)format.bias + 1;
    uint32_t above = (uint32_t)(bits >> (format.precision - 1));
    uint32_t sign = above > all_ones ? 0x8000 : 0;
    uint64_t fraction = bits << (64 - format.precision);
    if ((above & all_ones) - 1 < all_ones - 1) {
        *value = (struct x87_register){
            fraction | X87_INTEGER_BIT,
            (uint16_t)(sign + (above & all_ones) + (uint32_t)(X87_BIAS - format.bias))};
        return true;
    }
    *value = (struct x87_register){0, (uint16_t)sign};
    return ((above & all_ones) | fraction) == 0;
}

/* The same for the operand in memory, if there is one. */
X87_INLINE bool x87_get_source(const struct x87_run *run, struct x87_register *value)
{
    uint64_t bits = 0;
    if (run->form->operand == X87_NO_MEMORY) {
        return x87_get_plain(run->registers, run->index, value);
    }
    memcpy(&bits, run->operand, sizeof bits);
    return run->form->operand == X87_FLOAT_64
               ? x87_widen(bits, X87_DOUBLE, value)
               : run->form->operand == X87_FLOAT_32 && x87_widen((uint32_t)bits, X87_SINGLE, value);
}

X87_INLINE void x87_put(struct x87_registers *registers, uint32_t index, struct x87_register value)
{
    uint32_t slot = (registers->top + index) % 8;
    registers->values[slot].significand = value.significand;
    registers->values[slot].sign_and_exponent = value.sign_and_exponent;
    registers->is_empty[slot] = false;
}

X87_INLINE bool x87_conclude(const struct x87_run *run, uint32_t conditions, uint32_t raised)
{
    struct x87_registers *registers = run->registers;
    registers->status = (uint16_t)((registers->status & ~conditions) | raised);
    x87_pop(registers, run->form->pops);
    return true;
}

/* Rounds `bits`, whose top bit is set, and makes that the result of an arithmetic instruction. */
X87_INLINE bool x87_put_rounded(const struct x87_run *run, uint32_t sign_and_exponent,
                                x87_wide bits)
{
    uint64_t kept = (uint64_t)(bits >> 64);
    bool is_up = (uint64_t)bits > X87_INTEGER_BIT - (kept & 1);
    kept += is_up;
    x87_put(
        run->registers, (run->form->variant & X87_INTO_SOURCE) ? run->index : 0,
        (struct x87_register){kept | X87_INTEGER_BIT, (uint16_t)(sign_and_exponent + (kept == 0))});
    return x87_conclude(run, X87_C1, x87_rounding_status((uint64_t)bits, is_up));
}

X87_INLINE bool x87_get_both(const struct x87_run *run, struct x87_register *a,
                             struct x87_register *b)
{
    return x87_is_ordinary(run->registers) && x87_get_plain(run->registers, 0, a) &&
           x87_get_source(run, b);
}

X87_INLINE bool x87_quick_multiply(struct x87_run *run)
{
    struct x87_register a;
    struct x87_register b;
    if (!x87_get_both(run, &a, &b) || (a.significand & b.significand) == 0) {
        return false;
    }
    x87_wide product = (x87_wide)a.significand * b.significand;
    uint32_t carry = (uint32_t)(product >> 127);
    return x87_put_rounded(run,
                           (uint32_t)a.sign_and_exponent + b.sign_and_exponent - X87_BIAS + carry,
                           carry ? product : product << 1);
}

X87_INLINE bool x87_is_smaller(struct x87_register a, struct x87_register b)
{
    return ((x87_wide)(a.sign_and_exponent & 0x7fff) << 64 | a.significand) <
           ((x87_wide)(b.sign_and_exponent & 0x7fff) << 64 | b.significand);
}

/* And subtract. */
X87_INLINE bool x87_quick_add(struct x87_run *run)
{
    struct x87_register a;
    struct x87_register b;
    if (!x87_get_both(run, &a, &b)) {
        return false;
    }
    if (run->form->operation == x87_subtract) {
        a.sign_and_exponent ^= (run->form->variant & X87_REVERSED) ? 0x8000 : 0;
        b.sign_and_exponent ^= (run->form->variant & X87_REVERSED) ? 0 : 0x8000;
    }
    struct x87_register large = x87_is_smaller(a, b) ? b : a;
    struct x87_register small = x87_is_smaller(a, b) ? a : b;
    uint32_t gap = (uint32_t)(large.sign_and_exponent - small.sign_and_exponent) & 0x7fff;
    x87_wide aligned = (x87_wide)small.significand << (63 - gap % 64);
    x87_wide sum = ((x87_wide)large.significand << 63) +
                   ((a.sign_and_exponent ^ b.sign_and_exponent) >> 15 ? -aligned : aligned);
    if ((gap > 63 && small.significand != 0) || sum >> 64 == 0) {
        return false;
    }
    uint32_t shift = (uint32_t)__builtin_clzll((uint64_t)(sum >> 64));
    return x87_put_rounded(run, large.sign_and_exponent + 1U - shift, sum << shift % 64);
}

X87_INLINE bool x87_quick_compare(struct x87_run *run)
{
    struct x87_register a;
    struct x87_register b;
    if (!x87_get_plain(run->registers, 0, &a) || !x87_get_source(run, &b)) {
        return false;
    }
    bool is_negative = a.sign_and_exponent >> 15;
    bool differ = is_negative != b.sign_and_exponent >> 15 && (a.significand | b.significand) != 0;
    bool is_larger = differ || x87_is_smaller(b, a);
    uint32_t conditions = !is_larger && !x87_is_smaller(a, b) ? X87_C3
                          : is_larger == is_negative          ? X87_C0
                                                              : 0;
    run->value = conditions >> 8;
    return (run->form->traits & X87_SETS_FLAGS) ? x87_conclude(run, 0, 0)
                                                : x87_conclude(run, X87_CONDITIONS, conditions);
}

X87_INLINE bool x87_quick_load(struct x87_run *run)
{
    struct x87_registers *registers = run->registers;
    struct x87_register value;
    if (!registers->is_empty[(registers->top + 7) % 8] || !x87_get_source(run, &value)) {
        return false;
    }
    registers->top = (registers->top + 7) % 8;
    x87_put(registers, 0, value);
    return x87_conclude(run, X87_C1, 0);
}

X87_INLINE bool x87_quick_move(struct x87_run *run)
{
    struct x87_register value;
    if (!x87_get_plain(run->registers, 0, &value)) {
        return false;
    }
    x87_put(run->registers, run->index, value);
    return x87_conclude(run, X87_C1, 0);
}

X87_INLINE bool x87_quick_exchange(struct x87_run *run)
{
    struct x87_register a;
    struct x87_register b;
    if (!x87_get_plain(run->registers, 0, &a) || !x87_get_plain(run->registers, run->index, &b)) {
        return false;
    }
    x87_put(run->registers, 0, b);
    x87_put(run->registers, run->index, a);
    return x87_conclude(run, X87_C1, 0);
}

/* This is only the first half of a store. */
X87_INLINE bool x87_narrow(struct x87_run *run, struct x87_format format)
{
    struct x87_register value;
    if (!x87_is_ordinary(run->registers) || !x87_get_plain(run->registers, 0, &value)) {
        return false;
    }
    int32_t exponent = (value.sign_and_exponent & 0x7fff) - X87_BIAS;
    if (exponent <= -format.bias || exponent >= format.bias) {
        return false;
    }
    uint64_t kept = value.significand >> (64 - format.precision);
    uint64_t rest = value.significand << format.precision;
    bool is_up = rest > X87_INTEGER_BIT - (kept & 1);
    int32_t above =
        exponent + format.bias - 1 + (value.sign_and_exponent >> 15) * 2 * (format.bias + 1);
    uint64_t bits = ((uint64_t)above << (format.precision - 1)) + kept + is_up;
    memcpy(run->operand, &bits, sizeof bits);
    run->context = (struct x87_context){run->registers->control, x87_rounding_status(rest, is_up)};
    run->conditions = X87_C1;
    run->is_cancelled = false;
    return true;
}

X87_INLINE bool x87_quick_store(struct x87_run *run)
{
    return run->form->operand == X87_FLOAT_64 ? x87_narrow(run, X87_DOUBLE)
                                              : x87_narrow(run, X87_SINGLE);
}

/* Calls `X` with each member of enum x87_shortcut_kind, and its function. */
/* clang-format off */
#define X87_SHORTCUTS(X)                      \
    X(X87_QUICK_ADD, x87_quick_add)           \
    X(X87_QUICK_MULTIPLY, x87_quick_multiply) \
    X(X87_QUICK_COMPARE, x87_quick_compare)   \
    X(X87_QUICK_LOAD, x87_quick_load)         \
    X(X87_QUICK_MOVE, x87_quick_move)         \
    X(X87_QUICK_EXCHANGE, x87_quick_exchange) \
    X(X87_QUICK_STORE, x87_quick_store)
/* clang-format on */

#endif
