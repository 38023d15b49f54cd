#include "cpu/unicorn/witness.h"

#include "cpu/unicorn/engine.h"

void witness_load(struct witness *witness)
{
    witness->loads++;
}

void witness_store(struct witness *witness, uint64_t physical, uint32_t size, uint64_t value)
{
    witness->stores++;
    witness->record.store_address = physical;
    witness->record.store_size = size;
    witness->record.store_value = value;
}

void witness_end_iteration(struct witness *witness)
{
    if (!witness->has_record || (witness->loads | witness->stores) == 0) {
        return;
    }
    bool merged = witness->sighting->rule == ACCESSES_MERGED;
    witness->record.loads += merged ? witness->loads != 0 : witness->loads;
    witness->record.stores += merged ? witness->stores != 0 : witness->stores;
    witness->loads = 0;
    witness->stores = 0;
}

static bool was_taken(struct engine *engine, const struct sighting *branch)
{
    const struct pmusim_instruction *record = &engine->witness.record;
    if (!branch->conditional) {
        return true;
    }
    return branch->targets_next ? engine->isa->branch_was_taken(engine, record->pc)
                                : record->next_pc != record->return_pc;
}

/* Sets the record's flow, and whether it is a taken branch. */
static void describe_flow(struct engine *engine, const struct sighting *sighting, bool is_skipped)
{
    struct pmusim_instruction *record = &engine->witness.record;
    bool is_branch = (sighting->events & PMUSIM_EVENT_BIT(PMUSIM_BRANCHES)) != 0;
    if (is_skipped) {
        record->flow = is_branch ? PMUSIM_FLOW_JUMP : PMUSIM_FLOW_NONE;
        return;
    }
    record->flow = (enum pmusim_flow)sighting->flow;
    if (is_branch && was_taken(engine, sighting)) {
        record->events |= PMUSIM_EVENT_BIT(PMUSIM_TAKEN_BRANCHES);
    }
    if (record->flow != PMUSIM_FLOW_JUMP) {
        record->stack_pointer = engine->isa->stack_pointer(engine);
    }
}

void witness_retire(struct engine *engine, uint64_t next_pc)
{
    struct witness *witness = &engine->witness;
    if (!witness->has_record) {
        return;
    }
    const struct sighting *sighting = witness->sighting;
    struct pmusim_instruction *record = &witness->record;
    witness_end_iteration(witness);
    if (sighting->rule == ACCESSES_STATED && !witness->is_skipped) {
        record->loads = sighting->stated_loads;
        record->stores = sighting->stated_stores;
    }
    record->next_pc = next_pc;
    record->return_pc = record->pc + sighting->size;
    record->events = sighting->events & (witness->is_skipped ? EVENTS_WHEN_SKIPPED : UINT64_MAX);
    record->flow = PMUSIM_FLOW_NONE;
    record->retired = true;
    if (sighting->is_delayed && next_pc == record->return_pc) {
        witness->delayed = *sighting;
        witness->is_in_slot = true;
        witness->branch_is_skipped = witness->is_skipped;
    } else if (witness->is_in_slot) {
        witness->is_in_slot = false;
        describe_flow(engine, &witness->delayed, witness->branch_is_skipped);
    } else if (sighting->flow != PMUSIM_FLOW_NONE) {
        describe_flow(engine, sighting, witness->is_skipped);
    }
    witness->has_record = false;
    timing_describe(&engine->timing, record);
    witness->observer->instruction(witness->observer->context, record);
}

void witness_cut_short(struct engine *engine)
{
    struct witness *witness = &engine->witness;
    struct pmusim_instruction *record = &witness->record;
    bool has_accesses = witness->has_record && (record->loads | record->stores) != 0;
    witness->has_record = false;
    if (has_accesses) {
        record->next_pc = record->pc;
        record->events = 0;
        record->flow = PMUSIM_FLOW_NONE;
        record->retired = false;
        timing_describe(&engine->timing, record);
        witness->observer->instruction(witness->observer->context, record);
    }
}

void witness_resume(struct witness *witness)
{
    witness->has_record = witness->active;
    witness->record.loads = 0;
    witness->record.stores = 0;
    witness->loads = 0;
    witness->stores = 0;
}

void witness_rejoin(struct engine *engine)
{
    struct witness *witness = &engine->witness;
    if (!witness->must_rejoin) {
        return;
    }
    witness->must_rejoin = false;
    witness->is_in_slot = witness->active && engine->delayed.is_pending;
    if (witness->is_in_slot) {
        engine->isa->classify(engine, engine->delayed.pc, &witness->delayed);
        witness->branch_is_skipped = !engine->delayed.is_taken;
    }
}

void witness_advance(struct engine *engine, const struct block *block, uint64_t pc)
{
    struct witness *witness = &engine->witness;
    witness_retire(engine, pc);
    witness->sighting = pc == block->pc ? block->sightings : witness->sighting + 1;
    if (witness->sighting->size == 0) {
        engine->isa->classify(engine, pc, witness->sighting);
    }
    witness->is_skipped =
        engine->isa->is_skipped != NULL && engine->isa->is_skipped(engine, pc, witness->sighting);
    witness->record.pc = pc;
    witness->record.level = block->level;
    witness_resume(witness);
}
