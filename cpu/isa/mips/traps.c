/* Exceptions and interrupts. */
#include "cpu/isa/mips/cpu.h"

#include <inttypes.h>

#define BOOT_VECTORS 0xbfc00200U
#define CONTEXT_BASE 0xff800000U

enum { OFFSET_REFILL = 0, OFFSET_GENERAL = 0x180, OFFSET_INTERRUPT = 0x200 };

void mips_raise(struct mips_cpu *cpu, struct mips_fault fault)
{
    engine_cut_short(&cpu->risc.engine);
    cpu->state.has_exception = true;
    cpu->state.exception = fault;
}

void mips_raise_unicorns(struct mips_cpu *cpu)
{
    struct mips_fault fault = {0};
    uint32_t word = 0;
    switch (cpu->risc.engine.exception.number) {
    case UNICORN_COPROCESSOR:
        mips_fetch(cpu, cpu->unicorn.thread->pc, &word);
        fault.code = EXCEPTION_COPROCESSOR;
        fault.address = field_opcode(word) % 4 == OPCODE_COP2 % 4 ? 2 : 1;
        break;
    case UNICORN_OVERFLOW:
        fault.code = EXCEPTION_OVERFLOW;
        break;
    case UNICORN_TRAP:
        fault.code = EXCEPTION_TRAP;
        break;
    case UNICORN_FLOAT:
        fault.code = EXCEPTION_FLOAT;
        break;
    case UNICORN_DSP_DISABLED:
        fault.code = EXCEPTION_DSP_DISABLED;
        break;
    default:
        fault.code = EXCEPTION_RESERVED;
        break;
    }
    mips_raise(cpu, fault);
}

static bool has_address(enum mips_exception code)
{
    return code >= EXCEPTION_MODIFIED && code <= EXCEPTION_ADDRESS_STORE;
}

static void crash(struct mips_cpu *cpu, const struct mips_fault *fault, uint32_t vector)
{
    static const char *const names[] = {
        [EXCEPTION_INTERRUPT] = "an interrupt",
        [EXCEPTION_MODIFIED] = "a store to a clean page",
        [EXCEPTION_TLB_LOAD] = "a TLB exception on a load or fetch",
        [EXCEPTION_TLB_STORE] = "a TLB exception on a store",
        [EXCEPTION_ADDRESS_LOAD] = "an address error on a load or fetch",
        [EXCEPTION_ADDRESS_STORE] = "an address error on a store",
        [EXCEPTION_BUS_FETCH] = "a fetch from outside RAM",
        [EXCEPTION_SYSCALL] = "a system call",
        [EXCEPTION_BREAK] = "a breakpoint",
        [EXCEPTION_RESERVED] = "a reserved instruction",
        [EXCEPTION_COPROCESSOR] = "an instruction of an unusable coprocessor",
        [EXCEPTION_OVERFLOW] = "an arithmetic overflow",
        [EXCEPTION_TRAP] = "a trap",
        [EXCEPTION_FLOAT] = "a floating-point exception",
        [EXCEPTION_THREAD] = "a thread exception",
        [EXCEPTION_DSP_DISABLED] = "a DSP instruction without Status.MX",
    };
    char address[32] = "";
    if (has_address(fault->code)) {
        snprintf(address, sizeof address, " at 0x%08" PRIx32, fault->address);
    }
    const char *reason = cpu->unicorn.thread->pc == vector ? "is the instruction that raised it"
                         : (mips_vpe(cpu)->cp0[CP0_STATUS] & STATUS_BEV)
                             ? "is in the boot ROM, since Status.BEV is set"
                             : "holds no code";
    pmusim_fail(&cpu->risc.engine.core.crash,
                "no handler for %s%s: its vector, 0x%08" PRIx32 ", %s", names[fault->code], address,
                vector, reason);
    cpu->risc.engine.has_crashed = true;
}

static void record_cause(struct mips_cpu *cpu, const struct mips_fault *fault)
{
    uint32_t *cp0 = mips_vpe(cpu)->cp0;
    const struct delayed_branch *branch = &cpu->risc.engine.delayed;
    if (!(cp0[CP0_STATUS] & STATUS_EXL)) {
        cp0[CP0_EPC] = branch->is_pending ? (uint32_t)branch->pc : cpu->unicorn.thread->pc;
        cp0[CP0_CAUSE] = (cp0[CP0_CAUSE] & ~CAUSE_BD) | (branch->is_pending ? CAUSE_BD : 0);
    }
    cp0[CP0_CAUSE] &= ~(uint32_t)(CAUSE_CODE | CAUSE_CE);
    cp0[CP0_CAUSE] |=
        fault->code << 2 | (fault->code == EXCEPTION_COPROCESSOR ? fault->address << 28 : 0);
    if (fault->code == EXCEPTION_THREAD) {
        cp0[CP0_VPECONTROL] =
            (cp0[CP0_VPECONTROL] & ~(uint32_t)VPECONTROL_EXCEPTION) | fault->address << 16;
    }
    if (has_address(fault->code)) {
        cp0[CP0_BADVADDR] = fault->address;
    }
    if (has_address(fault->code) && fault->code <= EXCEPTION_TLB_STORE) {
        cp0[CP0_ENTRYHI] = (cp0[CP0_ENTRYHI] & ENTRYHI_ASID) | (fault->address & ENTRYHI_VPN2);
        cp0[CP0_CONTEXT] = (cp0[CP0_CONTEXT] & CONTEXT_BASE) | (fault->address & ENTRYHI_VPN2) >> 9;
    }
}

static void enter_handler(struct mips_cpu *cpu, const struct mips_fault *fault, uint32_t offset,
                          struct pmusim_trap trap)
{
    struct engine *engine = &cpu->risc.engine;
    struct mips_thread *thread = cpu->unicorn.thread;
    uint32_t status = mips_vpe(cpu)->cp0[CP0_STATUS];
    uint32_t vector =
        ((status & STATUS_BEV) ? BOOT_VECTORS : mips_vpe(cpu)->cp0[CP0_EBASE] & ~0xfffU) + offset;
    bool is_endless = thread->pc == vector && (status & STATUS_EXL);
    if (is_endless || !risc_has_handler(&cpu->risc, vector)) {
        crash(cpu, fault, vector);
        return;
    }
    record_cause(cpu, fault);
    trap.vector = fault->code;
    trap.events = fault->refill & engine->counting.budget.wanted;
    trap.level = mips_level(cpu);
    trap.pc = engine->delayed.is_pending
                  ? engine->delayed.pc
                  : thread->pc + (fault->has_retired ? MIPS_INSTRUCTION_BYTES : 0);
    trap.stack_pointer = thread->general[REGISTER_SP];
    trap.origin = core_origin(&engine->core);
    trap.handler_pc = vector;
    trap.handler_stack_pointer = trap.stack_pointer;
    engine->delayed.is_pending = false;
    thread->pc = vector;
    mips_set_status(cpu, status | STATUS_EXL);
    engine_count_trap(engine, &trap);
}

void mips_take_exception(struct mips_cpu *cpu)
{
    const struct mips_fault *fault = &cpu->state.exception;
    bool is_refill = fault->refill != 0 && !(mips_vpe(cpu)->cp0[CP0_STATUS] & STATUS_EXL);
    cpu->state.has_exception = false;
    enter_handler(
        cpu, fault, is_refill ? OFFSET_REFILL : OFFSET_GENERAL,
        (struct pmusim_trap){.kind = fault->has_retired ? PMUSIM_TRAP_CALL : PMUSIM_TRAP_FAULT});
}

void mips_take_interrupt(struct mips_cpu *cpu, uint32_t lines)
{
    const struct pmusim_bus *bus = cpu->risc.engine.wiring.bus;
    const uint32_t *cp0 = mips_vpe(cpu)->cp0;
    uint32_t pending = mips_read_cp0(cpu, CP0_CAUSE) & cp0[CP0_STATUS] & INTERRUPT_BITS;
    uint32_t highest = 31U - (uint32_t)__builtin_clz(pending >> 8);
    uint32_t spacing = (cp0[CP0_STATUS] & STATUS_BEV) ? 0 : bits(cp0[CP0_INTCTL], 9, 0);
    enter_handler(cpu, &(struct mips_fault){.code = EXCEPTION_INTERRUPT},
                  (cp0[CP0_CAUSE] & CAUSE_IV) ? OFFSET_INTERRUPT + highest * spacing
                                              : OFFSET_GENERAL,
                  (struct pmusim_trap){.kind = PMUSIM_TRAP_INTERRUPT,
                                       .from_pmu = bus->acknowledge(bus->context, lines).from_pmu});
}
