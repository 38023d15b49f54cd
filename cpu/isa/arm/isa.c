/* ARM's answers to the Unicorn engine. */
#include "cpu/isa/arm/cpu.h"

static uint64_t pc(struct engine *engine)
{
    return arm_of(engine)->general[ARM_PC];
}

static uint64_t stack_pointer(struct engine *engine)
{
    return arm_of(engine)->general[ARM_SP];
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
    if (!cpu->flags->thumb) {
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

static uint64_t address_space(struct engine *engine)
{
    const uint32_t *cp15 = arm_of(engine)->state.cp15;
    return (uint64_t)cp15[CP15_DACR] << 32 | cp15[CP15_TTBR0];
}

/* An instruction in an IT block has all of the state as its `condition`. */
static struct instruction decode_thumb(uint32_t encoding, uint32_t if_then)
{
    struct instruction instruction = arm_decode(thumb_equivalent(encoding), if_then != 0);
    instruction.size = encoding > UINT16_MAX ? 4 : 2;
    if (instruction.size == 2 && thumb_is_if_then(encoding)) {
        instruction.traits |= if_then != 0 ? TRAIT_HOST : 0;
        instruction.operation = if_then != 0 ? ARM_UNDEFINED : ARM_IF_THEN;
    }
    if (if_then != 0) {
        instruction.condition = (uint8_t)if_then;
        /* Unicorn tests no condition for the first. The second leaves the state for its target. */
        bool is_odd = if_then >> 4 >= CONDITION_ALWAYS ||
                      (instruction_is_branch(&instruction) && advance_if_then(if_then) != 0);
        instruction.traits |= is_odd ? TRAIT_STEPPED : 0;
    }
    return instruction;
}

static bool decode(struct engine *engine, const uint8_t *bytes, size_t available,
                   const struct instruction *previous, struct instruction *instruction)
{
    const struct arm_flags *flags = arm_of(engine)->flags;
    uint16_t halves[2] = {0, 0};
    memcpy(halves, bytes, available < sizeof halves ? available : sizeof halves);
    if (!flags->thumb) {
        *instruction = arm_decode((uint32_t)halves[1] << 16 | halves[0], false);
    } else {
        *instruction = decode_thumb(
            thumb_is_wide(halves[0]) ? (uint32_t)halves[0] << 16 | halves[1] : halves[0],
            previous == NULL                     ? flags->if_then
            : previous->operation == ARM_IF_THEN ? bytes[-2]
                                                 : advance_if_then(previous->condition));
    }
    return instruction->size <= available;
}

static bool holds(const struct arm_cpu *cpu, uint32_t own_condition)
{
    return arm_condition_holds(cpu,
                               cpu->flags->if_then != 0 ? cpu->flags->if_then >> 4 : own_condition);
}

static bool condition_holds(struct engine *engine, const struct instruction *instruction)
{
    return holds(arm_of(engine), instruction->condition >> 4);
}

static bool is_skipped(struct engine *engine, uint64_t address,
                       const struct classification *classification)
{
    (void)address;
    return !holds(arm_of(engine), classification->condition);
}

const struct isa arm_isa = {
    .pc = pc,
    .stack_pointer = stack_pointer,
    .level = level,
    .address_space = address_space,
    .walk = arm_walk,
    .decode = decode,
    .classify = arm_classify,
    .condition_holds = condition_holds,
    .is_skipped = is_skipped,
    .maintain = arm_maintain,
};
