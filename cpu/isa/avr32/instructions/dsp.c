/* Operations on halfwords, and saturation. */
#include "cpu/isa/avr32/cpu.h"

/* Where `extra` has the instruction's other operands. */
enum { X_HALF = 1 << 0, Y_HALF = 1 << 1, SHIFT_AT = 8, WIDTH_AT = 16 };

enum { ROUND_15 = 1 << 14 };

static int64_t half(uint32_t word, bool is_top)
{
    return (int16_t)(is_top ? word >> 16 : word);
}

static int64_t clamp(struct avr32_state *state, int64_t value, int64_t least, int64_t most)
{
    state->system[SR] |= value < least || value > most ? SR_Q : 0;
    return value < least ? least : value > most ? most : value;
}

static int64_t clip(struct avr32_state *state, int64_t value, uint32_t width)
{
    int64_t bound = (int64_t)1 << width >> 1;
    return clamp(state, value, -bound, bound - 1);
}

static int64_t clip_and_flag(struct avr32_state *state, int64_t value, uint32_t width)
{
    int64_t result = clip(state, value, width);
    state->overflow = result != value;
    state->carry = false;
    return flag_nz(state, (uint32_t)result);
}

static int64_t saturate(struct avr32_state *state, enum avr32_operation operation, int64_t value,
                        uint32_t extra)
{
    uint32_t shift = (uint8_t)(extra >> SHIFT_AT);
    uint32_t width = extra >> WIDTH_AT;
    bool rounds = operation == AVR32_SATRNDS || operation == AVR32_SATRNDU;
    value = (value + (rounds ? (int64_t)1 << shift >> 1 : 0)) >> shift;
    if (width == 0) {
        return value;
    }
    return operation == AVR32_SATS || operation == AVR32_SATRNDS
               ? clip(state, value, width)
               : clamp(state, value, 0, ((int64_t)1 << width) - 1);
}

static int64_t word_result(struct avr32_state *state, const struct op *op, uint32_t x, uint32_t y)
{
    enum avr32_operation operation = (enum avr32_operation)op->d;
    int64_t destination = (int32_t)state->file[op->a];
    int64_t left = half(x, op->extra & X_HALF);
    int64_t right = half(y, op->extra & Y_HALF);
    switch (operation) {
    case AVR32_ADDHH_W:
        return flag_sum(state, (uint32_t)left, (uint32_t)right);
    case AVR32_SUBHH_W:
        return flag_difference(state, (uint32_t)left, (uint32_t)right);
    case AVR32_MULHH_W:
        return left * right;
    case AVR32_MULNHH_W:
        return -left * right;
    case AVR32_MACHH_W:
        return destination + left * right;
    case AVR32_MACSATHH_W:
        return clip(state, destination + clip(state, left * right * 2, 32), 32);
    case AVR32_MULSATHH_H:
        return clip(state, left * right >> 15, 16);
    case AVR32_MULSATHH_W:
        return clip(state, left * right * 2, 32);
    case AVR32_MULSATRNDHH_H:
        return clip(state, (left * right + ROUND_15) >> 15, 16);
    case AVR32_MULSATWH_W:
        return clip(state, (int32_t)x * right >> 15, 32);
    case AVR32_MULSATRNDWH_W:
        return clip(state, ((int32_t)x * right + ROUND_15) >> 15, 32);
    case AVR32_SATADD_W:
        return clip_and_flag(state, (int64_t)(int32_t)x + (int32_t)y, 32);
    case AVR32_SATSUB_W:
        return clip_and_flag(state, (int64_t)(int32_t)x - (int32_t)y, 32);
    case AVR32_SATADD_H:
        return clip_and_flag(state, left + right, 16);
    case AVR32_SATSUB_H:
        return clip_and_flag(state, left - right, 16);
    default:
        return saturate(state, operation, destination, op->extra);
    }
}

static uint64_t compute_word(struct interpreter *interpreter, const struct op *op)
{
    struct avr32_state *state = state_of(interpreter);
    uint32_t *file = state->file;
    file[op->a] = (uint32_t)word_result(state, op, file[op->b], file[op->c] + op->immediate);
    return op_next(interpreter, op);
}

/* The product has 48 bits, and stands at the top of the pair. */
static uint64_t compute_pair(struct interpreter *interpreter, const struct op *op)
{
    uint32_t *file = state_of(interpreter)->file;
    int64_t left =
        op->d == AVR32_MACHH_D ? half(file[op->b], op->extra & X_HALF) : (int32_t)file[op->b];
    int64_t product = left * half(file[op->c], op->extra & Y_HALF);
    uint64_t pair = (uint64_t)(op->d == AVR32_MULNWH_D ? -product : product) << 16;
    if (op->d == AVR32_MACHH_D || op->d == AVR32_MACWH_D) {
        pair += (uint64_t)file[op->a + 1] << 32 | (file[op->a] & 0xffff0000);
    }
    file[op->a] = (uint32_t)pair;
    file[op->a + 1] = (uint32_t)(pair >> 32);
    return op_next(interpreter, op);
}

void avr32_decode_dsp(struct decoding *decoding)
{
    struct op *op = &decoding->op;
    enum avr32_operation operation = decoding->operation;
    if (operation < AVR32_ADDHH_W || operation > AVR32_SATRNDU) {
        return;
    }
    bool is_pair =
        operation == AVR32_MACHH_D || (operation >= AVR32_MULWH_D && operation <= AVR32_MACWH_D);
    op->run = is_pair ? compute_pair : compute_word;
    op->d = (uint8_t)operation;
    op->extra = operand(decoding, 'g') * X_HALF | operand(decoding, 'h') * Y_HALF |
                operand(decoding, 'n') << SHIFT_AT | operand(decoding, 'w') << WIDTH_AT;
    decoding->written = (is_pair ? 3U : 1U) << op->a;
}
