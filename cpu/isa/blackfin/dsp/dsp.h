/* What the DSP instruction families share. These are the 32-bit instructions that can lead a
 * bundle. Each is a function of the registers and its own word, and cannot fault.
 *
 * The manual leaves the flags of many corner cases open. They follow the GNU simulator's test
 * suite, whose expected values come from silicon. */
#ifndef CPU_ISA_BLACKFIN_DSP_DSP_H
#define CPU_ISA_BLACKFIN_DSP_DSP_H

#include "cpu/isa/blackfin/forms.h"

/* A row's mask and match, from the values of its fields. Bit 27, which marks a bundle, is free. */
enum { ANY = -1 };
#define DSP_MASK(value, width, position) ((value) < 0 ? 0 : ((1U << (width)) - 1) << (position))
#define DSP_MATCH(value, position) ((value) < 0 ? 0 : (uint32_t)(value) << (position))

#define ALU_MASK(aop, s, x, hl)                                                     \
    (0xf7df0000U | DSP_MASK(aop, 2, 14) | DSP_MASK(s, 1, 13) | DSP_MASK(x, 1, 12) | \
     DSP_MASK(hl, 1, 21))
#define ALU_MATCH(code, aop, s, x, hl)                                                       \
    (0xc4000000U | (code) << 16 | DSP_MATCH(aop, 14) | DSP_MATCH(s, 13) | DSP_MATCH(x, 12) | \
     DSP_MATCH(hl, 21))
#define ALU(code, aop, s, x, hl) ALU_MASK(aop, s, x, hl), ALU_MATCH(code, aop, s, x, hl)

/* The shifter's `halves` field may also be just 0 or 1, to name an accumulator. */
enum { A0_OR_A1 = -2 };
#define SHIFT_MASK(sop, halves) \
    (0xf7ff0000U | DSP_MASK(sop, 2, 14) | DSP_MASK(halves, 2, 12) | ((halves) + 2 ? 0 : 1U << 13))
#define SHIFT_MATCH(code, sop, halves) \
    (0xc6000000U | (code) << 16 | DSP_MATCH(sop, 14) | DSP_MATCH(halves, 12))
#define SHIFT(code, sop, halves) SHIFT_MASK(sop, halves) | 0x1c0, SHIFT_MATCH(code, sop, halves)
#define SHIFT_BY_CONSTANT(code, sop, halves, is_right)  \
    SHIFT_MASK(sop, halves) | DSP_MASK(is_right, 1, 8), \
        SHIFT_MATCH(code, sop, halves) | 0x800000 | DSP_MATCH(is_right, 8)

/* The operand fields of the ALU and the shifter. */
static inline uint32_t *destination0(struct registers *registers, uint32_t word)
{
    return &registers->file[bits(word, 9, 3)];
}

static inline uint32_t *destination1(struct registers *registers, uint32_t word)
{
    return &registers->file[bits(word, 6, 3)];
}

static inline uint32_t source0(const struct registers *registers, uint32_t word)
{
    return registers->file[bits(word, 3, 3)];
}

static inline uint32_t source1(const struct registers *registers, uint32_t word)
{
    return registers->file[bits(word, 0, 3)];
}

/* Single bits that choose among the variants of an instruction. */
enum { FIELD_X = 12, FIELD_S = 13, FIELD_OP_LOW = 14, FIELD_OP_HIGH = 15, FIELD_HL = 21 };

/* These set *overflow if they change the value, and never clear it. */
static inline int64_t clamp(int64_t value, int64_t lowest, int64_t highest, bool *overflow)
{
    int64_t result = value < lowest ? lowest : value > highest ? highest : value;
    *overflow |= result != value;
    return result;
}

static inline int64_t saturate(int64_t value, uint32_t width, bool *overflow)
{
    int64_t limit = INT64_C(1) << (width - 1);
    return clamp(value, -limit, limit - 1, overflow);
}

static inline int64_t saturate_unsigned(int64_t value, uint32_t width, bool *overflow)
{
    return clamp(value, 0, (INT64_C(1) << width) - 1, overflow);
}

/* Saturates if `saturates`, and else wraps. */
static inline int64_t fit(int64_t value, uint32_t width, bool saturates, bool *overflow)
{
    int64_t saturated = saturate(value, width, overflow);
    return saturates ? saturated : sign_extend((uint64_t)value, width);
}

/* Drops 16 bits. A tie goes to even, or up under RND_MOD. */
static inline int64_t round_off_half(const struct registers *registers, int64_t value)
{
    bool tie_goes_up = other_flag(registers, ASTAT_RND_MOD) || (value & 0x10000) != 0;
    return (value + 0x7fff + tie_goes_up) >> 16;
}

static inline void set_av(struct registers *registers, uint32_t accumulator, bool overflow)
{
    uint32_t position = ASTAT_AV0 + 2 * accumulator;
    registers->other_flags &= ~(1U << position);
    registers->other_flags |= (overflow ? 3U : 0U) << position; /* with the sticky bit */
}

/* Sets AZ and AN if either of two results would. */
static inline void flag_either(struct registers *registers, int64_t first, int64_t second)
{
    set_az_an(registers, first == 0 || second == 0, first < 0 || second < 0);
}

#endif
