/* The instructions that set CC, or move it to a register or a flag. */
#include "cpu/isa/blackfin/cpu.h"

enum relation { EQUAL, LESS, AT_MOST };

/* `left` and `right` are extended as the comparison takes them. */
static inline void compare_pointers(struct registers *registers, int64_t left, int64_t right,
                                    enum relation relation)
{
    registers->cc = relation == EQUAL  ? left == right
                    : relation == LESS ? left < right
                                       : left <= right;
}

static inline void compare_data(struct registers *registers, int64_t left, int64_t right,
                                enum relation relation)
{
    registers->result = left - right;
    registers->ac0 = (uint32_t)right <= (uint32_t)left;
    compare_pointers(registers, left, right, relation);
}

#define COMPARISONS(name, type, relation)                                                         \
    SIMPLE_HANDLER(name, compare_data(registers, (type)file[op->a], (type)file[op->b], relation)) \
    SIMPLE_HANDLER(name##_constant,                                                               \
                   compare_data(registers, (type)file[op->a], (type)op->immediate, relation))     \
    SIMPLE_HANDLER(pointer_##name,                                                                \
                   compare_pointers(registers, (type)file[op->a], (type)file[op->b], relation))   \
    SIMPLE_HANDLER(pointer_##name##_constant,                                                     \
                   compare_pointers(registers, (type)file[op->a], (type)op->immediate, relation))

COMPARISONS(equal, int32_t, EQUAL)
COMPARISONS(less, int32_t, LESS)
COMPARISONS(at_most, int32_t, AT_MOST)
COMPARISONS(below, uint32_t, LESS)
COMPARISONS(not_above, uint32_t, AT_MOST)

static void compare_accumulators(struct registers *registers, uint32_t word)
{
    int64_t left = registers->accumulator[0];
    int64_t right = registers->accumulator[1];
    set_az_an(registers, left == right, left < right);
    registers->ac0 = (uint64_t)right <= (uint64_t)left;
    compare_pointers(registers, left, right, (enum relation)(bits(word, 7, 2) - 1));
}

static void combine_with_flag(struct registers *registers, uint32_t word)
{
    uint32_t astat = blackfin_astat(registers);
    uint32_t target = bit(word, 7) ? bits(word, 0, 5) : ASTAT_CC;
    uint32_t source = bit(word, 7) ? ASTAT_CC : bits(word, 0, 5);
    bool old = bit(astat, target);
    bool other = bit(astat, source);
    const bool results[] = {other, old || other, old && other, old != other};
    bool result = results[bits(word, 5, 2)];
    blackfin_set_astat(registers, astat ^ (uint32_t)(old != result) << target);
}

SIMPLE_HANDLER(take_carry, registers->cc = registers->ac0 & 1)
SIMPLE_HANDLER(test_bit, registers->cc = bit(file[op->a], op->immediate))
SIMPLE_HANDLER(test_bit_clear, registers->cc = !bit(file[op->a], op->immediate))
SIMPLE_HANDLER(test_register, registers->cc = file[op->a] != 0)
SIMPLE_HANDLER(read_cc, file[op->a] = registers->cc)
SIMPLE_HANDLER(invert_cc, registers->cc = !registers->cc)

static bool is_other_flag(uint32_t word)
{
    return bits(word, 0, 5) != ASTAT_CC;
}

#define FLAG                                                                                       \
    "{?0:5/AZ/AN/AC0_COPY/V_COPY/ASTAT[4]/CC/AQ/ASTAT[7]/RND_MOD/ASTAT[9]/ASTAT[10]/ASTAT[11]/AC0" \
    "/AC1/ASTAT[14]/ASTAT[15]/AV0/AV0S/AV1/AV1S/ASTAT[20]/ASTAT[21]/ASTAT[22]/ASTAT[23]/V/VS"      \
    "/ASTAT[26]/ASTAT[27]/ASTAT[28]/ASTAT[29]/ASTAT[30]/ASTAT[31]}"
#define COMBINE " {?5:2//|/&/^}= "

#define COMPARISON_ROWS(match, name, sign, constant, suffix)                                      \
    {0xffc0, match, "CC = {R0} " sign " {R3}" suffix, .run = (name)},                             \
        {0xffc0, (match) | 0x400, "CC = {R0} " sign " " constant suffix, .run = name##_constant}, \
        {0xffc0, (match) | 0x040, "CC = {P0} " sign " {P3}" suffix, .run = pointer_##name},       \
    {                                                                                             \
        0xffc0, (match) | 0x440, "CC = {P0} " sign " " constant suffix,                           \
            .run = pointer_##name##_constant                                                      \
    }

const struct form blackfin_condition_forms[] = {
    COMPARISON_ROWS(0x0800, equal, "==", "{s3:3}", ""),
    COMPARISON_ROWS(0x0880, less, "<", "{s3:3}", ""),
    COMPARISON_ROWS(0x0900, at_most, "<=", "{s3:3}", ""),
    COMPARISON_ROWS(0x0980, below, "<", "{u3:3}", " (IU)"),
    COMPARISON_ROWS(0x0a00, not_above, "<=", "{u3:3}", " (IU)"),
    {0xff00, 0x4800, "CC = !BITTST ({R0}, {u3:5})", .run = test_bit_clear},
    {0xff00, 0x4900, "CC = BITTST ({R0}, {u3:5})", .run = test_bit},
    {0xfff8, 0x0200, "{R0} = CC", .run = read_cc},
    {0xfff8, 0x0208, "CC = {R0}", .run = test_register},
    {0xffff, 0x0218, "CC = !CC", .run = invert_cc},
    {0xffff, 0x030c, "CC = AC0", .run = take_carry},
    {0xff80, 0x0300, "CC" COMBINE FLAG, .compute = combine_with_flag, .is_valid = is_other_flag},
    {0xff80, 0x0380, FLAG COMBINE "CC", .compute = combine_with_flag, .is_valid = is_other_flag},
    {0xffff, 0x0a80, "CC = A0 == A1", .compute = compare_accumulators},
    {0xffff, 0x0b00, "CC = A0 < A1", .compute = compare_accumulators},
    {0xffff, 0x0b80, "CC = A0 <= A1", .compute = compare_accumulators},
    {0},
};
