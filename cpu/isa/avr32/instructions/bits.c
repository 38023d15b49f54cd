/* Logic, shifts, bit fields and the rearranging of bytes. */
#include "cpu/isa/avr32/cpu.h"

static uint32_t flag_nzc(struct avr32_state *state, uint32_t result)
{
    state->carry = result >> 31;
    return flag_nz(state, result);
}

/* Each keeps the last bit shifted out next to the word. */

static uint32_t after_left_shift(struct avr32_state *state, uint64_t wide)
{
    state->carry = wide >> 32 & 1;
    return flag_nz(state, (uint32_t)wide);
}

static uint32_t after_right_shift(struct avr32_state *state, uint64_t wide)
{
    state->carry = wide & 1;
    return flag_nz(state, (uint32_t)(wide >> 1));
}

static uint32_t test_bit(struct avr32_state *state, bool is_set)
{
    state->carry = is_set;
    return flag_z(state, !is_set);
}

static uint32_t count_zeros(struct avr32_state *state, uint32_t value)
{
    state->carry = value == 0;
    return flag_z(state, value == 0 ? 32 : (uint32_t)__builtin_clz(value));
}

static uint32_t mirror(uint32_t value)
{
    uint32_t result = 0;
    for (uint32_t i = 0; i < 32; i++) {
        result = result << 1 | (value >> i & 1);
    }
    return result;
}

static uint32_t rotate_halves(uint32_t value)
{
    return value << 16 | value >> 16;
}

static bool has_zero_byte(uint32_t value)
{
    return ((value - 0x01010101) & ~value & 0x80808080) != 0;
}

/* `mask` is some number of low bits. */
static uint32_t extend_sign(uint32_t value, uint32_t mask)
{
    uint32_t sign = mask ^ mask >> 1;
    return ((value & mask) ^ sign) - sign;
}

COMPUTE(and_left, flag_nz(state, (x & y)))
COMPUTE(or_left, flag_nz(state, x | y))
COMPUTE(eor_left, flag_nz(state, x ^ y))
COMPUTE(and_right, flag_nz(state, x & state->file[op->c] >> op->d))
COMPUTE(or_right, flag_nz(state, x | state->file[op->c] >> op->d))
COMPUTE(eor_right, flag_nz(state, x ^ state->file[op->c] >> op->d))
COMPUTE(and_not, flag_nz(state, x & ~y))
COMPUTE(complement, flag_z(state, ~x))
COMPUTE(test_bytes, flag_z(state, !has_zero_byte(x)))
COMPUTE(shift_left, after_left_shift(state, (uint64_t)x << y % 32))
COMPUTE(shift_right, after_right_shift(state, (uint64_t)x << 1 >> y % 32))
COMPUTE(shift_signed, after_right_shift(state, (uint64_t)((int64_t)(int32_t)x * 2 >> y % 32)))
COMPUTE(rotate_left, after_left_shift(state, (uint64_t)x << 1 | state->carry))
COMPUTE(rotate_right, after_right_shift(state, (uint64_t)state->carry << 32 | x))
COMPUTE(set_bit, flag_z(state, x | 1U << op->d))
COMPUTE(clear_bit, flag_z(state, x & ~(1U << op->d)))
COMPUTE(load_bit, test_bit(state, x >> op->d & 1))
COMPUTE(store_bit, (x & ~(1U << op->d)) | (uint32_t)state->carry << op->d)
COMPUTE(extract, flag_nzc(state, x >> op->d & op->extra))
COMPUTE(extract_signed, flag_nzc(state, extend_sign(x >> op->d, op->extra)))
COMPUTE(insert,
        flag_nzc(state, (state->file[op->a] & ~(op->extra << op->d)) | (x & op->extra) << op->d))
COMPUTE(reverse, flag_z(state, mirror(x)))
COMPUTE(leading_zeros, count_zeros(state, x))
COMPUTE(swap_halves, rotate_halves(x))
COMPUTE(swap_bytes, __builtin_bswap32(x))
COMPUTE(swap_within_halves, rotate_halves(__builtin_bswap32(x)))

void avr32_decode_bits(struct decoding *decoding)
{
    static const struct {
        op_handler *run;
        uint32_t mask; /* of a field, or what a constant is completed with */
        bool is_high;  /* the constant is the upper half */
        bool only_tests;
    } rows[AVR32_OPERATION_COUNT] = {
        [AVR32_AND] = {and_left},
        [AVR32_OR] = {or_left},
        [AVR32_EOR] = {eor_left},
        [AVR32_AND_RIGHT] = {and_right},
        [AVR32_OR_RIGHT] = {or_right},
        [AVR32_EOR_RIGHT] = {eor_right},
        [AVR32_ANDN] = {and_not},
        [AVR32_TST] = {and_left, .only_tests = true},
        [AVR32_COM] = {complement},
        [AVR32_ANDL] = {and_left, 0xffff0000},
        [AVR32_ANDL_COH] = {and_left},
        [AVR32_ANDH] = {and_left, 0xffff, .is_high = true},
        [AVR32_ANDH_COH] = {and_left, .is_high = true},
        [AVR32_ORL] = {or_left},
        [AVR32_ORH] = {or_left, .is_high = true},
        [AVR32_EORL] = {eor_left},
        [AVR32_EORH] = {eor_left, .is_high = true},
        [AVR32_TNBZ] = {test_bytes, .only_tests = true},
        [AVR32_ASR] = {shift_signed},
        [AVR32_LSL] = {shift_left},
        [AVR32_LSR] = {shift_right},
        [AVR32_ROL] = {rotate_left},
        [AVR32_ROR] = {rotate_right},
        [AVR32_SBR] = {set_bit},
        [AVR32_CBR] = {clear_bit},
        [AVR32_BLD] = {load_bit, .only_tests = true},
        [AVR32_BST] = {store_bit},
        [AVR32_BFEXTS] = {extract_signed},
        [AVR32_BFEXTU] = {extract},
        [AVR32_BFINS] = {insert},
        [AVR32_BREV] = {reverse},
        [AVR32_CLZ] = {leading_zeros},
        [AVR32_CASTU_B] = {extract, 0xff},
        [AVR32_CASTS_B] = {extract_signed, 0xff},
        [AVR32_CASTU_H] = {extract, 0xffff},
        [AVR32_CASTS_H] = {extract_signed, 0xffff},
        [AVR32_SWAP_H] = {swap_halves},
        [AVR32_SWAP_B] = {swap_bytes},
        [AVR32_SWAP_BH] = {swap_within_halves},
    };
    struct op *op = &decoding->op;
    enum avr32_operation operation = decoding->operation;
    if (rows[operation].run == NULL) {
        return;
    }
    op->run = rows[operation].run;
    op->d = (uint8_t)operand(decoding, 'n');
    op->immediate = op->immediate << (rows[operation].is_high ? 16 : 0) | rows[operation].mask;
    op->extra = rows[operation].mask | ((1U << operand(decoding, 'w')) - 1);
    if (rows[operation].only_tests) {
        op->a = SINK;
        decoding->written = 0;
    }
}
