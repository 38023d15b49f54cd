/* Jumps, calls and returns. A call's `extra` is the address of the next instruction. */
#include "cpu/isa/avr32/cpu.h"

uint32_t avr32_outcomes(uint32_t condition)
{
    const uint32_t c = 0xaaaaaaaa;
    const uint32_t z = 0xcccccccc;
    const uint32_t n = 0xf0f0f0f0;
    const uint32_t v = 0xff00ff00;
    const uint32_t q = 0xffff0000;
    const uint32_t less = n ^ v;
    const uint32_t outcomes[] = {z, ~z, ~c,    c,           ~less,    less,
                                 n, ~n, c | z, ~(z | less), z | less, ~(c | z),
                                 v, ~v, q,     UINT32_MAX};
    return outcomes[condition];
}

uint64_t avr32_branch(struct interpreter *interpreter, const struct op *op)
{
    return take_branch(interpreter, op);
}

static uint64_t call(struct interpreter *interpreter, const struct op *op)
{
    uint32_t *file = state_of(interpreter)->file;
    uint32_t target = file[op->b] + op->immediate;
    file[AVR32_LR] = op->extra;
    return target;
}

/* d says that the table is the one at ACBA. */
static uint64_t call_through_memory(struct interpreter *interpreter, const struct op *op)
{
    struct avr32_state *state = state_of(interpreter);
    uint32_t table = op->d ? state->system[ACBA] : state->file[op->b];
    uint64_t target = 0;
    if (!interpreter_load(interpreter, (table & ~3U) + op->immediate, 4, true, &target)) {
        return op_abandon(op);
    }
    state->file[AVR32_LR] = op->extra;
    return target;
}

static uint64_t return_value(struct interpreter *interpreter, const struct op *op)
{
    struct avr32_state *state = state_of(interpreter);
    state->file[R12] = second_source(state, op);
    test_r12(state);
    return state->file[AVR32_LR];
}

static void decode_jump(struct decoding *decoding, uint32_t condition)
{
    bool is_backward = (int32_t)decoding->op.immediate < 0;
    decoding->op.run = avr32_branch;
    decoding->op.a = decoding->summary->size;
    decoding->op.extra = avr32_outcomes(condition);
    decoding->op.immediate += decoding->pc;
    decoding->summary->flow = PMUSIM_FLOW_JUMP;
    if (condition != ALWAYS) {
        decoding->summary->branch_kind =
            BRANCH_CONDITIONAL | (is_backward ? BRANCH_HINTED_TAKEN : 0);
    }
}

static void decode_return(struct decoding *decoding)
{
    static const uint32_t constants[] = {[AVR32_LR] = UINT32_MAX, [AVR32_PC] = 1};
    struct op *op = &decoding->op;
    op->run = return_value;
    op->c = op->a < AVR32_SP ? op->a : ZERO;
    op->immediate = constants[op->a];
    decoding->summary->flow = PMUSIM_FLOW_RETURN;
}

void avr32_decode_flow(struct decoding *decoding)
{
    struct op *op = &decoding->op;
    enum avr32_operation operation = decoding->operation;
    if (operation < AVR32_BR_CC || operation > AVR32_RET_CC) {
        return;
    }
    op->extra = decoding->pc + decoding->summary->size;
    decoding->written = 0;
    if (operation == AVR32_BR_CC || operation == AVR32_RJMP) {
        decode_jump(decoding, operation == AVR32_RJMP ? ALWAYS : operand(decoding, 'c'));
    } else if (operation == AVR32_RET_CC) {
        decode_return(decoding);
    } else {
        bool loads = operation == AVR32_MCALL || operation == AVR32_ACALL;
        op->run = loads ? call_through_memory : call;
        op->d = operation == AVR32_ACALL;
        op->immediate =
            op->immediate * (op->d ? 4 : 1) + (operation == AVR32_RCALL ? decoding->pc : 0);
        decoding->summary->flow = PMUSIM_FLOW_CALL;
        decoding->summary->loads = loads;
        decoding->summary->branch_kind = operation == AVR32_RCALL ? 0 : BRANCH_INDIRECT;
    }
}
