/* The instructions that are left out, and the results that are not compared. */
#include "tools/dev/differential/differential.h"

#include <string.h>

#define GROUP(number) (1U << (number))
#define ANY 0xffU

enum { C = FLAG_CF, P = FLAG_PF, A = FLAG_AF, Z = FLAG_ZF, S = FLAG_SF, O = FLAG_OF };

/* The first row that fits is used. Left out are the instructions that need the system's help or
 * tell of its state: those on segments, ports and control registers, traps, and CPUID. */
static const struct rule rules[] = {
    /* clang-format off */
    {0x006, 0x007, ANY, LEFT_OUT, 0},
    {0x008, 0x00d, ANY, 0, A},                                     /* or */
    {0x00e, 0x00f, ANY, LEFT_OUT, 0},
    {0x016, 0x017, ANY, LEFT_OUT, 0},
    {0x01e, 0x01f, ANY, LEFT_OUT, 0},
    {0x020, 0x025, ANY, 0, A},                                     /* and */
    {0x027, 0x027, ANY, 0, O},                                     /* daa */
    {0x02f, 0x02f, ANY, 0, O},                                     /* das */
    {0x030, 0x035, ANY, 0, A},                                     /* xor */
    {0x037, 0x037, ANY, 0, O | S | Z | P},                         /* aaa */
    {0x03f, 0x03f, ANY, 0, O | S | Z | P},                         /* aas */
    {0x050, 0x061, ANY, USES_STACK, 0},
    {0x062, 0x062, ANY, ONLY_MEMORY | NEVER_FAULTS, 0},            /* bound */
    {0x063, 0x063, ANY, NEVER_FAULTS, 0},                          /* movsxd, arpl */
    {0x068, 0x068, ANY, USES_STACK, 0},
    {0x06a, 0x06a, ANY, USES_STACK, 0},
    {0x069, 0x06b, ANY, 0, S | Z | A | P},                         /* imul */
    {0x06c, 0x06f, ANY, LEFT_OUT, 0},
    {0x070, 0x07f, ANY, IS_BRANCH | NOT_16_BITS, 0},
    {0x080, 0x083, GROUP(1) | GROUP(4) | GROUP(6), 0, A},
    {0x084, 0x085, ANY, 0, A},                                     /* test */
    {0x08c, 0x08c, ANY, LEFT_OUT, 0},
    {0x08e, 0x08e, ANY, LEFT_OUT, 0},
    {0x08f, 0x08f, GROUP(0), USES_STACK | NEVER_FAULTS, 0},        /* pop */
    {0x08f, 0x08f, ANY, LEFT_OUT, 0},
    {0x090, 0x090, ANY, 0, 0},
    {0x09a, 0x09a, ANY, LEFT_OUT, 0},
    {0x09c, 0x09d, ANY, USES_STACK, 0},                            /* pushf, popf */
    {0x0a0, 0x0a3, ANY, HAS_POINTER, 0},
    {0x0a8, 0x0a9, ANY, 0, A},                                     /* test */
    {0x0a4, 0x0af, ANY, IS_STRING | TAKES_REPEAT, 0},
    {0x0c0, 0x0c1, ANY, IS_SHIFT, 0},
    {0x0c2, 0x0c3, ANY, IS_BRANCH | NOT_16_BITS | USES_STACK, 0},  /* ret */
    {0x0c4, 0x0c5, ANY, LEFT_OUT, 0},
    {0x0c6, 0x0c7, ANY & ~GROUP(0), LEFT_OUT, 0},                  /* xabort, xbegin */
    {0x0c8, 0x0c9, ANY, USES_STACK | NOT_16_BITS, 0},              /* enter, leave */
    {0x0ca, 0x0cf, ANY, LEFT_OUT, 0},
    {0x0d0, 0x0d3, ANY, IS_SHIFT, 0},
    {0x0d4, 0x0d5, ANY, 0, O | A | C},                             /* aam, aad */
    {0x0d7, 0x0d7, ANY, HAS_POINTER, 0},                           /* xlat */
    {0x0d8, 0x0df, ANY, NEVER_FAULTS, 0},
    {0x0e0, 0x0e3, ANY, IS_BRANCH | NOT_16_BITS, 0},               /* loop, jecxz */
    {0x0e4, 0x0e7, ANY, LEFT_OUT, 0},
    {0x0ea, 0x0ea, ANY, LEFT_OUT, 0},
    {0x0e8, 0x0eb, ANY, IS_BRANCH | NOT_16_BITS | USES_STACK, 0},
    {0x0ec, 0x0f4, ANY, LEFT_OUT, 0},
    {0x0f6, 0x0f7, GROUP(0) | GROUP(1), 0, A},                     /* test */
    {0x0f6, 0x0f7, GROUP(4) | GROUP(5), 0, S | Z | A | P},         /* mul */
    {0x0f6, 0x0f7, GROUP(6) | GROUP(7), 0, ARITHMETIC_FLAGS},      /* div */
    {0x0fa, 0x0fb, ANY, LEFT_OUT, 0},
    {0x0ff, 0x0ff, GROUP(2) | GROUP(4), IS_BRANCH | NOT_16_BITS | USES_STACK | NEVER_FAULTS, 0},
    {0x0ff, 0x0ff, GROUP(3) | GROUP(5), LEFT_OUT, 0},
    {0x0ff, 0x0ff, GROUP(6), USES_STACK | NEVER_FAULTS, 0},        /* push */
    {0x10d, 0x10d, ANY, ONLY_MEMORY, 0},                           /* prefetchw */
    {0x100, 0x10f, ANY, LEFT_OUT, 0},
    {0x120, 0x13f, ANY, LEFT_OUT, 0},
    {0x180, 0x18f, ANY, IS_BRANCH | NOT_16_BITS, 0},
    {0x1a0, 0x1a2, ANY, LEFT_OUT, 0},
    {0x1a3, 0x1a3, ANY, OFFSETS_BITS | NEVER_FAULTS, O | S | A | P},
    {0x1a4, 0x1a5, ANY, IS_SHIFT, 0},                              /* shld */
    {0x1a6, 0x1aa, ANY, LEFT_OUT, 0},
    {0x1ab, 0x1ab, ANY, OFFSETS_BITS | NEVER_FAULTS, O | S | A | P},
    {0x1ac, 0x1ad, ANY, IS_SHIFT, 0},                              /* shrd */
    {0x1ae, 0x1ae, ANY, NOT_16_BITS | NEVER_FAULTS, 0},            /* clflush, fences */
    {0x1af, 0x1af, ANY, 0, S | Z | A | P},                         /* imul */
    {0x1b3, 0x1b3, ANY, OFFSETS_BITS | NEVER_FAULTS, O | S | A | P},
    {0x1b2, 0x1b5, ANY, LEFT_OUT, 0},
    {0x1b8, 0x1b8, ANY, TAKES_REPEAT, 0},                          /* popcnt */
    {0x1ba, 0x1ba, ANY, 0, O | S | A | P},
    {0x1bb, 0x1bb, ANY, OFFSETS_BITS | NEVER_FAULTS, O | S | A | P},
    {0x1bc, 0x1bd, ANY, TAKES_REPEAT, O | S | A | P},              /* bsf, bsr, tzcnt, lzcnt */
    {0x1c3, 0x1c3, ANY, NOT_16_BITS, 0},                           /* movnti */
    {0x1c7, 0x1c7, GROUP(1), NOT_16_BITS, 0},                      /* cmpxchg8b */
    {0x1c7, 0x1c7, ANY, LEFT_OUT, 0},                              /* rdrand */
    {0x1c8, 0x1cf, ANY, NOT_16_BITS, 0},                           /* bswap */
    {0x000, 0x1ff, ANY, 0, 0},
    {0x200, 0x3ff, ANY, LEFT_OUT, 0},
    /* clang-format on */
};

/* The x87's own test has its saved environments, the functions that are only near the true value,
 * fprem, whose partial results depend on the chip, and fbld, which is undefined for most operands.
 * The manuals do not have the second encodings of some instructions. */
static bool is_left_out_of_x87(const struct x86_decoded *decoded)
{
    static const uint8_t in_memory[8] = {
        [1] = GROUP(4) | GROUP(6), [5] = GROUP(4) | GROUP(6), [7] = GROUP(4)};
    static const uint8_t second_encodings[8] = {
        [1] = GROUP(3), [4] = GROUP(2) | GROUP(3), [5] = GROUP(1), [6] = GROUP(2), [7] = 0x0f};
    const uint16_t functions = 0xcb2f; /* as a set of d9 f0 to d9 ff */
    uint32_t index = decoded->group % 2U * 8 + decoded->rm % 8U;
    return ((decoded->in_memory ? in_memory : second_encodings)[decoded->opcode % 8] &
            GROUP(decoded->group)) ||
           (decoded->opcode == 0xd9 && !decoded->in_memory && decoded->group >= 6 &&
            (functions >> index & 1));
}

const struct rule *rule_for(const struct x86_decoded *decoded)
{
    static const struct rule left_out = {.quirks = LEFT_OUT};
    if ((decoded->opcode & ~7) == 0xd8 && is_left_out_of_x87(decoded)) {
        return &left_out;
    }
    const struct rule *rule = rules;
    while (decoded->opcode < rule->first || decoded->opcode > rule->last ||
           !(rule->groups & GROUP(decoded->group))) {
        rule++;
    }
    return rule;
}

static void blur_operand(const struct subject *subject, struct state *after)
{
    if (subject->decoded.in_memory) {
        memset(after->memory, 0, sizeof after->memory);
    } else {
        after->general[subject->decoded.rm] = 0;
    }
}

static void blur_shift(const struct subject *subject, const struct state *before,
                       struct state *after)
{
    const struct x86_decoded *decoded = &subject->decoded;
    bool is_double = decoded->opcode >= MAP_0F;
    uint32_t bits = is_double || (decoded->opcode & 1) ? 8U * decoded->operand_size : 8;
    uint64_t count = decoded->immediate_size != 0    ? decoded->immediate
                     : (decoded->opcode | 1) == 0xd1 ? 1
                                                     : before->general[RCX];
    count %= bits == 64 ? 64 : 32;
    if (count == 0 && bits == 32 && !decoded->in_memory) { /* whether the upper half is cleared */
        after->general[decoded->rm] &= UINT32_MAX;
    } else if (count > bits && is_double) {
        after->flags &= ~ARITHMETIC_FLAGS;
        blur_operand(subject, after);
    } else if (count != 0) {
        bool rotates = !is_double && decoded->group < 4;
        bool loses_carry = !is_double && !rotates && decoded->group != 7 && count >= bits;
        after->flags &=
            ~(uint64_t)((rotates ? 0 : A) | (count > 1 ? O : 0) | (loses_carry ? C : 0));
    }
}

static void blur_integer(const struct subject *subject, const struct state *before,
                         struct state *after)
{
    const struct x86_decoded *decoded = &subject->decoded;
    after->flags &= ~(uint64_t)subject->rule->undefined_flags;
    if (subject->rule->quirks & IS_SHIFT) {
        blur_shift(subject, before, after);
    } else if ((decoded->opcode | 1) == (MAP_0F | 0xbd) && decoded->selector != PREFIX_REP) {
        after->flags &= ~FLAG_CF; /* bsf and bsr, whose result is undefined for zero */
        after->general[decoded->reg] = (after->flags & FLAG_ZF) ? 0 : after->general[decoded->reg];
    } else if (decoded->opcode == 0xc8 && after->fault != NO_FAULT) { /* what enter has pushed */
        memset(after->memory, 0, sizeof after->memory);
    } else if ((subject->rule->quirks & IS_STRING) && decoded->repeat != 0 &&
               decoded->address_size == 4) {
        after->general[RCX] &= UINT32_MAX; /* whether no iteration clears the upper halves */
        after->general[RSI] &= UINT32_MAX;
        after->general[RDI] &= UINT32_MAX;
    }
}

/* The manuals leave C0, C2 and C3 undefined after all but the comparisons, and C1 after some. */
static void blur_x87(const struct subject *subject, struct state *after)
{
    enum { C0_C2_C3 = 0x4500, C1 = 0x200 };
    const struct x86_decoded *decoded = &subject->decoded;
    uint32_t code =
        (decoded->opcode & 7U) << 8 | 0xc0 | (uint32_t)decoded->group << 3 | decoded->rm % 8U;
    bool compares = ((decoded->opcode & 1) == 0 && (decoded->group | 1) == 3 &&
                     (decoded->in_memory || decoded->opcode != 0xda)) ||
                    (!decoded->in_memory &&
                     (code == 0x1e4 || code == 0x1e5 || code == 0x2e9 || (code & ~15U) == 0x5e0));
    after->vectors.x87_status &= (uint16_t) ~(compares ? 0 : C0_C2_C3 | C1);
}

/* Each side's error is at most 1.5 * 2^-12, and a result just above the least normal may be 0. */
static void blur_approximations(const uint8_t *expected, uint8_t *found)
{
    enum { MOST_UNITS = 3 << 12, LEAST_NORMAL = 1 << 23 };
    for (uint32_t i = 0; i < XMM_BYTES; i += 4) {
        uint32_t values[2];
        memcpy(&values[0], expected + i, 4);
        memcpy(&values[1], found + i, 4);
        bool are_numbers =
            (values[0] & INT32_MAX) < 0x7f800000 && (values[1] & INT32_MAX) < 0x7f800000;
        for (size_t j = 0; j < 2; j++) {
            values[j] |= (values[j] & INT32_MAX) == 0 ? LEAST_NORMAL : 0;
        }
        if (are_numbers && values[0] - values[1] + MOST_UNITS <= 2 * MOST_UNITS) {
            memcpy(found + i, expected + i, 4);
        }
    }
}

/* Chips add the products in different orders, which shows in the NaN that comes out. */
static void blur_nans(uint8_t *bytes, uint32_t size)
{
    uint64_t infinity = size == 4 ? 0x7f800000 : 0x7ff0000000000000;
    for (uint32_t i = 0; i < XMM_BYTES; i += size) {
        uint64_t value = 0;
        memcpy(&value, bytes + i, size);
        if ((value & ~(1ULL << (8 * size - 1))) > infinity) {
            memset(bytes + i, UINT8_MAX, size);
        }
    }
}

static void blur_vector(const struct subject *subject, const struct state *expected,
                        struct state *after)
{
    const struct vector_instruction *vector = &subject->vector;
    uint8_t number = vector->result.number;
    uint8_t *image = &after->memory[subject->target - subject->window];
    if (vector->operation <= BITS_ISOLATE_LOWEST) {
        after->flags &= ~(uint64_t)(A | P | (vector->operation == BITS_EXTRACT ? S : 0));
    } else if (vector->operation == RECIPROCAL || vector->operation == RECIPROCAL_ROOT) {
        blur_approximations(expected->vectors.xmm[number], after->vectors.xmm[number]);
        blur_approximations(expected->vectors.upper[number], after->vectors.upper[number]);
    } else if (vector->operation == DOT_PRODUCT) {
        blur_nans(after->vectors.xmm[number], vector->type & TYPE_SIZE);
        blur_nans(after->vectors.upper[number], vector->type & TYPE_SIZE);
    } else if (vector->operation >= FXSAVE && vector->stores) {
        memset(image + offsetof(struct saved_vectors, x87_last), 0, sizeof after->vectors.x87_last);
        memset(image + offsetof(struct saved_vectors, mxcsr_mask), 0,
               sizeof after->vectors.mxcsr_mask);
    }
}

void rules_blur(const struct subject *subject, const struct state *before,
                const struct state *expected, struct state *after)
{
    after->flags &= ARITHMETIC_FLAGS | FLAG_DF;
    if (subject->row != NULL) {
        blur_vector(subject, expected, after);
    } else if ((subject->decoded.opcode & ~7) == 0xd8) {
        blur_x87(subject, after);
    } else if (subject->rule != NULL) {
        blur_integer(subject, before, after);
    }
    if (after->fault != NO_FAULT &&
        subject->rule == NULL) { /* whether MMX has taken over the x87 */
        memset(&after->vectors, 0, offsetof(struct saved_vectors, mxcsr));
        memset(after->vectors.x87, 0, sizeof after->vectors.x87);
    }
    for (uint32_t i = 0; subject->code_size == 4 && i < 16; i++) { /* what 32-bit code cannot see */
        after->general[i] &= i < 8 ? UINT32_MAX : 0;
    }
    for (uint32_t i = 8; subject->code_size == 4 && i < VECTOR_REGISTERS; i++) {
        memset(after->vectors.xmm[i], 0, XMM_BYTES);
        memset(after->vectors.upper[i], 0, XMM_BYTES);
    }
}
