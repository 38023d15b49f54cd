#include "cpu/unicorn/retire.h"

#include "cpu/unicorn/follow.h"
#include "cpu/unicorn/follower.h"

void engine_count_iterations(struct engine *engine, uint64_t iterations)
{
    const struct instruction *instruction = engine->instruction;
    engine->iterated |=
        access_events(instruction->loads * iterations, instruction->stores * iterations);
    if (instruction->loads != 0) {
        counting_add(&engine->counting, engine->block->key.level, PMUSIM_EVENT_BIT(PMUSIM_LOADS),
                     instruction->loads * iterations);
    }
    if (instruction->stores != 0) {
        counting_add(&engine->counting, engine->block->key.level, PMUSIM_EVENT_BIT(PMUSIM_STORES),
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

/* A spinning CPU waits inside its hint, so the wait counts as cycles but costs the host nothing. */
static void yield(struct engine *engine)
{
    const struct pmusim_bus *bus = engine->wiring.bus;
    uint64_t wanted = bus->yield(bus->context);
    uint64_t spare = counting_spare_cycles(&engine->counting, engine->block->key.level);
    uint64_t stall = wanted < spare ? wanted : spare;
    engine->timing.penalty = stall > engine->timing.penalty ? stall : engine->timing.penalty;
    engine->counting.spent = true;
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
        engine->target->ops->set_pc(engine->target, next_pc);
    }
    engine->took_branch = branch.is_taken;
    events |= (pmusim_event_set)engine->took_branch << PMUSIM_TAKEN_BRANCHES;
    uint64_t uncounted = (instruction->traits & TRAIT_REPEATS) == 0 && !engine->is_skipped;
    engine->is_skipped = false;
    counting_retire(&engine->counting, engine->block->key.level, events | engine->iterated,
                    instruction->attributes, instruction->loads * uncounted,
                    instruction->stores * uncounted);
    engine->core.last_pc = pc;
    if ((instruction->traits & TRAIT_STEPPED) && engine->isa->end_step != NULL) {
        engine->isa->end_step(engine, true);
    }
    if (engine->timing.state->models_memory) {
        follow_accesses(engine);
        model_maintenance(engine, pc);
    }
    bool mispredicted = is_branch && follow_prediction(engine, &branch, span, next_pc);
    if ((instruction->traits & TRAIT_YIELDS) &&
        (engine_has_peers(engine) ||
         (engine->isa->yields_alone != NULL && engine->isa->yields_alone(engine)))) {
        yield(engine);
    }
    engine->core.details.next_pc = next_pc;
    engine->core.details.events = events | (pmusim_event_set)mispredicted << PMUSIM_MISPREDICTS;
    engine->core.details.attributes = instruction->attributes;
    reporter_retire(&engine->reporter, next_pc);
    engine_update_origin(engine);
    timing_commit(&engine->timing, &engine->counting, engine->block->key.level);
    if (engine->counting.budget.reports_branches && branch.is_taken && is_branch) {
        follow_report(engine, &(struct pmusim_branch){
                                  .from = branch.pc,
                                  .to = next_pc,
                                  .from_level = engine->block->key.level,
                                  .to_level = engine->isa->level(engine),
                                  .mispredicted = mispredicted,
                                  .kind = follow_kind(branch.kind, next_pc == branch.pc + span),
                              });
    }
    if (engine_is_followed(engine)) {
        follower_step(engine, &branch, span, next_pc);
    }
}

/* Counts what an instruction that does not retire has done, and `events` with it. */
static void leave_unfinished(struct engine *engine, pmusim_event_set events)
{
    reporter_cut_short(&engine->reporter, events);
    if (events != 0) {
        counting_add(&engine->counting, engine->block->key.level, events, 1);
    }
    timing_commit(&engine->timing, &engine->counting, engine->block->key.level);
    if (engine_is_followed(engine)) {
        following_tell_gain(&engine->core.following, engine_instruction_pc(engine),
                            engine->block->key.level);
    }
}

void engine_cut_short(struct engine *engine)
{
    timing_abandon(&engine->timing);
    leave_unfinished(engine, 0);
}

/* The iterations' events go with the last of the cycles that they have taken, if any. */
void engine_break_off(struct engine *engine, uint64_t left)
{
    pmusim_event_set events = 0;
    engine->core.last_pc = engine_instruction_pc(engine);
    engine->isa->end_step(engine, false);
    if (left % ITERATIONS_BETWEEN_PAUSES == 0) {
        engine->timing.penalty += PAUSE_CYCLES;
        events = PMUSIM_EVENT_BIT(PMUSIM_REP_PAUSES);
    }
    if (engine->timing.penalty != 0) {
        engine->timing.penalty--;
        events |= engine->counting.cycle_events;
    }
    leave_unfinished(engine, events);
}

void engine_count_trap(struct engine *engine, struct pmusim_trap *trap)
{
    bool asynchronous = trap->kind == PMUSIM_TRAP_INTERRUPT;
    uint64_t pc = trap->kind == PMUSIM_TRAP_CALL ? engine->core.last_pc : trap->pc;
    engine->core.details = (struct pmusim_details){.pc = pc};
    engine->reporter.is_in_slot = false;
    trap->events |= engine->counting.cycle_events |
                    PMUSIM_EVENT_BIT(asynchronous ? PMUSIM_INTERRUPTS : PMUSIM_EXCEPTIONS);
    counting_trap(&engine->counting, trap);
    if (engine_is_followed(engine)) {
        following_tell_gain(&engine->core.following, pc, trap->level);
    }
    engine_report_trap(engine, trap);
}

void engine_report_trap(struct engine *engine, const struct pmusim_trap *trap)
{
    const struct pmusim_observer *observer = engine->reporter.observer;
    if (observer != NULL && observer->trap != NULL) {
        observer->trap(observer->context, trap);
    }
}
