/* Entering a handler through the IDT, in real, protected, virtual-8086 and long mode. Unicorn does
 * not do this itself. */
#include "cpu/isa/x86/cpu.h"

enum {
    ERROR_IN_IDT = 2,
    TSS_FIRST_IST = 0x24,
    MAX_FRAME_SLOTS = 10,
};

struct gate {
    uint64_t offset;
    uint32_t selector;
    uint32_t type;
    uint32_t ist;
};

/* The handler's stack, and what is to be pushed on it. */
struct frame {
    struct x86_segment segment;
    uint64_t pointer;
    uint32_t slot_size;
    uint32_t count;
    uint64_t slots[MAX_FRAME_SLOTS];
};

static bool in_long_mode(const struct x86_cpu *cpu)
{
    return (cpu->regs->mode & MODE_LONG) != 0;
}

static void add_slot(struct frame *frame, uint64_t value)
{
    frame->slots[frame->count++] = value;
}

static void add_return_address(const struct x86_cpu *cpu, const struct x86_event *event,
                               struct frame *frame)
{
    add_slot(frame, x86_flags(cpu));
    add_slot(frame, cpu->regs->segments[CS].selector);
    add_slot(frame, event->return_ip);
}

static bool push_frame(struct x86_cpu *cpu, struct frame *frame, uint32_t cpl)
{
    bool is_long = in_long_mode(cpu);
    uint64_t mask = x86_size_mask(is_long ? 8 : (frame->segment.flags & DESCRIPTOR_BIG) ? 4 : 2);
    uint64_t base = is_long ? 0 : frame->segment.base;
    for (uint32_t i = 0; i < frame->count; i++) {
        uint64_t offset = (frame->pointer - frame->slot_size) & mask;
        frame->pointer = (frame->pointer & ~mask) | offset;
        if (is_long ? !x86_is_canonical(offset)
                    : !x86_segment_allows(cpu, &frame->segment, (uint32_t)offset, frame->slot_size,
                                          true)) {
            bool is_new = !is_long && cpl != x86_cpl(cpu);
            return x86_fault(cpu, VECTOR_SS,
                             is_new ? frame->segment.selector & SELECTOR_ERROR_BITS : 0);
        }
        if (!x86_store(cpu, base + offset, frame->slot_size, x86_accessor_for(cpl),
                       frame->slots[i] & x86_size_mask(frame->slot_size))) {
            return false;
        }
    }
    return true;
}

static bool pass_real_mode_vector(struct x86_cpu *cpu, const struct x86_event *event)
{
    struct x86_registers *regs = cpu->regs;
    struct frame frame = {regs->segments[SS], regs->general[RSP], .slot_size = 2};
    uint64_t target = 0;
    if (event->vector * 4U + 3 > regs->idt.limit) {
        return x86_fault(cpu, VECTOR_GP, 0);
    }
    add_return_address(cpu, event, &frame);
    if (!x86_load(cpu, regs->idt.base + event->vector * 4ULL, 4, AS_SUPERVISOR, &target) ||
        !push_frame(cpu, &frame, 0)) {
        return false;
    }
    regs->general[RSP] = frame.pointer;
    regs->segments[CS].selector = (uint32_t)(target >> 16);
    regs->segments[CS].base = (target >> 16) << 4;
    regs->ip = target & 0xffff;
    regs->flags &= ~(FLAG_IF | FLAG_TF | FLAG_AC);
    x86_set_resume_flag(cpu, false);
    regs->mode &= ~MODE_SHADOW;
    return true;
}

static bool read_gate(struct x86_cpu *cpu, const struct x86_event *event, struct gate *gate)
{
    bool is_long = in_long_mode(cpu);
    uint32_t size = is_long ? 16 : 8;
    uint32_t error_code = event->vector * 8U + ERROR_IN_IDT;
    if ((event->vector + 1U) * size - 1 > cpu->regs->idt.limit) {
        return x86_fault(cpu, VECTOR_GP, error_code);
    }
    uint64_t address = cpu->regs->idt.base + (uint64_t)event->vector * size;
    uint64_t low = 0;
    uint64_t high = 0;
    if (!x86_load(cpu, address, 8, AS_SUPERVISOR, &low) ||
        (is_long && !x86_load(cpu, address + 8, 4, AS_SUPERVISOR, &high))) {
        return false;
    }

    uint32_t flags = (uint32_t)(low >> 32);
    *gate = (struct gate){
        .offset = (low & 0xffff) | (flags & 0xffff0000) | high << 32,
        .selector = (low >> 16) & 0xffff,
        .type = x86_system_type(flags),
        .ist = flags & 7,
    };
    bool legacy = gate->type >= TYPE_TASK_GATE && gate->type <= TYPE_TRAP_GATE_16;
    bool valid = (legacy && !is_long) || (gate->type | 1) == TYPE_TRAP_GATE;
    uint32_t dpl = (flags >> DESCRIPTOR_DPL_SHIFT) & 3;
    if (!valid || (event->source == SOURCE_SOFTWARE && dpl < x86_cpl(cpu))) {
        return x86_fault(cpu, VECTOR_GP, error_code);
    }
    if (legacy) {
        gate->offset &= 0xffff;
    }
    return (flags & DESCRIPTOR_PRESENT) != 0 || x86_fault(cpu, VECTOR_NP, error_code);
}

static bool read_handler_segment(struct x86_cpu *cpu, const struct gate *gate,
                                 struct x86_segment *code)
{
    uint32_t error_code = gate->selector & SELECTOR_ERROR_BITS;
    if (!x86_read_descriptor(cpu, gate->selector, VECTOR_GP, code)) {
        return false;
    }
    const uint32_t kind = DESCRIPTOR_SEGMENT | DESCRIPTOR_CODE;
    if ((code->flags & kind) != kind || x86_dpl(code) > x86_cpl(cpu)) {
        return x86_fault(cpu, VECTOR_GP, error_code);
    }
    if ((code->flags & DESCRIPTOR_PRESENT) == 0) {
        return x86_fault(cpu, VECTOR_NP, error_code);
    }
    if (in_long_mode(cpu) &&
        (code->flags & (DESCRIPTOR_LONG | DESCRIPTOR_BIG)) != DESCRIPTOR_LONG) {
        return x86_fault(cpu, VECTOR_GP, error_code);
    }
    return x86_set_descriptor_flags(cpu, code, DESCRIPTOR_ACCESSED);
}

static bool read_tss(struct x86_cpu *cpu, uint32_t offset, uint32_t size, uint64_t *value)
{
    const struct x86_segment *task = &cpu->regs->task;
    if ((task->selector & SELECTOR_ERROR_BITS) == 0 || offset + size - 1 > task->limit) {
        return x86_fault(cpu, VECTOR_TS, task->selector & SELECTOR_ERROR_BITS);
    }
    return x86_load(cpu, task->base + offset, size, AS_SUPERVISOR, value);
}

static bool choose_long_stack(struct x86_cpu *cpu, const struct gate *gate, uint32_t cpl,
                              struct frame *frame)
{
    frame->slot_size = 8;
    add_slot(frame, frame->segment.selector);
    add_slot(frame, frame->pointer);
    bool inward = cpl < x86_cpl(cpu);
    if (inward) {
        frame->segment = (struct x86_segment){cpl, 0, 0, cpl << DESCRIPTOR_DPL_SHIFT};
    }
    uint32_t offset = gate->ist != 0 ? TSS_FIRST_IST + 8 * (gate->ist - 1) : 4 + 8 * cpl;
    if ((inward || gate->ist != 0) && !read_tss(cpu, offset, 8, &frame->pointer)) {
        return false;
    }
    frame->pointer &= ~15ULL;
    return true;
}

static bool choose_legacy_stack(struct x86_cpu *cpu, const struct gate *gate, uint32_t cpl,
                                struct frame *frame)
{
    frame->slot_size = gate->type >= TYPE_INTERRUPT_GATE ? 4 : 2;
    if (cpu->regs->flags & FLAG_VM) {
        if (cpl != 0) {
            return x86_fault(cpu, VECTOR_GP, gate->selector & SELECTOR_ERROR_BITS);
        }
        add_slot(frame, cpu->regs->segments[GS].selector);
        add_slot(frame, cpu->regs->segments[FS].selector);
        add_slot(frame, cpu->regs->segments[DS].selector);
        add_slot(frame, cpu->regs->segments[ES].selector);
    }
    if (cpl == x86_cpl(cpu)) {
        return true;
    }
    add_slot(frame, frame->segment.selector);
    add_slot(frame, frame->pointer);
    uint32_t size = x86_system_type(cpu->regs->task.flags) >= TYPE_TSS ? 4 : 2;
    uint32_t offset = size * (1 + 2 * cpl);
    uint64_t selector = 0;
    return read_tss(cpu, offset + size, 2, &selector) &&
           read_tss(cpu, offset, size, &frame->pointer) &&
           x86_read_stack_descriptor(cpu, (uint32_t)selector, cpl, &frame->segment);
}

static bool enter_handler(struct x86_cpu *cpu, const struct x86_event *event,
                          const struct gate *gate)
{
    struct x86_registers *regs = cpu->regs;
    struct x86_segment code;
    if (!read_handler_segment(cpu, gate, &code)) {
        return false;
    }
    uint32_t cpl = (code.flags & DESCRIPTOR_CONFORMING) ? x86_cpl(cpu) : x86_dpl(&code);
    struct frame frame = {.segment = regs->segments[SS], .pointer = regs->general[RSP]};
    if (!(in_long_mode(cpu) ? choose_long_stack : choose_legacy_stack)(cpu, gate, cpl, &frame)) {
        return false;
    }
    if (in_long_mode(cpu) ? !x86_is_canonical(gate->offset) : gate->offset > code.limit) {
        return x86_fault(cpu, VECTOR_GP, 0);
    }
    add_return_address(cpu, event, &frame);
    if (event->has_error_code) {
        add_slot(&frame, event->error_code);
    }
    if (!push_frame(cpu, &frame, cpl)) {
        return false;
    }

    for (uint32_t i = 0; (regs->flags & FLAG_VM) != 0 && i < X86_SEGMENT_COUNT; i++) {
        regs->segments[i] = (struct x86_segment){0};
    }
    code.selector = (code.selector & ~SELECTOR_RPL) | cpl;
    regs->segments[CS] = code;
    regs->segments[SS] = frame.segment;
    regs->general[RSP] = frame.pointer;
    regs->ip = gate->offset;
    bool is_trap_gate = (gate->type & 1) != 0;
    regs->flags &= ~(FLAG_TF | FLAG_NT | FLAG_VM | (is_trap_gate ? 0 : FLAG_IF));
    x86_set_resume_flag(cpu, false);
    x86_enter_ring(cpu, cpl);
    return true;
}

bool x86_pass_gate(struct x86_cpu *cpu, const struct x86_event *event)
{
    if ((cpu->regs->cr[0] & CR0_PE) == 0) {
        return pass_real_mode_vector(cpu, event);
    }
    struct gate gate;
    if (read_gate(cpu, event, &gate) &&
        (gate.type == TYPE_TASK_GATE ? x86_switch_task(cpu, gate.selector, event)
                                     : enter_handler(cpu, event, &gate))) {
        return true;
    }
    if (event->source != SOURCE_SOFTWARE && cpu->fault.vector != VECTOR_PF) {
        cpu->fault.error_code |= 1; /* EXT: the program did not ask for this delivery */
    }
    return false;
}
