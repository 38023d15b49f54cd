/* IEEE 754 arithmetic as SSE does it, in integers alone.
 *
 * A general library does not serve here, because x86 differs from the standard's defaults inside
 * the rounding: with an exception unmasked, its flags follow other rules. */
#ifndef CPU_ISA_X86_VECTOR_IEEE_H
#define CPU_ISA_X86_VECTOR_IEEE_H

#include <stdbool.h>
#include <stdint.h>

/* MXCSR. An exception's mask is its flag shifted by MXCSR_MASK_SHIFT. */
enum {
    MXCSR_INVALID = 1 << 0,
    MXCSR_DENORMAL = 1 << 1,
    MXCSR_ZERO_DIVIDE = 1 << 2,
    MXCSR_OVERFLOW = 1 << 3,
    MXCSR_UNDERFLOW = 1 << 4,
    MXCSR_INEXACT = 1 << 5,
    MXCSR_FLAGS = 63,
    MXCSR_DAZ = 1 << 6,
    MXCSR_MASK_SHIFT = 7,
    MXCSR_ROUNDING_SHIFT = 13,
    MXCSR_FTZ = 1 << 15,
};

enum ieee_rounding { TO_NEAREST, DOWNWARDS, UPWARDS, TOWARDS_ZERO };

struct ieee {
    uint32_t size;    /* of the operands, in bytes */
    uint32_t control; /* MXCSR */
    enum ieee_rounding rounding;
    uint32_t flags; /* that the operations have raised */
};

/* As a set, which is how the predicates of cmpps are defined. */
enum ieee_relation { IS_LESS = 1, IS_EQUAL = 2, IS_GREATER = 4, IS_UNORDERED = 8 };

uint64_t ieee_add(struct ieee *self, uint64_t a, uint64_t b, bool subtracts);
uint64_t ieee_multiply(struct ieee *self, uint64_t a, uint64_t b);
uint64_t ieee_divide(struct ieee *self, uint64_t a, uint64_t b);
uint64_t ieee_square_root(struct ieee *self, uint64_t a);

/* a * b + c, with one rounding. */
uint64_t ieee_fused(struct ieee *self, uint64_t a, uint64_t b, uint64_t c, bool negates_product,
                    bool negates_addend);

/* If `signals`, a quiet NaN is invalid too. */
enum ieee_relation ieee_compare(struct ieee *self, uint64_t a, uint64_t b, bool signals);

/* `a` if it stands in that relation to `b`, and else `b`: the minimum or the maximum. */
uint64_t ieee_select(struct ieee *self, uint64_t a, uint64_t b, enum ieee_relation relation);

uint64_t ieee_round_to_integral(struct ieee *self, uint64_t a);

/* `size` is that of the result. */
uint64_t ieee_convert(struct ieee *self, uint64_t a, uint32_t size);
uint64_t ieee_to_integer(struct ieee *self, uint64_t a, uint32_t size);
uint64_t ieee_from_integer(struct ieee *self, int64_t a, uint32_t size);

/* The approximations of rcpps and rsqrtps, which ignore MXCSR. `known` starts as zeros, and
 * remembers the significands. */
enum { IEEE_INTERVALS = 2048 };
uint32_t ieee_reciprocal(uint32_t a, bool of_root, uint16_t known[IEEE_INTERVALS]);

#endif
