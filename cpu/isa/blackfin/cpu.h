/* The state of a Blackfin core, and what its parts ask of each other. */
#ifndef CPU_ISA_BLACKFIN_CPU_H
#define CPU_ISA_BLACKFIN_CPU_H

#include "cpu/interpreter/interpreter.h"
#include "cpu/isa/blackfin/events.h"
#include "cpu/isa/blackfin/forms.h"
#include "cpu/isa/blackfin/protection.h"
#include "cpu/isa/blackfin/timer.h"
#include "cpu/isa/blackfin/trace.h"

/* The bits of the engine's mode. */
enum { MODE_SUPERVISOR = 1U << 0, MODE_HANDLES_EXCEPTIONS = 1U << 1 };

enum { WATCHPOINT_WORDS = 0x204 / 4 };

struct blackfin_state {
    struct registers registers;
    uint32_t kernel_sp; /* while in user mode */
    struct event_controller events;
    struct protection protection[2]; /* by enum side */
    struct core_timer timer;
    struct trace_buffer trace;
    uint32_t watchpoints[WATCHPOINT_WORDS];
    uint64_t cycles_offset; /* the cycle counter, less the time while it is counting */
    bool is_idle;
    bool step_is_due; /* an instruction has run under SYSCFG's single step */
};

/* Why the current instruction was given up. */
struct fault {
    enum exception cause;
    uint32_t address;
    uint32_t status; /* for the CPLB status register of an access */
};

struct blackfin {
    struct interpreter interpreter;
    struct blackfin_state state;
    struct fault fault;
    bool uses_dag_1;       /* the access under way is that of a bundle's last slot */
    bool branch_is_traced; /* the current instruction has seen to the trace buffer itself */
    uint8_t *loop_ends;    /* see instructions/loops.c */
};

static inline struct blackfin *cpu_of(struct interpreter *interpreter)
{
    return (struct blackfin *)interpreter;
}

static inline struct registers *registers_of(struct interpreter *interpreter)
{
    return &cpu_of(interpreter)->state.registers;
}

static inline uint32_t *file_of(struct interpreter *interpreter)
{
    return registers_of(interpreter)->file;
}

static inline bool is_supervisor(const struct blackfin *cpu)
{
    return (cpu->interpreter.state.mode & MODE_SUPERVISOR) != 0;
}

static inline uint64_t raise_fault(struct interpreter *interpreter, const struct op *op,
                                   enum exception cause)
{
    cpu_of(interpreter)->fault = (struct fault){.cause = cause};
    return op_abandon(op);
}

/* Defines a handler that does `statement`, with `registers` and `file` at hand, and goes on. */
#define SIMPLE_HANDLER(name, statement)                                        \
    static uint64_t name(struct interpreter *interpreter, const struct op *op) \
    {                                                                          \
        struct registers *registers = registers_of(interpreter);               \
        uint32_t *file = registers->file;                                      \
        (void)file;                                                            \
        statement;                                                             \
        return op_next(interpreter, op);                                       \
    }

/* decode.c */
void blackfin_decode(struct interpreter *interpreter, uint32_t pc, const uint8_t *bytes,
                     struct interpreter_decoded *decoded);

/* bundle.c: `lead` is the 32-bit instruction. Emits nothing if it sets `lead->fault`. */
void blackfin_emit_bundle(struct decoding *lead, const struct form *form, const uint16_t words[2],
                          struct interpreter_decoded *decoded);

/* mmrs.c */
bool blackfin_use_device(struct interpreter *interpreter, uint32_t address, uint32_t size,
                         enum interpreter_access access, uint64_t *value);

/* instructions/moves.c: any register, with the effects of an instruction that reads or writes it.
 * A write that returns false has changed nothing, and the instruction is to be given up. */
uint32_t blackfin_read(struct blackfin *cpu, uint32_t number);
bool blackfin_write(struct blackfin *cpu, uint32_t number, uint32_t value);
uint64_t blackfin_cycles(const struct blackfin *cpu);

/* instructions/host.c */
void blackfin_call_libgloss(struct blackfin *cpu);

#endif
