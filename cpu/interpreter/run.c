/* The run loop: whole blocks for as long as they fit the budget, and steps in between. */
#include "cpu/interpreter/follower.h"
#include "cpu/interpreter/step.h"

static void follow_block(struct interpreter *interpreter, const struct interpreter_block *block,
                         bool taken, uint32_t next_pc)
{
    const struct interpreter_instruction *branch = &block->instructions[block->count - 1];
    enum pmusim_level level = interpreter->state.level;
    if (branch->flow == PMUSIM_FLOW_NONE) {
        return;
    }
    bool mispredicted = step_predict(interpreter, branch, block->last_pc, taken, next_pc);
    timing_commit(&interpreter->timing, &interpreter->counting, level);
    if (taken) {
        step_report_branch(interpreter, &(struct pmusim_branch){.from = block->last_pc,
                                                                .to = next_pc,
                                                                .from_level = level,
                                                                .to_level = level,
                                                                .mispredicted = mispredicted});
    }
}

/* Runs a block for an observer, a predictor or a follower of branches. */
static uint64_t run_watched(struct interpreter *interpreter, const struct interpreter_block *block)
{
    if (interpreter->observer != NULL && interpreter->observer->instruction != NULL) {
        return step_through(interpreter, block);
    }
    uint64_t untaken = interpreter_untaken_mark(interpreter);
    uint64_t next = block->ops->run(interpreter, block->ops);
    if (!(next & OP_ABANDONED)) {
        follow_block(interpreter, block, interpreter_untaken_mark(interpreter) == untaken,
                     (uint32_t)next);
    }
    return next;
}

/* Runs from `block`, whose cost has been charged, until the next one is not at hand or does not
 * fit. Returns true if an instruction was given up, and is now at the PC. */
__attribute__((always_inline)) static inline bool run_whole(struct interpreter *interpreter,
                                                            const struct interpreter_block *block,
                                                            bool watched, bool followed)
{
    const uint64_t context = interpreter->blocks.context;
    uint64_t next = 0;
    for (;;) {
        uint64_t mark = followed ? interpreter_untaken_mark(interpreter) : 0;
        next = watched ? run_watched(interpreter, block) : block->ops->run(interpreter, block->ops);
        bool untaken = followed && interpreter_untaken_mark(interpreter) != mark;
        if (followed && !(next & OP_ABANDONED) &&
            following_run(&interpreter->core.following, &block->followed, untaken)) {
            following_leave(&interpreter->core.following, &block->followed,
                            &interpreter->block_budget, untaken, next,
                            interpreter->isa->stack_pointer(interpreter));
        }
        const struct interpreter_block *following = interpreter->blocks.recent[block_slot(next)];
        if ((watched && (interpreter->counting.spent || interpreter->needs_core)) ||
            __builtin_expect(following->key != (context | next), 0) ||
            !block_budget_charge(&interpreter->block_budget, &following->cost)) {
            break;
        }
        block = following;
    }
    interpreter->state.pc = (uint32_t)next;
    interpreter->core.last_pc = block->last_pc;
    if (next & OP_ABANDONED) {
        interpreter->block_budget.left =
            lanes_sum(interpreter->block_budget.left,
                      blocks_cost_from(interpreter, block, interpreter->state.pc));
        if (followed) {
            interpreter_follower_cut(interpreter, block);
        }
    }
    return (next & OP_ABANDONED) != 0;
}

static bool is_watched(const struct interpreter *interpreter)
{
    return (interpreter->observer != NULL && interpreter->observer->instruction != NULL) ||
           interpreter->timing.state->predicts || interpreter->state.core_follows_branches ||
           interpreter->counting.budget.reports_branches;
}

static bool fill_and_charge(struct interpreter *interpreter, const struct interpreter_block *block)
{
    if (block->must_step || interpreter->timing.state->models_memory ||
        following_need_steps(&interpreter->core.following)) {
        return false;
    }
    block_budget_fill(&interpreter->block_budget, &interpreter->counting, interpreter->state.level,
                      LANE_FULL);
    return block_budget_charge(&interpreter->block_budget, &block->cost);
}

/* Runs at least the next instruction, unless it faults. */
static enum interpreter_stop run_some(struct interpreter *interpreter)
{
    bool is_plain = interpreter->wiring.step_engine || interpreter->single_step;
    const struct interpreter_block *block =
        is_plain ? NULL : blocks_find(interpreter, interpreter->state.pc);
    interpreter->is_exact = true;
    if (block == NULL) {
        return step_afresh(interpreter);
    }
    if (!fill_and_charge(interpreter, block)) {
        return (step_through(interpreter, block) & OP_ABANDONED) ? INTERPRETER_FAULT
                                                                 : INTERPRETER_PAUSED;
    }

    interpreter->is_exact = false;
    interpreter->quick_pages = interpreter->pages.quick;
    bool is_followed = interpreter->core.following.follower != NULL;
    bool abandoned = is_watched(interpreter) ? run_whole(interpreter, block, true, is_followed)
                     : is_followed           ? run_whole(interpreter, block, false, true)
                                             : run_whole(interpreter, block, false, false);
    following_settle(&interpreter->core.following, &interpreter->block_budget,
                     &interpreter->counting);
    interpreter->is_exact = true;
    return abandoned ? step_afresh(interpreter) : INTERPRETER_PAUSED;
}

enum interpreter_stop interpreter_run(struct interpreter *interpreter)
{
    enum interpreter_stop stop = INTERPRETER_PAUSED;
    interpreter->needs_core = interpreter->single_step;
    do {
        stop = run_some(interpreter);
    } while (stop == INTERPRETER_PAUSED && !interpreter->counting.spent &&
             !interpreter->needs_core &&
             !probes_stop_at(&interpreter->core.probes, interpreter->state.pc) &&
             !atomic_load_explicit(interpreter->wiring.stop_requested, memory_order_relaxed));
    return stop;
}
