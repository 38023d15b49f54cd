/* The instructions for events, synchronisation and the caches. */
#include "cpu/isa/blackfin/cpu.h"
#include "cpu/isa/blackfin/instructions/loops.h"

enum { SYNC_LATENCY = 9, RETURN_LATENCY = 4, LINE_BYTES = 32 };

static struct event_controller *events_of(struct interpreter *interpreter)
{
    return &cpu_of(interpreter)->state.events;
}

static uint64_t do_nothing(struct interpreter *interpreter, const struct op *op)
{
    return op_next(interpreter, op);
}

static uint64_t idle(struct interpreter *interpreter, const struct op *op)
{
    cpu_of(interpreter)->state.is_idle = is_supervisor(cpu_of(interpreter));
    return op_next(interpreter, op);
}

static uint64_t synchronise(struct interpreter *interpreter, const struct op *op)
{
    if ((interpreter->counting.budget.wanted & PMUSIM_EVENT_BIT(PMUSIM_SYNC_STALLS)) != 0) {
        timing_note(&interpreter->timing, PMUSIM_SYNC_STALLS, SYNC_LATENCY);
    }
    return op_next(interpreter, op);
}

static void may_stall(struct decoding *decoding)
{
    decoding->instruction->possible_events = PMUSIM_EVENT_BIT(PMUSIM_SYNC_STALLS);
}

static uint64_t disable_interrupts(struct interpreter *interpreter, const struct op *op)
{
    file_of(interpreter)[op->a] = events_of(interpreter)->imask;
    events_of(interpreter)->imask = UNMASKABLE_LEVELS;
    return op_next(interpreter, op);
}

static uint64_t enable_interrupts(struct interpreter *interpreter, const struct op *op)
{
    events_of(interpreter)->imask =
        UNMASKABLE_LEVELS | (file_of(interpreter)[op->a] & MASKABLE_LEVELS);
    return op_next(interpreter, op);
}

static uint64_t raise_level(struct interpreter *interpreter, const struct op *op)
{
    enum { RAISABLE = MASKABLE_LEVELS | 1U << LEVEL_RESET | 1U << LEVEL_NMI };
    if (op->immediate == LEVEL_HARDWARE_ERROR) {
        blackfin_hardware_error(cpu_of(interpreter), ERROR_RAISE_5);
    }
    events_of(interpreter)->ilat |= 1U << op->immediate & RAISABLE;
    return op_next(interpreter, op);
}

static uint64_t call_exception(struct interpreter *interpreter, const struct op *op)
{
    struct blackfin *cpu = cpu_of(interpreter);
    if ((interpreter->state.mode & MODE_HANDLES_EXCEPTIONS) == 0 ||
        current_level(events_of(interpreter)) <= LEVEL_EXCEPTION) {
        return raise_fault(interpreter, op, (enum exception)op->immediate);
    }
    interpreter->state.pc = op->pc;
    return blackfin_call_exception(cpu, op->immediate, op->pc,
                                   blackfin_pass_loop_end(interpreter, op->pc, op->pc + 2));
}

static uint64_t call_libgloss(struct interpreter *interpreter, const struct op *op)
{
    blackfin_call_libgloss(cpu_of(interpreter));
    return op_next(interpreter, op);
}

static void choose_callee(struct decoding *decoding)
{
    if (decoding->op.immediate == 0 &&
        (decoding->cpu->interpreter.state.mode & MODE_HANDLES_EXCEPTIONS) == 0) {
        decoding->op.run = call_libgloss;
        decoding->instruction->flow = PMUSIM_FLOW_NONE;
    }
}

/* `levels` are those that the instruction may return from. */
static uint64_t return_from(struct interpreter *interpreter, const struct op *op, uint32_t levels)
{
    return bit(levels, current_level(events_of(interpreter)))
               ? blackfin_leave_level(cpu_of(interpreter), op->pc)
               : raise_fault(interpreter, op, EXCEPTION_SUPERVISOR_ONLY);
}

static uint64_t return_from_interrupt(struct interpreter *interpreter, const struct op *op)
{
    return return_from(interpreter, op, MASKABLE_LEVELS | 1U << LEVEL_RESET);
}

static uint64_t return_from_exception(struct interpreter *interpreter, const struct op *op)
{
    return return_from(interpreter, op, 1U << LEVEL_EXCEPTION);
}

static uint64_t return_from_nmi(struct interpreter *interpreter, const struct op *op)
{
    return return_from(interpreter, op, 1U << LEVEL_NMI);
}

static uint64_t return_from_emulation(struct interpreter *interpreter, const struct op *op)
{
    return return_from(interpreter, op, 1U << LEVEL_EMULATION);
}

static uint64_t test_and_set(struct interpreter *interpreter, const struct op *op)
{
    uint32_t address = file_of(interpreter)[op->a];
    uint64_t byte = 0;
    if (!interpreter_load(interpreter, address, 1, false, &byte) ||
        !interpreter_store(interpreter, address, 1, false, byte | 0x80)) {
        return op_abandon(op);
    }
    registers_of(interpreter)->cc = byte == 0;
    return op_next(interpreter, op);
}

static void count_both_accesses(struct decoding *decoding)
{
    decoding->instruction->loads = 1;
    decoding->instruction->stores = 1;
}

static bool is_not_stack_register(uint32_t word)
{
    return BLACKFIN_P0 + bits(word, 0, 3) < BLACKFIN_SP;
}

enum cache_operation { PREFETCH, FLUSHINV, FLUSH, IFLUSH };

/* These raise what an access would, but for a protection violation. */
static uint64_t maintain_cache(struct interpreter *interpreter, const struct op *op)
{
    uint32_t *pointer = &file_of(interpreter)[op->a];
    uint32_t line = *pointer / LINE_BYTES * LINE_BYTES;
    struct interpreter_mapping mapping;
    enum interpreter_access access = op->b == IFLUSH     ? INTERPRETER_FETCH
                                     : op->b == PREFETCH ? INTERPRETER_READ
                                                         : INTERPRETER_WRITE;
    if (!blackfin_translate(interpreter, line, access, &mapping)) {
        enum exception cause = cpu_of(interpreter)->fault.cause;
        if (cause != EXCEPTION_DATA_PROTECTION && cause != EXCEPTION_FETCH_PROTECTION) {
            return op_abandon(op);
        }
    } else if (interpreter->timing.state->models_memory && (op->b == FLUSHINV || op->b == IFLUSH)) {
        timing_drop_line(&interpreter->timing,
                         op->b == IFLUSH ? TIMING_INSTRUCTION_CACHE : TIMING_DATA_CACHE, line);
    }
    *pointer += op->immediate;
    return op_next(interpreter, op);
}

static void choose_maintenance(struct decoding *decoding)
{
    decoding->op.b = (uint8_t)bits(decoding->word, 3, 2);
    decoding->op.immediate = bit(decoding->word, 5) ? LINE_BYTES : 0;
}

#define PRIVILEGED .traits = (IS_SYSTEM | IS_PRIVILEGED)
#define RETURN                                                              \
    PRIVILEGED, .flow = PMUSIM_FLOW_TRAP_RETURN, .latency = RETURN_LATENCY, \
                .events = PMUSIM_EVENT_BIT(PMUSIM_ABSOLUTE_BRANCHES)
#define SYNC .refine = may_stall, .events = PMUSIM_EVENT_BIT(PMUSIM_SYNCS), .latency = SYNC_LATENCY

const struct form blackfin_system_forms[] = {
    {0xffff, 0x0000, "NOP", .run = do_nothing},
    {0xffff, 0x0011, "RTI", return_from_interrupt, RETURN},
    {0xffff, 0x0012, "RTX", return_from_exception, RETURN},
    {0xffff, 0x0013, "RTN", return_from_nmi, RETURN},
    {0xffff, 0x0014, "RTE", return_from_emulation, RETURN},
    {0xffff, 0x0020, "IDLE", idle, .traits = IS_SYSTEM},
    {0xffff, 0x0023, "CSYNC", synchronise, SYNC},
    {0xffff, 0x0024, "SSYNC", synchronise, SYNC},
    {0xffff, 0x0025, "EMUEXCPT", .run = do_nothing},
    {0xfff8, 0x0030, "CLI {R0}", disable_interrupts, PRIVILEGED},
    {0xfff8, 0x0040, "STI {R0}", enable_interrupts, PRIVILEGED, .latency = 2},
    {0xfff0, 0x0090, "RAISE {u0:4}", raise_level, PRIVILEGED, .latency = 2},
    {0xfff0, 0x00a0, "EXCPT {u0:4}", call_exception, .refine = choose_callee, .traits = IS_SYSTEM,
     .flow = PMUSIM_FLOW_TRAP, .events = PMUSIM_EVENT_BIT(PMUSIM_SYSTEM_CALLS), .latency = 2},
    {0xfff8, 0x00b0, "TESTSET ({P0})", test_and_set, .is_valid = is_not_stack_register,
     .refine = count_both_accesses, .latency = 1},
    {0xffc0, 0x0240, "{?3:2/PREFETCH/FLUSHINV/FLUSH/IFLUSH} [{P0}{?5//++}]", maintain_cache,
     .refine = choose_maintenance},
    {0},
};
