#include "cpu/unicorn/run.h"

#include "cpu/unicorn/access.h"
#include "cpu/unicorn/follow.h"
#include "cpu/unicorn/follower.h"
#include "cpu/unicorn/host_float.h"
#include "cpu/unicorn/models.h"
#include "cpu/unicorn/retire.h"
#include "cpu/unicorn/translate.h"

static bool is_asked_to_stop(const struct engine *engine)
{
    return atomic_load_explicit(engine->wiring.stop_requested, memory_order_relaxed);
}

bool engine_must_pause(struct engine *engine)
{
    const struct probes *probes = &engine->core.probes;
    return engine->counting.spent || engine->pause_after_one || is_asked_to_stop(engine) ||
           probes->touched != NULL ||
           (probes_have_breakpoints(probes) && probes_stop_at(probes, engine->isa->pc(engine)));
}

/* With `sees_accesses`, generated code gets empty TLBs, so every access takes the slow path. */
static void bind_tlbs(struct engine *engine, bool sees_accesses)
{
    const struct tlbs *tlbs = &engine->memory.tlbs;
    struct tlb_entry *privileged = sees_accesses ? tlbs->empty : tlbs->current[0].entries;
    if (privileged != engine->bound_tlb) {
        engine->bound_tlb = privileged;
        engine->target->ops->use_tlbs(engine->target, privileged,
                                      sees_accesses ? tlbs->empty : tlbs->current[1].entries);
    }
}

static uintptr_t enter(const struct engine *engine, const struct block *block)
{
    engine->target->state->stack_page = TLB_NO_PAGE;
    uintptr_t result = engine->target->enter(engine->target->registers, block->entry);
    host_float_return(engine->target);
    return result;
}

/* Stepping. */

static void count_iterations(struct engine *engine)
{
    uint64_t left = engine->isa->iterations_left(engine, engine->instruction);
    engine_count_iterations(engine, engine->iterations - left);
    engine->iterations = left;
}

static void end_iteration(struct engine *engine)
{
    reporter_end_iteration(&engine->reporter);
    if (engine->timing.state->models_memory) {
        follow_accesses(engine);
    }
}

/* How many iterations may be done at once, before the one that may pause or use up a limit. */
static uint64_t plain_iterations(const struct engine *engine)
{
    uint64_t left = engine->iterations;
    uint64_t most =
        left <= ITERATIONS_BETWEEN_PAUSES ? left : (left - 1) % ITERATIONS_BETWEEN_PAUSES;
    return most < engine->counting.slack ? most : engine->counting.slack;
}

/* Runs a repeating instruction, whose translation does one iteration each time that it is entered.
 * The step engine never does iterations in bulk, so comparing the engines checks the bulk path.
 * Returns false if the instruction has to be broken off. */
static bool repeat(struct engine *engine)
{
    const struct instruction *instruction = engine->instruction;
    bool is_bulk =
        (instruction->traits & TRAIT_BULK) && !engine->sees_accesses && !engine->wiring.step_engine;
    engine->iterations = engine->isa->iterations_left(engine, instruction);
    do {
        if (is_bulk) {
            engine->isa->repeat(engine, instruction, plain_iterations(engine));
        }
        enter(engine, engine->block);
        count_iterations(engine);
        if (engine->isa->pc(engine) != engine->block->key.pc) {
            return true;
        }
        end_iteration(engine);
    } while (!engine_should_break_off(engine, engine->iterations));
    return false;
}

static bool goes_astray(struct engine *engine)
{
    return instruction_is_branch(engine->instruction) && engine->isa->refuses_target != NULL &&
           engine->isa->refuses_target(engine);
}

static enum engine_stop step(struct engine *engine, const struct block *block)
{
    struct target *target = engine->target;
    const struct instruction *instruction = block->instructions;
    if ((instruction->traits & TRAIT_ORDERED) && engine_is_early(engine)) {
        return STOP_PAUSED;
    }
    engine->block = block;
    engine->instruction = instruction;
    engine->has_fetched = false;
    engine->iterated = 0;
    if (engine->counting.budget.describes_last) {
        engine->core.details = (struct pmusim_details){.pc = block->key.pc};
    }
    engine->steps_due -= engine->steps_due != 0;
    engine->needless_steps +=
        !engine->steps_all &&
        ((engine->stepped_events & ~engine->counting.budget.wanted) != 0 ||
         (engine->stepped_attributes & ~engine->counting.wanted_attributes) != 0);
    if ((instruction->traits & TRAIT_CHECKED) && !engine->isa->check_instruction(engine)) {
        return STOP_FAULT;
    }
    if (engine->reporter.active) {
        reporter_begin(&engine->reporter, block);
    }
    if (instruction->traits & TRAIT_HOST) {
        return STOP_HOST;
    }
    engine->is_skipped = (instruction->traits & TRAIT_PREDICATED) &&
                         !engine->isa->condition_holds(engine, instruction);
    engine->has_used_bus = false;
    engine->access_traits = instruction->traits & (TRAIT_CHECKED | TRAIT_MODIFIES);
    bind_tlbs(engine, engine->sees_accesses || engine->access_traits != 0);
    target->ops->begin(target);
    bool is_complete = true;
    if (instruction->traits & TRAIT_REPEATS) {
        is_complete = repeat(engine);
    } else {
        enter(engine, block);
    }
    target->ops->end(target);
    if (goes_astray(engine)) {
        engine_cut_short(engine);
        return STOP_FAULT;
    }
    if (is_complete) {
        engine_retire(engine, engine->isa->pc(engine));
    } else {
        engine_break_off(engine, engine->iterations);
    }
    bool pauses = engine->has_used_bus || engine_must_pause(engine) ||
                  engine_has_stepped_in_vain(engine) ||
                  ((instruction->traits & TRAIT_MASKING) && engine->pause_on_mask_change);
    return pauses ? STOP_PAUSED : STOP_NONE;
}

static void abandon_step(struct engine *engine)
{
    bool repeats = (engine->instruction->traits & TRAIT_REPEATS) != 0;
    uint64_t pc = engine->isa->pc(engine);
    bool is_complete = engine->stop == STOP_EXCEPTION && engine->isa->is_trap != NULL &&
                       engine->isa->is_trap(engine->exception.number);
    engine->took_branch = false;
    if (repeats) {
        count_iterations(engine);
    }
    if (is_complete && goes_astray(engine)) {
        engine->stop = STOP_FAULT;
        is_complete = false;
    }
    if (!is_complete) {
        engine_cut_short(engine);
    } else if (repeats && pc == engine->block->key.pc) {
        end_iteration(engine);
        engine_break_off(engine, engine->iterations);
    } else {
        engine_retire(engine, pc);
    }
}

/* Whole blocks. */

static void fill_budget(struct engine *engine)
{
    block_budget_fill(&engine->block_budget, &engine->counting, engine->level,
                      (engine->mode & MODE_MODELS_MEMORY) ? models_allowance(engine) : LANE_FULL);
    if (engine->mode & MODE_PREDICTS) {
        models_allow_mistakes(engine);
    }
    engine->target->state->budget = engine->block_budget.left;
}

/* Adds what the blocks have counted to the totals. `left` is the block that was abandoned after its
 * first `count` instructions, or NULL if the last block ran to its end. */
static void settle(struct engine *engine, const struct block *left, uint32_t count)
{
    struct target_state *state = engine->target->state;
    if (count != 0) {
        engine->core.last_pc = block_pc_of(left, &left->instructions[count - 1]);
    } else if (state->last_block != 0) {
        const struct block *last = engine->cache->numbered[state->last_block];
        engine->core.last_pc = block_pc_of(last, block_last(last));
    }
    engine->core.details.pc = engine->core.last_pc;
    state->last_block = 0;
    if (engine->mode & (MODE_PREDICTS | MODE_MODELS_MEMORY)) {
        models_settle(engine);
    }
    engine->block_budget.left = state->budget;
    following_settle(&engine->core.following, &engine->block_budget, &engine->counting);
}

static void leave_blocks(struct engine *engine, const struct block *left, uint32_t count)
{
    settle(engine, left, count);
    engine->is_in_blocks = false;
    engine->target->ops->end(engine->target);
}

/* Takes back what the block has counted from `engine->instruction` on. */
static void abandon_block(struct engine *engine)
{
    const struct block *block = engine->block;
    const struct instruction *instruction = engine->instruction;
    uint32_t done = (uint32_t)(instruction - block->instructions);
    struct lanes *budget = &engine->target->state->budget;
    *budget = lanes_sum(*budget, block_cost(block, done, block->count));
    if ((block->key.mode & MODE_MODELS_MEMORY) && done != 0) {
        models_run(block, done, false);
    }
    if (block->key.mode & MODE_OBSERVED) {
        reporter_block_start(&engine->reporter, block, done);
    }
    if (block->key.mode & MODE_FOLLOWED) {
        follower_cut(engine, block, done);
        /* It could not have been abandoned unless its condition held. */
        if (instruction->traits & TRAIT_PREDICATED) {
            follower_extra(engine, block, instruction, -1);
        }
    }
    if (done != 0 && (instruction[-1].traits & TRAIT_DELAYED)) {
        const struct delayed_branch *delayed = &engine->delayed;
        engine->isa->resolve_delayed(engine, block_pc_of(block, instruction - 1));
        reporter_rejoin(&engine->reporter, true, delayed->pc, delayed->is_taken);
        /* The branch counts as taken only when its slot retires. */
        lanes_add(budget, LANE_UNTAKEN, UINT64_MAX);
    }
    leave_blocks(engine, block, done);
    engine->steps_due = 1;
}

/* A short string instruction is common enough to be done without settling. Returns false if it has
 * to be stepped after all. */
static bool repeat_in_bulk(struct engine *engine, const struct block *block)
{
    const struct instruction *instruction = block->instructions;
    struct lanes *budget = &engine->target->state->budget;
    if (!(instruction->traits & TRAIT_BULK) ||
        probes_break_within(&engine->core.probes, block->key.pc, 1) ||
        (engine->counting.wanted_attributes & HAS_SEVERAL_ACCESSES) != 0 ||
        (engine->mode & ~(MODE_PREDICTS | MODE_REPORTS_BRANCHES)) != 0) {
        return false;
    }
    uint64_t wanted = engine->isa->iterations_left(engine, instruction);
    if (lanes_instructions(budget) == 0 || wanted > ITERATIONS_BETWEEN_PAUSES ||
        wanted > lanes_get(budget, LANE_LOADS) || wanted > lanes_get(budget, LANE_STORES)) {
        return false;
    }
    uint64_t done = engine->isa->repeat(engine, instruction, wanted);
    lanes_add(budget, LANE_LOADS, -(done * instruction->loads));
    lanes_add(budget, LANE_STORES, -(done * instruction->stores));
    if (done != wanted) {
        return false;
    }
    lanes_add(budget, instruction_lane(engine->level), UINT64_MAX);
    engine->target->ops->set_pc(engine->target, block->key.pc + instruction->size);
    engine->target->state->last_block = block->number;
    return true;
}

/* The budget ends inside the block. Returns a prefix that has the instructions that fit and one
 * more, which is the only one that can use up a limit. Returns NULL if they are to be stepped. */
static struct block *choose_prefix(struct engine *engine, struct block *block)
{
    struct lanes cost = {{0, 0}};
    uint32_t count = 0;
    for (; lanes_fit(&engine->block_budget.left, &cost); count++) {
        cost = lanes_sum(cost, block_cost(block, count, count + 1));
    }
    count -= engine->counting.budget.describes_last && count > 1; /* only a step has details */
    /* Unicorn cannot stop between a branch and its delay slot. */
    count -= (block->instructions[count - 1].traits & TRAIT_DELAYED) != 0;
    struct block *prefix = count > 1 ? translate_prefix(engine, block, count) : NULL;
    if (prefix != NULL) {
        /* A prefix does not subtract its own cost, which would not fit. Settling counts `filled`
         * minus `left`, so raising `filled` counts the prefix. */
        engine->block_budget.filled = lanes_sum(engine->block_budget.filled, prefix->cost);
    } else {
        engine->steps_due = count != 0 ? count : 1;
    }
    return prefix;
}

/* The next four functions return the block to run next, or NULL if the engine has to pause or step.
 */

/* A look-up can set accessed bits in the guest's page tables. So none is made once a limit is used
 * up, because an interrupt may come before the next fetch. */
static struct block *find_next(struct engine *engine, enum wanted_block wanted)
{
    return engine->counting.spent || !code_cache_has_room(engine->cache)
               ? NULL
               : translate_find(engine, wanted);
}

static struct block *refill(struct engine *engine)
{
    settle(engine, NULL, 0);
    struct block *block = is_asked_to_stop(engine) ? NULL : find_next(engine, WANT_WHOLE);
    if (block == NULL) {
        return NULL;
    }
    fill_budget(engine);
    return block->kind == BLOCK_STEP || lanes_fit(&engine->block_budget.left, &block->cost)
               ? block
               : choose_prefix(engine, block);
}

/* A jump has not found its block. Finds it, and links the jump to it for next time. */
static struct block *follow_exit(struct engine *engine, enum block_exit kind, void *pointer)
{
    struct link *link = kind == EXIT_LINK ? pointer : NULL;
    bool is_far = link != NULL ? link->leaves_page : kind != EXIT_DONE;
    struct block *next = find_next(engine, is_far ? WANT_FAR : WANT_WHOLE);
    if (next == NULL) {
        return NULL;
    }
    if (kind == EXIT_UNMAPPED && next != pointer) {
        code_cache_unlink(engine->cache, pointer);
    }
    if (next->kind == BLOCK_WHOLE && link != NULL) {
        code_cache_link(engine->cache, link, next);
    } else if (next->kind == BLOCK_WHOLE && kind == EXIT_INDIRECT) {
        *next->jump_slot = next->code;
    }
    return next;
}

/* A block has been left for the PC. If its branch may not go there, that is undone and stepped. */
static void check_target(struct engine *engine)
{
    uint32_t last = engine->target->state->last_block;
    if (last == 0 || engine->cache->numbered[last]->branch == NULL) {
        return;
    }
    engine->block = engine->cache->numbered[last];
    engine->instruction = engine->block->branch;
    if (engine->isa->refuses_target(engine)) {
        engine->is_unwound = true;
        access_give_up(engine, STOP_NONE);
    }
}

static struct block *run_linked(struct engine *engine, const struct block *block)
{
    uintptr_t result = enter(engine, block);
    enum block_exit kind = result & EXIT_MASK;
    if (kind == EXIT_STEP) {
        access_unwind(engine, 0);
        access_give_up(engine, STOP_NONE);
    }
    if (kind <= EXIT_DONE && engine->isa->refuses_target != NULL) {
        check_target(engine);
    }
    if (kind == EXIT_DONE && engine->pause_on_mask_change) {
        engine->pause_after_one = true;
        return NULL;
    }
    if (kind == EXIT_BUDGET || block->kind == BLOCK_PREFIX) {
        return refill(engine);
    }
    return follow_exit(engine, kind, (void *)(result - kind)); /* NOLINT(*-no-int-to-ptr) */
}

static enum engine_stop run_blocks(struct engine *engine, struct block *block)
{
    engine->access_traits = 0;
    bind_tlbs(engine, false);
    fill_budget(engine);
    engine->core.known.trace.description = NULL;
    if (engine->mode & MODE_MODELS_MEMORY) {
        models_forget(engine);
    }
    engine->target->ops->begin(engine->target);
    engine->is_in_blocks = true;
    while (block != NULL && (block->kind != BLOCK_STEP || repeat_in_bulk(engine, block))) {
        block =
            block->kind == BLOCK_STEP ? find_next(engine, WANT_WHOLE) : run_linked(engine, block);
    }
    leave_blocks(engine, NULL, 0);
    if (engine_must_pause(engine)) {
        return STOP_PAUSED;
    }
    return block != NULL ? step(engine, block) : STOP_NONE;
}

static enum engine_stop run_some(struct engine *engine)
{
    if (!code_cache_has_room(engine->cache)) {
        translate_flush(engine);
    }
    engine->level = engine->isa->level(engine);
    access_tlbs(engine);
    bool steps = engine->steps_all || engine->steps_due != 0 || engine->pause_after_one ||
                 engine->delayed.is_pending || engine->counting.spent;
    struct block *block = translate_find(engine, steps ? WANT_STEP : WANT_WHOLE);
    if (block == NULL) {
        return STOP_BROKEN;
    }
    return block->kind == BLOCK_STEP ? step(engine, block) : run_blocks(engine, block);
}

/* Unicorn or the slow path has abandoned an instruction, and has jumped back to engine_run. This
 * makes the totals and the guest's state exact again. */
static enum engine_stop recover(struct engine *engine)
{
    struct target *target = engine->target;
    host_float_return(target);
    if (engine->stop == STOP_EXCEPTION) {
        engine->exception = target->ops->take_exception(target);
    }
    if (!engine->is_in_blocks) {
        target->ops->end(target);
        abandon_step(engine);
        return engine->stop;
    }
    if (!engine->is_unwound) {
        access_unwind(engine, 0);
    }
    abandon_block(engine);
    return engine->stop;
}

enum engine_stop engine_run(struct engine *engine)
{
    engine->steps_due = 0;
    if (sigsetjmp(*engine->target->unwinding, 0) != 0 && recover(engine) != STOP_NONE) {
        return engine->stop;
    }
    engine->stop = STOP_EXCEPTION; /* unless the slow path gives another reason */
    engine->is_unwound = false;
    enum engine_stop stop = STOP_NONE;
    while (stop == STOP_NONE) {
        stop = run_some(engine);
    }
    return stop;
}
