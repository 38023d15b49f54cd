/* Moves, sums, comparisons, products and quotients. */
#include "cpu/isa/avr32/cpu.h"

/* With the carry, a result is zero only if the words before it were too. */
static uint32_t with_carry(struct avr32_state *state, uint32_t x, uint32_t y, int64_t sign)
{
    int64_t unsigned_result = x + sign * ((int64_t)y + state->carry);
    int64_t signed_result = (int32_t)x + sign * ((int64_t)(int32_t)y + state->carry);
    uint32_t result = (uint32_t)unsigned_result;
    state->carry = unsigned_result != result;
    state->overflow = signed_result != (int32_t)result;
    set_zn(state, result == 0 && is_zero(state), (int32_t)result < 0);
    return result;
}

static uint32_t magnitude(uint32_t value)
{
    return (int32_t)value < 0 ? -value : value;
}

uint64_t avr32_move(struct interpreter *interpreter, const struct op *op)
{
    uint32_t *file = state_of(interpreter)->file;
    file[op->a] = file[op->c] + op->immediate;
    return go_on(interpreter, op);
}

COMPUTE(set_on_condition, condition_holds(state, op->extra))
COMPUTE(add, flag_sum(state, x, y))
COMPUTE(add_with_carry, with_carry(state, x, y, 1))
COMPUTE(add_magnitude, flag_z(state, x + magnitude(y)))
COMPUTE(absolute, flag_z(state, magnitude(x)))
COMPUTE(subtract, flag_difference(state, x, y))
COMPUTE(add_register, flag_sum(state, x, state->file[op->c]))
COMPUTE(subtract_register, flag_difference(state, x, state->file[op->c]))
COMPUTE(subtract_constant, flag_difference(state, x, op->immediate))
COMPUTE(subtract_quietly, x - y)
COMPUTE(subtract_with_borrow, with_carry(state, x, y, -1))
COMPUTE(subtract_from, flag_difference(state, y, x))
COMPUTE(compare_part, flag_difference(state, x << op->extra, y << op->extra))
COMPUTE(maximum, (int32_t)x > (int32_t)y ? x : y)
COMPUTE(minimum, (int32_t)x < (int32_t)y ? x : y)
COMPUTE(multiply, (x * y))
COMPUTE(accumulate, state->file[op->a] + x * y)

/* A division by zero leaves its destination as it was. */
static uint64_t compute_pair(struct interpreter *interpreter, const struct op *op)
{
    uint32_t *file = state_of(interpreter)->file;
    uint64_t pair = (uint64_t)file[op->a + 1] << 32 | file[op->a];
    enum avr32_operation operation = (enum avr32_operation)op->extra;
    bool is_signed =
        operation == AVR32_MULS_D || operation == AVR32_MACS_D || operation == AVR32_DIVS;
    int64_t x = is_signed ? (int32_t)file[op->b] : (int64_t)file[op->b];
    int64_t y = is_signed ? (int32_t)file[op->c] : (int64_t)file[op->c];
    if (operation != AVR32_DIVS && operation != AVR32_DIVU) {
        bool accumulates = operation == AVR32_MACS_D || operation == AVR32_MACU_D;
        pair = (accumulates ? pair : 0) + (uint64_t)x * (uint64_t)y;
    } else if (y != 0) {
        pair = (uint64_t)(x % y) << 32 | (uint32_t)(x / y);
    }
    file[op->a] = (uint32_t)pair;
    file[op->a + 1] = (uint32_t)(pair >> 32);
    return op_next(interpreter, op);
}

void avr32_decode_arithmetic(struct decoding *decoding)
{
    static const struct {
        op_handler *run;
        bool only_compares;
        uint8_t extra;
    } rows[AVR32_OPERATION_COUNT] = {
        [AVR32_MOV] = {avr32_move},
        [AVR32_MOV_CC] = {avr32_move},
        [AVR32_SR_CC] = {set_on_condition},
        [AVR32_ADD] = {add},
        [AVR32_ADC] = {add_with_carry},
        [AVR32_ACR] = {add_with_carry},
        [AVR32_ADDABS] = {add_magnitude},
        [AVR32_ABS] = {absolute},
        [AVR32_SUB] = {subtract},
        [AVR32_SUB_CC] = {subtract_quietly},
        [AVR32_SUBF_CC] = {subtract},
        [AVR32_SBC] = {subtract_with_borrow},
        [AVR32_SCR] = {subtract_with_borrow},
        [AVR32_RSUB] = {subtract_from},
        [AVR32_NEG] = {subtract_from},
        [AVR32_MAX] = {maximum},
        [AVR32_MIN] = {minimum},
        [AVR32_CP_W] = {subtract, true},
        [AVR32_CP_H] = {compare_part, true, 16},
        [AVR32_CP_B] = {compare_part, true, 24},
        [AVR32_CPC] = {subtract_with_borrow, true},
        [AVR32_MUL] = {multiply},
        [AVR32_MAC] = {accumulate},
    };
    struct op *op = &decoding->op;
    enum avr32_operation operation = decoding->operation;
    if (operation >= AVR32_MULS_D && operation <= AVR32_DIVU) {
        op->run = compute_pair;
        op->extra = operation;
        decoding->written = 3U << op->a;
        return;
    }
    if (rows[operation].run == NULL) {
        return;
    }
    op->run = rows[operation].run;
    op->d = (uint8_t)operand(decoding, 'n');
    op->extra =
        operation == AVR32_SR_CC ? avr32_outcomes(operand(decoding, 'c')) : rows[operation].extra;
    if (operation == AVR32_SUB && !avr32_has(decoding->instruction, 'd')) {
        op->a = op->b = AVR32_SP;
    }
    bool is_register = op->d == 0 && op->immediate == 0;
    if (op->run == subtract) {
        op->run = op->c == ZERO ? subtract_constant : is_register ? subtract_register : subtract;
    } else if (op->run == add && is_register) {
        op->run = add_register;
    }
    if (rows[operation].only_compares) {
        op->a = SINK;
        decoding->written = 0;
    }
}
