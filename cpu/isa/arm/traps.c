/* Exceptions and interrupts. */
#include "cpu/isa/arm/cpu.h"

#include <inttypes.h>

#define HIGH_VECTORS 0xffff0000U

static const struct {
    const char *name;
    enum arm_mode mode;
    uint32_t masks;
    uint8_t link_offsets[2]; /* from where execution would resume, in ARM and in Thumb state */
} exceptions[] = {
    [EXCEPTION_UNDEFINED] = {"an undefined instruction", MODE_UNDEFINED, PSR_I, {4, 2}},
    [EXCEPTION_SVC] = {"a supervisor call", MODE_SUPERVISOR, PSR_I, {0, 0}},
    [EXCEPTION_PREFETCH_ABORT] = {"a prefetch abort", MODE_ABORT, PSR_A | PSR_I, {4, 4}},
    [EXCEPTION_DATA_ABORT] = {"a data abort", MODE_ABORT, PSR_A | PSR_I, {8, 8}},
    [EXCEPTION_IRQ] = {"an IRQ", MODE_IRQ, PSR_A | PSR_I, {4, 4}},
    [EXCEPTION_FIQ] = {"an FIQ", MODE_FIQ, PSR_A | PSR_I | PSR_F, {4, 4}},
};

void arm_raise(struct arm_cpu *cpu, struct arm_fault fault)
{
    engine_cut_short(&cpu->risc.engine);
    cpu->state.pending = fault;
}

static bool is_abort(enum arm_exception exception)
{
    return exception == EXCEPTION_PREFETCH_ABORT || exception == EXCEPTION_DATA_ABORT;
}

static void crash(struct arm_cpu *cpu, struct arm_fault fault, uint32_t vector)
{
    char detail[48] = "";
    if (is_abort(fault.exception)) {
        snprintf(detail, sizeof detail, " at 0x%08" PRIx32 ", with status 0x%" PRIx32,
                 fault.address, fault.status);
    }
    pmusim_fail(&cpu->risc.engine.core.crash,
                "no handler for %s%s: its vector, 0x%08" PRIx32 ", %s",
                exceptions[fault.exception].name, detail, vector,
                cpu->general[ARM_PC] == vector ? "is the instruction that raised it"
                                               : "holds no code; is VBAR set?");
    cpu->risc.engine.has_crashed = true;
}

static void enter_handler(struct arm_cpu *cpu, struct arm_fault fault, struct pmusim_trap trap)
{
    uint32_t *cp15 = cpu->state.cp15;
    uint32_t *general = cpu->general;
    enum arm_mode mode = exceptions[fault.exception].mode;
    uint32_t vector =
        ((cp15[CP15_SCTLR] & SCTLR_V) ? HIGH_VECTORS : cp15[CP15_VBAR]) + 4 * fault.exception;
    bool is_endless =
        trap.kind == PMUSIM_TRAP_FAULT && general[ARM_PC] == vector && arm_mode(cpu) == mode;
    if (is_endless || !risc_has_handler(&cpu->risc, vector)) {
        crash(cpu, fault, vector);
        return;
    }
    if (is_abort(fault.exception)) {
        cp15[fault.exception == EXCEPTION_DATA_ABORT ? CP15_DFSR : CP15_IFSR] = fault.status;
        cp15[fault.exception == EXCEPTION_DATA_ABORT ? CP15_DFAR : CP15_IFAR] = fault.address;
    }
    trap.vector = fault.exception;
    trap.level = arm_isa.level(&cpu->risc.engine);
    trap.pc = general[ARM_PC];
    trap.stack_pointer = general[ARM_SP];
    trap.origin = core_origin(&cpu->risc.engine.core);

    uint32_t status = arm_cpsr(cpu);
    uint32_t link = general[ARM_PC] + exceptions[fault.exception].link_offsets[cpu->flags->thumb];
    arm_set_cpsr(cpu, (status & ~(uint32_t)(PSR_MODE | PSR_T | PSR_E | PSR_IT)) | mode |
                          exceptions[fault.exception].masks |
                          ((cp15[CP15_SCTLR] & SCTLR_TE) ? PSR_T : 0) |
                          ((cp15[CP15_SCTLR] & SCTLR_EE) ? PSR_E : 0));
    *arm_spsr(cpu, mode) = status;
    general[ARM_LR] = link;
    general[ARM_PC] = vector;
    trap.handler_pc = vector;
    trap.handler_stack_pointer = general[ARM_SP];
    engine_count_trap(&cpu->risc.engine, &trap);
}

void arm_take_pending(struct arm_cpu *cpu)
{
    struct arm_fault fault = cpu->state.pending;
    cpu->state.pending.exception = EXCEPTION_NONE;
    enter_handler(cpu, fault,
                  (struct pmusim_trap){.kind = fault.exception == EXCEPTION_SVC
                                                   ? PMUSIM_TRAP_CALL
                                                   : PMUSIM_TRAP_FAULT});
}

void arm_take_interrupt(struct arm_cpu *cpu, uint32_t line)
{
    const struct pmusim_bus *bus = cpu->risc.engine.wiring.bus;
    enter_handler(
        cpu,
        (struct arm_fault){.exception = line == PMUSIM_LINE_NMI ? EXCEPTION_FIQ : EXCEPTION_IRQ},
        (struct pmusim_trap){.kind = PMUSIM_TRAP_INTERRUPT,
                             .from_pmu = bus->acknowledge(bus->context, line).from_pmu});
}
