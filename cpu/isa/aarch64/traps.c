/* Exceptions and interrupts. */
#include "cpu/isa/aarch64/cpu.h"

#include <inttypes.h>

/* The offsets of the vectors: one of the first three, plus one of the rest. */
enum { FROM_SP_EL0 = 0x000, FROM_SAME_LEVEL = 0x200, FROM_LOWER_LEVEL = 0x400 };
enum { SYNCHRONOUS = 0x000, IRQ = 0x080, FIQ = 0x100, SERROR = 0x180, TABLE_BYTES = 0x800 };
enum { ESR_CLASS_SHIFT = 26, ESR_32_BIT_INSTRUCTION = 1 << 25, CLASS_SERROR = 0x2f };

void aarch64_raise(struct aarch64_cpu *cpu, struct exception exception)
{
    engine_cut_short(&cpu->risc.engine);
    cpu->state.pending = exception;
    cpu->state.pending.is_raised = true;
}

void aarch64_raise_undefined(struct aarch64_cpu *cpu)
{
    aarch64_raise(cpu, (struct exception){.kind = CLASS_UNKNOWN});
}

void aarch64_trap_system(struct aarch64_cpu *cpu, uint32_t word, uint32_t level)
{
    uint32_t details = bits(word, 20, 19) << 20 | bits(word, 7, 5) << 17 |
                       bits(word, 18, 12) << 10 | bits(word, 4, 0) << 5 | bits(word, 11, 8) << 1 |
                       bits(word, 21, 21);
    aarch64_raise(
        cpu, (struct exception){.kind = CLASS_SYSTEM, .details = details, .least_level = level});
}

static bool has_address(enum exception_class kind)
{
    return (kind >= CLASS_FETCH_ABORT && kind <= CLASS_DATA_ABORT) || kind == CLASS_WATCHPOINT;
}

static const char *name_of(uint32_t offset, enum exception_class kind)
{
    static const char *const interrupts[] = {NULL, "an IRQ", "an FIQ", "an SError"};
    static const char *const names[CLASS_BRK + 1] = {
        [CLASS_UNKNOWN] = "an undefined instruction",
        [CLASS_WFI] = "a trapped wfi",
        [CLASS_FLOAT] = "floating point while CPACR_EL1 or CPTR_EL2 disables it",
        [CLASS_ILLEGAL_STATE] = "an illegal return from an exception",
        [CLASS_SVC] = "a supervisor call",
        [CLASS_HVC] = "a hypervisor call",
        [CLASS_SMC] = "a trapped smc",
        [CLASS_SYSTEM] = "a trapped system instruction",
        [CLASS_FETCH_ABORT] = "an instruction abort",
        [CLASS_MISALIGNED_PC] = "a misaligned PC",
        [CLASS_DATA_ABORT] = "a data abort",
    };
    return offset != SYNCHRONOUS ? interrupts[offset / IRQ]
           : names[kind] != NULL ? names[kind]
                                 : "a debug exception";
}

static void crash(struct aarch64_cpu *cpu, const struct exception *exception, uint32_t offset,
                  uint64_t vector, uint32_t level)
{
    char detail[64] = "";
    char advice[48] = "is the instruction that raised it";
    if (has_address(exception->kind)) {
        snprintf(detail, sizeof detail, " at 0x%" PRIx64 ", with status 0x%" PRIx32,
                 exception->address, exception->details);
    }
    if (cpu->general->pc != vector) {
        snprintf(advice, sizeof advice, "holds no code; is VBAR_EL%" PRIu32 " set?", level);
    }
    pmusim_fail(&cpu->risc.engine.core.crash, "no handler for %s%s: its vector, 0x%" PRIx64 ", %s",
                name_of(offset, exception->kind), detail, vector, advice);
    cpu->risc.engine.has_crashed = true;
}

static void write_syndrome(struct aarch64_cpu *cpu, const struct exception *exception,
                           uint32_t from, uint32_t to)
{
    uint32_t kind = exception->kind;
    bool has_two = kind >= CLASS_FETCH_ABORT && kind != CLASS_MISALIGNED_PC && kind != CLASS_BRK;
    cpu->words[ESR_EL1 + to - 1] = (kind + (has_two && from == to)) << ESR_CLASS_SHIFT |
                                   ESR_32_BIT_INSTRUCTION | exception->details;
    if (has_address(kind)) {
        cpu->words[FAR_EL1 + to - 1] = exception->address;
    }
    if (has_address(kind) && exception->least_level == 2) {
        cpu->words[HPFAR_EL2] = exception->intermediate / PAGE_BYTES << 4;
    }
}

static void enter_handler(struct aarch64_cpu *cpu, const struct exception *exception,
                          uint32_t offset, struct pmusim_trap trap)
{
    struct engine *engine = &cpu->risc.engine;
    struct aarch64_general *general = cpu->general;
    uint32_t pstate = aarch64_pstate(cpu);
    uint32_t from = aarch64_level(cpu);
    uint32_t to = from == 2 || exception->least_level == 2 || (aarch64_hcr(cpu) & HCR_TGE) ? 2 : 1;
    trap.vector = offset + (from < to              ? FROM_LOWER_LEVEL
                            : (pstate & PSTATE_SP) ? FROM_SAME_LEVEL
                                                   : FROM_SP_EL0);
    trap.level = aarch64_isa.level(engine);
    trap.pc = general->pc;
    trap.stack_pointer = general->x[AARCH64_SP];
    trap.origin = core_origin(&engine->core);
    trap.handler_pc = cpu->words[VBAR_EL1 + to - 1] / TABLE_BYTES * TABLE_BYTES + trap.vector;

    bool sets_pan = to == 1 && !(cpu->words[SCTLR_EL1] & SCTLR_SPAN);
    aarch64_set_pstate(cpu, (pstate & (0xf0000000 | PSTATE_PAN)) | (sets_pan ? PSTATE_PAN : 0) |
                                DAIF_BITS | to << PSTATE_EL_SHIFT | PSTATE_SP);
    uint32_t first = 0;
    bool is_endless = trap.kind == PMUSIM_TRAP_FAULT && trap.pc == trap.handler_pc && from == to;
    /* Under a hypervisor, the second stage may yet bring the vector in. */
    if (is_endless || (!risc_read_virtual(&engine->core, trap.handler_pc, &first, sizeof first)
                           ? !(aarch64_hcr(cpu) & HCR_VM)
                           : first == 0)) {
        aarch64_set_pstate(cpu, pstate);
        crash(cpu, exception, offset, trap.handler_pc, to);
        return;
    }
    if (offset == SYNCHRONOUS) {
        write_syndrome(cpu, exception, from, to);
    }
    cpu->words[SPSR_EL1 + to - 1] = pstate;
    cpu->words[ELR_EL1 + to - 1] = trap.pc;
    general->pc = trap.handler_pc;
    trap.handler_stack_pointer = general->x[AARCH64_SP];
    engine_count_trap(engine, &trap);
}

void aarch64_take(struct aarch64_cpu *cpu, struct exception exception)
{
    bool is_call = exception.kind == CLASS_SVC || exception.kind == CLASS_HVC;
    if (exception.kind >= CLASS_BREAKPOINT && (cpu->state.mdcr & MDCR_TDE)) {
        exception.least_level = 2;
    }
    cpu->state.pending.is_raised = false;
    enter_handler(cpu, &exception, SYNCHRONOUS,
                  (struct pmusim_trap){.kind = is_call ? PMUSIM_TRAP_CALL : PMUSIM_TRAP_FAULT});
}

/* Interrupts. */

static const struct interrupt {
    uint32_t line;
    uint32_t offset;
    uint32_t mask;    /* in PSTATE */
    uint32_t routing; /* these two are in HCR_EL2 */
    uint32_t virtual_request;
} interrupts[] = {
    {0, SERROR, PSTATE_A, HCR_AMO, HCR_VSE},
    {PMUSIM_LINE_NMI, FIQ, PSTATE_F, HCR_FMO, HCR_VF},
    {PMUSIM_LINE_IRQ, IRQ, PSTATE_I, HCR_IMO, HCR_VI},
};
enum { INTERRUPT_COUNT = sizeof interrupts / sizeof interrupts[0] };

static uint32_t target_of(const struct aarch64_cpu *cpu, const struct interrupt *interrupt)
{
    return (cpu->words[HCR_EL2] & (interrupt->routing | HCR_TGE)) ? 2 : 1;
}

/* Only the hypervisor's own mask holds back what is routed to it. */
static bool is_open(const struct aarch64_cpu *cpu, const struct interrupt *interrupt,
                    uint32_t target)
{
    uint32_t level = aarch64_level(cpu);
    return level <= target && (!(cpu->words[DAIF] & interrupt->mask) || (target == 2 && level < 2));
}

uint32_t aarch64_open_lines(const struct aarch64_cpu *cpu)
{
    uint32_t lines = 0;
    for (const struct interrupt *next = interrupts; next < interrupts + INTERRUPT_COUNT; next++) {
        lines |= is_open(cpu, next, target_of(cpu, next)) ? next->line : 0;
    }
    return lines;
}

bool aarch64_take_interrupt(struct aarch64_cpu *cpu, uint32_t lines)
{
    const struct pmusim_bus *bus = cpu->risc.engine.wiring.bus;
    uint64_t hcr = aarch64_hcr(cpu);
    struct pmusim_trap trap = {.kind = PMUSIM_TRAP_INTERRUPT};
    for (const struct interrupt *next = interrupts; next < interrupts + INTERRUPT_COUNT; next++) {
        const struct exception exception = {.least_level = target_of(cpu, next)};
        if ((lines & next->line) && is_open(cpu, next, exception.least_level)) {
            trap.from_pmu = bus->acknowledge(bus->context, next->line).from_pmu;
            enter_handler(cpu, &exception, next->offset, trap);
            return true;
        }
    }
    for (const struct interrupt *next = interrupts; next < interrupts + INTERRUPT_COUNT; next++) {
        if ((hcr & next->virtual_request) && (hcr & (next->routing | HCR_TGE)) == next->routing &&
            is_open(cpu, next, 1)) {
            if (next->offset == SERROR) {
                cpu->words[HCR_EL2] &= ~(uint64_t)HCR_VSE;
                cpu->words[ESR_EL1] =
                    (uint32_t)CLASS_SERROR << ESR_CLASS_SHIFT | ESR_32_BIT_INSTRUCTION;
            }
            enter_handler(cpu, &(struct exception){0}, next->offset, trap);
            return true;
        }
    }
    return false;
}
