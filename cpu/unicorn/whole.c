#include "cpu/unicorn/whole.h"

#include "cpu/timing/predictor.h"
#include "cpu/unicorn/follow.h"
#include "cpu/unicorn/passage.h"

static void settle(struct engine *engine)
{
    engine->running = &engine->no_block;
    passages_settle(&engine->core.passages, &engine->tank, &engine->meter);
}

/* Tells the follower, if there is one, that `block` has run. `ahead` has been burnt since. */
static inline void tell_run(struct engine *engine, const struct block *block, uint64_t next_pc,
                            const struct fuel *ahead)
{
    const struct passages *passages = &engine->core.passages;
    if (block->passage.stretch != NULL &&
        passages_run(passages, &block->passage, next_pc == block->fallthrough)) {
        passages_transfer(passages, &block->passage, &engine->tank, fuel_instructions(ahead),
                          next_pc, engine->isa->stack_pointer(engine));
    }
}

static void complete_running_block(struct engine *engine, uint64_t next_pc)
{
    const struct block *block = engine->running;
    if (block->count != 0) {
        engine->tank.untaken_branches += next_pc == block->fallthrough;
        engine->core.last_pc = block->pc + block->instructions[block->count - 1].offset;
        if (engine->witness.active) {
            witness_retire(engine, next_pc);
        }
        tell_run(engine, block, next_pc, &engine->no_block.cost);
    }
    settle(engine);
}

/* Gives back the cost of the instruction at `pc` and those after it. */
static void cut_running_block(struct engine *engine, uint64_t pc)
{
    struct block *block = engine->running;
    if (block->count != 0) {
        /* A task switch can fault after it has changed the PC. It ends its block. */
        const struct instruction *instruction = block_instruction_at(block, pc);
        uint32_t index =
            instruction != NULL ? (uint32_t)(instruction - block->instructions) : block->count - 1;
        struct fuel unused = block_cost_from(block, index);
        fuel_refund(&engine->tank, &unused);
        engine->block = block;
        engine->instruction = &block->instructions[index];
        timing_abandon(&engine->timing);
        witness_cut_short(engine);
        if (engine_is_followed(engine)) {
            passage_cut(engine, block, index);
        }
        if (engine->isa->after_cut != NULL) {
            engine->isa->after_cut(engine);
            engine->tank.untaken_branches += engine->delayed.is_pending; /* not yet, at least */
        }
    }
    settle(engine);
}

static void choose_last_instruction(struct engine *engine, struct block *block)
{
    engine->block = block;
    engine->instruction = &block->instructions[block->count - 1];
}

__attribute__((noinline)) static void out_of_fuel(struct engine *engine, struct block *block)
{
    bool has_run = engine->running != &engine->no_block;
    if (block->is_restart) {
        engine_after_rewind(engine, false);
        cut_running_block(engine, block->pc);
    } else {
        complete_running_block(engine, block->pc);
    }
    if (engine_is_needed(engine) || (has_run && probes_stop_at(&engine->core.probes, block->pc))) {
        engine_stop(engine, STOP_PAUSED);
        return;
    }
    if (!block->must_step && block->lacks_hooks) {
        engine->rehooking = block;
        engine_stop(engine, STOP_SWITCH);
        return;
    }
    if (!block->must_step && (block->instructions->traits & TRAIT_HOST)) {
        choose_last_instruction(engine, block);
        engine_stop(engine, STOP_HOST);
        return;
    }
    if (!block->must_step) {
        fuel_fill(&engine->tank, &engine->meter, block->level, !engine->pause_on_mask_change);
        if (fuel_burn(&engine->tank, &block->cost)) {
            engine->running = block;
            return;
        }
    }
    engine->step_next = true;
    engine_stop(engine, STOP_SWITCH);
}

static inline bool burn(struct engine *engine, struct block *block, uint64_t address)
{
    if (!fuel_burn(&engine->tank, &block->cost)) {
        out_of_fuel(engine, block);
        return false;
    }
    engine->tank.untaken_branches += address == engine->running->fallthrough;
    engine->running = block;
    return true;
}

void whole_on_block(uc_engine *uc, uint64_t address, uint32_t size, void *data)
{
    (void)uc;
    (void)size;
    struct block *block = data;
    burn(block->engine, block, address);
}

__attribute__((noinline)) static void tell_any_run(struct engine *engine,
                                                   const struct block *before)
{
    tell_run(engine, before, engine->running->pc, &engine->running->cost);
}

/* Its own path, a plain run on the same chain of calls, needs no call and saves no register. */
static inline void enter(struct engine *engine, struct block *block, uint64_t address)
{
    const struct block *before = engine->running;
    struct pmusim_stretch *stretch = before->passage.stretch;
    if (!burn(engine, block, address) || stretch == NULL) {
        return;
    }
    if (before->passage.flow != PMUSIM_FLOW_NONE ||
        stretch->path != engine->core.passages.follower->path) {
        tell_any_run(engine, before);
        return;
    }
    stretch->runs++;
    stretch->untaken += address == before->fallthrough;
}

void whole_on_told_block(uc_engine *uc, uint64_t address, uint32_t size, void *data)
{
    (void)uc;
    (void)size;
    struct block *block = data;
    enter(block->engine, block, address);
}

/* The running block's instruction at `engine->instruction` is complete, and is no branch. */
static inline void model_instruction(struct engine *engine, uint64_t next_pc)
{
    follow_accesses(engine);
    if (engine->witness.active) {
        witness_retire(engine, next_pc);
    }
    timing_commit(&engine->timing, &engine->meter, engine->block->level);
}

static inline void follow_running_block(struct engine *engine, uint64_t next_pc,
                                        const struct block *next)
{
    const struct block *block = engine->running;
    bool is_modelled = engine->timing.state->models_memory && block != &engine->no_block;
    if (block->branch != NULL) {
        if (is_modelled) {
            follow_accesses(engine);
        }
        follow_branch(engine, block, block->branch_kind, block->branch_pc,
                      branch_span(block->branch), next_pc != block->fallthrough, next_pc, next);
    } else if (is_modelled) {
        model_instruction(engine, next_pc);
    }
}

__attribute__((noinline)) static void follow_and_enter(struct engine *engine, struct block *block)
{
    if (!block->is_restart && !engine->only_predicts) {
        follow_running_block(engine, block->pc, block);
    }
    if (engine->meter.spent) {
        complete_running_block(engine, block->pc);
        engine_stop(engine, STOP_PAUSED);
        return;
    }
    enter(engine, block, block->pc);
}

__attribute__((noinline)) static void count_mistake(struct engine *engine, struct block *block)
{
    const struct block *before = engine->running;
    predictor_count_mistake(&engine->timing, &engine->meter, before->level, before->branch_kind,
                            block->pc != before->fallthrough);
    follow_and_enter(engine, block);
}

__attribute__((noinline)) static void predict_and_enter(struct engine *engine, struct block *block)
{
    const struct block *before = engine->running;
    if (before->branch_kind != BRANCH_UNPREDICTED &&
        predictor_is_wrong(&engine->timing, before->branch_kind, before->branch_pc,
                           before->pc + before->size, block->pc != before->fallthrough,
                           block->pc)) {
        count_mistake(engine, block);
    } else {
        enter(engine, block, block->pc);
    }
}

/* Its own path is the commonest: a conditional branch that the predictor knows, and gets right. */
void whole_on_followed_block(uc_engine *uc, uint64_t address, uint32_t size, void *data)
{
    (void)uc;
    (void)size;
    struct block *block = data;
    struct engine *engine = block->engine;
    const struct block *before = engine->running;
    bool taken = address != before->fallthrough;
    if (engine->follows_nothing) {
        enter(engine, block, address);
        return;
    }
    if (!engine->only_predicts || block->is_restart) {
        follow_and_enter(engine, block);
    } else if (before->prediction == NULL ||
               !predictor_holds(before->prediction, before->branch_pc)) {
        predict_and_enter(engine, block);
    } else if (predictor_train(before->prediction, engine->timing.config.predictor.history_bits,
                               taken) != taken) {
        count_mistake(engine, block);
    } else {
        enter(engine, block, address);
    }
}

void whole_on_instruction(uc_engine *uc, uint64_t address, uint32_t size, void *data)
{
    (void)uc;
    (void)size;
    struct block *block = data;
    witness_advance(block->engine, block, address);
}

__attribute__((noinline)) static void model_and_advance(struct block *block, uint64_t address)
{
    struct engine *engine = block->engine;
    if (address == block->pc) {
        engine->block = block;
        engine->instruction = block->instructions;
    } else {
        model_instruction(engine, address);
        if (engine->meter.spent) {
            engine->core.last_pc = engine_instruction_pc(engine);
            cut_running_block(engine, address);
            engine_stop_at_instruction(engine, STOP_PAUSED);
            return;
        }
        engine->instruction++;
    }
    engine->has_fetched = false;
    if (engine->witness.active) {
        witness_advance(engine, block, address);
    }
}

void whole_on_modelled_instruction(uc_engine *uc, uint64_t address, uint32_t size, void *data)
{
    (void)uc;
    (void)size;
    struct block *block = data;
    struct engine *engine = block->engine;
    if (address != block->pc && (engine->instruction->traits & TRAIT_FETCHED) &&
        engine->timing.queue_length == 0 && !engine->witness.active) {
        engine->instruction++; /* the one before has met nothing that the model needs to see */
    } else {
        model_and_advance(block, address);
    }
}

/* Burns what the block's cost leaves out, or else has the instruction stepped. */
static void pay_if_predicated(struct engine *engine, const struct block *block, uint64_t address)
{
    const struct instruction *instruction = block_instruction_at(block, address);
    if (!(instruction->traits & TRAIT_PREDICATED) ||
        !engine->isa->condition_holds(engine, instruction)) {
        return;
    }
    struct fuel cost = block_predicated_cost(instruction);
    if (!fuel_burn(&engine->tank, &cost)) {
        cut_running_block(engine, address);
        engine->step_next = true;
        engine_stop_at_instruction(engine, STOP_SWITCH);
        return;
    }
    if (engine_is_followed(engine)) {
        passage_extra(engine, block, instruction, 1);
    }
    if (instruction == block->branch) {
        /* It is taken even if it goes to the next instruction. */
        engine->taken_block = *block;
        engine->taken_block.fallthrough = NO_FALLTHROUGH;
        engine->running = &engine->taken_block;
    }
}

/* Does and burns the iterations of the block's last instruction. Any that are left are stepped. */
static void repeat_in_bulk(struct engine *engine, const struct block *block, uint64_t address)
{
    const struct instruction *instruction = &block->instructions[block->count - 1];
    uint64_t loads = fuel_lane(&engine->tank.left, FUEL_LOADS);
    uint64_t stores = fuel_lane(&engine->tank.left, FUEL_STORES);
    bool is_done = false;
    uint64_t done =
        engine->isa->repeat(engine, instruction, loads < stores ? loads : stores, &is_done);
    struct fuel cost = {{0, 0}};
    fuel_add(&cost, FUEL_LOADS, done * instruction->loads);
    fuel_add(&cost, FUEL_STORES, done * instruction->stores);
    fuel_burn(&engine->tank, &cost);
    if (engine_is_followed(engine)) {
        passage_extra(engine, block, instruction, (int64_t)done);
    }
    if (!is_done) {
        cut_running_block(engine, address);
        engine->step_next = true;
        engine_stop_at_instruction(engine, STOP_SWITCH);
    }
}

void whole_on_chosen_instruction(uc_engine *uc, uint64_t address, uint32_t size, void *data)
{
    (void)uc;
    (void)size;
    struct block *block = data;
    const struct instruction *last = &block->instructions[block->count - 1];
    if (address == block->pc + last->offset && (last->traits & TRAIT_HOST)) {
        block->engine->core.last_pc = block->pc + last[-1].offset;
        tell_run(block->engine, block, address, &block->engine->no_block.cost);
        settle(block->engine);
        choose_last_instruction(block->engine, block);
        engine_stop_at_instruction(block->engine, STOP_HOST);
    } else if (address == block->pc + last->offset && (last->traits & TRAIT_BULK)) {
        repeat_in_bulk(block->engine, block, address);
    } else if (block->engine->isa->condition_holds != NULL) {
        pay_if_predicated(block->engine, block, address);
    }
}

void whole_finish(struct engine *engine, bool completed)
{
    if (engine->running == &engine->no_block) {
        return;
    }
    uint64_t pc = engine->isa->pc(engine);
    if (completed) {
        follow_running_block(engine, pc, NULL);
        complete_running_block(engine, pc);
        return;
    }
    /* An instruction that faults has met its condition. */
    const struct instruction *instruction = block_instruction_at(engine->running, pc);
    if (instruction != NULL && (instruction->traits & TRAIT_PREDICATED)) {
        struct fuel cost = block_predicated_cost(instruction);
        fuel_refund(&engine->tank, &cost);
        if (engine_is_followed(engine)) {
            passage_extra(engine, engine->running, instruction, -1);
        }
    }
    cut_running_block(engine, pc);
}
