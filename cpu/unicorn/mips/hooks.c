/* MIPS's answers to the Unicorn engine.
 *
 * Unicorn cannot be stopped or started in a delay slot. So it runs a branch only as the end of a
 * whole block. Everywhere else the core executes the branch, and Unicorn takes the slot for an
 * ordinary instruction. */
#include "cpu/unicorn/mips/cpu.h"

static uint64_t enter(struct engine *engine, bool stepping)
{
    const struct mips_context *unicorn = &mips_of(engine)->unicorn;
    *unicorn->mode &= ~(uint32_t)(MODE_STEPPING | MODE_IN_SLOT);
    *unicorn->mode |= stepping ? MODE_STEPPING : 0;
    return unicorn->thread->pc;
}

static void leave_slot(struct engine *engine)
{
    *mips_of(engine)->unicorn.mode &= ~(uint32_t)MODE_IN_SLOT;
}

static uint64_t pc(struct engine *engine)
{
    return mips_of(engine)->unicorn.thread->pc;
}

static uint64_t stack_pointer(struct engine *engine)
{
    return mips_of(engine)->unicorn.thread->general[REGISTER_SP];
}

static enum pmusim_level level(struct engine *engine)
{
    return mips_level(mips_of(engine));
}

bool mips_fetch(struct mips_cpu *cpu, uint32_t address, uint32_t *word)
{
    /* What stands if the address translates, and is not RAM. */
    cpu->fault = (struct mips_fault){.code = EXCEPTION_BUS_FETCH};
    bool is_whole = risc_fetch(&cpu->risc, address, word, sizeof *word) == sizeof *word;
    *word = cpu->risc.swaps_data ? __builtin_bswap32(*word) : *word;
    return is_whole;
}

static struct instruction decode_at(struct mips_cpu *cpu, const struct block *block, uint32_t index)
{
    uint32_t offset = index * MIPS_INSTRUCTION_BYTES;
    uint32_t word = 0;
    struct instruction instruction =
        mips_fetch(cpu, (uint32_t)block->pc + offset, &word)
            ? mips_decode(word)
            : (struct instruction){.traits = TRAIT_HOST, .operation = MIPS_UNFETCHABLE};
    instruction.offset = (uint16_t)offset;
    return instruction;
}

static void decode(struct engine *engine, struct block *block)
{
    struct mips_cpu *cpu = mips_of(engine);
    for (uint32_t i = 0; i < block->count; i++) {
        struct instruction *instruction = &block->instructions[i];
        *instruction = decode_at(cpu, block, i);
        if ((instruction->traits & TRAIT_DELAYED) &&
            (engine->stepping || i + 2 != block->count ||
             (decode_at(cpu, block, i + 1).traits & (TRAIT_HOST | TRAIT_DELAYED)))) {
            instruction->traits |= TRAIT_HOST;
        }
        if (instruction->traits & TRAIT_HOST) {
            block->count = i + 1;
        }
    }
}

static struct delayed_branch resolve_at(struct mips_cpu *cpu, uint32_t address)
{
    uint32_t word = 0;
    mips_fetch(cpu, address, &word);
    return mips_resolve_branch(cpu, address, word);
}

static bool is_skipped(struct engine *engine, uint64_t address, const struct sighting *sighting)
{
    return sighting->condition != 0 && !resolve_at(mips_of(engine), (uint32_t)address).is_taken;
}

static void after_cut(struct engine *engine)
{
    const struct instruction *slot = engine->instruction;
    if (slot != engine->block->instructions && (slot[-1].traits & TRAIT_DELAYED)) {
        struct mips_cpu *cpu = mips_of(engine);
        struct mips_fault fault = cpu->fault;
        engine->delayed = resolve_at(cpu, (uint32_t)(engine->block->pc + slot[-1].offset));
        cpu->fault = fault;
    }
}

static bool is_unsettled(struct engine *engine)
{
    return engine->delayed.is_pending;
}

/* The operations of `cache` that take lines away. */
enum { INDEX_INVALIDATE = 0, INDEX_STORE_TAG = 2, HIT_INVALIDATE = 4, HIT_WRITE_BACK_INVALIDATE };

static void maintain(struct engine *engine, uint64_t address)
{
    static const uint32_t caches[] = {TIMING_INSTRUCTION_CACHE, TIMING_DATA_CACHE, 0,
                                      TIMING_SECOND_LEVEL};
    struct mips_cpu *cpu = mips_of(engine);
    struct mapping mapping;
    uint32_t word = 0;
    mips_fetch(cpu, (uint32_t)address, &word);
    bool is_synci = field_opcode(word) == OPCODE_REGIMM;
    uint32_t cache = caches[is_synci ? 0 : bits(word, 17, 16)];
    uint32_t operation = is_synci ? HIT_INVALIDATE : bits(word, 20, 18);
    if (operation == INDEX_INVALIDATE || operation == INDEX_STORE_TAG) {
        timing_empty_caches(&engine->timing, cache); /* as the loop over all indexes will */
    } else if ((operation == HIT_INVALIDATE ||
                (operation == HIT_WRITE_BACK_INVALIDATE && cache != TIMING_INSTRUCTION_CACHE)) &&
               mips_translate(engine, mips_operand_address(cpu, word), ACCESS_READ, &mapping)) {
        timing_drop_line(&engine->timing, cache, (uint32_t)mapping.physical);
    }
}

/* A jump to a misaligned address completes, and Unicorn objects as it translates there. */
static bool is_trap(struct engine *engine)
{
    return pc(engine) % MIPS_INSTRUCTION_BYTES != 0;
}

const struct isa mips_isa = {
    .arch = UC_ARCH_MIPS,
    .mode = UC_MODE_MIPS32,
    .halt_byte = 0xff,
    .is_narrow = true,
    .enter = enter,
    .leave = leave_slot,
    .pc = pc,
    .stack_pointer = stack_pointer,
    .level = level,
    .translate = mips_translate,
    .decode = decode,
    .classify = mips_classify,
    .is_skipped = is_skipped,
    .after_cut = after_cut,
    .is_unsettled = is_unsettled,
    .after_access = leave_slot,
    .maintain = maintain,
    .is_trap = is_trap,
};
