/* The core as the machine sees it: its life, and what happens between instructions. */
#include "cpu/isa/blackfin/cpu.h"
#include "cpu/isa/blackfin/disassembler.h"
#include "cpu/isa/blackfin/instructions/loops.h"

#include <inttypes.h>
#include <stdlib.h>

enum { SYSCFG_AT_RESET = 0x30, PC_NUMBER = BLACKFIN_REGISTER_COUNT };

static struct blackfin *from_core(struct core *core)
{
    return (struct blackfin *)core;
}

static void destroy(struct core *core)
{
    struct blackfin *cpu = from_core(core);
    interpreter_close(&cpu->interpreter);
    free(cpu->loop_ends);
    free(cpu);
}

static void start(struct core *core, const struct core_start *start)
{
    struct blackfin *cpu = from_core(core);
    struct blackfin_state *state = &cpu->state;
    const struct pmusim_bank *sdram = &cpu->interpreter.wiring.bus->ram.banks[0];
    uint32_t *file = state->registers.file;
    cpu->interpreter.state.pc = (uint32_t)start->entry;
    file[BLACKFIN_R0] = (uint32_t)start->arguments[0];
    file[BLACKFIN_SP] = file[BLACKFIN_USP] = (uint32_t)(sdram->base + sdram->size);
    file[BLACKFIN_SYSCFG] = SYSCFG_AT_RESET;
    blackfin_set_astat(&state->registers, 0);
    state->protection[SIDE_DATA].control = state->protection[SIDE_CODE].control = 1;
    blackfin_reset_events(cpu);
}

static bool takes_exceptions(const struct blackfin *cpu)
{
    return current_level(&cpu->state.events) > LEVEL_EXCEPTION;
}

/* The exception, if any, that the last instruction has left to be taken after it. */
static uint32_t due_exception(const struct blackfin *cpu)
{
    return !takes_exceptions(cpu)                      ? 0
           : cpu->state.step_is_due                    ? EXCEPTION_SINGLE_STEP
           : trace_buffer_overflows(&cpu->state.trace) ? EXCEPTION_TRACE_FULL
                                                       : 0;
}

/* IDLE ends at a request of the timer or a device, even a masked one. */
static uint32_t waking_levels(const struct blackfin *cpu)
{
    return blackfin_open_levels(cpu) | GENERAL_LEVELS | 1U << LEVEL_TIMER;
}

static uint32_t open_lines(struct core *core)
{
    const struct blackfin *cpu = from_core(core);
    if (cpu->interpreter.state.has_entry || due_exception(cpu) != 0) {
        return 0;
    }
    uint32_t levels = cpu->state.is_idle ? waking_levels(cpu) : blackfin_open_levels(cpu);
    levels &= MASKABLE_LEVELS;
    return levels | (levels != 0 ? PMUSIM_LINE_IRQ : 0);
}

static uint64_t wake_time(struct core *core)
{
    return core_timer_deadline(&from_core(core)->state.timer);
}

static enum core_status status_of(bool survives)
{
    return survives ? CORE_RUNNING : CORE_CRASHED;
}

static enum core_status run_instructions(struct blackfin *cpu)
{
    struct interpreter *interpreter = &cpu->interpreter;
    const struct pmusim_bus *bus = interpreter->wiring.bus;
    uint64_t deadline = core_timer_deadline(&cpu->state.timer);
    if (deadline != UINT64_MAX) {
        interpreter_limit_cycles(interpreter, deadline - bus->now(bus->context));
    }
    interpreter->single_step =
        (cpu->state.registers.file[BLACKFIN_SYSCFG] & SYSCFG_SSSTEP) != 0 && takes_exceptions(cpu);
    enum interpreter_stop stop = interpreter_run(interpreter);
    if (stop == INTERPRETER_FAULT) {
        return status_of(blackfin_take_fault(cpu));
    }
    cpu->state.step_is_due = interpreter->single_step && takes_exceptions(cpu);
    return status_of(stop != INTERPRETER_CRASHED);
}

static enum core_status run(struct core *core, const struct pmusim_budget *budget, uint32_t lines)
{
    struct blackfin *cpu = from_core(core);
    struct blackfin_state *state = &cpu->state;
    blackfin_latch_lines(cpu, lines);
    if (interpreter_begin(&cpu->interpreter, budget)) {
        return CORE_RUNNING;
    }
    uint32_t exception = due_exception(cpu);
    if (exception != 0) {
        state->step_is_due = state->is_idle = false;
        cpu->fault = (struct fault){.cause = (enum exception)exception};
        return status_of(blackfin_take_fault(cpu));
    }
    if (state->is_idle && ((state->events.ilat | lines) & waking_levels(cpu)) == 0) {
        return CORE_HALTED;
    }
    state->is_idle = false;
    uint32_t due = state->events.ilat == 0 ? 0 : state->events.ilat & blackfin_open_levels(cpu);
    return due != 0 ? status_of(blackfin_take_interrupt(cpu, (enum level)__builtin_ctz(due)))
                    : run_instructions(cpu);
}

static uint64_t read_register(struct core *core, uint32_t number)
{
    const struct blackfin *cpu = from_core(core);
    if (number == PC_NUMBER) {
        return interpreter_pc(core);
    }
    if (number >= BLACKFIN_REGISTER_COUNT || blackfin_register_name(number) == NULL) {
        return 0;
    }
    if (number == BLACKFIN_USP && !is_supervisor(cpu)) {
        number = BLACKFIN_SP;
    }
    return number == BLACKFIN_CYCLES ? (uint32_t)blackfin_cycles(cpu)
                                     : blackfin_get(&cpu->state.registers, number);
}

static bool write_register(struct core *core, uint32_t number, uint64_t value)
{
    struct blackfin *cpu = from_core(core);
    if (number == PC_NUMBER) {
        cpu->interpreter.state.pc = (uint32_t)value;
        return true;
    }
    bool is_user_sp = number == BLACKFIN_USP && !is_supervisor(cpu);
    return blackfin_write(cpu, is_user_sp ? BLACKFIN_SP : number, (uint32_t)value);
}

#define NAMED(name, number)              \
    {                                    \
        name, BLACKFIN_##number, 4, 0, 0 \
    }

/* In GDB's order. */
/* clang-format off */
static const struct core_register register_table[] = {
    {"r", BLACKFIN_R0, 4, 8, 0}, {"p", BLACKFIN_P0, 4, 6, 0}, NAMED("sp", SP), NAMED("fp", FP),
    {"i", BLACKFIN_I0, 4, 4, 0}, {"m", BLACKFIN_M0, 4, 4, 0},
    {"b", BLACKFIN_B0, 4, 4, 0}, {"l", BLACKFIN_L0, 4, 4, 0},
    NAMED("a0x", A0X), NAMED("a0w", A0W), NAMED("a1x", A1X), NAMED("a1w", A1W),
    NAMED("astat", ASTAT), NAMED("rets", RETS),
    NAMED("lc0", LC0), NAMED("lt0", LT0), NAMED("lb0", LB0),
    NAMED("lc1", LC1), NAMED("lt1", LT1), NAMED("lb1", LB1),
    NAMED("cycles", CYCLES), NAMED("cycles2", CYCLES2), NAMED("usp", USP),
    NAMED("seqstat", SEQSTAT), NAMED("syscfg", SYSCFG),
    NAMED("reti", RETI), NAMED("retx", RETX), NAMED("retn", RETN), NAMED("rete", RETE),
    {"pc", PC_NUMBER, 4, 0, 0},
    {0},
};
/* clang-format on */

/* Returns the instruction's size, or 0 if it cannot be read. */
static uint32_t disassemble_at(struct core *core, uint64_t pc, char *text, size_t size)
{
    uint16_t halves[4];
    if (!interpreter_read_virtual(core, pc, halves, 2) ||
        !interpreter_read_virtual(core, pc, halves, blackfin_length(halves[0]))) {
        return 0;
    }
    FILE *out = fmemopen(text, size, "w");
    if (out == NULL) {
        return 0;
    }
    blackfin_disassemble(halves, (uint32_t)pc, out);
    fclose(out);
    return blackfin_length(halves[0]);
}

static void dump(struct core *core, FILE *out)
{
    const struct event_controller *events = &from_core(core)->state.events;
    core_print_registers(core, out);
    fprintf(out, "  ipend    %08" PRIx32 "  imask    %08" PRIx32 "  ilat     %08" PRIx32 "\n",
            events->ipend, events->imask, events->ilat);
    core_print_code(core, out);
}

static void restore(struct core *core, const void *state)
{
    struct blackfin *cpu = from_core(core);
    interpreter_restore(core, state);
    blackfin_expect_loop_end(cpu, cpu->state.registers.file[BLACKFIN_LB0]);
    blackfin_expect_loop_end(cpu, cpu->state.registers.file[BLACKFIN_LB1]);
}

static bool allows_misaligned(struct interpreter *interpreter, uint32_t address, uint32_t size,
                              enum interpreter_access access)
{
    (void)size;
    return blackfin_refuse(cpu_of(interpreter), EXCEPTION_DATA_MISALIGNED, address, access);
}

static uint32_t stack_pointer(struct interpreter *interpreter)
{
    return file_of(interpreter)[BLACKFIN_SP];
}

static bool follow_branch(struct interpreter *interpreter, uint32_t from, uint32_t to)
{
    struct blackfin *cpu = cpu_of(interpreter);
    if (!cpu->branch_is_traced) {
        blackfin_trace(cpu, from, to);
    }
    cpu->branch_is_traced = false;
    return due_exception(cpu) != 0;
}

static const struct interpreter_isa isa = {
    .decode = blackfin_decode,
    .translate = blackfin_translate,
    .allows_misaligned = allows_misaligned,
    .use_device = blackfin_use_device,
    .stack_pointer = stack_pointer,
    .follow_branch = follow_branch,
};

static const struct core_ops ops = {
    .destroy = destroy,
    .start = start,
    .run = run,
    .open_lines = open_lines,
    .wake_time = wake_time,
    .observe = interpreter_observe,
    .pc = interpreter_pc,
    .read_virtual = interpreter_read_virtual,
    .write_virtual = interpreter_write_virtual,
    .read_register = read_register,
    .write_register = write_register,
    .registers = register_table,
    .disassemble = disassemble_at,
    .dump = dump,
    .save = interpreter_save,
    .restore = restore,
};

struct core *blackfin_create(const void *model, const struct core_wiring *wiring,
                             struct pmusim_error *error)
{
    (void)model;
    struct blackfin *cpu = calloc(1, sizeof *cpu);
    if (cpu == NULL) {
        pmusim_fail(error, "out of memory");
        return NULL;
    }
    cpu->interpreter.core.ops = &ops;
    if (!interpreter_open(&cpu->interpreter, &isa, wiring, &cpu->state, sizeof cpu->state, error) ||
        !blackfin_open_loops(cpu, error)) {
        destroy(&cpu->interpreter.core);
        return NULL;
    }
    return &cpu->interpreter.core;
}
