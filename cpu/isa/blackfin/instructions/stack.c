/* Pushes, pops and stack frames. */
#include "cpu/isa/blackfin/cpu.h"
#include "cpu/isa/blackfin/instructions/loops.h"
#include "cpu/isa/blackfin/instructions/transfers.h"

enum { DATA_REGISTERS = 8, SAVED_POINTERS = 6, MOST_SAVED = DATA_REGISTERS + SAVED_POINTERS };

static inline bool load(struct interpreter *interpreter, uint32_t address, uint32_t *word)
{
    uint64_t value = 0;
    bool succeeded = interpreter_load(interpreter, address, sizeof *word, false, &value);
    *word = (uint32_t)value;
    return succeeded;
}

static inline bool store(struct interpreter *interpreter, uint32_t address, uint32_t word)
{
    return interpreter_store(interpreter, address, sizeof word, false, word);
}

/* Pushing RETI lets interrupts nest, and popping it holds them off again. */
static void follow_reti(struct interpreter *interpreter, const struct op *op, bool holds_off)
{
    uint32_t *ipend = &cpu_of(interpreter)->state.events.ipend;
    if (op->a == BLACKFIN_RETI) {
        *ipend &= ~(1U << LEVEL_GLOBAL_DISABLE);
        *ipend |= (uint32_t)holds_off << LEVEL_GLOBAL_DISABLE;
    }
}

static uint64_t push_any(struct interpreter *interpreter, const struct op *op)
{
    uint32_t *sp = &file_of(interpreter)[BLACKFIN_SP];
    if (!store(interpreter, *sp - 4, blackfin_read(cpu_of(interpreter), op->a))) {
        return op_abandon(op);
    }
    *sp -= 4;
    follow_reti(interpreter, op, false);
    return op_next(interpreter, op);
}

static uint64_t pop_any(struct interpreter *interpreter, const struct op *op)
{
    uint32_t *sp = &file_of(interpreter)[BLACKFIN_SP];
    uint32_t value = 0;
    if (!load(interpreter, *sp, &value) || !blackfin_write(cpu_of(interpreter), op->a, value)) {
        return op_abandon(op);
    }
    *sp += 4;
    follow_reti(interpreter, op, true);
    return op_next(interpreter, op);
}

static void choose_single(struct decoding *decoding)
{
    struct op *op = &decoding->op;
    uint8_t number = op->a;
    if (!is_plain_register(number)) {
        bool pushes = bit(decoding->word, 6);
        op->run = pushes ? push_any : pop_any;
        decoding->instruction->traits |= number == BLACKFIN_RETI ? INTERPRETER_SYSTEM : 0;
        decoding->may_end_loop = is_loop_bottom(number);
        if (!pushes && number == BLACKFIN_USP && !is_supervisor(decoding->cpu)) {
            decoding->fault = EXCEPTION_COMBINATION;
        }
    }
}

/* The registers from R7 down to R`a`, and from P5 down to P`b`. The first is at the top. */
static inline uint32_t saved_register(const struct op *op, uint32_t index)
{
    uint32_t number = op->a + index;
    return number < DATA_REGISTERS ? number : number + op->b;
}

static uint64_t push_several(struct interpreter *interpreter, const struct op *op)
{
    uint32_t *file = file_of(interpreter);
    uint32_t sp = file[BLACKFIN_SP];
    for (uint32_t i = 0; i < op->c; i++) {
        sp -= 4;
        if (!store(interpreter, sp, file[saved_register(op, i)])) {
            return op_abandon(op);
        }
    }
    file[BLACKFIN_SP] = sp;
    return op_next(interpreter, op);
}

/* This may change registers before it is given up, as on silicon: SP stays, so it can run again. */
static uint64_t pop_several(struct interpreter *interpreter, const struct op *op)
{
    uint32_t *file = file_of(interpreter);
    uint32_t sp = file[BLACKFIN_SP];
    for (uint32_t i = op->c; i-- > 0; sp += 4) {
        uint32_t value = 0;
        if (!load(interpreter, sp, &value)) {
            return op_abandon(op);
        }
        file[saved_register(op, i)] = value;
    }
    file[BLACKFIN_SP] = sp;
    return op_next(interpreter, op);
}

static void count_several(struct decoding *decoding)
{
    uint32_t word = decoding->word;
    struct op *op = &decoding->op;
    op->a = (uint8_t)(bit(word, 8) ? bits(word, 3, 3) : DATA_REGISTERS);
    op->b = (uint8_t)(bit(word, 7) ? bits(word, 0, 3) : SAVED_POINTERS);
    op->c = (uint8_t)(MOST_SAVED - op->a - op->b);
    *(bit(word, 6) ? &decoding->instruction->stores : &decoding->instruction->loads) = op->c;
    decoding->instruction->latency = (uint8_t)(op->c - 1);
}

static uint64_t link_frame(struct interpreter *interpreter, const struct op *op)
{
    uint32_t *file = file_of(interpreter);
    uint32_t frame = file[BLACKFIN_SP] - 8;
    if (!store(interpreter, frame + 4, file[BLACKFIN_RETS]) ||
        !store(interpreter, frame, file[BLACKFIN_FP])) {
        return op_abandon(op);
    }
    file[BLACKFIN_FP] = frame;
    file[BLACKFIN_SP] = frame - op->immediate;
    return op_next(interpreter, op);
}

static uint64_t unlink_frame(struct interpreter *interpreter, const struct op *op)
{
    uint32_t *file = file_of(interpreter);
    uint32_t frame = file[BLACKFIN_FP];
    uint32_t outer_frame = 0;
    uint32_t return_address = 0;
    if (!load(interpreter, frame, &outer_frame) || !load(interpreter, frame + 4, &return_address)) {
        return op_abandon(op);
    }
    file[BLACKFIN_FP] = outer_frame;
    file[BLACKFIN_RETS] = return_address;
    file[BLACKFIN_SP] = frame + 8;
    return op_next(interpreter, op);
}

static void count_frame(struct decoding *decoding)
{
    *(bit(decoding->word, 16) ? &decoding->instruction->loads : &decoding->instruction->stores) = 2;
}

static bool can_push(uint32_t word)
{
    return blackfin_register_name(bits(word, 0, 6)) != NULL;
}

static bool can_pop(uint32_t word)
{
    return can_push(word) && bits(word, 0, 6) >= BLACKFIN_I0;
}

static bool has_pointers(uint32_t word)
{
    return bits(word, 0, 3) < SAVED_POINTERS;
}

#define SEVERAL .refine = count_several, .is_valid = has_pointers

const struct form blackfin_stack_forms[] = {
    {0xffc0, 0x0140, "[--{=14}] = {A0:6}", .transfer = AFTER_STEP | DOWN | STORE_WORD,
     .is_valid = can_push, .refine = choose_single},
    {0xffc0, 0x0100, "{A0:6} = [{=14}++]", .transfer = THEN_STEP | UP | LOAD_WORD,
     .is_valid = can_pop, .refine = choose_single},
    {0xffc0, 0x05c0, "[--SP] = (R7:{u3:3}, P5:{u0:3})", push_several, SEVERAL},
    {0xffc7, 0x0540, "[--SP] = (R7:{u3:3})", push_several, SEVERAL},
    {0xfff8, 0x04c0, "[--SP] = (P5:{u0:3})", push_several, SEVERAL},
    {0xffc0, 0x0580, "(R7:{u3:3}, P5:{u0:3}) = [SP++]", pop_several, SEVERAL},
    {0xffc7, 0x0500, "(R7:{u3:3}) = [SP++]", pop_several, SEVERAL},
    {0xfff8, 0x0480, "(P5:{u0:3}) = [SP++]", pop_several, SEVERAL},
    {0xffff0000, 0xe8000000, "LINK {u0:16*4}", link_frame, .refine = count_frame, .latency = 2},
    {0xffff0000, 0xe8010000, "UNLINK", unlink_frame, .refine = count_frame, .latency = 1},
    {0},
};
