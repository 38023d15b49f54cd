/* Predecoded instructions, as the project's own cores make them and the interpreter runs them.
 *
 * An instruction is one op or several. An op's handler does its work and then either ends with
 * `return op_next(interpreter, op);` or leaves the block by returning the address to go on from.
 * Only the ops of an instruction that ends its block may do the latter.
 *
 * An instruction may be given up at any access (op_abandon) and run again from its first op. So
 * it changes no register until its last access has succeeded. Storing the same bytes twice is
 * harmless. */
#ifndef CPU_INTERPRETER_OP_H
#define CPU_INTERPRETER_OP_H

#include "pmusim/observer.h"

struct interpreter;
struct op;

typedef uint64_t op_handler(struct interpreter *interpreter, const struct op *op);

/* The engine sets `pc`. The meaning of the operands is the handler's own. */
struct op {
    op_handler *run;
    uint32_t pc; /* of its instruction */
    uint32_t immediate;
    uint32_t extra;
    uint8_t a;
    uint8_t b;
    uint8_t c;
    uint8_t d;
};

static inline uint64_t op_next(struct interpreter *interpreter, const struct op *op)
{
    return op[1].run(interpreter, op + 1);
}

#define OP_ABANDONED ((uint64_t)1 << 63)

/* Gives the instruction up: an access has failed, or the handler has noted a fault in the core's
 * own state. In a whole block the engine then steps it; if it is given up again, it has faulted. */
static inline uint64_t op_abandon(const struct op *op)
{
    return OP_ABANDONED | op->pc;
}

enum interpreter_trait {
    /* It may leave the block, though it is no branch. */
    INTERPRETER_ENDS_BLOCK = 1U << 0,

    /* It is always stepped, so the totals and the time are exact when it starts, and the core's
     * `run` gets control back after it. Only such an instruction may change the mode, a mapping or
     * an interrupt mask, enter a handler, halt, or use system registers on the bus. */
    INTERPRETER_SYSTEM = 1U << 1,

    /* It is always stepped, because its numbers of loads and stores vary. */
    INTERPRETER_VARIABLE = 1U << 2,
};

/* What the engine needs to know of an instruction in order to count it. */
struct interpreter_instruction {
    /* On-demand events that it always has. The engine adds those that follow from `flow`. */
    pmusim_event_set events;
    pmusim_event_set possible_events; /* on-demand ones that it may report with interpreter_count */
    pmusim_attributes attributes;     /* the engine adds those that follow from `branch_kind` */
    uint8_t size;
    uint8_t op_count;
    uint8_t loads;
    uint8_t stores;
    uint8_t traits;
    uint8_t flow;        /* enum pmusim_flow; any but NONE is a branch, and ends the block */
    uint8_t branch_kind; /* BRANCH_* of timing.h; calls, returns and traps follow from `flow` */
    uint8_t latency;     /* cycles beyond the first, under detailed timing */
};

enum { INTERPRETER_MAX_OPS = 6, INTERPRETER_MAX_INSTRUCTION_BYTES = 8 };

struct interpreter_decoded {
    struct interpreter_instruction instruction;
    struct op ops[INTERPRETER_MAX_OPS + 1]; /* the engine needs the last */
};

/* Adds an op to the instruction being decoded. */
static inline void interpreter_emit(struct interpreter_decoded *decoded, struct op op)
{
    decoded->ops[decoded->instruction.op_count++] = op;
}

#endif
