#include "cpu/unicorn/reporter.h"

#include "cpu/unicorn/engine.h"

static void begin(struct reporter *reporter, uint64_t pc, enum pmusim_level level)
{
    reporter->has_record = true;
    reporter->record.pc = pc;
    reporter->record.level = level;
    reporter->record.origin = reporter->origin;
    reporter->record.loads = 0;
    reporter->record.stores = 0;
    reporter->loads = 0;
    reporter->stores = 0;
}

void reporter_access(struct reporter *reporter, bool is_store, uint64_t physical, uint32_t size,
                     uint64_t value)
{
    if (!is_store) {
        reporter->loads++;
        return;
    }
    reporter->stores++;
    reporter->record.store_address = physical;
    reporter->record.store_size = size;
    reporter->record.store_value = value;
}

void reporter_end_iteration(struct reporter *reporter)
{
    if (!reporter->has_record || (reporter->loads | reporter->stores) == 0) {
        return;
    }
    bool merged = reporter->classification.rule == ACCESSES_MERGED;
    reporter->record.loads += merged ? reporter->loads != 0 : reporter->loads;
    reporter->record.stores += merged ? reporter->stores != 0 : reporter->stores;
    reporter->loads = 0;
    reporter->stores = 0;
}

static bool was_taken(const struct reporter *reporter, const struct classification *branch)
{
    const struct pmusim_instruction *record = &reporter->record;
    if (!branch->conditional) {
        return true;
    }
    return branch->targets_next ? reporter->isa->branch_was_taken(reporter->engine, record->pc)
                                : record->next_pc != record->return_pc;
}

/* Sets the record's flow, and whether it is a taken branch. */
static void describe_flow(struct reporter *reporter, const struct classification *classification,
                          bool is_skipped)
{
    struct pmusim_instruction *record = &reporter->record;
    bool is_branch = (classification->events & PMUSIM_EVENT_BIT(PMUSIM_BRANCHES)) != 0;
    if (is_skipped) {
        record->flow = is_branch ? PMUSIM_FLOW_JUMP : PMUSIM_FLOW_NONE;
        return;
    }
    record->flow = (enum pmusim_flow)classification->flow;
    if (is_branch && was_taken(reporter, classification)) {
        record->events |= PMUSIM_EVENT_BIT(PMUSIM_TAKEN_BRANCHES);
    }
}

static void complete(struct reporter *reporter, uint64_t next_pc)
{
    const struct classification *classification = &reporter->classification;
    struct pmusim_instruction *record = &reporter->record;
    reporter_end_iteration(reporter);
    if (classification->rule == ACCESSES_STATED && !reporter->is_skipped) {
        record->loads = classification->stated_loads;
        record->stores = classification->stated_stores;
    }
    record->next_pc = next_pc;
    record->return_pc = record->pc + classification->size;
    record->events =
        classification->events & (reporter->is_skipped ? EVENTS_WHEN_SKIPPED : UINT64_MAX);
    record->attributes = classification->attributes;
    record->flow = PMUSIM_FLOW_NONE;
    record->retired = true;
    if (classification->is_delayed && next_pc == record->return_pc) {
        reporter->delayed = *classification;
        reporter->is_in_slot = true;
        reporter->branch_is_skipped = reporter->is_skipped;
    } else if (reporter->is_in_slot) {
        reporter->is_in_slot = false;
        describe_flow(reporter, &reporter->delayed, reporter->branch_is_skipped);
    } else if (classification->flow != PMUSIM_FLOW_NONE) {
        describe_flow(reporter, classification, reporter->is_skipped);
    }
    reporter->has_record = false;
}

static void tell(struct reporter *reporter)
{
    reporter_describe_state(reporter, &reporter->record, true);
    reporter->observer->instruction(reporter->observer->context, &reporter->record);
}

/* Steps. */

void reporter_begin(struct reporter *reporter, const struct block *block)
{
    uint64_t pc = block->key.pc;
    if (block->records != NULL) {
        reporter->classification = block->records->last;
    } else {
        reporter->isa->classify(reporter->engine, pc, NULL, &reporter->classification);
    }
    reporter->is_skipped =
        reporter->isa->is_skipped != NULL &&
        reporter->isa->is_skipped(reporter->engine, pc, &reporter->classification);
    begin(reporter, pc, block->key.level);
}

void reporter_retire(struct reporter *reporter, uint64_t next_pc)
{
    if (reporter->has_record) {
        complete(reporter, next_pc);
        tell(reporter);
    }
}

void reporter_cut_short(struct reporter *reporter, pmusim_event_set events)
{
    struct pmusim_instruction *record = &reporter->record;
    bool has_accesses = reporter->has_record && (record->loads | record->stores) != 0;
    reporter->has_record = false;
    if (has_accesses) {
        record->next_pc = record->pc;
        record->events = events & ~MASKED_EVENTS;
        record->attributes = 0;
        record->flow = PMUSIM_FLOW_NONE;
        record->retired = false;
        tell(reporter);
    }
}

void reporter_rejoin(struct reporter *reporter, bool is_pending, uint64_t pc, bool is_taken)
{
    reporter->is_in_slot = reporter->active && is_pending;
    if (reporter->is_in_slot) {
        reporter->isa->classify(reporter->engine, pc, NULL, &reporter->delayed);
        reporter->branch_is_skipped = !is_taken;
    }
}

/* Blocks. Their records are made once, by going through the instructions as if stepping them. */

static struct pmusim_instruction rehearse(struct reporter *reporter, const struct block *block,
                                          uint32_t index, bool is_untaken)
{
    uint64_t pc = block_pc_of(block, &block->instructions[index]);
    const struct classification *classification = &reporter->classification;
    reporter->record = (struct pmusim_instruction){0};
    const struct classification previous = *classification;
    reporter->isa->classify(reporter->engine, pc, index != 0 ? &previous : NULL,
                            &reporter->classification);
    bool is_branch = (classification->events & PMUSIM_EVENT_BIT(PMUSIM_BRANCHES)) != 0;
    reporter->is_skipped = is_untaken && is_branch && !classification->conditional;
    reporter->branch_is_skipped = is_untaken;
    begin(reporter, pc, block->key.level);
    for (uint32_t i = 0; i < block->site_count && !reporter->is_skipped; i++) {
        if (block->sites[i].instruction == index) {
            reporter_access(reporter, block->sites[i].is_store, 0, block->sites[i].size, 0);
        }
    }
    complete(reporter, index + 1 < block->count
                           ? block_pc_of(block, &block->instructions[index + 1])
                       : is_untaken ? pc + classification->size
                                    : pc);
    return reporter->record;
}

void reporter_plan(struct reporter *reporter, const struct block *block)
{
    struct reporter_plan *plan = block->records;
    if (block->kind == BLOCK_STEP) {
        reporter->isa->classify(reporter->engine, block->key.pc, NULL, &plan->last);
        return;
    }
    struct reporter scratch = {
        .engine = reporter->engine, .isa = reporter->isa, .origin = reporter->origin};
    uint32_t last = block->count - 1;
    for (uint32_t i = 0; i < last; i++) {
        plan->records[i] = rehearse(&scratch, block, i, false);
    }
    struct reporter again = scratch;
    plan->lasts[0] = rehearse(&scratch, block, last, false);
    plan->lasts[1] = rehearse(&again, block, last, true);
    plan->fallthrough = scratch.classification.conditional ? plan->lasts[1].return_pc : 0;
    plan->sequence = (struct pmusim_sequence){plan->records, last, NULL, plan->notes};
}

void reporter_set_origins(const struct reporter *reporter, struct reporter_plan *plan)
{
    plan->lasts[0].origin = plan->lasts[1].origin = reporter->origin;
    for (size_t i = 0; i < plan->sequence.count; i++) {
        plan->records[i].origin = reporter->origin;
    }
}

void reporter_block_start(struct reporter *reporter, const struct block *block, uint32_t count)
{
    reporter_set_origins(reporter, block->records);
    for (uint32_t i = 0; i < count; i++) {
        reporter->observer->instruction(reporter->observer->context, &block->records->records[i]);
    }
}
