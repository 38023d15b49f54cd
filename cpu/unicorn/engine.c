#include "cpu/unicorn/engine.h"

#include "cpu/timing/predictor.h"
#include "cpu/unicorn/passage.h"
#include "cpu/unicorn/step.h"
#include "cpu/unicorn/whole.h"

#include <stdlib.h>

enum {
    CODE_BUFFER_BYTES = 128 << 20, /* address space; pages are touched as code is made */

    /* Unicorn does not say when it drops a translation, so summaries pile up until there are this
     * many instructions in them. Then both are thrown away. */
    MAX_SUMMARIZED_INSTRUCTIONS = 1 << 21,

    /* Changing to the other kind of translation costs about as much as stepping this far. */
    STEP_LEASE = 12,
};

void engine_stop(struct engine *engine, enum engine_stop stop)
{
    if (engine->stop == STOP_NONE) {
        engine->stop = stop;
    }
    uc_emu_stop(engine->uc);
}

void engine_stop_at_instruction(struct engine *engine, enum engine_stop stop)
{
    engine_stop(engine, stop);
    if (engine->isa->is_narrow) {
        memory_escape(engine);
    }
}

static bool has_too_many_blocks(const struct engine *engine)
{
    return engine->blocks.instruction_count > MAX_SUMMARIZED_INSTRUCTIONS ||
           engine->blocks.count > MAX_BLOCKS / 2;
}

bool engine_is_needed(const struct engine *engine)
{
    return atomic_load_explicit(engine->wiring.stop_requested, memory_order_relaxed) ||
           has_too_many_blocks(engine);
}

static bool make_blank(struct engine *engine)
{
    struct block *blank = block_list_make(&engine->blocks);
    engine->blank = blank;
    if (blank == NULL) {
        return false;
    }
    blank->engine = engine;
    engine->block_hook->data = blank;
    engine->code_hook->data = blank;
    return true;
}

/* When a store hits the x86 block that is running, Unicorn gives that block up and translates the
 * store alone. No other translation of a single store starts inside the running block, unless the
 * store is a call. */
static bool is_restart(struct engine *engine, const struct block *block, uint32_t translated)
{
    const struct instruction *store = block_instruction_at(engine->running, block->pc);
    if (engine->isa->call_overwrites == NULL || translated != 1 || store == NULL ||
        store->stores == 0) {
        return false;
    }
    return (store->events & PMUSIM_EVENT_BIT(PMUSIM_CALLS)) == 0 ||
           engine->isa->call_overwrites(engine, engine->running);
}

static uint32_t physical_page(struct engine *engine, uint64_t address)
{
    struct mapping mapping = {0};
    engine->isa->translate(engine, address - address % PAGE_BYTES, ACCESS_FETCH, &mapping);
    return (uint32_t)mapping.physical;
}

/* Works out what the timing models will need each time that the block runs. */
static void prepare_for_models(struct engine *engine, struct block *block)
{
    if ((block->branch_kind & ~BRANCH_HINTED_TAKEN) == BRANCH_CONDITIONAL) {
        block->prediction = predictor_place(&engine->timing, block->branch_pc);
    }
    if (!engine->timing.state->models_memory) {
        return;
    }
    block->pages[0] = physical_page(engine, block->pc);
    block->pages[1] = physical_page(engine, block->pc + block->size - 1);
    for (uint32_t i = 1; i < block->count; i++) {
        struct instruction *instruction = &block->instructions[i];
        uint64_t before = block->pc + instruction->offset - 1;
        if ((before ^ (before + instruction->size)) < engine->timing.config.fetch_bytes &&
            !(instruction[-1].traits & TRAIT_MAINTAINS)) {
            instruction->traits |= TRAIT_FETCHED;
        }
    }
}

/* A whole translation has a code hook only where it needs one, which is known only once it has been
 * made. So such a block is made twice. */
static void check_hooks(struct engine *engine, struct block *block)
{
    if (hook_record_is_selected(engine->code_hook)) {
        block->hooked = (struct address_range){engine->code_hook->first, engine->code_hook->last};
    }
    struct address_range needed = block_hooks_needed(block);
    if (engine->stepping) {
        return;
    }
    if (engine_hooks_all(engine)) {
        /* A miss can end the budget on any instruction, and only stepping gets its shadow right. */
        uint32_t fragile = TRAIT_HOST | TRAIT_MAINTAINS | TRAIT_PREDICATED | TRAIT_BULK |
                           (engine->timing.state->models_memory ? TRAIT_MASKING : 0);
        for (uint32_t i = 0; i < block->count; i++) {
            block->is_fragile |= (block->instructions[i].traits & fragile) != 0;
        }
        return;
    }
    block->lacks_hooks = needed.first <= needed.last &&
                         (needed.first != block->hooked.first || needed.last != block->hooked.last);
    hook_record_select(engine->code_hook, NULL);
}

/* Unicorn has made a translation, which carries the blank summary, and has not run it yet. */
static void on_translation(uc_engine *uc, uc_tb *made, uc_tb *previous, void *data)
{
    (void)uc;
    (void)previous;
    struct engine *engine = data;
    struct block *block = engine->blank;
    block->instructions = calloc(made->icount, sizeof *block->instructions);
    if (engine->witness.active) {
        block->sightings = calloc(made->icount, sizeof *block->sightings);
    }
    block->pc = made->pc;
    block->size = made->size;
    block->count = made->icount;
    block_list_add(&engine->blocks, block);
    if (!make_blank(engine) || block->instructions == NULL ||
        (engine->witness.active && block->sightings == NULL)) {
        pmusim_fail(&engine->core.crash, "the host is out of memory");
        engine_stop(engine, STOP_BROKEN);
        return;
    }
    block->level = engine->isa->level(engine);
    block->is_restart = is_restart(engine, block, made->icount);
    engine->isa->decode(engine, block);
    block->is_fragile |= probes_break_within(&engine->core.probes, block->pc, block->size);
    check_hooks(engine, block);
    memory_guard_block(engine, block);
    block_price(block, engine->priced_for);
    prepare_for_models(engine, block);
    if (engine_is_followed(engine)) {
        passage_describe(engine, block);
    }
}

void engine_after_rewind(struct engine *engine, bool continuing)
{
    if (engine->isa->after_rewind == NULL) {
        return;
    }
    const struct instruction *instruction = NULL;
    if (engine->stepping) {
        instruction = engine->in_flight ? engine->instruction : NULL;
    } else if (engine->running->hooked.last != 0) {
        uint64_t pc = engine->isa->pc(engine);
        const struct address_range *hooked = &engine->running->hooked;
        bool is_hooked = pc >= hooked->first && pc <= hooked->last;
        instruction = is_hooked ? block_instruction_at(engine->running, pc) : NULL;
    }
    if (instruction != NULL) {
        engine->isa->after_rewind(engine, instruction, continuing);
    }
}

static void on_exception(uc_engine *uc, uint32_t exception, void *data)
{
    (void)uc;
    struct engine *engine = data;
    engine->exception = exception;
    if (!engine->isa->is_trap(engine)) {
        engine_after_rewind(engine, false);
    }
    engine_stop(engine, STOP_EXCEPTION);
}

static bool on_invalid_instruction(uc_engine *uc, void *data)
{
    on_exception(uc, EXCEPTION_INVALID_INSTRUCTION, data);
    return true;
}

static uc_err add_hooks(struct engine *engine)
{
    uc_hook hook = 0;
    uc_engine *uc = engine->uc;
    uc_err status = uc_hook_add(uc, &hook, UC_HOOK_EDGE_GENERATED, on_translation, engine, 1, 0);
    if (status == UC_ERR_OK) {
        status = uc_hook_add(uc, &hook, UC_HOOK_INTR, on_exception, engine, 1, 0);
    }
    if (status == UC_ERR_OK) {
        status = uc_hook_add(uc, &hook, UC_HOOK_INSN_INVALID, on_invalid_instruction, engine, 1, 0);
    }
    return status;
}

static uc_err configure(uc_engine *uc, uc_arch arch, int32_t unicorn_model)
{
    uc_err status = uc_ctl_set_cpu_model(uc, unicorn_model);
    if (status == UC_ERR_OK && arch == UC_ARCH_ARM) {
        status = uc_ctl_set_page_size(uc, (uint32_t)PAGE_BYTES);
    }
    if (status == UC_ERR_OK) {
        status = uc_ctl_set_tcg_buffer_size(uc, (uint32_t)CODE_BUFFER_BYTES);
    }
    if (status == UC_ERR_OK) {
        /* With an empty list of exits, uc_emu_start has no end address. */
        status = uc_ctl_exits_enable(uc);
    }
    return status;
}

bool engine_open(struct engine *engine, const struct isa *isa, int32_t unicorn_model,
                 const struct core_wiring *wiring, struct pmusim_error *error)
{
    engine->isa = isa;
    engine->wiring = *wiring;
    engine->meter.totals = &engine->core.totals;
    engine->no_block.fallthrough = NO_FALLTHROUGH;
    engine->no_block.branch_kind = BRANCH_UNPREDICTED;
    engine->running = &engine->no_block;

    if (!timing_open(&engine->timing, wiring->timing, wiring->detailed_timing)) {
        return pmusim_fail(error, "out of memory");
    }
    uc_mode mode = isa->mode | (wiring->is_big_endian ? UC_MODE_BIG_ENDIAN : UC_MODE_LITTLE_ENDIAN);
    uc_err status = uc_open(isa->arch, mode, &engine->uc);
    if (status == UC_ERR_OK) {
        status = configure(engine->uc, isa->arch, unicorn_model);
    }
    if (status != UC_ERR_OK) {
        return pmusim_fail(error, "cannot start Unicorn: %s", uc_strerror(status));
    }

    engine->block_hook = hook_record_add(engine->uc, UC_HOOK_BLOCK, error);
    engine->code_hook = hook_record_add(engine->uc, UC_HOOK_CODE, error);
    if (engine->block_hook == NULL || engine->code_hook == NULL || !memory_open(engine, error)) {
        return false;
    }
    /* Drops the probe's block. Without one flush, 2.1.2 also crashes when its buffer first fills.
     */
    engine_flush(engine);

    status = engine->blank != NULL ? add_hooks(engine) : UC_ERR_NOMEM;
    return status == UC_ERR_OK ||
           pmusim_fail(error, "cannot start Unicorn: %s", uc_strerror(status));
}

void engine_close(struct engine *engine)
{
    if (engine->uc != NULL) {
        uc_ctl_flush_tb(engine->uc); /* or it leaks its maps of pages that mix code and data */
        uc_close(engine->uc);
    }
    memory_close(&engine->memory);
    block_list_free(&engine->blocks);
    timing_close(&engine->timing);
}

void engine_flush(struct engine *engine)
{
    uc_ctl_flush_tb(engine->uc);
    memory_forget_code(engine);
    engine->watch = (struct watch){0};
    engine->rehooking = NULL;
    block_list_clear(&engine->blocks);
    make_blank(engine);
}

static void on_access(uc_engine *uc, uc_mem_type type, uint64_t physical, int size, int64_t value,
                      void *data)
{
    (void)uc;
    struct engine *engine = data;
    if (engine->isa->after_access != NULL) {
        engine->isa->after_access(engine);
    }
    if (type == UC_MEM_WRITE) {
        witness_store(&engine->witness, physical, (uint32_t)size, (uint64_t)value);
    } else {
        witness_load(&engine->witness);
    }
    if (engine->core.probes.set.watchpoint_count != 0) {
        watch_note_access(&engine->watch, &engine->core.probes, physical, (uint32_t)size,
                          type == UC_MEM_WRITE);
    }
    if (engine->timing.state->models_memory && physical < engine->memory.device_window) {
        uint32_t in_page = PAGE_BYTES - (uint32_t)(physical % PAGE_BYTES);
        timing_queue(&engine->timing, (uint32_t)physical,
                     (uint32_t)size < in_page ? (uint32_t)size : in_page,
                     type == UC_MEM_WRITE ? TIMING_STORE : 0);
    }
}

/* The hook rewinds Unicorn, which only a translation with a code hook survives. So it is there
 * only while one of its users has every instruction hooked. */
static void hook_accesses(struct engine *engine)
{
    bool is_wanted = engine->witness.active || engine->timing.state->models_memory ||
                     engine->core.probes.set.watchpoint_count != 0;
    if (is_wanted == (engine->access_hook != 0)) {
        return;
    }
    if (is_wanted) {
        uc_hook_add(engine->uc, &engine->access_hook, UC_HOOK_MEM_READ | UC_HOOK_MEM_WRITE,
                    on_access, engine, 1, 0);
    } else {
        uc_hook_del(engine->uc, engine->access_hook);
        engine->access_hook = 0;
    }
    engine_flush(engine);
}

void engine_observe(struct core *core, const struct pmusim_observer *observer)
{
    struct engine *engine = (struct engine *)core;
    engine->witness.observer = observer;
    engine->witness.active = observer->instruction != NULL;
    engine->witness.must_rejoin = true;
    if (engine->witness.active || engine_is_followed(engine)) {
        engine_flush(engine);
    }
}

/* Translations are made for the models and the followers that there are. Each kind starts once. */
static void start_models(struct engine *engine, const struct pmusim_budget *budget)
{
    const struct timing_state *models = engine->timing.state;
    bool modelled_memory = models->models_memory;
    timing_want(&engine->timing, budget->wanted, engine->core.passages.events);
    if (models->models_memory && !modelled_memory) {
        engine_flush(engine);
    }
    hook_accesses(engine);
    engine->only_predicts = models->predicts && predictor_is_plain(&engine->timing) &&
                            !budget->reports_branches && !engine_hooks_all(engine);
    bool follows = models->predicts || models->models_memory || budget->reports_branches;
    if (follows && !engine->follows_branches) {
        engine->follows_branches = true;
        engine_flush(engine);
    }
    engine->follows_nothing = !follows && !engine->witness.active;
}

void engine_set_budget(struct engine *engine, const struct pmusim_budget *budget,
                       pmusim_event_set cycle_events)
{
    meter_start(&engine->meter, budget, cycle_events);
    start_models(engine, budget);
    if ((budget->wanted ^ engine->priced_for) & PMUSIM_ON_DEMAND_EVENTS) {
        engine->priced_for = budget->wanted;
        for (size_t i = 0; i < engine->blocks.count; i++) {
            block_price(&engine->blocks.blocks[i], budget->wanted);
        }
    }
}

/* Decides whether to step, and otherwise fills the tank. This affects speed and nothing else. */
static bool choose_stepping(struct engine *engine)
{
    if (engine->pause_after_one || engine->step_next || engine->meter.spent ||
        engine_must_step(engine)) {
        return true;
    }
    enum pmusim_level level = engine->isa->level(engine);
    fuel_fill(&engine->tank, &engine->meter, level, !engine->pause_on_mask_change);
    return fuel_lane(&engine->tank.left, fuel_instruction_lane(level)) < STEP_LEASE;
}

static void select_whole_hooks(struct engine *engine)
{
    hook_record_select(engine->block_hook, engine->follows_branches     ? whole_on_followed_block
                                           : engine_is_followed(engine) ? whole_on_told_block
                                                                        : whole_on_block);
    if (engine->timing.state->models_memory) {
        hook_record_select(engine->code_hook, whole_on_modelled_instruction);
    } else if (engine->witness.active) {
        hook_record_select(engine->code_hook, whole_on_instruction);
    } else if (engine->rehooking != NULL) {
        struct address_range range = block_hooks_needed(engine->rehooking);
        hook_record_select(engine->code_hook, whole_on_chosen_instruction);
        hook_record_narrow(engine->code_hook, range.first, range.last);
    } else {
        hook_record_select(engine->code_hook, NULL);
    }
}

static void run_unicorn(struct engine *engine)
{
    engine->pause_after_one |=
        engine->isa->is_unsettled != NULL && engine->isa->is_unsettled(engine);
    bool stepping =
        choose_stepping(engine) ||
        (engine->rehooking != NULL && !memory_drop_code_at(engine, engine->rehooking->pc));
    if (stepping) {
        hook_record_select(engine->block_hook, NULL);
        hook_record_select(engine->code_hook, step_on_instruction);
    } else {
        select_whole_hooks(engine);
    }
    engine->rehooking = NULL;
    engine->stepping = stepping;
    engine->step_next = false;
    engine->step_lease = STEP_LEASE;
    engine->stop = STOP_NONE;

    uc_err status = uc_emu_start(engine->uc, engine->isa->enter(engine, stepping), 0, 0, 0);
    engine->isa->leave(engine);
    if (engine->stop == STOP_REFUSED) {
        engine_after_rewind(engine, false); /* it rewinds once more after the hook has refused */
    }
    if (engine->stop == STOP_NONE) {
        pmusim_fail(&engine->core.crash, "Unicorn stopped unasked: %s", uc_strerror(status));
        engine->stop = STOP_BROKEN;
    }

    bool completed = engine->stop == STOP_EXCEPTION && engine->isa->is_trap(engine);
    if (stepping) {
        step_finish(engine, completed);
    } else {
        whole_finish(engine, completed);
    }
}

enum engine_stop engine_run(struct engine *engine)
{
    if (has_too_many_blocks(engine)) {
        engine_flush(engine);
    }
    engine->last_stepped = NULL;
    witness_rejoin(engine);
    do {
        run_unicorn(engine);
    } while (engine->stop == STOP_SWITCH);
    if (engine->memory.shows_halts) {
        memory_flush_tlb(engine); /* a guest need not tell the TLB when it maps an absent page */
    }
    return engine->stop;
}

void engine_count_trap(struct engine *engine, struct pmusim_trap *trap)
{
    bool asynchronous = trap->kind == PMUSIM_TRAP_INTERRUPT;
    engine->witness.is_in_slot = false;
    trap->events |= engine->meter.cycle_events |
                    PMUSIM_EVENT_BIT(asynchronous ? PMUSIM_INTERRUPTS : PMUSIM_EXCEPTIONS);
    meter_add(&engine->meter, trap->level, trap->events, 1);
    if (engine_is_followed(engine)) {
        passages_tell_gain(&engine->core.passages,
                           trap->kind == PMUSIM_TRAP_CALL ? engine->core.last_pc : trap->pc,
                           trap->level);
    }
    engine_report_trap(engine, trap);
}

void engine_report_trap(struct engine *engine, const struct pmusim_trap *trap)
{
    const struct pmusim_observer *observer = engine->witness.observer;
    if (observer != NULL && observer->trap != NULL) {
        observer->trap(observer->context, trap);
    }
}
