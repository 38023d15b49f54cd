/* AArch64's answers to the Unicorn engine. */
#include "cpu/isa/aarch64/cpu.h"

static uint64_t pc(struct engine *engine)
{
    return aarch64_of(engine)->general->pc;
}

static uint64_t stack_pointer(struct engine *engine)
{
    return aarch64_of(engine)->general->x[AARCH64_SP];
}

static enum pmusim_level level(struct engine *engine)
{
    static const enum pmusim_level levels[] = {PMUSIM_USER, PMUSIM_KERNEL, PMUSIM_SUPERVISOR};
    return levels[aarch64_level(aarch64_of(engine))];
}

static bool decode(struct engine *engine, const uint8_t *bytes, size_t available,
                   const struct instruction *previous, struct instruction *instruction)
{
    (void)previous;
    const struct aarch64_cpu *cpu = aarch64_of(engine);
    uint32_t word = 0;
    if (available % sizeof word != 0) { /* up to the end of the page */
        *instruction =
            (struct instruction){.traits = TRAIT_HOST, .size = 1, .operation = A64_MISALIGNED_PC};
        return true;
    }
    memcpy(&word, bytes, sizeof word);
    *instruction = aarch64_decode(word, *cpu->view->mode, (cpu->chip->isar0 >> 20 & 0xf) != 0);
    return true;
}

/* No conditional branch changes what it tests. */
static bool branch_was_taken(struct engine *engine, uint64_t address)
{
    const struct aarch64_cpu *cpu = aarch64_of(engine);
    uint32_t word = 0;
    risc_read_virtual(&engine->core, address, &word, sizeof word);
    if (bit(word, 30)) {
        return aarch64_condition_holds(cpu, bits(word, 3, 0));
    }
    uint64_t mask = bit(word, 25)   ? UINT64_C(1) << (bits(word, 31, 31) << 5 | bits(word, 23, 19))
                    : bit(word, 31) ? UINT64_MAX
                                    : UINT32_MAX;
    return ((aarch64_operand(cpu, word) & mask) != 0) == bit(word, 24);
}

/* A loop that waits for the system counter would otherwise take the host minutes for each second.
 */
static bool yields_alone(struct engine *engine)
{
    struct aarch64_state *state = &aarch64_of(engine)->state;
    bool polls_time = state->has_read_time;
    state->has_read_time = false;
    return polls_time;
}

/* Only its accesses are checked. */
static bool check_instruction(struct engine *engine)
{
    (void)engine;
    return true;
}

const struct isa aarch64_isa = {
    .pc = pc,
    .stack_pointer = stack_pointer,
    .level = level,
    .address_space = aarch64_address_space,
    .walk = aarch64_walk,
    .decode = decode,
    .classify = aarch64_classify,
    .branch_was_taken = branch_was_taken,
    .maintain = aarch64_maintain,
    .yields_alone = yields_alone,
    .check_instruction = check_instruction,
    .check_access = aarch64_check_access,
};
