/* The task switch of a task gate in the IDT, as kernels use for double faults. Unicorn makes the
 * others, and the return. */
#include "cpu/isa/x86/cpu.h"

#include <string.h>

/* The fields of a TSS from the instruction pointer on. The LDT's selector follows the segments. */
enum { IP, FLAGS, FIRST_GENERAL, FIRST_SEGMENT = FIRST_GENERAL + 8, MOST_FIELDS = 17 };

enum { CR3_OFFSET = 0x1c, LONGEST_TSS = 0x68 };

struct layout {
    uint32_t width; /* of a field */
    uint32_t start; /* the offset of the instruction pointer */
    uint32_t segment_count;
    uint32_t size;
};

static struct layout layout_of(const struct x86_segment *task)
{
    return x86_system_type(task->flags) >= TYPE_TSS
               ? (struct layout){4, 0x20, X86_SEGMENT_COUNT, LONGEST_TSS}
               : (struct layout){2, 0x0e, FS, 0x2c};
}

static bool invalid(struct x86_cpu *cpu, enum x86_vector vector, uint32_t selector)
{
    return x86_fault(cpu, vector, selector & SELECTOR_ERROR_BITS);
}

static bool read_task(struct x86_cpu *cpu, uint32_t selector, struct x86_segment *task,
                      uint8_t tss[LONGEST_TSS])
{
    if (!x86_read_descriptor(cpu, selector, VECTOR_GP, task)) {
        return false;
    }
    uint32_t type = x86_system_type(task->flags);
    if ((selector & SELECTOR_LDT) != 0 || (type != TYPE_TSS && type != TYPE_TSS_16)) {
        return invalid(cpu, VECTOR_GP, selector);
    }
    if ((task->flags & DESCRIPTOR_PRESENT) == 0) {
        return invalid(cpu, VECTOR_NP, selector);
    }
    uint32_t size = layout_of(task).size;
    invalid(cpu, VECTOR_TS, selector); /* unless the read gives a better reason */
    return task->limit >= size - 1 &&
           access_read_ram(&cpu->engine, task->base, ACCESS_READ, AS_SUPERVISOR, tss, size) == size;
}

static bool save_task(struct x86_cpu *cpu, uint64_t return_ip)
{
    const struct x86_registers *regs = cpu->regs;
    struct layout layout = layout_of(&regs->task);
    uint64_t fields[MOST_FIELDS] = {[IP] = return_ip, [FLAGS] = x86_flags(cpu)};
    memcpy(&fields[FIRST_GENERAL], regs->general, 8 * sizeof *fields);
    for (uint32_t i = 0; i < X86_SEGMENT_COUNT; i++) {
        fields[FIRST_SEGMENT + i] = regs->segments[i].selector;
    }
    uint32_t count = FIRST_SEGMENT + layout.segment_count;
    if (regs->task.limit < layout.start + count * layout.width - 1) {
        return invalid(cpu, VECTOR_TS, regs->task.selector);
    }
    for (uint32_t i = 0; i < count; i++) {
        if (!x86_store(cpu, regs->task.base + layout.start + (uint64_t)i * layout.width,
                       layout.width, AS_SUPERVISOR, fields[i])) {
            return false;
        }
    }
    return true;
}

/* The segment registers get only their selectors, and are unusable until they have been checked. */
static void load_registers(struct x86_cpu *cpu, const uint8_t tss[LONGEST_TSS])
{
    const uint32_t defined_flags = 0x3e7fd5; /* but for RF */
    struct x86_registers *regs = cpu->regs;
    struct layout layout = layout_of(&regs->task);
    uint32_t fields[MOST_FIELDS] = {0};
    for (size_t i = 0; i <= FIRST_SEGMENT + layout.segment_count; i++) {
        memcpy(&fields[i], tss + layout.start + i * layout.width, layout.width);
    }
    if (layout.width == 4 && (regs->cr[0] & CR0_PG)) {
        regs->cr[3] = 0;
        memcpy(&regs->cr[3], tss + CR3_OFFSET, 4);
    }
    regs->ip = fields[IP];
    regs->flags = (fields[FLAGS] & defined_flags) | FLAG_NT | FLAG_ALWAYS;
    x86_set_resume_flag(cpu, (fields[FLAGS] & FLAG_RF) != 0);
    for (uint32_t i = 0; i < 8; i++) {
        x86_set_register(cpu, i, layout.width, fields[FIRST_GENERAL + i]);
    }
    for (uint32_t i = 0; i < X86_SEGMENT_COUNT; i++) {
        uint16_t selector = i < layout.segment_count ? (uint16_t)fields[FIRST_SEGMENT + i] : 0;
        regs->segments[i] = (struct x86_segment){.selector = selector};
    }
    regs->ldt =
        (struct x86_segment){.selector = (uint16_t)fields[FIRST_SEGMENT + layout.segment_count]};
    regs->cr[0] |= CR0_TS;
    regs->mode |= MODE_TASK_SWITCHED;
}

static bool load_ldt(struct x86_cpu *cpu)
{
    uint32_t selector = cpu->regs->ldt.selector;
    struct x86_segment table;
    if ((selector & SELECTOR_ERROR_BITS) == 0) {
        return true;
    }
    if (!x86_read_descriptor(cpu, selector, VECTOR_TS, &table)) {
        return false;
    }
    if (x86_system_type(table.flags) != TYPE_LDT || (table.flags & DESCRIPTOR_PRESENT) == 0) {
        return invalid(cpu, VECTOR_TS, selector);
    }
    cpu->regs->ldt = table;
    return true;
}

static bool read_code_or_data(struct x86_cpu *cpu, uint32_t selector, bool is_for_cs,
                              struct x86_segment *segment)
{
    if (!x86_read_descriptor(cpu, selector, VECTOR_TS, segment)) {
        return false;
    }
    bool is_code = (segment->flags & DESCRIPTOR_CODE) != 0;
    bool conforms = is_code && (segment->flags & DESCRIPTOR_CONFORMING) != 0;
    uint32_t dpl = x86_dpl(segment);
    bool fits = is_for_cs ? is_code && (conforms ? dpl <= x86_cpl(cpu) : dpl == x86_cpl(cpu))
                          : (!is_code || (segment->flags & DESCRIPTOR_WRITABLE)) &&
                                (conforms || (dpl >= x86_cpl(cpu) && dpl >= selector % 4));
    if (!fits || (segment->flags & DESCRIPTOR_SEGMENT) == 0) {
        return invalid(cpu, VECTOR_TS, selector);
    }
    return (segment->flags & DESCRIPTOR_PRESENT)
               ? x86_set_descriptor_flags(cpu, segment, DESCRIPTOR_ACCESSED)
               : invalid(cpu, VECTOR_NP, selector);
}

static bool load_segment(struct x86_cpu *cpu, enum x86_segment_register number)
{
    const uint32_t virtual_flags = DESCRIPTOR_PRESENT | DESCRIPTOR_SEGMENT | DESCRIPTOR_WRITABLE |
                                   DESCRIPTOR_ACCESSED | 3U << DESCRIPTOR_DPL_SHIFT;
    uint32_t selector = cpu->regs->segments[number].selector;
    struct x86_segment segment = {selector, 16ULL * selector, UINT16_MAX, virtual_flags};
    if ((cpu->regs->flags & FLAG_VM) == 0) {
        if ((selector & SELECTOR_ERROR_BITS) == 0 && number != CS && number != SS) {
            return true;
        }
        if (number == SS ? !x86_read_stack_descriptor(cpu, selector, x86_cpl(cpu), &segment)
                         : !read_code_or_data(cpu, selector, number == CS, &segment)) {
            return false;
        }
    }
    cpu->regs->segments[number] = segment;
    x86_enter_ring(cpu, x86_cpl(cpu));
    return true;
}

static bool push_error_code(struct x86_cpu *cpu, uint32_t error_code)
{
    struct x86_registers *regs = cpu->regs;
    uint32_t size = layout_of(&regs->task).width;
    uint32_t pointer_size = (regs->mode & MODE_STACK_32) ? 4 : 2;
    uint64_t offset = (regs->general[RSP] - size) & x86_size_mask(pointer_size);
    uint64_t linear = x86_linear(cpu, SS, offset);
    if (!x86_check_operand(cpu, SS, linear, size, 1, true) ||
        !x86_store(cpu, linear, size, x86_accessor_for(x86_cpl(cpu)), error_code)) {
        return false;
    }
    x86_set_register(cpu, RSP, pointer_size, offset);
    return true;
}

bool x86_switch_task(struct x86_cpu *cpu, uint32_t selector, const struct x86_event *event)
{
    static const uint8_t order[] = {CS, SS, ES, DS, FS, GS};
    struct x86_registers *regs = cpu->regs;
    struct x86_segment task;
    uint8_t tss[LONGEST_TSS];
    if (!read_task(cpu, selector, &task, tss) || !save_task(cpu, event->return_ip) ||
        !x86_store(cpu, task.base, 2, AS_SUPERVISOR, regs->task.selector) ||
        !x86_set_descriptor_flags(cpu, &task, DESCRIPTOR_BUSY)) {
        return false;
    }

    /* From here on, a fault is the new task's. Unicorn keeps the busy bit clear in TR. */
    task.flags &= ~DESCRIPTOR_BUSY;
    regs->task = task;
    cpu->state.task_selector = selector;
    load_registers(cpu, tss);
    x86_enter_ring(cpu, (regs->flags & FLAG_VM) ? 3 : regs->segments[CS].selector & SELECTOR_RPL);
    x86_end_task_switch(cpu);
    bool is_loaded = load_ldt(cpu);
    for (size_t i = 0; is_loaded && i < sizeof order; i++) {
        is_loaded = load_segment(cpu, order[i]);
    }
    return is_loaded && (!event->has_error_code || push_error_code(cpu, event->error_code)) &&
           (regs->ip <= regs->segments[CS].limit || x86_fault(cpu, VECTOR_GP, 0));
}
