#include "cpu/unicorn/reporter.h"

static void begin(struct witness *witness, uint64_t pc, enum pmusim_level level)
{
    witness->has_record = true;
    witness->record.pc = pc;
    witness->record.level = level;
    witness->record.loads = 0;
    witness->record.stores = 0;
    witness->loads = 0;
    witness->stores = 0;
}

void witness_access(struct witness *witness, bool is_store, uint64_t physical, uint32_t size,
                    uint64_t value)
{
    if (!is_store) {
        witness->loads++;
        return;
    }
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
    bool merged = witness->sighting.rule == ACCESSES_MERGED;
    witness->record.loads += merged ? witness->loads != 0 : witness->loads;
    witness->record.stores += merged ? witness->stores != 0 : witness->stores;
    witness->loads = 0;
    witness->stores = 0;
}

static bool was_taken(const struct witness *witness, const struct sighting *branch)
{
    const struct pmusim_instruction *record = &witness->record;
    if (!branch->conditional) {
        return true;
    }
    return branch->targets_next ? witness->isa->branch_was_taken(witness->engine, record->pc)
                                : record->next_pc != record->return_pc;
}

/* Sets the record's flow, and whether it is a taken branch. */
static void describe_flow(struct witness *witness, const struct sighting *sighting, bool is_skipped)
{
    struct pmusim_instruction *record = &witness->record;
    bool is_branch = (sighting->events & PMUSIM_EVENT_BIT(PMUSIM_BRANCHES)) != 0;
    if (is_skipped) {
        record->flow = is_branch ? PMUSIM_FLOW_JUMP : PMUSIM_FLOW_NONE;
        return;
    }
    record->flow = (enum pmusim_flow)sighting->flow;
    if (is_branch && was_taken(witness, sighting)) {
        record->events |= PMUSIM_EVENT_BIT(PMUSIM_TAKEN_BRANCHES);
    }
}

static void complete(struct witness *witness, uint64_t next_pc)
{
    const struct sighting *sighting = &witness->sighting;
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
        describe_flow(witness, &witness->delayed, witness->branch_is_skipped);
    } else if (sighting->flow != PMUSIM_FLOW_NONE) {
        describe_flow(witness, sighting, witness->is_skipped);
    }
    witness->has_record = false;
}

static void tell(struct witness *witness)
{
    witness_describe_state(witness, &witness->record, true);
    witness->observer->instruction(witness->observer->context, &witness->record);
}

/* Steps. */

void witness_begin(struct witness *witness, const struct block *block)
{
    uint64_t pc = block->key.pc;
    if (block->witnessed != NULL) {
        witness->sighting = block->witnessed->last;
    } else {
        witness->isa->classify(witness->engine, pc, &witness->sighting);
    }
    witness->is_skipped = witness->isa->is_skipped != NULL &&
                          witness->isa->is_skipped(witness->engine, pc, &witness->sighting);
    begin(witness, pc, block->key.level);
}

void witness_retire(struct witness *witness, uint64_t next_pc)
{
    if (witness->has_record) {
        complete(witness, next_pc);
        tell(witness);
    }
}

void witness_cut_short(struct witness *witness)
{
    struct pmusim_instruction *record = &witness->record;
    bool has_accesses = witness->has_record && (record->loads | record->stores) != 0;
    witness->has_record = false;
    if (has_accesses) {
        record->next_pc = record->pc;
        record->events = 0;
        record->flow = PMUSIM_FLOW_NONE;
        record->retired = false;
        tell(witness);
    }
}

void witness_rejoin(struct witness *witness, bool is_pending, uint64_t pc, bool is_taken)
{
    witness->is_in_slot = witness->active && is_pending;
    if (witness->is_in_slot) {
        witness->isa->classify(witness->engine, pc, &witness->delayed);
        witness->branch_is_skipped = !is_taken;
    }
}

/* Blocks. Their records are made once, by going through the instructions as if stepping them. */

static struct pmusim_instruction rehearse(struct witness *witness, const struct block *block,
                                          uint32_t index, bool is_untaken)
{
    uint64_t pc = block_pc_of(block, &block->instructions[index]);
    const struct sighting *sighting = &witness->sighting;
    witness->record = (struct pmusim_instruction){0};
    witness->isa->classify(witness->engine, pc, &witness->sighting);
    bool is_branch = (sighting->events & PMUSIM_EVENT_BIT(PMUSIM_BRANCHES)) != 0;
    witness->is_skipped = is_untaken && is_branch && !sighting->conditional;
    witness->branch_is_skipped = is_untaken;
    begin(witness, pc, block->key.level);
    for (uint32_t i = 0; i < block->site_count && !witness->is_skipped; i++) {
        if (block->sites[i].instruction == index) {
            witness_access(witness, block->sites[i].is_store, 0, block->sites[i].size, 0);
        }
    }
    complete(witness, index + 1 < block->count ? block_pc_of(block, &block->instructions[index + 1])
                      : is_untaken             ? pc + sighting->size
                                               : pc);
    return witness->record;
}

void witness_plan(struct witness *witness, const struct block *block)
{
    struct witness_plan *plan = block->witnessed;
    if (block->kind == BLOCK_STEP) {
        witness->isa->classify(witness->engine, block->key.pc, &plan->last);
        return;
    }
    struct witness scratch = {.engine = witness->engine, .isa = witness->isa};
    uint32_t last = block->count - 1;
    for (uint32_t i = 0; i < last; i++) {
        plan->records[i] = rehearse(&scratch, block, i, false);
    }
    struct witness again = scratch;
    plan->lasts[0] = rehearse(&scratch, block, last, false);
    plan->lasts[1] = rehearse(&again, block, last, true);
    plan->fallthrough = scratch.sighting.conditional ? plan->lasts[1].return_pc : 0;
    plan->sequence = (struct pmusim_sequence){plan->records, last, NULL, plan->notes};
}

void witness_block_start(struct witness *witness, const struct block *block, uint32_t count)
{
    for (uint32_t i = 0; i < count; i++) {
        witness->observer->instruction(witness->observer->context, &block->witnessed->records[i]);
    }
}
