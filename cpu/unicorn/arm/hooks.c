/* ARM's answers to the Unicorn engine.
 *
 * In an IT block Unicorn calls no hook for an instruction whose condition fails. So it runs an IT
 * block only as part of a whole block. Everywhere else the core keeps the IT state, skips the
 * instructions that fail, and gives Unicorn the others one by one, as the last of an IT block whose
 * condition is "always". */
#include "cpu/unicorn/arm/cpu.h"

enum { LAST_AND_ALWAYS = 0xe8 };

static uint64_t enter(struct engine *engine, bool stepping)
{
    const struct arm_cpu *cpu = arm_of(engine);
    struct arm_context *unicorn = cpu->unicorn;
    unicorn->translation_key &= ~(uint32_t)KEY_STEPPING;
    unicorn->translation_key |= stepping ? KEY_STEPPING : 0;
    unicorn->if_then = cpu->state.if_then != 0 ? LAST_AND_ALWAYS : 0;
    return unicorn->general[ARM_PC] | unicorn->thumb;
}

static void leave_if_then(struct engine *engine)
{
    arm_of(engine)->unicorn->if_then = 0;
}

static uint64_t pc(struct engine *engine)
{
    return arm_of(engine)->unicorn->general[ARM_PC];
}

static uint64_t stack_pointer(struct engine *engine)
{
    return arm_of(engine)->unicorn->general[ARM_SP];
}

static enum pmusim_level level(struct engine *engine)
{
    return arm_is_privileged(arm_of(engine)) ? PMUSIM_KERNEL : PMUSIM_USER;
}

static bool fetch_part(struct arm_cpu *cpu, uint32_t address, void *bytes, size_t size)
{
    /* What stands if the address translates, and is not RAM. */
    cpu->fault = (struct arm_fault){EXCEPTION_PREFETCH_ABORT, FAULT_EXTERNAL, address};
    return risc_fetch(&cpu->risc, address, bytes, size) == size;
}

uint32_t arm_fetch(struct arm_cpu *cpu, uint32_t address, uint32_t *encoding)
{
    uint16_t halves[2] = {0, 0};
    if (!cpu->unicorn->thumb) {
        return fetch_part(cpu, address, encoding, 4) ? 4 : 0;
    }
    if (!fetch_part(cpu, address, &halves[0], 2)) {
        return 0;
    }
    *encoding = halves[0];
    if (!thumb_is_wide(halves[0])) {
        return 2;
    }
    bool is_whole = fetch_part(cpu, address + 2, &halves[1], 2);
    *encoding = *encoding << 16 | halves[1];
    return is_whole ? 4 : 0;
}

/* `if_then` is the state before it, and becomes the one after it. */
static struct instruction decode_one(struct arm_cpu *cpu, uint32_t address, uint32_t *if_then)
{
    uint32_t encoding = 0;
    uint32_t size = arm_fetch(cpu, address, &encoding);
    if (size == 0) {
        return (struct instruction){.traits = TRAIT_HOST, .operation = ARM_UNFETCHABLE};
    }
    if (!cpu->unicorn->thumb) {
        return arm_decode(encoding, false);
    }
    struct instruction instruction = arm_decode(thumb_equivalent(encoding), *if_then != 0);
    instruction.size = (uint8_t)size;
    bool is_if_then = size == 2 && thumb_is_if_then(encoding);
    if (*if_then != 0) {
        instruction.condition = (uint8_t)*if_then;
        *if_then = advance_if_then(*if_then);
        instruction.traits |= is_if_then ? TRAIT_HOST : 0;
        instruction.operation = is_if_then ? ARM_UNDEFINED : instruction.operation;
    } else if (is_if_then) {
        instruction.operation = ARM_IF_THEN;
        *if_then = encoding & 0xff;
    }
    return instruction;
}

static void decode(struct engine *engine, struct block *block)
{
    struct arm_cpu *cpu = arm_of(engine);
    uint32_t if_then = cpu->unicorn->if_then;
    bool is_given_one = if_then != 0;
    struct instruction *opening = NULL; /* the last IT instruction */
    uint32_t offset = 0;
    for (uint32_t i = 0; i < block->count; i++) {
        struct instruction *instruction = &block->instructions[i];
        bool is_inside = if_then != 0;
        *instruction = decode_one(cpu, (uint32_t)block->pc + offset, &if_then);
        instruction->offset = (uint16_t)offset;
        offset += instruction->size;
        instruction->traits |= is_given_one && i == 0 ? TRAIT_PREDICATED : 0;
        block->is_fragile |= instruction->operation == ARM_UNPRIVILEGED;

        opening = instruction->operation == ARM_IF_THEN ? instruction : opening;
        bool is_awkward = is_inside && (instruction->traits & (TRAIT_HOST | TRAIT_PREPARE));
        bool is_cut_off =
            if_then != 0 && (i + 1 == block->count || engine->stepping || engine_hooks_all(engine));
        if (opening != NULL && (is_awkward || is_cut_off)) {
            opening->traits |= TRAIT_HOST;
            block->count = (uint32_t)(opening - block->instructions) + 1;
        } else if (instruction->traits & TRAIT_HOST) {
            block->count = i + 1;
        }
    }
}

/* Unicorn does not tell the TLB fill hook that an access is unprivileged. */
static bool prepare(struct engine *engine, const struct instruction *instruction)
{
    (void)instruction;
    arm_of(engine)->accesses_as_user = true;
    engine->pause_after_one = true;
    return true;
}

static bool holds(const struct arm_cpu *cpu, uint32_t own_condition)
{
    return arm_condition_holds(cpu,
                               cpu->state.if_then != 0 ? cpu->state.if_then >> 4 : own_condition);
}

static bool condition_holds(struct engine *engine, const struct instruction *instruction)
{
    return holds(arm_of(engine), instruction->condition >> 4);
}

static bool is_skipped(struct engine *engine, uint64_t address, const struct sighting *sighting)
{
    (void)address;
    return !holds(arm_of(engine), sighting->condition);
}

static void after_cut(struct engine *engine)
{
    uint32_t condition = engine->instruction->condition;
    arm_of(engine)->state.if_then = condition % 16 != 0 ? condition : 0;
}

static bool is_unsettled(struct engine *engine)
{
    return arm_of(engine)->state.if_then != 0;
}

static bool is_trap(struct engine *engine)
{
    (void)engine;
    return false;
}

const struct isa arm_isa = {
    .arch = UC_ARCH_ARM,
    .mode = UC_MODE_ARM,
    .halt_byte = 0xff,
    .is_narrow = true,
    .enter = enter,
    .leave = leave_if_then,
    .pc = pc,
    .stack_pointer = stack_pointer,
    .level = level,
    .translate = arm_translate,
    .decode = decode,
    .classify = arm_classify,
    .prepare = prepare,
    .condition_holds = condition_holds,
    .is_skipped = is_skipped,
    .after_cut = after_cut,
    .is_unsettled = is_unsettled,
    .after_access = leave_if_then,
    .maintain = arm_maintain,
    .is_trap = is_trap,
};
