#include "cpu/unicorn/follow.h"

#include "cpu/unicorn/follower.h"
#include "cpu/unicorn/host_float.h"
#include "cpu/unicorn/models.h"

/* Keeps what the models have just met, if it was slower than what `kept` has. */
static void describe(struct timing *timing, struct pmusim_reference *kept, uint64_t address,
                     uint64_t physical, uint32_t size)
{
    const struct pmusim_reference *met = &timing->met;
    if (kept->size == 0 ||
        met->cache_stall + met->tlb_stall > kept->cache_stall + kept->tlb_stall) {
        *kept = *met;
        kept->address = address;
        kept->physical = physical;
        kept->size = size;
    }
    timing->met = (struct pmusim_reference){0};
}

void follow_accesses(struct engine *engine)
{
    struct timing *timing = &engine->timing;
    struct pmusim_details *details = &engine->core.details;
    bool describes = engine->counting.budget.describes_last;
    timing->met = (struct pmusim_reference){0};
    timing->awaits_load_miss = engine->instruction->loads != 0;
    if (!engine->has_fetched) {
        const struct block *block = engine->block;
        engine->has_fetched = true;
        models_fetch(engine, block, 0, engine->instruction->size);
        if (describes) {
            describe(timing, &details->fetch, block->key.pc, block->physical,
                     engine->instruction->size);
        }
    }
    for (uint32_t i = 0; i < timing->queue_length; i++) {
        const struct queued_access *access = &timing->queue[i];
        timing_access(timing, access->address, access->size, access->attributes);
        if (describes) {
            describe(timing, (access->attributes & TIMING_STORE) ? &details->store : &details->load,
                     engine->queued_addresses[i], access->address, access->size);
        }
    }
    timing->queue_length = 0;
}

enum pmusim_branch_kind follow_kind(uint32_t kind, bool goes_to_next)
{
    bool is_indirect = (kind & BRANCH_INDIRECT) != 0;
    if (kind & BRANCH_CALL) {
        return is_indirect    ? PMUSIM_BRANCH_INDIRECT_CALL
               : goes_to_next ? PMUSIM_BRANCH_CALL_OF_NEXT
                              : PMUSIM_BRANCH_DIRECT_CALL;
    }
    return (kind & BRANCH_UNPREDICTED)   ? PMUSIM_BRANCH_FAR
           : (kind & BRANCH_RETURN)      ? PMUSIM_BRANCH_RETURN
           : (kind & BRANCH_CONDITIONAL) ? PMUSIM_BRANCH_CONDITIONAL
           : is_indirect                 ? PMUSIM_BRANCH_INDIRECT_JUMP
                                         : PMUSIM_BRANCH_DIRECT_JUMP;
}

bool follow_prediction(struct engine *engine, const struct delayed_branch *branch, uint32_t span,
                       uint64_t next_pc)
{
    return engine->timing.state->predicts &&
           timing_branch(&engine->timing, branch->kind, branch->pc, branch->pc + span,
                         branch->is_taken, next_pc);
}

void follow_report(struct engine *engine, struct pmusim_branch *branch)
{
    const struct pmusim_bus *bus = engine->wiring.bus;
    for (uint32_t level = 0; level < PMUSIM_LEVEL_COUNT; level++) {
        branch->cycles += engine->core.totals.count[PMUSIM_CYCLES][level];
    }
    if (bus->branch(bus->context, branch)) {
        engine->counting.spent = true;
    }
}

void follow_trap(struct engine *engine, const struct pmusim_trap *trap)
{
    if (engine->counting.budget.reports_branches) {
        follow_report(engine, &(struct pmusim_branch){
                                  .from = trap->pc,
                                  .to = trap->handler_pc,
                                  .from_level = trap->level,
                                  .to_level = engine->isa->level(engine),
                                  .is_trap = true,
                                  .kind = PMUSIM_BRANCH_FAR,
                              });
    }
}

/* Takes the rest of the block budget away, so that the next block returns to the engine. */
static void empty_budget(struct engine *engine)
{
    struct lanes *left = &engine->target->state->budget;
    enum lane lane = instruction_lane(engine->level);
    uint64_t instructions = lanes_get(left, lane);
    lanes_add(left, lane, -instructions);
    lanes_add(&engine->block_budget.filled, lane, -instructions);
}

static inline void tell_follower(struct engine *engine, const struct block *block, uint64_t next_pc,
                                 bool is_untaken)
{
    const struct following *following = &engine->core.following;
    if (following_run(following, &block->followed, is_untaken)) {
        engine->block_budget.left = engine->target->state->budget;
        following_leave(following, &block->followed, &engine->block_budget, is_untaken, next_pc,
                        engine->isa->stack_pointer(engine));
    }
}

/* This is inlined with a constant `mode` for each common mode, which removes the tests of it. */
__attribute__((always_inline)) static inline void
follow_block(const struct block *block, uint64_t next_pc, uint64_t is_untaken, uint32_t mode)
{
    struct engine *engine = block->engine;
    const struct instruction *branch = block->branch;
    uint64_t epoch = engine->core.known.epoch;
    struct pmusim_branch report = {
        .to = next_pc, .from_level = block->key.level, .to_level = block->key.level};
    bool has_mistakes =
        (mode & MODE_PREDICTS) && engine->target->tables->mistakes >= MISTAKES_USED_UP;
    if (mode & (MODE_REPORTS_BRANCHES | MODE_FOLLOWED | MODE_OBSERVED)) {
        host_float_return(engine->target);
    }
    if (branch != NULL && (mode & (MODE_PREDICTS | MODE_REPORTS_BRANCHES))) {
        report.from = block_pc_of(block, branch);
        report.mispredicted =
            (mode & MODE_PREDICTS) &&
            timing_branch(&engine->timing, branch->branch_kind, report.from,
                          report.from + branch_span(branch), !is_untaken, next_pc);
    }
    if (mode & MODE_OBSERVED) {
        reporter_block(&engine->reporter, block, next_pc, is_untaken, (mode & MODE_PREDICTS) != 0);
    }
    if ((mode & MODE_PREDICTS) && (engine->timing.found != 0 || has_mistakes)) {
        models_settle(engine);
        models_allow_mistakes(engine);
    }
    if ((mode & MODE_REPORTS_BRANCHES) && branch != NULL && !is_untaken) {
        report.kind =
            follow_kind(branch->branch_kind, next_pc == report.from + branch_span(branch));
        report.cycles = lanes_instructions(&engine->block_budget.filled) -
                        lanes_instructions(&engine->target->state->budget);
        follow_report(engine, &report);
    }
    if (mode & MODE_FOLLOWED) {
        tell_follower(engine, block, next_pc, is_untaken);
    }
    /* A record that the PMU has written may have changed a mapping. */
    if ((mode & (MODE_PREDICTS | MODE_REPORTS_BRANCHES)) &&
        (engine->counting.spent || engine->core.known.epoch != epoch)) {
        empty_budget(engine);
        models_forget(engine);
    }
}

static void follow_followed(const struct block *block, uint64_t next_pc, uint64_t is_untaken)
{
    follow_block(block, next_pc, is_untaken, MODE_FOLLOWED);
}

static void follow_observed(const struct block *block, uint64_t next_pc, uint64_t is_untaken)
{
    follow_block(block, next_pc, is_untaken, MODE_OBSERVED);
}

static void follow_any(const struct block *block, uint64_t next_pc, uint64_t is_untaken)
{
    follow_block(block, next_pc, is_untaken, block->key.mode);
}

follow_function *follow_function_for(uint32_t mode)
{
    return mode == MODE_FOLLOWED   ? follow_followed
           : mode == MODE_OBSERVED ? follow_observed
                                   : follow_any;
}

void follow_condition(const struct block *block, const struct instruction *instruction)
{
    follower_extra(block->engine, block, instruction, 1);
}
