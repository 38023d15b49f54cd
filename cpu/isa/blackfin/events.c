#include "cpu/isa/blackfin/cpu.h"

#include <inttypes.h>

enum { EXCAUSE_MASK = 0x3f, HWERRCAUSE_SHIFT = 14, HWERRCAUSE_MASK = 0x1f << HWERRCAUSE_SHIFT };

/* Bit 0 of LB0 and LB1 keeps a user's loop from ending in a handler. */
static void switch_stacks_and_loops(struct blackfin_state *state, bool to_supervisor)
{
    uint32_t *file = state->registers.file;
    *(to_supervisor ? &file[BLACKFIN_USP] : &state->kernel_sp) = file[BLACKFIN_SP];
    file[BLACKFIN_SP] = to_supervisor ? state->kernel_sp : file[BLACKFIN_USP];
    file[BLACKFIN_LB0] = (file[BLACKFIN_LB0] & ~1U) | to_supervisor;
    file[BLACKFIN_LB1] = (file[BLACKFIN_LB1] & ~1U) | to_supervisor;
}

void blackfin_update_mode(struct blackfin *cpu)
{
    const struct event_controller *events = &cpu->state.events;
    bool supervisor = current_level(events) != LEVEL_USER;
    if (supervisor != is_supervisor(cpu)) {
        switch_stacks_and_loops(&cpu->state, supervisor);
    }
    interpreter_set_mode(&cpu->interpreter,
                         (supervisor ? MODE_SUPERVISOR : 0) |
                             (events->vectors[LEVEL_EXCEPTION] != 0 ? MODE_HANDLES_EXCEPTIONS : 0),
                         supervisor ? PMUSIM_KERNEL : PMUSIM_USER);
}

void blackfin_reset_events(struct blackfin *cpu)
{
    cpu->state.events = (struct event_controller){
        .imask = UNMASKABLE_LEVELS, .ipend = 1U << LEVEL_RESET | 1U << LEVEL_GLOBAL_DISABLE};
    interpreter_set_mode(&cpu->interpreter, MODE_SUPERVISOR, PMUSIM_KERNEL);
}

void blackfin_hardware_error(struct blackfin *cpu, enum hardware_error cause)
{
    uint32_t *seqstat = &cpu->state.registers.file[BLACKFIN_SEQSTAT];
    *seqstat = (*seqstat & ~(uint32_t)HWERRCAUSE_MASK) | (uint32_t)cause << HWERRCAUSE_SHIFT;
    cpu->state.events.ilat |= 1U << LEVEL_HARDWARE_ERROR;
}

void blackfin_advance_timer(struct blackfin *cpu)
{
    const struct pmusim_bus *bus = cpu->interpreter.wiring.bus;
    if (core_timer_deadline(&cpu->state.timer) != UINT64_MAX &&
        core_timer_advance(&cpu->state.timer, bus->now(bus->context))) {
        cpu->state.events.ilat |= 1U << LEVEL_TIMER;
    }
}

void blackfin_latch_lines(struct blackfin *cpu, uint32_t lines)
{
    struct event_controller *events = &cpu->state.events;
    /* A device holds its line up until the handler has served it, which is not a second request. */
    events->ilat |= lines & GENERAL_LEVELS & ~events->ipend;
    if ((lines & BLACKFIN_LINE_PMU) != 0 && !events->pmu_is_latched) {
        events->pmu_is_latched = true;
        blackfin_hardware_error(cpu, ERROR_COUNTER_WRAP);
    }
    blackfin_advance_timer(cpu);
}

void blackfin_clear_latches(struct blackfin *cpu, uint32_t levels)
{
    struct event_controller *events = &cpu->state.events;
    const struct pmusim_bus *bus = cpu->interpreter.wiring.bus;
    events->ilat &= ~levels;
    if ((levels & BLACKFIN_LINE_PMU) != 0 && events->pmu_is_latched) {
        events->pmu_is_latched = false;
        bus->acknowledge(bus->context, BLACKFIN_LINE_PMU);
    }
}

uint32_t blackfin_open_levels(const struct blackfin *cpu)
{
    const struct event_controller *events = &cpu->state.events;
    enum level level = current_level(events);
    bool nests = level > LEVEL_GLOBAL_DISABLE && level != LEVEL_USER &&
                 (cpu->state.registers.file[BLACKFIN_SYSCFG] & SYSCFG_SNEN) != 0;
    uint32_t enabled = bit(events->ipend, LEVEL_GLOBAL_DISABLE) ? UNMASKABLE_LEVELS : events->imask;
    return (enabled & ((1U << (level + nests)) - 1)) | 1U << LEVEL_RESET;
}

void blackfin_trace(struct blackfin *cpu, uint32_t source, uint32_t target)
{
    struct trace_buffer *trace = &cpu->state.trace;
    enum level level = current_level(&cpu->state.events);
    if (trace_buffer_is_on(trace) && level != LEVEL_RESET &&
        (level > LEVEL_EXCEPTION || (trace->control & TBUFOVF) == 0)) {
        trace_buffer_record(trace, source, target);
    }
}

static uint32_t return_register(enum level level)
{
    return level == LEVEL_NMI         ? BLACKFIN_RETN
           : level == LEVEL_EXCEPTION ? BLACKFIN_RETX
                                      : BLACKFIN_RETI;
}

/* `trap` comes with its kind, its PC and any events. */
static uint32_t enter_level(struct blackfin *cpu, enum level level, uint32_t source,
                            struct pmusim_trap *trap)
{
    struct event_controller *events = &cpu->state.events;
    uint32_t *file = cpu->state.registers.file;
    bool is_overridden = bit(events->override & GENERAL_LEVELS, level);
    uint32_t handler = events->vectors[is_overridden ? LEVEL_RESET : level];
    bool nests = level > LEVEL_EXCEPTION && level == current_level(events);
    trap->vector = level;
    trap->level = cpu->interpreter.state.level;
    trap->stack_pointer = file[BLACKFIN_SP];

    file[return_register(level)] = (uint32_t)trap->pc | nests;
    events->ipend |= 1U << level | (uint32_t)(level > LEVEL_EXCEPTION) << LEVEL_GLOBAL_DISABLE;
    blackfin_update_mode(cpu);
    blackfin_trace(cpu, source, handler);

    trap->handler_pc = handler;
    trap->handler_stack_pointer = file[BLACKFIN_SP];
    interpreter_enter_trap(&cpu->interpreter, trap);
    return handler;
}

bool blackfin_take_interrupt(struct blackfin *cpu, enum level level)
{
    const struct event_controller *events = &cpu->state.events;
    if (level == LEVEL_RESET) {
        return pmusim_fail(&cpu->interpreter.core.crash,
                           "the guest reset the core with RAISE 1, and there is no boot ROM");
    }
    if (events->vectors[level] == 0 && !bit(events->override, level)) {
        return pmusim_fail(&cpu->interpreter.core.crash,
                           "interrupt level %d was taken, and EVT%d has no handler", level, level);
    }
    uint32_t pc = cpu->interpreter.state.pc;
    struct pmusim_trap trap = {.kind = PMUSIM_TRAP_INTERRUPT,
                               .from_pmu = level == LEVEL_HARDWARE_ERROR && events->pmu_is_latched,
                               .pc = pc};
    blackfin_clear_latches(cpu, 1U << level);
    enter_level(cpu, level, pc, &trap);
    return true;
}

static void set_exception_cause(struct blackfin *cpu, uint32_t cause)
{
    uint32_t *seqstat = &cpu->state.registers.file[BLACKFIN_SEQSTAT];
    *seqstat = (*seqstat & ~(uint32_t)EXCAUSE_MASK) | cause;
}

static const char *exception_name(enum exception cause)
{
    static const char *const names[EXCAUSE_MASK + 1] = {
        [EXCEPTION_SINGLE_STEP] = "single step",
        [EXCEPTION_TRACE_FULL] = "trace buffer full",
        [EXCEPTION_UNDEFINED] = "undefined instruction",
        [EXCEPTION_COMBINATION] = "illegal combination of instructions",
        [EXCEPTION_DATA_PROTECTION] = "data protection violation",
        [EXCEPTION_DATA_MISALIGNED] = "misaligned data address",
        [EXCEPTION_DATA_MISS] = "data CPLB miss",
        [EXCEPTION_DATA_MULTIPLE] = "several data CPLBs match",
        [EXCEPTION_FETCH_MISALIGNED] = "misaligned instruction address",
        [EXCEPTION_FETCH_PROTECTION] = "instruction protection violation",
        [EXCEPTION_FETCH_MISS] = "instruction CPLB miss",
        [EXCEPTION_FETCH_MULTIPLE] = "several instruction CPLBs match",
        [EXCEPTION_SUPERVISOR_ONLY] = "illegal use of a supervisor resource",
    };
    return names[cause] != NULL ? names[cause] : "EXCPT";
}

static bool crash(struct blackfin *cpu, const char *reason)
{
    const struct fault *fault = &cpu->fault;
    char address[32] = "";
    if ((fault->status & FAULT_IS_ACCESS) != 0) {
        snprintf(address, sizeof address, ", for 0x%08" PRIx32, fault->address);
    }
    return pmusim_fail(&cpu->interpreter.core.crash, "exception 0x%02x (%s%s) %s", fault->cause,
                       exception_name(fault->cause), address, reason);
}

bool blackfin_take_fault(struct blackfin *cpu)
{
    struct event_controller *events = &cpu->state.events;
    enum exception cause = cpu->fault.cause;
    uint32_t pc = cpu->interpreter.state.pc;
    if (events->vectors[LEVEL_EXCEPTION] == 0) {
        return crash(cpu, "was raised, and EVT3 has no handler");
    }
    if (events->is_unrecoverable) {
        return crash(cpu, "was raised in the handler of a double fault");
    }
    events->is_unrecoverable = bit(events->ipend, LEVEL_EXCEPTION);
    blackfin_log_fault(cpu);
    set_exception_cause(cpu, events->is_unrecoverable ? EXCEPTION_UNRECOVERABLE : cause);
    bool is_misaligned = cause == EXCEPTION_DATA_MISALIGNED || cause == EXCEPTION_FETCH_MISALIGNED;
    struct pmusim_trap trap = {.kind = PMUSIM_TRAP_FAULT,
                               .events = (pmusim_event_set)is_misaligned << PMUSIM_ALIGNMENT_FAULTS,
                               .pc = pc};
    if (current_level(events) < LEVEL_EXCEPTION) {
        /* The exception could not become current, so nothing could return from it. */
        return crash(cpu, "was raised at the reset or NMI level, which no exception can interrupt");
    }
    enter_level(cpu, LEVEL_EXCEPTION, pc, &trap);
    return true;
}

uint32_t blackfin_call_exception(struct blackfin *cpu, uint32_t cause, uint32_t pc,
                                 uint32_t return_pc)
{
    cpu->fault = (struct fault){.cause = (enum exception)cause};
    blackfin_log_fault(cpu);
    set_exception_cause(cpu, cause);
    cpu->branch_is_traced = cpu->interpreter.state.core_follows_branches;
    return enter_level(cpu, LEVEL_EXCEPTION, pc,
                       &(struct pmusim_trap){.kind = PMUSIM_TRAP_CALL, .pc = return_pc});
}

uint32_t blackfin_leave_level(struct blackfin *cpu, uint32_t pc)
{
    struct event_controller *events = &cpu->state.events;
    enum level level = current_level(events);
    uint32_t target = cpu->state.registers.file[return_register(level)];
    blackfin_trace(cpu, pc, target & ~1U);
    cpu->branch_is_traced = cpu->interpreter.state.core_follows_branches;
    if (!bit(target, 0)) {
        events->ipend &= ~(1U << level);
    }
    if (return_register(level) == BLACKFIN_RETI) {
        events->ipend &= ~(1U << LEVEL_GLOBAL_DISABLE);
    }
    events->is_unrecoverable &= level != LEVEL_EXCEPTION;
    blackfin_update_mode(cpu);
    return target & ~1U;
}
