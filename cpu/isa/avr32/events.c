/* Modes and their registers, and the ways into handlers. Nothing is pushed. */
#include "cpu/isa/avr32/cpu.h"

enum { SR_FLAGS = SR_C | SR_Z | SR_N | SR_V, SR_DEFINED = 0x3dffc03f };

uint32_t avr32_status(const struct avr32_state *state)
{
    return state->system[SR] | (state->carry ? SR_C : 0U) | (is_zero(state) ? SR_Z : 0U) |
           (state->result < 0 ? SR_N : 0U) | (state->overflow ? SR_V : 0U);
}

static void exchange(uint32_t *one, uint32_t *other)
{
    uint32_t kept = *one;
    *one = *other;
    *other = kept;
}

void avr32_set_status(struct avr32 *cpu, uint32_t status)
{
    struct avr32_state *state = &cpu->state;
    enum mode before = mode_of(state);
    state->system[SR] = status & SR_DEFINED & ~(uint32_t)SR_FLAGS;
    state->carry = (status & SR_C) != 0;
    state->overflow = (status & SR_V) != 0;
    set_zn(state, (status & SR_Z) != 0, (status & SR_N) != 0);

    enum mode after = mode_of(state);
    if ((before == MODE_APPLICATION) != (after == MODE_APPLICATION)) {
        exchange(&state->file[AVR32_SP], &state->other_sp);
    }
    for (uint32_t i = 0; (before == MODE_INT3) != (after == MODE_INT3) && i < BANKED_COUNT; i++) {
        if (BANKED_FIRST + i != AVR32_SP) {
            exchange(&state->file[BANKED_FIRST + i], &state->bank[i]);
        }
    }
    interpreter_set_mode(&cpu->interpreter, after != MODE_APPLICATION,
                         after == MODE_APPLICATION ? PMUSIM_USER : PMUSIM_KERNEL);
}

uint32_t *avr32_application_register(struct avr32_state *state, uint32_t number)
{
    if (number == AVR32_SP) {
        return mode_of(state) == MODE_APPLICATION ? &state->file[number] : &state->other_sp;
    }
    bool is_banked = mode_of(state) == MODE_INT3 && number - BANKED_FIRST < BANKED_COUNT;
    return is_banked ? &state->bank[number - BANKED_FIRST] : &state->file[number];
}

static struct pmusim_trap begin_trap(const struct avr32 *cpu, enum pmusim_trap_kind kind,
                                     uint32_t offset, uint32_t pc)
{
    return (struct pmusim_trap){
        .kind = kind,
        .vector = offset,
        .level = cpu->interpreter.state.level,
        .pc = pc,
        .stack_pointer = cpu->state.file[AVR32_SP],
        .handler_pc = cpu->state.system[EVBA] + offset,
    };
}

static void change_mode(struct avr32 *cpu, const struct pmusim_trap *trap, enum mode mode,
                        uint32_t masks)
{
    struct avr32_state *state = &cpu->state;
    uint32_t status = avr32_status(state);
    state->system[RSR + mode] = status;
    state->system[RAR + mode] = (uint32_t)trap->pc;
    status &= ~(SR_R | SR_J | 7U << SR_MODE_SHIFT);
    avr32_set_status(cpu, status | masks | (uint32_t)mode << SR_MODE_SHIFT);
}

static void end_trap(struct avr32 *cpu, struct pmusim_trap *trap)
{
    if (trap->kind != PMUSIM_TRAP_CALL) {
        cpu->state.system[ECR] = (trap->vector & 0x1ff) >> 2;
    }
    cpu->state.is_asleep = false;
    trap->handler_stack_pointer = cpu->state.file[AVR32_SP];
    interpreter_enter_trap(&cpu->interpreter, trap);
}

uint32_t avr32_enter_scall(struct avr32 *cpu, uint32_t return_pc)
{
    struct pmusim_trap trap = begin_trap(cpu, PMUSIM_TRAP_CALL, EVENT_SCALL, return_pc);
    if (mode_of(&cpu->state) <= MODE_SUPERVISOR) {
        change_mode(cpu, &trap, MODE_SUPERVISOR, 0);
    } else {
        cpu->state.file[AVR32_LR] = return_pc;
    }
    end_trap(cpu, &trap);
    return (uint32_t)trap.handler_pc;
}

void avr32_take_interrupt(struct avr32 *cpu, uint32_t level)
{
    const struct pmusim_bus *bus = cpu->interpreter.wiring.bus;
    struct pmusim_interrupt interrupt = bus->acknowledge(bus->context, PMUSIM_LINE_LEVEL(level));
    struct pmusim_trap trap =
        begin_trap(cpu, PMUSIM_TRAP_INTERRUPT, interrupt.vector, cpu->interpreter.state.pc);
    trap.from_pmu = interrupt.from_pmu;
    change_mode(cpu, &trap, (enum mode)(MODE_INT0 + level), ((2U << level) - 1) * SR_I0M);
    end_trap(cpu, &trap);
}

static const char *name_of(enum event event)
{
    switch (event) {
    case EVENT_ILLEGAL_OPCODE:
        return "an illegal opcode";
    case EVENT_UNIMPLEMENTED:
    case EVENT_NO_COPROCESSOR:
        return "an instruction that is not modelled";
    case EVENT_PRIVILEGE:
        return "a privileged instruction";
    case EVENT_FETCH_ADDRESS:
    case EVENT_READ_ADDRESS:
    case EVENT_WRITE_ADDRESS:
        return "a bad address";
    default:
        return "an address that the TLB refuses";
    }
}

/* An exception about an address tells the handler which, and one of the TLB prepares its entry. */
static void note_address(struct avr32 *cpu)
{
    enum { ASID = 0xff, INSTRUCTION = 1 << 8, VALID = 1 << 9, PAGE = 0x3ff };
    uint32_t *system = cpu->state.system;
    enum event event = cpu->fault;
    if (event >= EVENT_ILLEGAL_OPCODE && event <= EVENT_NO_COPROCESSOR) {
        return;
    }
    system[TLBEAR] = cpu->fault_address;
    if (event >= EVENT_READ_PROTECTION || event == EVENT_FETCH_PROTECTION) {
        bool is_fetch = event == EVENT_FETCH_PROTECTION || event == EVENT_FETCH_MISS;
        system[TLBEHI] = (cpu->fault_address & ~(uint32_t)PAGE) | (system[TLBEHI] & ASID) | VALID |
                         (is_fetch ? INSTRUCTION : 0U);
    }
}

bool avr32_take_exception(struct avr32 *cpu)
{
    enum event event = cpu->fault;
    bool is_masked = (cpu->state.system[SR] & SR_EM) != 0;
    note_address(cpu);
    if (is_masked && cpu->state.system[EVBA] == 0) {
        return pmusim_fail(&cpu->interpreter.core.crash,
                           "exception 0x%02x, for %s; the guest has not set EVBA or cleared SR.EM",
                           event, name_of(event));
    }
    if (is_masked && cpu->interpreter.state.pc == cpu->state.system[EVBA]) {
        return pmusim_fail(&cpu->interpreter.core.crash,
                           "exception 0x%02x, for %s, at the handler of unrecoverable exceptions",
                           event, name_of(event));
    }
    struct pmusim_trap trap = begin_trap(
        cpu, PMUSIM_TRAP_FAULT, is_masked ? EVENT_UNRECOVERABLE : event, cpu->interpreter.state.pc);
    if (event >= EVENT_FETCH_MISS) {
        trap.events = PMUSIM_EVENT_BIT(event == EVENT_FETCH_MISS ? PMUSIM_FETCH_REFILLS
                                                                 : PMUSIM_DATA_REFILLS);
    }
    change_mode(cpu, &trap, MODE_EXCEPTION, SR_EM | SR_GM);
    end_trap(cpu, &trap);
    return true;
}
