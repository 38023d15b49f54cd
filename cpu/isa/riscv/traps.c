/* Exceptions and interrupts, and the returns from them. */
#include "cpu/isa/riscv/cpu.h"

#include <inttypes.h>

enum { TVEC_VECTORED = 1 };

/* The registers and the bits of mstatus through which a mode takes a trap. */
static const struct mode {
    char letter;
    uint8_t tvec, epc, cause, tval;
    uint32_t enable, previous_enable, previous_privilege;
} modes[] = {
    [PRIVILEGE_SUPERVISOR] = {'s', SLOT_STVEC, SLOT_SEPC, SLOT_SCAUSE, SLOT_STVAL, STATUS_SIE,
                              STATUS_SPIE, STATUS_SPP},
    [PRIVILEGE_MACHINE] = {'m', SLOT_MTVEC, SLOT_MEPC, SLOT_MCAUSE, SLOT_MTVAL, STATUS_MIE,
                           STATUS_MPIE, STATUS_MPP},
};

static uint64_t get_field(uint64_t word, uint32_t mask)
{
    return (word & mask) >> __builtin_ctz(mask);
}

static void set_field(uint64_t *word, uint32_t mask, uint64_t value)
{
    *word = (*word & ~(uint64_t)mask) | value << __builtin_ctz(mask);
}

uint32_t riscv_pending(const struct riscv_cpu *cpu)
{
    const uint32_t timer = 1U << INTERRUPT_STI;
    uint32_t software = (uint32_t)cpu->registers->csrs[SLOT_IP];
    return (cpu->registers->csrs[SLOT_MENVCFG] & ENVCFG_STCE)
               ? (software & ~timer) | cpu->state.lines
               : software | (cpu->state.lines & ~timer);
}

static bool takes_interrupts(const struct riscv_cpu *cpu, uint32_t privilege)
{
    return cpu->state.privilege < privilege ||
           (cpu->state.privilege == privilege && riscv_has_status(cpu, modes[privilege].enable));
}

uint32_t riscv_enabled(const struct riscv_cpu *cpu)
{
    const uint64_t *csrs = cpu->registers->csrs;
    return (uint32_t)(csrs[SLOT_IE] &
                      ((takes_interrupts(cpu, PRIVILEGE_MACHINE) ? ~csrs[SLOT_MIDELEG] : 0) |
                       (takes_interrupts(cpu, PRIVILEGE_SUPERVISOR) ? csrs[SLOT_MIDELEG] : 0)));
}

static void crash(struct riscv_cpu *cpu, const struct pmusim_trap *trap, uint64_t value,
                  char letter)
{
    static const char *const names[] = {
        [CAUSE_FETCH_ACCESS] = "an access fault on a fetch from",
        [CAUSE_ILLEGAL] = "the illegal instruction",
        [CAUSE_BREAKPOINT] = "a breakpoint at",
        [CAUSE_LOAD_MISALIGNED] = "a misaligned lr from",
        [CAUSE_LOAD_ACCESS] = "an access fault on a load from",
        [CAUSE_STORE_MISALIGNED] = "a misaligned atomic store to",
        [CAUSE_STORE_ACCESS] = "an access fault on a store to",
        [CAUSE_FETCH_PAGE] = "a page fault on a fetch from",
        [CAUSE_LOAD_PAGE] = "a page fault on a load from",
        [CAUSE_STORE_PAGE] = "a page fault on a store to",
    };
    char what[80];
    if (trap->kind == PMUSIM_TRAP_INTERRUPT) {
        snprintf(what, sizeof what, "interrupt %" PRIu32, trap->vector);
    } else if (names[trap->vector] != NULL) {
        snprintf(what, sizeof what, "%s 0x%" PRIx64, names[trap->vector], value);
    } else {
        snprintf(what, sizeof what, "an ecall");
    }
    pmusim_fail(
        &cpu->risc.engine.core.crash, "no handler for %s: %ctvec leads to 0x%" PRIx64 ", %s", what,
        letter, trap->handler_pc,
        trap->handler_pc == trap->pc ? "which is where it was raised" : "which holds no code");
    cpu->risc.engine.has_crashed = true;
}

/* The supervisor's handler may be in a page that M mode has yet to map, unless stvec is 0. */
static bool has_handler(struct riscv_cpu *cpu, uint32_t privilege, const struct pmusim_trap *trap)
{
    uint32_t interrupted = cpu->state.privilege;
    if (trap->kind != PMUSIM_TRAP_INTERRUPT && trap->handler_pc == trap->pc &&
        privilege == interrupted) {
        return false;
    }
    if (privilege == PRIVILEGE_SUPERVISOR && trap->handler_pc != 0) {
        return true;
    }
    cpu->state.privilege = privilege;
    bool has_code = risc_has_handler(&cpu->risc, trap->handler_pc);
    cpu->state.privilege = interrupted;
    return has_code;
}

/* `trap` has the kind, the vector, and what else is particular to it. */
static void enter_handler(struct riscv_cpu *cpu, struct pmusim_trap trap, uint64_t value)
{
    struct engine *engine = &cpu->risc.engine;
    uint64_t *csrs = cpu->registers->csrs;
    bool is_interrupt = trap.kind == PMUSIM_TRAP_INTERRUPT;
    bool is_delegated =
        cpu->state.privilege != PRIVILEGE_MACHINE &&
        bit((uint32_t)csrs[is_interrupt ? SLOT_MIDELEG : SLOT_MEDELEG], trap.vector);
    uint32_t privilege = is_delegated ? PRIVILEGE_SUPERVISOR : PRIVILEGE_MACHINE;
    const struct mode *mode = &modes[privilege];
    uint64_t offset = is_interrupt && (csrs[mode->tvec] & TVEC_VECTORED) ? 4 * trap.vector : 0;
    trap.level = riscv_level(cpu);
    trap.pc = cpu->registers->pc;
    trap.handler_pc = riscv_unsigned(cpu, (csrs[mode->tvec] & ~(uint64_t)TVEC_VECTORED) + offset);
    trap.stack_pointer = trap.handler_stack_pointer = riscv_get(cpu, REGISTER_SP);
    trap.origin = core_origin(&engine->core);
    if (!has_handler(cpu, privilege, &trap)) {
        crash(cpu, &trap, value, mode->letter);
        return;
    }
    csrs[mode->epc] = trap.pc;
    csrs[mode->cause] = trap.vector | (is_interrupt ? riscv_top_bit(cpu->risc.is_64_bit) : 0);
    csrs[mode->tval] = value;
    set_field(&csrs[SLOT_STATUS], mode->previous_enable, riscv_has_status(cpu, mode->enable));
    set_field(&csrs[SLOT_STATUS], mode->enable, 0);
    set_field(&csrs[SLOT_STATUS], mode->previous_privilege, cpu->state.privilege);
    cpu->state.privilege = privilege;
    cpu->registers->pc = trap.handler_pc;
    cpu->registers->reservation = NO_RESERVATION;
    riscv_update_mode(cpu);
    engine_count_trap(engine, &trap);
}

void riscv_raise(struct riscv_cpu *cpu, struct riscv_fault fault)
{
    struct engine *engine = &cpu->risc.engine;
    bool is_misaligned =
        fault.cause == CAUSE_LOAD_MISALIGNED || fault.cause == CAUSE_STORE_MISALIGNED;
    pmusim_event_set events = is_misaligned ? EVENT(ALIGNMENT_FAULTS)
                              : fault.cause - CAUSE_ECALL <= PRIVILEGE_MACHINE ? EVENT(SYSTEM_CALLS)
                                                                               : 0;
    engine_cut_short(engine);
    enter_handler(cpu,
                  (struct pmusim_trap){.kind = PMUSIM_TRAP_FAULT,
                                       .vector = fault.cause,
                                       .events = events & engine->counting.budget.wanted},
                  fault.value);
}

void riscv_take_interrupt(struct riscv_cpu *cpu, uint32_t interrupts)
{
    static const uint8_t priorities[] = {INTERRUPT_MEI,  INTERRUPT_MSI, INTERRUPT_MTI,
                                         INTERRUPT_SEI,  INTERRUPT_SSI, INTERRUPT_STI,
                                         INTERRUPT_LCOFI};
    const struct pmusim_bus *bus = cpu->risc.engine.wiring.bus;
    uint32_t for_machine = interrupts & ~(uint32_t)cpu->registers->csrs[SLOT_MIDELEG];
    const uint8_t *number = priorities;
    while (!bit(for_machine != 0 ? for_machine : interrupts, *number)) {
        number++;
    }
    bool from_pmu = bus->acknowledge(bus->context, PMUSIM_LINE_LEVEL(*number)).from_pmu;
    enter_handler(cpu,
                  (struct pmusim_trap){
                      .kind = PMUSIM_TRAP_INTERRUPT, .vector = *number, .from_pmu = from_pmu},
                  0);
}

void riscv_return(struct riscv_cpu *cpu, uint32_t from)
{
    const struct mode *mode = &modes[from];
    uint64_t *status = &cpu->registers->csrs[SLOT_STATUS];
    cpu->state.privilege = (uint32_t)get_field(*status, mode->previous_privilege);
    set_field(status, mode->enable, get_field(*status, mode->previous_enable));
    set_field(status, mode->previous_enable, 1);
    set_field(status, mode->previous_privilege, PRIVILEGE_USER);
    if (cpu->state.privilege != PRIVILEGE_MACHINE) {
        set_field(status, STATUS_MPRV, 0);
    }
    cpu->registers->pc = cpu->registers->csrs[mode->epc];
    cpu->registers->reservation = NO_RESERVATION;
    riscv_update_mode(cpu);
    engine_retire(&cpu->risc.engine, cpu->registers->pc);
}
