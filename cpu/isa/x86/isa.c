/* x86's answers to the Unicorn engine. */
#include "cpu/isa/x86/cpu.h"

#include "cpu/isa/x86/vector/vector.h"
#include <string.h>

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

static bool is_near_branch(const struct x86_decoded *decoded)
{
    uint32_t opcode = decoded->opcode;
    return opcode / 16 == 0x7 || opcode / 16 == 0x18 || (opcode & ~3U) == 0xe0 ||
           (opcode | 1) == 0xc3 || (opcode | 1) == 0xe9 || opcode == 0xeb ||
           (opcode == 0xff && (decoded->group == 2 || decoded->group == 4));
}

bool x86_decode_for(const struct x86_cpu *cpu, const uint8_t *bytes, size_t available,
                    struct x86_decoded *decoded)
{
    enum { SIZE_PREFIX = 0x66, EMPTY_REX = 0x40 };
    uint8_t code_size = x86_code_size(cpu);
    available = available < X86_MAX_INSTRUCTION_BYTES ? available : X86_MAX_INSTRUCTION_BYTES;
    bool is_whole = x86_decode(bytes, available, code_size, decoded);
    if (!decoded->has_size_prefix || code_size != 8 || cpu->chip->is_amd ||
        !is_near_branch(decoded)) {
        return is_whole;
    }
    /* Intel's chips ignore that prefix. It may come several times. */
    uint8_t copy[X86_MAX_INSTRUCTION_BYTES];
    memcpy(copy, bytes, available);
    while (decoded->has_size_prefix) {
        *(uint8_t *)memchr(copy, SIZE_PREFIX, available) = EMPTY_REX;
        is_whole = x86_decode(copy, available, code_size, decoded);
    }
    return is_whole;
}

/* Each maker leaves the other's fast system calls out of some modes. */
static bool is_missing_call(const struct x86_cpu *cpu, uint32_t opcode)
{
    return cpu->chip->is_amd ? (opcode | 1) == (MAP_0F | 0x35) && (cpu->regs->mode & MODE_LONG) != 0
                             : (opcode | 2) == (MAP_0F | 0x07) && x86_code_size(cpu) != 8;
}

static bool decode(struct engine *engine, const uint8_t *bytes, size_t available,
                   const struct instruction *previous, struct instruction *instruction)
{
    (void)previous;
    const struct x86_cpu *cpu = x86_of(engine);
    uint8_t code_size = x86_code_size(cpu);
    struct x86_decoded decoded;
    if (!x86_decode_for(cpu, bytes, available, &decoded)) {
        return false;
    }
    *instruction = x86_summarize(cpu->chip, &decoded, code_size == 8);
    if (is_missing_call(cpu, decoded.opcode)) {
        instruction->operation = OPERATION_UNDEFINED;
        instruction->traits |= TRAIT_HOST;
    }
    if (decoded.address_size != code_size || code_size == 2) {
        instruction->traits &= ~(uint32_t)TRAIT_BULK;
    }
    if (x86_needs_checks(cpu, &decoded, (instruction->loads | instruction->stores) != 0)) {
        instruction->traits = (instruction->traits & ~(uint32_t)TRAIT_BULK) | TRAIT_CHECKED;
    }
    /* In both cases Unicorn leaves after the instruction, and does not say which way it has gone.
     */
    if ((cpu->regs->flags & FLAG_TF) ||
        ((cpu->regs->mode & MODE_SHADOW) &&
         (instruction_is_branch(instruction) || (instruction->traits & TRAIT_REPEATS)))) {
        instruction->traits = (instruction->traits & ~(uint32_t)TRAIT_BULK) | TRAIT_STEPPED;
    }
    return true;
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
    uint64_t flags = cpu->regs->flags;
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

uint64_t x86_operand_address(const struct x86_cpu *cpu, uint64_t pc,
                             const struct x86_decoded *decoded)
{
    const uint64_t *general = cpu->regs->general;
    uint64_t offset = (uint64_t)(int64_t)decoded->displacement;
    if (decoded->base != X86_NO_REGISTER) {
        offset += decoded->base == X86_NEXT_IP ? pc + decoded->size : general[decoded->base];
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
    struct place place;
    x86_decode_at(cpu, address, &decoded);
    if (decoded.opcode != (MAP_0F | 0xae)) {
        timing_empty_caches(&engine->timing, TIMING_ALL_CACHES);
    } else if (decoded.in_memory &&
               access_translate(&cpu->engine, x86_operand_address(cpu, address, &decoded),
                                ACCESS_READ, AS_OBSERVER, &place)) {
        timing_drop_line(&engine->timing, TIMING_ALL_CACHES, place.physical);
    }
}

static bool is_trap(uint32_t exception)
{
    return exception == VECTOR_DB;
}

/* Takes over what Unicorn has left in the registers and the core keeps in its own way. */
static void end_step(struct engine *engine, bool has_retired)
{
    struct x86_cpu *cpu = x86_of(engine);
    struct x86_registers *regs = cpu->regs;
    x86_set_resume_flag(cpu, !has_retired || (regs->flags & FLAG_RF) != 0);
    regs->flags &= ~FLAG_RF;
    regs->cr[0] &= CR0_DEFINED;
    regs->cr[3] &= ~CR3_NO_FLUSH;
    if (engine->instruction->events & PMUSIM_EVENT_BIT(PMUSIM_SEGMENT_LOADS)) {
        cpu->state.stack_loaded_at = x86_retired(cpu);
    }
    if (regs->task.selector != cpu->state.task_selector &&
        instruction_is_branch(engine->instruction)) {
        x86_end_task_switch(cpu);
    }
    cpu->state.task_selector = regs->task.selector;
    x86_review_segments(cpu);
}

const struct isa x86_isa = {
    .pc = pc,
    .stack_pointer = stack_pointer,
    .level = level,
    .address_space = x86_address_space,
    .walk = x86_walk,
    .decode = decode,
    .classify = x86_classify,
    .iterations_left = x86_iterations_left,
    .repeat = x86_repeat,
    .branch_was_taken = branch_was_taken,
    .maintain = maintain,
    .is_trap = is_trap,
    .check_instruction = x86_check_instruction,
    .check_access = x86_check_access,
    .refuses_target = x86_refuses_target,
    .end_step = end_step,
    .frontend = &x86_vector_unit,
};
