/* x86's answers to the Unicorn engine. */
#include "cpu/unicorn/x86/cpu.h"

static uint64_t enter(struct engine *engine, bool stepping)
{
    struct x86_cpu *cpu = x86_of(engine);
    cpu->regs->mode = (cpu->regs->mode & ~MODE_STEPPING) | (stepping ? MODE_STEPPING : 0);
    cpu->inside_unicorn = true;
    return cpu->regs->ip;
}

static void leave(struct engine *engine)
{
    x86_of(engine)->inside_unicorn = false;
}

static uint64_t pc(struct engine *engine)
{
    return x86_pc(x86_of(engine));
}

static uint64_t stack_pointer(struct engine *engine)
{
    return x86_stack_pointer(x86_of(engine));
}

static enum pmusim_level level(struct engine *engine)
{
    return x86_level(x86_of(engine));
}

static bool translate(struct engine *engine, uint64_t address, enum access_type type,
                      struct mapping *mapping)
{
    struct x86_cpu *cpu = x86_of(engine);
    bool privileged = cpu->reading_descriptors && type != ACCESS_FETCH;
    return x86_translate(cpu, address, type, x86_accessor_for(privileged ? 0 : x86_cpl(cpu)),
                         mapping);
}

static void decode(struct engine *engine, struct block *block)
{
    struct x86_cpu *cpu = x86_of(engine);
    uint8_t code_size = x86_code_size(cpu);

    /* Unicorn may give an invalid instruction, which ends the block, fewer bytes than we do. */
    uint8_t bytes[PAGE_BYTES + 2 * X86_MAX_INSTRUCTION_BYTES] = {0};
    size_t available = x86_read_ram(cpu, block->pc, ACCESS_FETCH, x86_accessor_for(x86_cpl(cpu)),
                                    bytes, block->size < PAGE_BYTES ? block->size : PAGE_BYTES);
    size_t readable = available < block->size ? available : sizeof bytes;

    size_t offset = 0;
    enum x86_flags_form form = FORM_AS_ENTERED;
    bool has_hook = false;
    for (uint32_t i = 0; i < block->count; i++) {
        struct instruction *instruction = &block->instructions[i];
        struct x86_decoded decoded;
        size_t left = readable - offset;
        left = left < X86_MAX_INSTRUCTION_BYTES ? left : X86_MAX_INSTRUCTION_BYTES;
        bool complete = x86_decode(bytes + offset, left, code_size, &decoded);
        *instruction = complete ? x86_summarize(&decoded, code_size == 8)
                                : (struct instruction){.traits = TRAIT_HOST,
                                                       .operation = OPERATION_UNFETCHABLE};
        if (complete) {
            if (decoded.address_size != code_size || code_size == 2) {
                instruction->traits &= (uint16_t)~TRAIT_BULK;
            }
            block->is_fragile |=
                x86_flags_need_stepping(cpu, form, &decoded, instruction->operation);
            instruction->traits |= x86_flags_need_hook(form, &decoded) ? TRAIT_HOOKED : 0;
            block->is_fragile |= has_hook && instruction->operation == OPERATION_SKIPS_STORE;
            has_hook |= (instruction->traits & TRAIT_HOOKED) != 0;
            form = x86_flags_after(form, &decoded);
        }
        instruction->offset = (uint16_t)offset;
        offset += instruction->size;
        if ((instruction->traits & TRAIT_HOST) != 0 || offset >= block->size) {
            block->count = i + 1;
        }
    }
}

static bool prepare(struct engine *engine, const struct instruction *instruction)
{
    struct x86_cpu *cpu = x86_of(engine);
    struct x86_decoded decoded;
    cpu->interrupts_were_enabled = (cpu->regs->flags & FLAG_IF) != 0;
    if (instruction->traits & TRAIT_REPEATS) {
        x86_decode_at(cpu, engine_instruction_pc(engine), &decoded);
        cpu->count_mask = x86_size_mask(decoded.address_size);
        cpu->count_before = cpu->regs->general[RCX];
    }
    return x86_prepare_flags(cpu, instruction);
}

static uint64_t iterations(struct engine *engine)
{
    struct x86_cpu *cpu = x86_of(engine);
    return (cpu->count_before - cpu->regs->general[RCX]) & cpu->count_mask;
}

static bool condition_holds(uint64_t flags, uint32_t condition)
{
    static const uint64_t tested[8] = {
        FLAG_OF, FLAG_CF, FLAG_ZF, FLAG_CF | FLAG_ZF, FLAG_SF, FLAG_PF, 0, FLAG_ZF,
    };
    bool less = ((flags & FLAG_SF) != 0) != ((flags & FLAG_OF) != 0);
    bool holds = (flags & tested[condition / 2]) != 0 || (condition >= 12 && less);
    return holds != (condition & 1);
}

static bool branch_was_taken(struct engine *engine, uint64_t address)
{
    struct x86_cpu *cpu = x86_of(engine);
    struct x86_decoded decoded;
    x86_decode_at(cpu, address, &decoded);
    uint64_t flags = x86_current_flags(cpu);
    bool count_is_zero = (cpu->regs->general[RCX] & x86_size_mask(decoded.address_size)) == 0;
    switch (decoded.opcode) {
    case 0xe0: /* loopne */
        return !count_is_zero && (flags & FLAG_ZF) == 0;
    case 0xe1: /* loope */
        return !count_is_zero && (flags & FLAG_ZF) != 0;
    case 0xe2: /* loop */
        return !count_is_zero;
    case 0xe3: /* jecxz */
        return count_is_zero;
    default:
        return condition_holds(flags, decoded.opcode & 15);
    }
}

static uint64_t operand_address(const struct x86_cpu *cpu, uint64_t address,
                                const struct x86_decoded *decoded)
{
    const uint64_t *general = cpu->regs->general;
    uint64_t offset = (uint64_t)(int64_t)decoded->displacement;
    if (decoded->base != X86_NO_REGISTER) {
        offset += decoded->base == X86_NEXT_IP ? address + decoded->size : general[decoded->base];
    }
    if (decoded->index != X86_NO_REGISTER) {
        offset += general[decoded->index] * decoded->scale;
    }
    return x86_linear(cpu, decoded->segment, offset & x86_size_mask(decoded->address_size));
}

static void maintain(struct engine *engine, uint64_t address)
{
    struct x86_cpu *cpu = x86_of(engine);
    struct x86_decoded decoded;
    struct mapping mapping;
    x86_decode_at(cpu, address, &decoded);
    if (decoded.opcode != (MAP_0F | 0xae)) {
        timing_empty_caches(&engine->timing, TIMING_ALL_CACHES);
    } else if (decoded.in_memory && decoded.address_size != 2 &&
               x86_translate(cpu, operand_address(cpu, address, &decoded), ACCESS_READ, AS_OBSERVER,
                             &mapping)) {
        timing_drop_line(&engine->timing, TIMING_ALL_CACHES, (uint32_t)mapping.physical);
    }
}

static bool call_overwrites(struct engine *engine, const struct block *block)
{
    struct x86_cpu *cpu = x86_of(engine);
    uint64_t top = x86_stack_pointer(cpu);
    return top > block->pc && top - x86_code_size(cpu) < block->pc + block->size;
}

static bool is_trap(struct engine *engine)
{
    return engine->exception == VECTOR_DB;
}

/* One 64-bit engine serves 32-bit guests too, and lets them enter long mode. */
const struct isa x86_isa = {
    .arch = UC_ARCH_X86,
    .mode = UC_MODE_64,
    .halt_byte = 0xf4,
    .enter = enter,
    .leave = leave,
    .pc = pc,
    .stack_pointer = stack_pointer,
    .level = level,
    .translate = translate,
    .decode = decode,
    .classify = x86_classify,
    .prepare = prepare,
    .iterations = iterations,
    .repeat = x86_repeat,
    .branch_was_taken = branch_was_taken,
    .maintain = maintain,
    .call_overwrites = call_overwrites,
    .is_trap = is_trap,
    .after_rewind = x86_mend_flags,
};
