/* The system instructions that Unicorn lacks, gets wrong, or would answer from the host. Each
 * function retires its instruction, or returns false with a fault. */
#include "cpu/isa/x86/cpu.h"

#include <inttypes.h>

void x86_set_register(struct x86_cpu *cpu, uint32_t number, uint32_t size, uint64_t value)
{
    uint64_t *reg = &cpu->regs->general[number];
    uint64_t kept = size < 4 ? *reg & ~x86_size_mask(size) : 0;
    *reg = kept | (value & x86_size_mask(size));
}

static uint64_t next_ip(const struct x86_cpu *cpu, const struct x86_decoded *decoded)
{
    return (cpu->regs->ip + decoded->size) & x86_size_mask(x86_code_size(cpu));
}

static void retire_at_pc(struct x86_cpu *cpu)
{
    cpu->regs->mode &= ~MODE_SHADOW;
    if (cpu->regs->flags & FLAG_TF) {
        x86_end_single_step(cpu, (cpu->engine.instruction->events >> PMUSIM_BRANCHES) & 1);
    }
    engine_retire(&cpu->engine, x86_pc(cpu));
}

void x86_retire(struct x86_cpu *cpu, const struct x86_decoded *decoded)
{
    cpu->regs->ip = next_ip(cpu, decoded);
    retire_at_pc(cpu);
}

static bool require_ring_0(struct x86_cpu *cpu)
{
    return x86_cpl(cpu) == 0 || x86_fault(cpu, VECTOR_GP, 0);
}

static bool retire_with_result(struct x86_cpu *cpu, const struct x86_decoded *decoded,
                               uint64_t value)
{
    x86_set_register(cpu, RAX, 4, value);
    x86_set_register(cpu, RDX, 4, value >> 32);
    x86_retire(cpu, decoded);
    return true;
}

static bool execute_cpuid(struct x86_cpu *cpu, const struct x86_decoded *decoded)
{
    struct cpuid_leaf leaf =
        x86_cpuid(cpu->chip, (uint32_t)cpu->regs->general[RAX], (uint32_t)cpu->regs->general[RCX]);
    x86_add_vector_state(cpu, (uint32_t)cpu->regs->general[RCX], &leaf);
    x86_add_topology(cpu, (uint32_t)cpu->regs->general[RCX], &leaf);
    x86_set_register(cpu, RBX, 4, leaf.ebx);
    x86_set_register(cpu, RCX, 4, leaf.ecx);
    return retire_with_result(cpu, decoded, (uint64_t)leaf.edx << 32 | leaf.eax);
}

static bool execute_rdtsc(struct x86_cpu *cpu, const struct x86_decoded *decoded)
{
    return ((cpu->regs->cr[4] & CR4_TSD) == 0 || require_ring_0(cpu)) &&
           retire_with_result(cpu, decoded, x86_tsc(cpu));
}

static bool execute_rdtscp(struct x86_cpu *cpu, const struct x86_decoded *decoded)
{
    if ((cpu->regs->cr[4] & CR4_TSD) != 0 && !require_ring_0(cpu)) {
        return false;
    }
    x86_set_register(cpu, RCX, 4, cpu->state.tsc_aux);
    return retire_with_result(cpu, decoded, x86_tsc(cpu));
}

static bool execute_rdpid(struct x86_cpu *cpu, const struct x86_decoded *decoded)
{
    x86_set_register(cpu, decoded->rm, 4, cpu->state.tsc_aux);
    x86_retire(cpu, decoded);
    return true;
}

static bool execute_rdpmc(struct x86_cpu *cpu, const struct x86_decoded *decoded)
{
    const struct pmusim_bus *bus = cpu->engine.wiring.bus;
    uint64_t value = 0;
    if (((cpu->regs->cr[4] & CR4_PCE) == 0 && x86_cpl(cpu) != 0) ||
        bus->read(bus->context, PMUSIM_SPACE_COUNTER, (uint32_t)cpu->regs->general[RCX], 8,
                  &value) != PMUSIM_ACCESS_OK) {
        return x86_fault(cpu, VECTOR_GP, 0);
    }
    return retire_with_result(cpu, decoded, value);
}

static bool execute_rdmsr(struct x86_cpu *cpu, const struct x86_decoded *decoded)
{
    uint64_t value = 0;
    if (x86_cpl(cpu) != 0 || !x86_read_msr(cpu, (uint32_t)cpu->regs->general[RCX], &value)) {
        return x86_fault(cpu, VECTOR_GP, 0);
    }
    return retire_with_result(cpu, decoded, value);
}

static bool execute_wrmsr(struct x86_cpu *cpu, const struct x86_decoded *decoded)
{
    uint32_t number = (uint32_t)cpu->regs->general[RCX];
    uint64_t value = cpu->regs->general[RDX] << 32 | (uint32_t)cpu->regs->general[RAX];
    if (!x86_probe_msr(cpu, number, value)) {
        return x86_fault(cpu, VECTOR_GP, 0);
    }
    x86_retire(cpu, decoded);
    x86_write_msr(cpu, number, value);
    return true;
}

static bool execute_hlt(struct x86_cpu *cpu, const struct x86_decoded *decoded)
{
    if (!require_ring_0(cpu)) {
        return false;
    }
    cpu->state.halted = true;
    x86_retire(cpu, decoded);
    return true;
}

static bool execute_int(struct x86_cpu *cpu, const struct x86_decoded *decoded)
{
    struct x86_event event = {SOURCE_SOFTWARE, .return_ip = next_ip(cpu, decoded)};
    uint64_t flags = cpu->regs->flags;
    switch (decoded->opcode) {
    case 0xcc:
        event.vector = VECTOR_BP;
        break;
    case 0xcd:
        if ((flags & FLAG_VM) != 0 && ((flags >> FLAG_IOPL_SHIFT) & 3) != 3) {
            return x86_fault(cpu, VECTOR_GP, 0);
        }
        event.vector = (uint8_t)decoded->immediate;
        break;
    case 0xce:
        if (x86_code_size(cpu) == 8) {
            return x86_fault(cpu, VECTOR_UD, 0);
        }
        if ((flags & FLAG_OF) == 0) {
            x86_retire(cpu, decoded);
            return true;
        }
        event.vector = VECTOR_OF;
        break;
    default: /* int1 is exempt from the gate's privilege check */
        event.source = SOURCE_EXCEPTION;
        event.vector = VECTOR_DB;
        break;
    }
    struct pmusim_trap trap = x86_begin_trap(cpu, PMUSIM_TRAP_CALL, event.vector, event.return_ip);
    x86_set_resume_flag(cpu, false);
    if (!x86_pass_gate(cpu, &event)) {
        return false;
    }
    if (event.source == SOURCE_EXCEPTION) {
        x86_enter_debug_handler(cpu);
    }
    x86_end_trap(cpu, &trap);
    cpu->state.entry = trap;
    cpu->state.into_pc = decoded->opcode == 0xce ? engine_instruction_pc(&cpu->engine) : 0;
    cpu->state.pending = PENDING_ENTRY;
    engine_retire(&cpu->engine, trap.handler_pc);
    return true;
}

/* A fast system call is reported as a trap, but it is no exception and costs nothing extra. */
static bool enter_kernel(struct x86_cpu *cpu, struct pmusim_trap *trap, uint32_t selector,
                         uint64_t ip)
{
    struct x86_registers *regs = cpu->regs;
    uint32_t width = (regs->mode & MODE_LONG) ? DESCRIPTOR_LONG : DESCRIPTOR_BIG;
    regs->segments[CS] = x86_flat_segment(selector, DESCRIPTOR_CODE | width);
    regs->segments[SS] = x86_flat_segment(selector + 8, DESCRIPTOR_BIG);
    x86_enter_ring(cpu, 0);
    regs->ip = ip & x86_size_mask(x86_code_size(cpu));
    x86_end_trap(cpu, trap);
    retire_at_pc(cpu);
    engine_report_trap(&cpu->engine, trap);
    return true;
}

static bool execute_sysenter(struct x86_cpu *cpu, const struct x86_decoded *decoded)
{
    struct x86_registers *regs = cpu->regs;
    uint32_t selector = cpu->calls->sysenter_cs & SELECTOR_ERROR_BITS;
    if ((regs->cr[0] & CR0_PE) == 0 || selector == 0) {
        return x86_fault(cpu, VECTOR_GP, 0);
    }
    struct pmusim_trap trap = x86_begin_trap(cpu, PMUSIM_TRAP_CALL, 0, next_ip(cpu, decoded));
    regs->flags &= ~(FLAG_VM | FLAG_IF);
    x86_set_register(cpu, RSP, (regs->mode & MODE_LONG) ? 8 : 4, cpu->calls->sysenter_esp);
    return enter_kernel(cpu, &trap, selector, cpu->calls->sysenter_eip);
}

/* Only AMD's chips have it outside 64-bit code. */
static bool execute_syscall(struct x86_cpu *cpu, const struct x86_decoded *decoded)
{
    struct x86_registers *regs = cpu->regs;
    const struct x86_call_registers *calls = cpu->calls;
    if ((regs->efer & EFER_SCE) == 0) {
        return x86_fault(cpu, VECTOR_UD, 0);
    }
    struct pmusim_trap trap = x86_begin_trap(cpu, PMUSIM_TRAP_CALL, 0, next_ip(cpu, decoded));
    uint32_t selector = (calls->star >> 32) & SELECTOR_ERROR_BITS;
    regs->general[RCX] = next_ip(cpu, decoded);
    if ((regs->mode & MODE_LONG) == 0) {
        regs->flags &= ~(FLAG_VM | FLAG_IF);
        return enter_kernel(cpu, &trap, selector, calls->star);
    }
    regs->general[R11] = regs->flags;
    regs->flags &= ~calls->fmask | FLAG_ALWAYS;
    return enter_kernel(cpu, &trap, selector,
                        x86_code_size(cpu) == 8 ? calls->lstar : calls->cstar);
}

/* CR8 is the upper half of the local APIC's task priority. */
static bool execute_move_priority(struct x86_cpu *cpu, const struct x86_decoded *decoded)
{
    const struct pmusim_bus *bus = cpu->engine.wiring.bus;
    uint64_t *reg = &cpu->regs->general[decoded->rm];
    bool is_write = decoded->opcode == (MAP_0F | 0x22);
    if (x86_cpl(cpu) != 0 || (is_write && *reg > 15)) {
        return x86_fault(cpu, VECTOR_GP, 0);
    }
    if (is_write) {
        bus->write(bus->context, PMUSIM_SPACE_REGISTER, X86_CR8_REGISTER, 8, *reg);
    } else {
        bus->read(bus->context, PMUSIM_SPACE_REGISTER, X86_CR8_REGISTER, 8, reg);
    }
    x86_retire(cpu, decoded);
    return true;
}

static bool explain_unfetchable(struct x86_cpu *cpu)
{
    uint8_t bytes[X86_MAX_INSTRUCTION_BYTES];
    struct place place;
    uint64_t pc = x86_pc(cpu);
    enum accessor accessor = x86_accessor_for(x86_cpl(cpu));
    size_t available =
        access_read_ram(&cpu->engine, pc, ACCESS_FETCH, accessor, bytes, sizeof bytes);
    if (available == sizeof bytes) {
        return x86_fault(cpu, VECTOR_GP, 0);
    }
    if (!access_translate(&cpu->engine, pc + available, ACCESS_FETCH, accessor, &place)) {
        return false;
    }
    pmusim_fail(&cpu->engine.core.crash,
                "the guest ran into physical address 0x%" PRIx64 ", where there is no RAM",
                place.physical);
    cpu->engine.has_crashed = true;
    return true;
}

static bool execute(struct x86_cpu *cpu)
{
    static bool (*const functions[])(struct x86_cpu *, const struct x86_decoded *) = {
        [OPERATION_XCR] = x86_execute_xcr,
        [OPERATION_RANDOM] = x86_execute_random,
        [OPERATION_CPUID] = execute_cpuid,
        [OPERATION_RDTSC] = execute_rdtsc,
        [OPERATION_RDTSCP] = execute_rdtscp,
        [OPERATION_RDPID] = execute_rdpid,
        [OPERATION_INVPCID] = x86_execute_invpcid,
        [OPERATION_RDPMC] = execute_rdpmc,
        [OPERATION_RDMSR] = execute_rdmsr,
        [OPERATION_WRMSR] = execute_wrmsr,
        [OPERATION_HLT] = execute_hlt,
        [OPERATION_PORT] = x86_execute_port,
        [OPERATION_PORT_STRING] = x86_execute_port_string,
        [OPERATION_INT] = execute_int,
        [OPERATION_SYSENTER] = execute_sysenter,
        [OPERATION_SYSCALL] = execute_syscall,
        [OPERATION_MOVE_DEBUG] = x86_execute_move_debug,
        [OPERATION_MOVE_PRIORITY] = execute_move_priority,
    };
    uint8_t operation = cpu->engine.instruction->operation;
    struct x86_decoded decoded;
    if (operation == OPERATION_UNFETCHABLE || !x86_decode_at(cpu, x86_pc(cpu), &decoded)) {
        engine_cut_short(&cpu->engine);
        return x86_check_breakpoints(cpu) && explain_unfetchable(cpu);
    }
    if (operation == OPERATION_UNDEFINED) {
        x86_explain_undefined(cpu, &decoded);
        return x86_fault(cpu, VECTOR_UD, 0);
    }
    cpu->engine.core.last_pc = x86_pc(cpu);
    return functions[operation](cpu, &decoded);
}

void x86_execute(struct x86_cpu *cpu)
{
    if (!execute(cpu)) {
        engine_cut_short(&cpu->engine);
        x86_raise(cpu, cpu->fault);
    }
}
