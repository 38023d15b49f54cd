#include "cpu/unicorn/setup.h"

#include "cpu/unicorn/access.h"
#include "cpu/unicorn/follow.h"
#include "cpu/unicorn/models.h"
#include "cpu/unicorn/translate.h"

static bool translate(struct core *core, uint64_t address, uint64_t *physical)
{
    struct place place = {0};
    bool is_mapped =
        access_translate((struct engine *)core, address, ACCESS_READ, AS_OBSERVER, &place);
    *physical = place.physical;
    return is_mapped;
}

bool engine_open(struct engine *engine, const struct target_ops *target, int32_t model,
                 const struct core_wiring *wiring, struct pmusim_error *error)
{
    const struct target_client client = {
        .context = engine,
        .load = access_load_slowly,
        .store = access_store_slowly,
        .unwind = access_unwind,
        .follower_for = follow_function_for,
        .model = models_run,
        .follow_condition = follow_condition,
        .frontend = engine->isa->frontend,
        .timing = &engine->timing,
        .following = &engine->core.following,
        .trace = &engine->core.known.trace,
        .observer = &engine->reporter.observer,
    };
    engine->wiring = *wiring;
    engine->core.translate = translate;
    engine->core.cpu = wiring->cpu;
    engine->counting.totals = &engine->core.totals;
    engine->core.known.epoch = 1;
    engine->reporter =
        (struct reporter){.engine = engine, .isa = engine->isa, .timing = &engine->timing};
    struct engine *first = wiring->first != NULL ? (struct engine *)wiring->first : engine;
    engine->cache = &first->own_cache;
    engine->target = target->open(model, &client, first->target);
    if (engine->target == NULL ||
        !timing_open(&engine->timing, wiring->timing, wiring->detailed_timing) ||
        (engine == first && !code_cache_open(engine->cache, engine->target)) ||
        !memory_open(&engine->memory, &first->memory, &wiring->bus->ram, engine->cache,
                     engine->target->state, &engine->core.known)) {
        return pmusim_fail(error, "out of memory");
    }
    if (engine != first) {
        timing_join(&engine->timing, &first->timing);
    }
    models_allow_mistakes(engine);
    engine->core.state_size = engine->state_size + sizeof engine->delayed +
                              engine->target->registers_size + engine->timing.state_size;
    return true;
}

void engine_close(struct engine *engine)
{
    memory_close(&engine->memory);
    code_cache_close(&engine->own_cache);
    timing_close(&engine->timing);
    if (engine->target != NULL) {
        engine->target->ops->close(engine->target);
    }
}

void engine_set_budget(struct engine *engine, const struct pmusim_budget *budget,
                       pmusim_event_set cycle_events)
{
    const struct timing_state *models = engine->timing.state;
    const struct reporter *reporter = &engine->reporter;
    bool is_watching = engine->core.probes.set.watchpoint_count != 0;
    if (engine_has_peers(engine)) {
        engine->target->ops->take_turn(engine->target);
    }
    engine_update_origin(engine);
    counting_start(&engine->counting, budget, cycle_events);
    timing_want(&engine->timing, budget->wanted,
                engine->core.following.events | engine->core.kept_events);
    pmusim_event_set stepped = engine->counting.budget.wanted & PMUSIM_ON_DEMAND_EVENTS;
    pmusim_attributes attributes = engine->counting.wanted_attributes;
    bool is_in_vain = engine_has_stepped_in_vain(engine);
    if ((stepped & ~engine->stepped_events) != 0 ||
        (attributes & ~engine->stepped_attributes) != 0 || is_in_vain) {
        engine->stepped_events = is_in_vain ? stepped : stepped | engine->stepped_events;
        engine->stepped_attributes =
            is_in_vain ? attributes : attributes | engine->stepped_attributes;
        engine->needless_steps = 0;
        translate_flush(engine);
    }
    engine->mode = (uint8_t)((models->predicts ? MODE_PREDICTS : 0) |
                             (budget->reports_branches ? MODE_REPORTS_BRANCHES : 0) |
                             (models->models_memory ? MODE_MODELS_MEMORY : 0) |
                             (engine_is_followed(engine) ? MODE_FOLLOWED : 0) |
                             (reporter->active ? MODE_OBSERVED : 0));
    engine->sees_accesses = reporter->active || models->models_memory || is_watching;
    engine->steps_all =
        engine->wiring.step_engine || engine->timing.detailed || budget->steps_by_branches ||
        is_watching || following_need_steps(&engine->core.following) ||
        (reporter->active && (reporter->observer->sequence == NULL || models->models_memory));
}

void engine_rejoin(struct engine *engine)
{
    const struct delayed_branch *delayed = &engine->delayed;
    reporter_rejoin(&engine->reporter, delayed->is_pending, delayed->pc, delayed->is_taken);
}

void engine_observe(struct core *core, const struct pmusim_observer *observer)
{
    struct engine *engine = (struct engine *)core;
    engine->reporter.observer = observer;
    engine->reporter.active = observer->instruction != NULL;
    translate_flush(engine);
    engine_rejoin(engine);
}

uint64_t engine_pc(struct core *core)
{
    struct engine *engine = (struct engine *)core;
    return engine->isa->pc(engine);
}

void engine_save(struct core *core, void *state)
{
    const struct engine *engine = (struct engine *)core;
    uint8_t *next = mempcpy(state, engine->state, engine->state_size);
    next = mempcpy(next, &engine->delayed, sizeof engine->delayed);
    next = mempcpy(next, engine->target->registers, engine->target->registers_size);
    timing_save(&engine->timing, next);
}

static const uint8_t *take(const uint8_t *next, void *part, size_t size)
{
    memcpy(part, next, size);
    return next + size;
}

void engine_restore(struct core *core, const void *state)
{
    struct engine *engine = (struct engine *)core;
    const uint8_t *next = take(state, engine->state, engine->state_size);
    next = take(next, &engine->delayed, sizeof engine->delayed);
    next = take(next, engine->target->registers, engine->target->registers_size);
    timing_restore(&engine->timing, next);
    engine->has_crashed = false;
    translate_flush(engine);
    engine_rejoin(engine);
}
