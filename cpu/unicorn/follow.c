#include "cpu/unicorn/follow.h"

#include "cpu/unicorn/follower.h"
#include "cpu/unicorn/models.h"

void follow_accesses(struct engine *engine)
{
    if (!engine->has_fetched) {
        engine->has_fetched = true;
        models_fetch(engine, engine->block, 0, engine->instruction->size);
    }
    timing_apply_queue(&engine->timing);
}

bool follow_prediction(struct engine *engine, const struct delayed_branch *branch, uint32_t span,
                       uint64_t next_pc)
{
    return engine->timing.state->predicts &&
           timing_branch(&engine->timing, branch->kind, branch->pc, branch->pc + span,
                         branch->is_taken, next_pc);
}

void follow_report(struct engine *engine, const struct pmusim_branch *branch)
{
    const struct pmusim_bus *bus = engine->wiring.bus;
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
        following_transfer(following, &block->followed, &engine->block_budget, 0, next_pc,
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
