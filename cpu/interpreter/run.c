/* The run loop: whole blocks for as long as there is fuel, and steps in between. */
#include "cpu/interpreter/follower.h"
#include "cpu/interpreter/step.h"

static void follow_block(struct native *native, const struct native_block *block, bool taken,
                         uint32_t next_pc)
{
    const struct native_instruction *branch = &block->instructions[block->count - 1];
    enum pmusim_level level = native->state.level;
    if (branch->flow == PMUSIM_FLOW_NONE) {
        return;
    }
    bool mispredicted = step_predict(native, branch, block->last_pc, taken, next_pc);
    timing_commit(&native->timing, &native->meter, level);
    if (taken) {
        step_report_branch(native, &(struct pmusim_branch){.from = block->last_pc,
                                                           .to = next_pc,
                                                           .from_level = level,
                                                           .to_level = level,
                                                           .mispredicted = mispredicted});
    }
}

/* Runs a block for an observer, a predictor or a follower of branches. */
static uint64_t run_watched(struct native *native, const struct native_block *block)
{
    if (native->observer != NULL && native->observer->instruction != NULL) {
        return step_through(native, block);
    }
    uint64_t untaken = native_untaken_mark(native);
    uint64_t next = block->ops->run(native, block->ops);
    if (!(next & OP_ABANDONED)) {
        follow_block(native, block, native_untaken_mark(native) == untaken, (uint32_t)next);
    }
    return next;
}

/* Runs from `block`, whose cost has been burnt, until the next one is not at hand or does not fit.
 * Returns true if an instruction was given up, and is now at the PC. */
__attribute__((always_inline)) static inline bool
run_whole(struct native *native, const struct native_block *block, bool watched, bool told)
{
    const uint64_t context = native->blocks.context;
    uint64_t next = 0;
    for (;;) {
        uint64_t untaken = told ? native_untaken_mark(native) : 0;
        next = watched ? run_watched(native, block) : block->ops->run(native, block->ops);
        if (told && !(next & OP_ABANDONED) &&
            passages_run(&native->core.passages, &block->passage,
                         native_untaken_mark(native) != untaken)) {
            passages_transfer(&native->core.passages, &block->passage, &native->tank, 0, next,
                              native->isa->stack_pointer(native));
        }
        const struct native_block *following = native->blocks.recent[block_slot(next)];
        if ((watched && (native->meter.spent || native->needs_core)) ||
            __builtin_expect(following->key != (context | next), 0) ||
            !fuel_burn(&native->tank, &following->cost)) {
            break;
        }
        block = following;
    }
    native->state.pc = (uint32_t)next;
    native->core.last_pc = block->last_pc;
    if (next & OP_ABANDONED) {
        native->tank.left =
            fuel_sum(native->tank.left, blocks_cost_from(native, block, native->state.pc));
        if (told) {
            native_passage_cut(native, block);
        }
    }
    return (next & OP_ABANDONED) != 0;
}

static bool is_watched(const struct native *native)
{
    return (native->observer != NULL && native->observer->instruction != NULL) ||
           native->timing.state->predicts || native->state.core_follows_branches ||
           native->meter.budget.reports_branches;
}

static bool fill_and_burn(struct native *native, const struct native_block *block)
{
    if (block->must_step || native->timing.state->models_memory ||
        passages_need_steps(&native->core.passages)) {
        return false;
    }
    fuel_fill(&native->tank, &native->meter, native->state.level, FUEL_LANE_FULL);
    return fuel_burn(&native->tank, &block->cost);
}

/* Runs at least the next instruction, unless it faults. */
static enum native_stop run_some(struct native *native)
{
    bool is_plain = native->wiring.step_engine || native->single_step;
    const struct native_block *block = is_plain ? NULL : blocks_find(native, native->state.pc);
    native->is_exact = true;
    if (block == NULL) {
        return step_afresh(native);
    }
    if (!fill_and_burn(native, block)) {
        return (step_through(native, block) & OP_ABANDONED) ? NATIVE_FAULT : NATIVE_PAUSED;
    }

    native->is_exact = false;
    native->quick_pages = native->pages.quick;
    bool is_told = native->core.passages.follower != NULL;
    bool abandoned = is_watched(native) ? run_whole(native, block, true, is_told)
                     : is_told          ? run_whole(native, block, false, true)
                                        : run_whole(native, block, false, false);
    passages_settle(&native->core.passages, &native->tank, &native->meter);
    native->is_exact = true;
    return abandoned ? step_afresh(native) : NATIVE_PAUSED;
}

enum native_stop native_run(struct native *native)
{
    enum native_stop stop = NATIVE_PAUSED;
    native->needs_core = native->single_step;
    do {
        stop = run_some(native);
    } while (stop == NATIVE_PAUSED && !native->meter.spent && !native->needs_core &&
             !probes_stop_at(&native->core.probes, native->state.pc) &&
             !atomic_load_explicit(native->wiring.stop_requested, memory_order_relaxed));
    return stop;
}
