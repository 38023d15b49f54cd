#include "cpu/unicorn/follow.h"

#include "cpu/unicorn/log.h"
#include "cpu/unicorn/passage.h"

void follow_accesses(struct engine *engine)
{
    if (!engine->has_fetched) {
        engine->has_fetched = true;
        log_model_fetch(engine, engine->block, engine->instruction);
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
        engine->meter.spent = true;
    }
}

void follow_trap(struct engine *engine, const struct pmusim_trap *trap)
{
    if (engine->meter.budget.reports_branches) {
        follow_report(engine, &(struct pmusim_branch){
                                  .from = trap->pc,
                                  .to = trap->handler_pc,
                                  .from_level = trap->level,
                                  .to_level = engine->isa->level(engine),
                                  .is_trap = true,
                              });
    }
}

/* Has the next block find that it does not fit. */
static void empty_budget(struct engine *engine)
{
    struct fuel *left = &engine->target->state->budget;
    enum fuel_lane lane = fuel_instruction_lane(engine->level);
    uint64_t instructions = fuel_lane(left, lane);
    fuel_add(left, lane, -instructions);
    fuel_add(&engine->tank.filled, lane, -instructions);
}

static void tell_follower(struct engine *engine, const struct block *block, uint64_t next_pc,
                          bool is_untaken)
{
    const struct passages *passages = &engine->core.passages;
    if (passages_run(passages, &block->passage, is_untaken)) {
        engine->tank.left = engine->target->state->budget;
        passages_transfer(passages, &block->passage, &engine->tank, 0, next_pc,
                          engine->isa->stack_pointer(engine));
    }
}

void follow_block(const struct block *block, uint64_t next_pc, uint64_t is_untaken)
{
    struct engine *engine = block->engine;
    const struct instruction *branch = block->branch;
    uint32_t mode = block->key.mode;
    uint64_t epoch = engine->core.known.epoch;
    struct pmusim_branch report = {
        .to = next_pc, .from_level = block->key.level, .to_level = block->key.level};
    if (branch != NULL) {
        report.from = block_pc_of(block, branch);
        report.mispredicted =
            (mode & MODE_PREDICTS) &&
            timing_branch(&engine->timing, branch->branch_kind, report.from,
                          report.from + branch_span(branch), !is_untaken, next_pc);
    }
    if (mode & MODE_WITNESSED) {
        witness_block(&engine->witness, block, next_pc, is_untaken);
    }
    timing_commit(&engine->timing, &engine->meter, block->key.level);
    if ((mode & MODE_REPORTS_BRANCHES) && branch != NULL && !is_untaken) {
        follow_report(engine, &report);
    }
    if (mode & MODE_FOLLOWED) {
        tell_follower(engine, block, next_pc, is_untaken);
    }
    /* A record that the PMU has written may have changed a mapping. */
    if (engine->meter.spent || engine->core.known.epoch != epoch) {
        empty_budget(engine);
    }
}

void follow_condition(const struct block *block, const struct instruction *instruction)
{
    passage_extra(block->engine, block, instruction, 1);
}
