/* Segment descriptors, for the transfers that the core makes itself. */
#include "cpu/isa/x86/cpu.h"

uint64_t x86_linear(const struct x86_cpu *cpu, enum x86_segment_register segment, uint64_t offset)
{
    uint64_t base = cpu->regs->segments[segment].base;
    if (cpu->regs->mode & MODE_CODE_64) {
        return segment >= FS ? base + offset : offset;
    }
    return (uint32_t)(base + offset);
}

uint64_t x86_stack_pointer(const struct x86_cpu *cpu)
{
    uint64_t offset = cpu->regs->general[RSP];
    bool is_wide = (cpu->regs->mode & (MODE_STACK_32 | MODE_CODE_64)) != 0; /* SS may be null */
    return x86_linear(cpu, SS, is_wide ? offset : (uint16_t)offset);
}

uint32_t x86_dpl(const struct x86_segment *segment)
{
    return (segment->flags >> DESCRIPTOR_DPL_SHIFT) & 3;
}

uint32_t x86_system_type(uint32_t flags)
{
    return (flags >> DESCRIPTOR_TYPE_SHIFT) & 0x1f;
}

static const struct x86_segment *table_of(const struct x86_cpu *cpu, uint32_t selector)
{
    return (selector & SELECTOR_LDT) ? &cpu->regs->ldt : &cpu->regs->gdt;
}

bool x86_read_descriptor(struct x86_cpu *cpu, uint32_t selector, enum x86_vector vector,
                         struct x86_segment *segment)
{
    const struct x86_segment *table = table_of(cpu, selector);
    if ((selector & SELECTOR_ERROR_BITS) == 0 || (selector | 7) > table->limit) {
        return x86_fault(cpu, vector, selector & SELECTOR_ERROR_BITS);
    }
    uint64_t raw = 0;
    if (!x86_load(cpu, table->base + (selector & ~7U), 8, AS_SUPERVISOR, &raw)) {
        return false;
    }
    uint32_t flags = (uint32_t)(raw >> 32);
    uint32_t limit = (uint32_t)(raw & 0xffff) | (flags & 0xf0000);
    *segment = (struct x86_segment){
        .selector = selector,
        .base = ((raw >> 16) & 0xffffff) | (flags & 0xff000000),
        .limit = (flags & DESCRIPTOR_GRANULAR) ? limit << 12 | 0xfff : limit,
        .flags = flags,
    };
    return true;
}

bool x86_set_descriptor_flags(struct x86_cpu *cpu, struct x86_segment *segment, uint32_t flags)
{
    if ((segment->flags & flags) == flags) {
        return true;
    }
    segment->flags |= flags;
    uint64_t address = table_of(cpu, segment->selector)->base + (segment->selector & ~7U) + 4;
    return x86_store(cpu, address, 4, AS_SUPERVISOR, segment->flags);
}

bool x86_read_stack_descriptor(struct x86_cpu *cpu, uint32_t selector, uint32_t cpl,
                               struct x86_segment *segment)
{
    if (!x86_read_descriptor(cpu, selector, VECTOR_TS, segment)) {
        return false;
    }
    const uint32_t kind = DESCRIPTOR_SEGMENT | DESCRIPTOR_CODE | DESCRIPTOR_WRITABLE;
    if ((selector & SELECTOR_RPL) != cpl || x86_dpl(segment) != cpl ||
        (segment->flags & kind) != (DESCRIPTOR_SEGMENT | DESCRIPTOR_WRITABLE)) {
        return x86_fault(cpu, VECTOR_TS, selector & SELECTOR_ERROR_BITS);
    }
    if ((segment->flags & DESCRIPTOR_PRESENT) == 0) {
        return x86_fault(cpu, VECTOR_SS, selector & SELECTOR_ERROR_BITS);
    }
    return x86_set_descriptor_flags(cpu, segment, DESCRIPTOR_ACCESSED);
}

struct x86_segment x86_flat_segment(uint32_t selector, uint32_t flags)
{
    const uint32_t common = DESCRIPTOR_GRANULAR | DESCRIPTOR_PRESENT | DESCRIPTOR_SEGMENT |
                            DESCRIPTOR_WRITABLE | DESCRIPTOR_ACCESSED;
    return (struct x86_segment){.selector = selector, .limit = UINT32_MAX, .flags = common | flags};
}

void x86_enter_ring(struct x86_cpu *cpu, uint32_t cpl)
{
    struct x86_registers *regs = cpu->regs;
    const struct x86_segment *segments = regs->segments;
    uint32_t mode = cpl;
    if ((regs->mode & MODE_LONG) != 0 && (segments[CS].flags & DESCRIPTOR_LONG) != 0) {
        mode |= MODE_CODE_64 | MODE_CODE_32 | MODE_STACK_32;
    } else {
        bool big_code = (segments[CS].flags & DESCRIPTOR_BIG) != 0;
        bool flat = (segments[DS].base | segments[ES].base | segments[SS].base) == 0;
        mode |= big_code ? MODE_CODE_32 : 0;
        mode |= (segments[SS].flags & DESCRIPTOR_BIG) ? MODE_STACK_32 : 0;
        mode |= big_code && flat ? 0 : MODE_ADD_BASES;
    }
    regs->mode &=
        ~(MODE_CPL | MODE_SHADOW | MODE_CODE_64 | MODE_CODE_32 | MODE_STACK_32 | MODE_ADD_BASES);
    regs->mode |= mode;
}
