/* Port I/O. */
#include "cpu/isa/x86/cpu.h"

enum { TSS_IO_MAP = 0x66 };

static uint32_t port_size(const struct x86_decoded *decoded)
{
    return (decoded->opcode & 1) == 0 ? 1 : decoded->operand_size == 2 ? 2 : 4;
}

static bool check_permission(struct x86_cpu *cpu, uint32_t port, uint32_t size)
{
    const struct x86_registers *regs = cpu->regs;
    if (x86_cpl(cpu) <= ((regs->flags >> FLAG_IOPL_SHIFT) & 3) && (regs->flags & FLAG_VM) == 0) {
        return true;
    }
    uint64_t map = 0;
    uint64_t denied = 0;
    if (x86_system_type(regs->task.flags) < TYPE_TSS || regs->task.limit < TSS_IO_MAP + 1) {
        return x86_fault(cpu, VECTOR_GP, 0);
    }
    if (!x86_load(cpu, regs->task.base + TSS_IO_MAP, 2, AS_SUPERVISOR, &map)) {
        return false;
    }
    if (map + port / 8 + 1 > regs->task.limit) {
        return x86_fault(cpu, VECTOR_GP, 0);
    }
    if (!x86_load(cpu, regs->task.base + map + port / 8, 2, AS_SUPERVISOR, &denied)) {
        return false;
    }
    return ((denied >> (port % 8)) & ((1U << size) - 1)) == 0 || x86_fault(cpu, VECTOR_GP, 0);
}

static uint64_t read_port(struct x86_cpu *cpu, uint32_t port, uint32_t size)
{
    const struct pmusim_bus *bus = cpu->engine.wiring.bus;
    uint64_t value = 0;
    x86_note_port(cpu, port, size);
    bus->read(bus->context, PMUSIM_SPACE_PORT, port, size, &value);
    return value;
}

static void write_port(struct x86_cpu *cpu, uint32_t port, uint32_t size, uint64_t value)
{
    const struct pmusim_bus *bus = cpu->engine.wiring.bus;
    x86_note_port(cpu, port, size);
    bus->write(bus->context, PMUSIM_SPACE_PORT, port, size, value & x86_size_mask(size));
}

bool x86_execute_port(struct x86_cpu *cpu, const struct x86_decoded *decoded)
{
    uint32_t size = port_size(decoded);
    uint32_t port =
        (uint16_t)(decoded->immediate_size != 0 ? decoded->immediate : cpu->regs->general[RDX]);
    if (!check_permission(cpu, port, size)) {
        return false;
    }
    if (decoded->opcode & 2) {
        write_port(cpu, port, size, cpu->regs->general[RAX]);
    } else {
        x86_set_register(cpu, RAX, size, read_port(cpu, port, size));
    }
    x86_retire(cpu, decoded);
    return true;
}

static bool transfer_element(struct x86_cpu *cpu, const struct x86_decoded *decoded, uint32_t port)
{
    bool is_output = (decoded->opcode & 2) != 0;
    uint32_t size = port_size(decoded);
    uint32_t pointer = is_output ? RSI : RDI;
    uint64_t offset = cpu->regs->general[pointer] & x86_size_mask(decoded->address_size);
    enum x86_segment_register segment = is_output ? decoded->segment : ES;
    uint64_t linear = x86_linear(cpu, segment, offset);
    enum accessor accessor = x86_accessor_for(x86_cpl(cpu));
    uint64_t value = 0;
    if (!x86_check_operand(cpu, segment, linear, size, size, !is_output)) {
        return false;
    }
    if (is_output) {
        if (!x86_load(cpu, linear, size, accessor, &value)) {
            return false;
        }
        reporter_access(&cpu->engine.reporter, false, 0, size, value);
        write_port(cpu, port, size, value);
    } else {
        /* A fault must come before the device gives up its data. */
        struct place last;
        struct place first;
        if (!access_translate(&cpu->engine, linear, ACCESS_WRITE, accessor, &first) ||
            !access_translate(&cpu->engine, linear + size - 1, ACCESS_WRITE, accessor, &last)) {
            return false;
        }
        value = read_port(cpu, port, size);
        x86_store(cpu, linear, size, accessor, value);
        reporter_access(&cpu->engine.reporter, true, first.physical, size, value);
    }
    offset = (cpu->regs->flags & FLAG_DF) ? offset - size : offset + size;
    x86_set_register(cpu, pointer, decoded->address_size, offset);
    return true;
}

bool x86_execute_port_string(struct x86_cpu *cpu, const struct x86_decoded *decoded)
{
    uint32_t port = (uint16_t)cpu->regs->general[RDX];
    if (!check_permission(cpu, port, port_size(decoded))) {
        return false;
    }
    if (decoded->repeat == 0 && !transfer_element(cpu, decoded, port)) {
        return false;
    }
    uint64_t count =
        decoded->repeat == 0 ? 0 : cpu->regs->general[RCX] & x86_size_mask(decoded->address_size);
    while (count != 0) {
        if (!transfer_element(cpu, decoded, port)) {
            return false;
        }
        x86_set_register(cpu, RCX, decoded->address_size, --count);
        engine_count_iterations(&cpu->engine, 1);
        reporter_end_iteration(&cpu->engine.reporter);
        if (count != 0 && (cpu->regs->flags & FLAG_TF)) {
            x86_end_single_step(cpu, false);
        }
        cpu->engine.pause_after_one |= cpu->state.debug_traps != 0;
        if (engine_should_break_off(&cpu->engine, count)) {
            cpu->regs->mode &= ~MODE_SHADOW;
            engine_break_off(&cpu->engine, count);
            return true;
        }
    }
    x86_retire(cpu, decoded);
    return true;
}
