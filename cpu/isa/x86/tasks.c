/* The task switch of a task gate in the IDT, as kernels use for double faults. Unicorn makes the
 * others, and the return.
 *
 * Chosen: both tasks must have a 32-bit TSS, the new one must not be a virtual-8086 task, and a bad
 * segment in it faults in the old task. */
#include "cpu/isa/x86/cpu.h"

struct tss {
    uint32_t link;
    uint32_t stacks[6];
    uint32_t cr3;
    uint32_t ip;
    uint32_t flags;
    uint32_t general[8];
    uint32_t segments[X86_SEGMENT_COUNT];
    uint32_t ldt;
    uint32_t io_map;
};

static bool read_task(struct x86_cpu *cpu, uint32_t selector, struct x86_segment *task,
                      struct tss *tss)
{
    uint32_t error_code = selector & SELECTOR_ERROR_BITS;
    if (!x86_read_descriptor(cpu, selector, VECTOR_GP, task)) {
        return false;
    }
    if ((selector & SELECTOR_LDT) != 0 || x86_system_type(task->flags) != TYPE_TSS) {
        return x86_fault(cpu, VECTOR_GP, error_code);
    }
    if ((task->flags & DESCRIPTOR_PRESENT) == 0) {
        return x86_fault(cpu, VECTOR_NP, error_code);
    }
    x86_fault(cpu, VECTOR_TS, error_code); /* unless the read gives a better reason */
    return task->limit >= sizeof *tss - 1 && cpu->regs->task.limit >= sizeof *tss - 1 &&
           access_read_ram(&cpu->engine, task->base, ACCESS_READ, AS_SUPERVISOR, tss,
                           sizeof *tss) == sizeof *tss &&
           (tss->flags & FLAG_VM) == 0;
}

static bool save_task(struct x86_cpu *cpu, uint64_t return_ip)
{
    const struct x86_registers *regs = cpu->regs;
    struct tss tss = {.ip = (uint32_t)return_ip, .flags = (uint32_t)x86_flags(cpu)};
    for (uint32_t i = 0; i < 8; i++) {
        tss.general[i] = (uint32_t)regs->general[i];
    }
    for (uint32_t i = 0; i < X86_SEGMENT_COUNT; i++) {
        tss.segments[i] = regs->segments[i].selector;
    }
    size_t first = offsetof(struct tss, ip);
    size_t size = offsetof(struct tss, ldt) - first;
    return access_write_ram(&cpu->engine, regs->task.base + first, AS_SUPERVISOR,
                            (uint8_t *)&tss + first, size) == size;
}

static bool load_segment(struct x86_cpu *cpu, uint32_t selector, uint32_t required,
                         struct x86_segment *segment)
{
    selector &= 0xffff;
    if ((selector & SELECTOR_ERROR_BITS) == 0 && (required & DESCRIPTOR_CODE) == 0) {
        *segment = (struct x86_segment){.selector = selector};
        return true;
    }
    required |= DESCRIPTOR_PRESENT;
    return x86_read_descriptor(cpu, selector, VECTOR_TS, segment) &&
           ((segment->flags & required) == required ||
            x86_fault(cpu, VECTOR_TS, selector & SELECTOR_ERROR_BITS));
}

static bool load_task(struct x86_cpu *cpu, const struct tss *tss, const struct x86_event *event)
{
    struct x86_registers *regs = cpu->regs;
    uint32_t cpl = tss->segments[CS] & SELECTOR_RPL;
    if (regs->cr[0] & CR0_PG) {
        regs->cr[3] = tss->cr3;
    }
    bool loaded = load_segment(cpu, tss->ldt, TYPE_LDT << DESCRIPTOR_TYPE_SHIFT, &regs->ldt);
    for (uint32_t i = 0; loaded && i < X86_SEGMENT_COUNT; i++) {
        uint32_t required = DESCRIPTOR_SEGMENT | (i == CS ? DESCRIPTOR_CODE : 0);
        loaded = i == SS ? x86_read_stack_descriptor(cpu, tss->segments[i] & 0xffff, cpl,
                                                     &regs->segments[i])
                         : load_segment(cpu, tss->segments[i], required, &regs->segments[i]);
    }
    for (uint32_t i = 0; i < 8; i++) {
        regs->general[i] = tss->general[i];
    }
    const uint32_t defined_flags = 0x3e7fd5; /* but for RF */
    regs->ip = tss->ip;
    regs->flags = (tss->flags & defined_flags) | FLAG_NT | FLAG_ALWAYS;
    regs->cr[0] |= CR0_TS;
    regs->mode |= MODE_TASK_SWITCHED;
    x86_enter_ring(cpu, cpl);
    if (loaded && event->has_error_code) {
        regs->general[RSP] = (uint32_t)(regs->general[RSP] - 4);
        return x86_store(cpu, x86_stack_pointer(cpu), 4, x86_accessor_for(cpl), event->error_code);
    }
    return loaded;
}

bool x86_switch_task(struct x86_cpu *cpu, uint32_t selector, const struct x86_event *event)
{
    struct x86_segment task;
    struct tss tss;
    if (!read_task(cpu, selector, &task, &tss) || !save_task(cpu, event->return_ip)) {
        return false;
    }
    const struct x86_registers old = *cpu->regs;
    if (!load_task(cpu, &tss, event) ||
        !x86_store(cpu, task.base, 2, AS_SUPERVISOR, old.task.selector) ||
        !x86_set_descriptor_flags(cpu, &task, DESCRIPTOR_BUSY)) {
        *cpu->regs = old;
        return false;
    }
    /* Unicorn keeps the busy bit clear in its copy of TR. */
    task.flags &= ~DESCRIPTOR_BUSY;
    cpu->regs->task = task;
    cpu->state.task_selector = task.selector;
    x86_set_resume_flag(cpu, (tss.flags & FLAG_RF) != 0);
    x86_end_task_switch(cpu);
    return true;
}
