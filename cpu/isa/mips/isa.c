/* MIPS's answers to the Unicorn engine.
 *
 * Unicorn cannot be stopped or started in a delay slot. So it runs a branch only as the end of a
 * whole block. Everywhere else the core executes the branch, and Unicorn takes the slot for an
 * ordinary instruction. */
#include "cpu/isa/mips/cpu.h"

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
    if (address % MIPS_INSTRUCTION_BYTES != 0) {
        cpu->fault = (struct mips_fault){.code = EXCEPTION_ADDRESS_LOAD, .address = address};
        return false;
    }
    /* What stands if the address translates, and is not RAM. */
    cpu->fault = (struct mips_fault){.code = EXCEPTION_BUS_FETCH};
    bool is_whole = risc_fetch(&cpu->risc, address, word, sizeof *word) == sizeof *word;
    *word = cpu->risc.swaps_data ? __builtin_bswap32(*word) : *word;
    return is_whole;
}

/* What is available ends with a page, so it shows whether the PC is aligned. */
static bool decode(struct engine *engine, const uint8_t *bytes, size_t available,
                   const struct instruction *previous, struct instruction *instruction)
{
    (void)previous;
    uint32_t word = 0;
    if (available % sizeof word != 0) {
        return false;
    }
    memcpy(&word, bytes, sizeof word);
    *instruction = mips_decode(mips_of(engine)->risc.swaps_data ? __builtin_bswap32(word) : word);
    return true;
}

static struct delayed_branch resolve_at(struct mips_cpu *cpu, uint32_t address)
{
    uint32_t word = 0;
    mips_fetch(cpu, address, &word);
    return mips_resolve_branch(cpu, address, word);
}

static bool is_skipped(struct engine *engine, uint64_t address,
                       const struct classification *classification)
{
    return classification->condition != 0 &&
           !resolve_at(mips_of(engine), (uint32_t)address).is_taken;
}

static void resolve_delayed(struct engine *engine, uint64_t address)
{
    struct mips_cpu *cpu = mips_of(engine);
    struct mips_fault fault = cpu->fault;
    engine->delayed = resolve_at(cpu, (uint32_t)address);
    cpu->fault = fault;
}

/* The operations of `cache` that take lines away. */
enum { INDEX_INVALIDATE = 0, INDEX_STORE_TAG = 2, HIT_INVALIDATE = 4, HIT_WRITE_BACK_INVALIDATE };

static void maintain(struct engine *engine, uint64_t address)
{
    static const uint32_t caches[] = {TIMING_INSTRUCTION_CACHE, TIMING_DATA_CACHE, 0,
                                      TIMING_SECOND_LEVEL};
    struct mips_cpu *cpu = mips_of(engine);
    struct place place;
    uint32_t word = 0;
    mips_fetch(cpu, (uint32_t)address, &word);
    bool is_synci = field_opcode(word) == OPCODE_REGIMM;
    uint32_t cache = caches[is_synci ? 0 : bits(word, 17, 16)];
    uint32_t operation = is_synci ? HIT_INVALIDATE : bits(word, 20, 18);
    if (operation == INDEX_INVALIDATE || operation == INDEX_STORE_TAG) {
        timing_empty_caches(&engine->timing, cache); /* as the loop over all indexes will */
    } else if ((operation == HIT_INVALIDATE ||
                (operation == HIT_WRITE_BACK_INVALIDATE && cache != TIMING_INSTRUCTION_CACHE)) &&
               risc_translate(&cpu->risc, mips_operand_address(cpu, word), ACCESS_READ, &place)) {
        timing_drop_line(&engine->timing, cache, place.physical);
    }
}

const struct isa mips_isa = {
    .pc = pc,
    .stack_pointer = stack_pointer,
    .level = level,
    .address_space = mips_address_space,
    .walk = mips_walk,
    .decode = decode,
    .classify = mips_classify,
    .is_skipped = is_skipped,
    .resolve_delayed = resolve_delayed,
    .maintain = maintain,
};
