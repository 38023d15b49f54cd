/* Jumps, calls and the return from a call. */
#include "cpu/isa/blackfin/cpu.h"

/* The timing model charges the same for a direct branch that is taken. */
enum { INDIRECT_LATENCY = 4 };

static uint64_t jump(struct interpreter *interpreter, const struct op *op)
{
    (void)interpreter;
    return op->immediate;
}

static inline uint64_t jump_if(struct interpreter *interpreter, const struct op *op, bool is_taken)
{
    if (is_taken) {
        return op->immediate;
    }
    interpreter_note_untaken(interpreter);
    return op->pc + 2;
}

static uint64_t jump_if_set(struct interpreter *interpreter, const struct op *op)
{
    return jump_if(interpreter, op, registers_of(interpreter)->cc);
}

static uint64_t jump_if_clear(struct interpreter *interpreter, const struct op *op)
{
    return jump_if(interpreter, op, !registers_of(interpreter)->cc);
}

static uint64_t call(struct interpreter *interpreter, const struct op *op)
{
    file_of(interpreter)[BLACKFIN_RETS] = op->pc + 4;
    return op->immediate;
}

__attribute__((noinline)) static uint64_t refuse_target(struct interpreter *interpreter,
                                                        const struct op *op, uint32_t target)
{
    blackfin_refuse(cpu_of(interpreter), EXCEPTION_FETCH_MISALIGNED, target, INTERPRETER_FETCH);
    return op_abandon(op);
}

static uint64_t jump_indirect(struct interpreter *interpreter, const struct op *op)
{
    uint32_t target = file_of(interpreter)[op->a] + op->immediate;
    return target % 2 != 0 ? refuse_target(interpreter, op, target) : target;
}

static uint64_t call_indirect(struct interpreter *interpreter, const struct op *op)
{
    uint32_t target = file_of(interpreter)[op->a] + op->immediate;
    if (target % 2 != 0) {
        return refuse_target(interpreter, op, target);
    }
    file_of(interpreter)[BLACKFIN_RETS] = op->pc + 2;
    return target;
}

static void take_hint(struct decoding *decoding)
{
    decoding->instruction->branch_kind =
        BRANCH_CONDITIONAL | (bit(decoding->word, 10) ? BRANCH_HINTED_TAKEN : 0);
}

static void to_register(struct decoding *decoding)
{
    decoding->instruction->branch_kind = BRANCH_UNPREDICTED;
    decoding->instruction->latency = INDIRECT_LATENCY;
}

static void past_pc(struct decoding *decoding)
{
    to_register(decoding);
    decoding->op.immediate = decoding->op.pc;
}

static void to_rets(struct decoding *decoding)
{
    to_register(decoding);
    decoding->op.a = BLACKFIN_RETS;
}

#define JUMP .flow = PMUSIM_FLOW_JUMP
#define CALL .flow = PMUSIM_FLOW_CALL
#define ABSOLUTE .events = PMUSIM_EVENT_BIT(PMUSIM_ABSOLUTE_BRANCHES)

const struct form blackfin_flow_forms[] = {
    {0xf800, 0x1000, "IF !CC JUMP {t0:10}{?10// (BP)}", jump_if_clear, .refine = take_hint, JUMP},
    {0xf800, 0x1800, "IF CC JUMP {t0:10}{?10// (BP)}", jump_if_set, .refine = take_hint, JUMP},
    {0xf000, 0x2000, "JUMP.S {t0:12}", jump, JUMP},
    {0xff000000, 0xe2000000, "JUMP.L {t0:24}", jump, JUMP},
    {0xff000000, 0xe3000000, "CALL {t0:24}", call, CALL},
    {0xffff, 0x0010, "RTS", jump_indirect, .refine = to_rets, .flow = PMUSIM_FLOW_RETURN, ABSOLUTE},
    {0xfff8, 0x0050, "JUMP ({P0})", jump_indirect, .refine = to_register, JUMP, ABSOLUTE},
    {0xfff8, 0x0060, "CALL ({P0})", call_indirect, .refine = to_register, CALL, ABSOLUTE},
    {0xfff8, 0x0070, "CALL (PC + {P0})", call_indirect, .refine = past_pc, CALL},
    {0xfff8, 0x0080, "JUMP (PC + {P0})", jump_indirect, .refine = past_pc, JUMP},
    {0},
};
