#include "cpu/unicorn/step.h"

#include "cpu/unicorn/follow.h"
#include "cpu/unicorn/passage.h"

#include <inttypes.h>

enum { ENDLESS_ITERATIONS = 1 << 24 };

bool engine_should_break_off(const struct engine *engine, uint64_t iterations)
{
    return iterations > ENDLESS_ITERATIONS && atomic_load(engine->wiring.stop_requested);
}

void engine_count_iterations(struct engine *engine, uint64_t iterations)
{
    const struct instruction *instruction = engine->instruction;
    if (instruction->loads != 0) {
        meter_add(&engine->meter, engine->block->level, PMUSIM_EVENT_BIT(PMUSIM_LOADS),
                  instruction->loads * iterations);
    }
    if (instruction->stores != 0) {
        meter_add(&engine->meter, engine->block->level, PMUSIM_EVENT_BIT(PMUSIM_STORES),
                  instruction->stores * iterations);
    }
}

static bool was_taken(struct engine *engine, uint64_t pc, uint64_t next_pc)
{
    const struct instruction *branch = engine->instruction;
    if (branch->traits & (TRAIT_PREDICATED | TRAIT_DELAYED)) {
        return !engine->is_skipped;
    }
    if (branch->traits & TRAIT_AMBIGUOUS) {
        return engine->isa->branch_was_taken(engine, pc);
    }
    return (branch->traits & TRAIT_CONDITIONAL) == 0 || next_pc != pc + branch->size;
}

static void model_maintenance(struct engine *engine, uint64_t pc)
{
    if (engine->instruction->traits & TRAIT_REMAPS) {
        timing_empty_tlbs(&engine->timing);
    }
    if (engine->instruction->traits & TRAIT_MAINTAINS) {
        engine->isa->maintain(engine, pc);
    }
}

static void end_iteration(struct engine *engine)
{
    witness_end_iteration(&engine->witness);
    if (engine->timing.state->models_memory) {
        follow_accesses(engine);
    }
}

void engine_retire(struct engine *engine, uint64_t next_pc)
{
    const struct instruction *instruction = engine->instruction;
    uint64_t pc = engine_instruction_pc(engine);
    pmusim_event_set events =
        instruction->events & (engine->is_skipped ? EVENTS_WHEN_SKIPPED : UINT64_MAX);
    bool is_branch = (events & PMUSIM_EVENT_BIT(PMUSIM_BRANCHES)) != 0;
    struct delayed_branch branch = {.pc = pc, .kind = instruction->branch_kind};
    uint32_t span = branch_span(instruction);
    if (!engine->delayed.is_pending) {
        branch.is_taken = is_branch && was_taken(engine, pc, next_pc);
    } else if (is_branch) { /* the rest is for its delay slot to do */
        is_branch = false;
    } else {
        branch = engine->delayed;
        engine->delayed.is_pending = false;
        is_branch = true;
        span *= 2;
        next_pc = branch.is_taken ? branch.target : next_pc;
    }
    engine->took_branch = branch.is_taken;
    events |= (pmusim_event_set)engine->took_branch << PMUSIM_TAKEN_BRANCHES;
    uint64_t uncounted = (instruction->traits & TRAIT_REPEATS) == 0 && !engine->is_skipped;
    engine->is_skipped = false;
    meter_retire(&engine->meter, engine->block->level, events, instruction->loads * uncounted,
                 instruction->stores * uncounted);
    engine->core.last_pc = pc;
    engine->last_stepped = instruction;
    engine->in_flight = false;
    engine->core.known.epoch += (instruction->traits & TRAIT_REMAPS) != 0;
    if (engine->timing.state->models_memory) {
        follow_accesses(engine);
        model_maintenance(engine, pc);
    }
    if (is_branch && engine->follows_branches) {
        follow_branch(engine, engine->block, branch.kind, branch.pc, span, branch.is_taken, next_pc,
                      NULL);
    } else {
        if (engine->witness.active) {
            witness_retire(engine, next_pc);
        }
        timing_commit(&engine->timing, &engine->meter, engine->block->level);
    }
    if (engine_is_followed(engine)) {
        passage_step(engine, &branch, span, next_pc);
    }
}

void engine_cut_short(struct engine *engine)
{
    engine->in_flight = false;
    timing_abandon(&engine->timing);
    witness_cut_short(engine);
    timing_commit(&engine->timing, &engine->meter, engine->block->level);
    if (engine_is_followed(engine)) {
        passages_tell_gain(&engine->core.passages, engine_instruction_pc(engine),
                           engine->block->level);
    }
}

static void count_native_iterations(struct engine *engine)
{
    if (engine->instruction->traits & TRAIT_REPEATS) {
        engine_count_iterations(engine, engine->isa->iterations(engine));
    }
}

/* The step engine leaves every iteration to Unicorn, and so checks this. */
static void repeat_in_bulk(struct engine *engine)
{
    if ((engine->instruction->traits & TRAIT_BULK) && engine->access_hook == 0 &&
        !engine->wiring.step_engine) {
        engine->reentries +=
            engine->isa->repeat(engine, engine->instruction, ENDLESS_ITERATIONS, &(bool){false});
    }
}

/* Unicorn gave up a store into the running block, and is trying it again by itself. */
static void restart(struct engine *engine)
{
    engine_after_rewind(engine, false);
    /* If the store was unaligned, Unicorn now skips memory hooks until it is started again. */
    engine->restarted = true;
}

/* The hook has come again at the instruction in flight. Says whether that is the same execution
 * of it, rather than a branch to itself. */
static bool continues(struct engine *engine, const struct block *block)
{
    const struct instruction *instruction = engine->instruction;
    if (instruction->traits & TRAIT_REPEATS) {
        if (block != engine->repeating_in && engine->isa->iterations(engine) == engine->reentries) {
            restart(engine);
        } else {
            engine->reentries++;
            end_iteration(engine);
            repeat_in_bulk(engine);
        }
        engine->repeating_in = block;
        if (engine_should_break_off(engine, engine->reentries)) {
            engine_stop(engine, STOP_PAUSED);
        }
        return true;
    }
    bool is_call = (instruction->events & PMUSIM_EVENT_BIT(PMUSIM_CALLS)) != 0;
    if (instruction->stores == 0 ||
        (is_call && !engine->isa->call_overwrites(engine, engine->block))) {
        return false;
    }
    if (engine->block->is_guarded) {
        memory_restore_lead_in(engine);
    }
    restart(engine);
    return true;
}

/* Retires the instruction in flight, and says whether to stop before the one at `address`. */
static enum engine_stop complete(struct engine *engine, const struct block *block, uint64_t address)
{
    bool changed_mask = (engine->instruction->traits & TRAIT_MASKING) != 0;
    count_native_iterations(engine);
    engine_retire(engine, address);
    if (engine->meter.spent || engine->pause_after_one || engine->restarted ||
        (changed_mask && engine->pause_on_mask_change) ||
        probes_stop_at(&engine->core.probes, address)) {
        return STOP_PAUSED;
    }
    if (engine->step_lease != 0) {
        engine->step_lease--;
    }
    if (address != block->pc) {
        return STOP_NONE;
    }
    if (engine_is_needed(engine)) {
        return STOP_PAUSED;
    }
    bool try_whole = engine->step_lease == 0 && !block->must_step && !engine_must_step(engine);
    return try_whole ? STOP_SWITCH : STOP_NONE;
}

static void begin(struct engine *engine, struct block *block, uint64_t address)
{
    const struct instruction *instruction =
        address == block->pc ? block->instructions : engine->instruction + 1;
    if (instruction == block->instructions + block->count ||
        block->pc + instruction->offset != address) {
        pmusim_fail(&engine->core.crash,
                    "pmusim and Unicorn decode the code before 0x%" PRIx64 " differently", address);
        engine_stop_at_instruction(engine, STOP_BROKEN);
        return;
    }
    engine->block = block;
    engine->instruction = instruction;
    engine->restarted = false;
    engine->has_fetched = false;
    if (engine->witness.active) {
        witness_advance(engine, block, address);
    }
    if ((instruction->traits & TRAIT_HOST) ||
        ((instruction->traits & TRAIT_PREDICATED) &&
         !engine->isa->condition_holds(engine, instruction))) {
        engine_stop_at_instruction(engine, STOP_HOST);
        return;
    }
    if (instruction->traits & TRAIT_PREPARE) {
        engine->reentries = 0;
        engine->repeating_in = block;
        if (!engine->isa->prepare(engine, instruction)) {
            engine_cut_short(engine);
            engine->step_next = true;
            engine_stop(engine, STOP_SWITCH);
            return;
        }
        repeat_in_bulk(engine);
    }
    if (block->is_guarded && instruction->stores != 0) {
        memory_save_lead_in(engine, block);
    }
    engine->in_flight = true;
}

void step_on_instruction(uc_engine *uc, uint64_t address, uint32_t size, void *data)
{
    (void)uc;
    (void)size;
    struct block *block = data;
    struct engine *engine = block->engine;
    if (engine->in_flight) {
        if (address == engine_instruction_pc(engine) && continues(engine, block)) {
            return;
        }
        enum engine_stop stop = complete(engine, block, address);
        if (stop != STOP_NONE) {
            engine_stop_at_instruction(engine, stop);
            return;
        }
    }
    begin(engine, block, address);
}

void step_finish(struct engine *engine, bool completed)
{
    if (!engine->in_flight) {
        return;
    }
    count_native_iterations(engine);
    uint64_t pc = engine->isa->pc(engine);
    bool will_repeat =
        (engine->instruction->traits & TRAIT_REPEATS) != 0 && pc == engine_instruction_pc(engine);
    if (completed && !will_repeat) {
        engine_retire(engine, pc);
        return;
    }
    if (completed) {
        end_iteration(engine);
    }
    engine_cut_short(engine);
}
