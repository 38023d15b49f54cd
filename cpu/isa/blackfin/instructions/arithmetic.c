/* The 16-bit arithmetic and logic on data and pointer registers. */
#include "cpu/isa/blackfin/cpu.h"
#include "cpu/isa/blackfin/instructions/transfers.h"

static inline uint32_t add(struct registers *registers, uint32_t left, uint32_t right)
{
    int32_t sum = 0;
    set_v(registers, __builtin_add_overflow((int32_t)left, (int32_t)right, &sum));
    registers->ac0 = (uint32_t)sum < left;
    return flag_result(registers, (uint32_t)sum);
}

static inline uint32_t subtract(struct registers *registers, uint32_t left, uint32_t right)
{
    int32_t difference = 0;
    set_v(registers, __builtin_sub_overflow((int32_t)left, (int32_t)right, &difference));
    registers->ac0 = right <= left;
    return flag_result(registers, (uint32_t)difference);
}

static inline uint32_t flag_shifted(struct registers *registers, uint64_t result)
{
    registers->v = 0;
    return flag_result(registers, (uint32_t)result);
}

static inline uint32_t at_most_32(uint32_t count)
{
    return count < 32 ? count : 32;
}

static inline uint64_t widened(uint32_t value)
{
    return (uint64_t)(int64_t)(int32_t)value;
}

static uint32_t add_and_shift(struct registers *registers, uint32_t left, uint32_t right,
                              int64_t factor)
{
    int64_t exact = ((int64_t)(int32_t)left + (int32_t)right) * factor;
    set_v(registers, exact != (int32_t)exact);
    return flag_result(registers, (uint32_t)exact);
}

/* One step of a non-restoring division: `remainder` goes on top, and a quotient bit in below. */
static uint32_t divide_step(struct registers *registers, uint32_t dividend, uint32_t remainder,
                            uint32_t divisor, bool inverts)
{
    bool differs = bit(remainder ^ divisor, 15);
    set_other_flag(registers, ASTAT_AQ, differs);
    return remainder << 17 | bits(dividend, 0, 16) << 1 | (differs != inverts);
}

static uint32_t next_remainder(const struct registers *registers, uint32_t dividend,
                               uint32_t divisor)
{
    return (dividend >> 16) + (other_flag(registers, ASTAT_AQ) ? divisor : -divisor);
}

#define A file[op->a]
#define B file[op->b]
#define C file[op->c]
#define K op->immediate

SIMPLE_HANDLER(add_data, A = add(registers, B, C))
SIMPLE_HANDLER(add_data_constant, A = add(registers, A, K))
SIMPLE_HANDLER(subtract_data, A = subtract(registers, B, C))
SIMPLE_HANDLER(negate, A = subtract(registers, 0, B))
SIMPLE_HANDLER(multiply, A *= B)
SIMPLE_HANDLER(add_and_double, A = add_and_shift(registers, B, C, 2))
SIMPLE_HANDLER(add_and_quadruple, A = add_and_shift(registers, B, C, 4))
SIMPLE_HANDLER(divide_sign, A = divide_step(registers, A, A >> 16, B, false))
SIMPLE_HANDLER(divide_quotient,
               A = divide_step(registers, A, next_remainder(registers, A, B), B, true))

SIMPLE_HANDLER(and_data, A = flag_logical(registers, (B & C)))
SIMPLE_HANDLER(or_data, A = flag_logical(registers, B | C))
SIMPLE_HANDLER(xor_data, A = flag_logical(registers, B ^ C))
SIMPLE_HANDLER(complement, A = flag_logical(registers, ~B))
SIMPLE_HANDLER(set_bit, A = flag_logical(registers, A | 1U << K))
SIMPLE_HANDLER(toggle_bit, A = flag_logical(registers, A ^ 1U << K))
SIMPLE_HANDLER(clear_bit, A = flag_logical(registers, A & ~(1U << K)))
SIMPLE_HANDLER(extend_half, A = flag_logical(registers, (uint32_t)sign_extend(B, 16)))
SIMPLE_HANDLER(extend_byte, A = flag_logical(registers, (uint32_t)sign_extend(B, 8)))
SIMPLE_HANDLER(take_half, A = flag_logical(registers, (uint16_t)B))
SIMPLE_HANDLER(take_byte, A = flag_logical(registers, (uint8_t)B))

SIMPLE_HANDLER(shift_left, A = flag_shifted(registers, (uint64_t)A << at_most_32(B)))
SIMPLE_HANDLER(shift_right, A = flag_shifted(registers, (uint64_t)A >> at_most_32(B)))
SIMPLE_HANDLER(shift_signed, A = flag_shifted(registers, widened(A) >> at_most_32(B)))
SIMPLE_HANDLER(shift_left_by_constant, A = flag_shifted(registers, A << K))
SIMPLE_HANDLER(shift_right_by_constant, A = flag_shifted(registers, A >> K))
SIMPLE_HANDLER(shift_signed_by_constant, A = flag_shifted(registers, widened(A) >> K))

SIMPLE_HANDLER(add_pointers, A = B + C)
SIMPLE_HANDLER(add_scaled_pointer, A = B + (C << K))
SIMPLE_HANDLER(add_pointer_constant, A += K)
SIMPLE_HANDLER(subtract_pointer, A -= B)
SIMPLE_HANDLER(add_pointer_reversed, A = blackfin_add_reversed(A, B))
SIMPLE_HANDLER(add_and_double_pointers, A = (B + C) << 1)
SIMPLE_HANDLER(add_and_quadruple_pointers, A = (B + C) << 2)
SIMPLE_HANDLER(quadruple_pointer, A = B << 2)
SIMPLE_HANDLER(halve_pointer, A = B >> 1)
SIMPLE_HANDLER(quarter_pointer, A = B >> 2)

static void scale_by_opcode(struct decoding *decoding)
{
    decoding->op.immediate = 1 + bits(decoding->word, 9, 1);
}

const struct form blackfin_arithmetic_forms[] = {
    {0xfc00, 0x6400, "{R0} += {s3:7}", .run = add_data_constant},
    {0xfc00, 0x6c00, "{P0} += {s3:7}", .run = add_pointer_constant},
    {0xfe00, 0x5000, "{R6} = {R0} + {R3}", .run = add_data},
    {0xfe00, 0x5200, "{R6} = {R0} - {R3}", .run = subtract_data},
    {0xfe00, 0x5400, "{R6} = {R0} & {R3}", .run = and_data},
    {0xfe00, 0x5600, "{R6} = {R0} | {R3}", .run = or_data},
    {0xfe00, 0x5800, "{R6} = {R0} ^ {R3}", .run = xor_data},
    {0xfe00, 0x5a00, "{P6} = {P0} + {P3}", .run = add_pointers},
    {0xfc00, 0x5c00, "{P6} = {P0} + ({P3} << {?9/1/2})", add_scaled_pointer,
     .refine = scale_by_opcode},
    {0xff00, 0x4a00, "BITSET ({R0}, {u3:5})", .run = set_bit},
    {0xff00, 0x4b00, "BITTGL ({R0}, {u3:5})", .run = toggle_bit},
    {0xff00, 0x4c00, "BITCLR ({R0}, {u3:5})", .run = clear_bit},
    {0xff00, 0x4d00, "{R0} >>>= {u3:5}", .run = shift_signed_by_constant},
    {0xff00, 0x4e00, "{R0} >>= {u3:5}", .run = shift_right_by_constant},
    {0xff00, 0x4f00, "{R0} <<= {u3:5}", .run = shift_left_by_constant},
    {0xffc0, 0x4000, "{R0} >>>= {R3}", .run = shift_signed},
    {0xffc0, 0x4040, "{R0} >>= {R3}", .run = shift_right},
    {0xffc0, 0x4080, "{R0} <<= {R3}", .run = shift_left},
    {0xffc0, 0x40c0, "{R0} *= {R3}", multiply, .latency = 2},
    {0xffc0, 0x4100, "{R0} = ({R0} + {R3}) << 1", .run = add_and_double},
    {0xffc0, 0x4140, "{R0} = ({R0} + {R3}) << 2", .run = add_and_quadruple},
    {0xffc0, 0x4200, "DIVQ ({R0}, {R3})", .run = divide_quotient},
    {0xffc0, 0x4240, "DIVS ({R0}, {R3})", .run = divide_sign},
    {0xffc0, 0x4280, "{R0} = {R3}.L (X)", .run = extend_half},
    {0xffc0, 0x42c0, "{R0} = {R3}.L (Z)", .run = take_half},
    {0xffc0, 0x4300, "{R0} = {R3}.B (X)", .run = extend_byte},
    {0xffc0, 0x4340, "{R0} = {R3}.B (Z)", .run = take_byte},
    {0xffc0, 0x4380, "{R0} = -{R3}", .run = negate},
    {0xffc0, 0x43c0, "{R0} = ~{R3}", .run = complement},
    {0xffc0, 0x4400, "{P0} -= {P3}", .run = subtract_pointer},
    {0xffc0, 0x4440, "{P0} = {P3} << 2", .run = quadruple_pointer},
    {0xffc0, 0x44c0, "{P0} = {P3} >> 2", .run = quarter_pointer},
    {0xffc0, 0x4500, "{P0} = {P3} >> 1", .run = halve_pointer},
    {0xffc0, 0x4540, "{P0} += {P3} (BREV)", .run = add_pointer_reversed},
    {0xffc0, 0x4580, "{P0} = ({P0} + {P3}) << 1", .run = add_and_double_pointers},
    {0xffc0, 0x45c0, "{P0} = ({P0} + {P3}) << 2", .run = add_and_quadruple_pointers},
    {0},
};
