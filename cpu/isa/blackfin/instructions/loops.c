#include "cpu/isa/blackfin/instructions/loops.h"

#include <stdlib.h>

/* `loop_ends` has a bit for each halfword. No two addresses that can hold code differ only in the
 * top two bits, and the host backs only the pages of the map that are used. */
enum { FOLDED_ADDRESSES = 1U << 30, BYTES_FOR_A_BYTE = 16 };

enum { LOOP_DISTANCE = BLACKFIN_LC1 - BLACKFIN_LC0 };

bool blackfin_open_loops(struct blackfin *cpu, struct pmusim_error *error)
{
    cpu->loop_ends = calloc(FOLDED_ADDRESSES / BYTES_FOR_A_BYTE, 1);
    if (cpu->loop_ends == NULL) {
        return pmusim_fail(error, "out of memory");
    }
    cpu->loop_ends[0] = 1; /* LB0 and LB1 start as 0 */
    return true;
}

static inline uint8_t *map_byte(const struct blackfin *cpu, uint32_t address)
{
    return &cpu->loop_ends[address % FOLDED_ADDRESSES / BYTES_FOR_A_BYTE];
}

static inline bool is_marked(const struct blackfin *cpu, uint32_t address)
{
    return bit(*map_byte(cpu, address), address / 2 % 8);
}

bool blackfin_expect_loop_end(struct blackfin *cpu, uint32_t address)
{
    struct interpreter *interpreter = &cpu->interpreter;
    if (is_marked(cpu, address) ||
        pmusim_ram_at(&interpreter->wiring.bus->ram, address, 1) == NULL) {
        return true;
    }
    if (!interpreter->is_exact) {
        return false;
    }
    *map_byte(cpu, address) |= (uint8_t)(1U << address / 2 % 8);
    interpreter_drop_code(interpreter, address);
    return true;
}

bool blackfin_may_end_loop(const struct blackfin *cpu, uint32_t pc)
{
    return cpu->interpreter.wiring.step_engine || is_marked(cpu, pc);
}

static inline bool goes_round(struct interpreter *interpreter, uint32_t loop, uint32_t pc)
{
    uint32_t *file = file_of(interpreter) + (size_t)loop * LOOP_DISTANCE;
    if (file[BLACKFIN_LB0] != pc || file[BLACKFIN_LC0] == 0) {
        return false;
    }
    interpreter_count(interpreter, loop == 0 ? PMUSIM_LOOP_0_PASSES : PMUSIM_LOOP_1_PASSES);
    return --file[BLACKFIN_LC0] != 0;
}

/* Where both end on one instruction, loop 1 is the inner one. */
static inline uint32_t pass_end(struct interpreter *interpreter, uint32_t pc, uint32_t next)
{
    return goes_round(interpreter, 1, pc)   ? file_of(interpreter)[BLACKFIN_LT1]
           : goes_round(interpreter, 0, pc) ? file_of(interpreter)[BLACKFIN_LT0]
                                            : next;
}

uint32_t blackfin_pass_loop_end(struct interpreter *interpreter, uint32_t pc, uint32_t next)
{
    return pass_end(interpreter, pc, next);
}

static uint64_t end_loop(struct interpreter *interpreter, const struct op *op)
{
    return pass_end(interpreter, op->pc, op->pc + op->a);
}

/* A branch that is taken wins over the loop, which is counted down all the same. */
static uint64_t end_loop_with_branch(struct interpreter *interpreter, const struct op *op)
{
    uint64_t untaken = interpreter_untaken_mark(interpreter);
    uint64_t target = op_next(interpreter, op);
    if ((target & OP_ABANDONED) != 0) {
        return target;
    }
    uint32_t next = pass_end(interpreter, op->pc, op->pc + op->a);
    if (op->b == PMUSIM_FLOW_CALL) {
        file_of(interpreter)[BLACKFIN_RETS] = next;
    }
    return interpreter_untaken_mark(interpreter) == untaken ? target : next;
}

void blackfin_emit_loop_end(struct interpreter_decoded *decoded)
{
    struct interpreter_instruction *instruction = &decoded->instruction;
    struct op end = {.run = end_loop, .a = instruction->size, .b = instruction->flow};
    instruction->traits |= INTERPRETER_ENDS_BLOCK;
    instruction->possible_events |=
        PMUSIM_EVENT_BIT(PMUSIM_LOOP_0_PASSES) | PMUSIM_EVENT_BIT(PMUSIM_LOOP_1_PASSES);
    if (instruction->flow == PMUSIM_FLOW_NONE) {
        interpreter_emit(decoded, end);
    } else if (instruction->flow < PMUSIM_FLOW_TRAP) {
        end.run = end_loop_with_branch;
        interpreter_emit(decoded, decoded->ops[0]);
        decoded->ops[0] = end;
    }
}

/* `a` is the loop's counter, `b` the register with its new count, and `c` a shift for that. */
static uint64_t set_up(struct interpreter *interpreter, const struct op *op)
{
    struct blackfin *cpu = cpu_of(interpreter);
    uint32_t *file = file_of(interpreter);
    if (!is_marked(cpu, op->extra) && !blackfin_expect_loop_end(cpu, op->extra)) {
        return op_abandon(op);
    }
    file[op->a] = file[op->b] >> op->c;
    file[op->a + BLACKFIN_LT0 - BLACKFIN_LC0] = op->immediate;
    file[op->a + BLACKFIN_LB0 - BLACKFIN_LC0] = op->extra;
    return op_next(interpreter, op);
}

static void choose_loop(struct decoding *decoding)
{
    struct op *op = &decoding->op;
    uint8_t counter = bit(decoding->word, 20) ? BLACKFIN_LC1 : BLACKFIN_LC0;
    op->b = decoding->register_count != 0 ? op->a : counter;
    op->a = counter;
    op->c = bit(decoding->word, 22);
    decoding->may_end_loop = op->extra == op->pc;
}

#define LSETUP "LSETUP ({f16:4}, {f0:10}) {?20/LC0/LC1}"

const struct form blackfin_loop_forms[] = {
    {0xffe08c00, 0xe0800000, LSETUP, set_up, .refine = choose_loop},
    {0xffe08c00, 0xe0a00000, LSETUP " = {P12}", set_up, .refine = choose_loop},
    {0xffe08c00, 0xe0e00000, LSETUP " = {P12} >> 1", set_up, .refine = choose_loop},
    {0},
};
