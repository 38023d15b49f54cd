/* Tells an observer of every instruction, as ground truth.
 *
 * It goes by the addresses and accesses that Unicorn's translator and the slow path report, and by
 * the disassembler. It reads neither the decoder's results nor the totals, so it can check both. */
#ifndef CPU_UNICORN_REPORTER_H
#define CPU_UNICORN_REPORTER_H

#include "cpu/unicorn/isa.h"

struct reporter {
    bool active; /* the observer wants instructions */
    const struct pmusim_observer *observer;
    struct engine *engine;
    const struct isa *isa;
    const struct timing *timing;

    /* Only a step or a trap can change the address space, so the engine sets this after those. */
    struct pmusim_origin origin;

    bool has_record;
    struct pmusim_instruction record;
    struct classification classification; /* of the record's instruction */
    uint32_t loads;                       /* of the current iteration */
    uint32_t stores;
    bool is_skipped; /* the instruction's condition fails */

    /* In a delay slot, whose record gets the branch's flow. */
    bool is_in_slot;
    struct classification delayed;
    bool branch_is_skipped;
};

/* The records of a block, as far as they are the same each time that it runs. */
struct reporter_plan {
    struct pmusim_sequence sequence;
    uint64_t notes[PMUSIM_SEQUENCE_NOTES];
    struct classification last;
    uint64_t fallthrough;                /* if its branch is judged by where it went; else 0 */
    struct pmusim_instruction lasts[2];  /* for a branch that is taken, and for one that is not */
    struct pmusim_instruction records[]; /* of the others */
};

static inline size_t reporter_plan_size(const struct block *block)
{
    return sizeof(struct reporter_plan) + (block->count - 1) * sizeof(struct pmusim_instruction);
}

/* Fills in `block->records`, which is zeroed and has that size, after the translation. */
void reporter_plan(struct reporter *reporter, const struct block *block);

/* A block can run in several address spaces. This gives its records the current origin. */
void reporter_set_origins(const struct reporter *reporter, struct reporter_plan *plan);

/* Adds what differs from one run of the instruction to the next. */
static inline void reporter_describe_state(const struct reporter *reporter,
                                           struct pmusim_instruction *record, bool has_models)
{
    if (record->flow > PMUSIM_FLOW_JUMP) {
        record->stack_pointer = reporter->isa->stack_pointer(reporter->engine);
    }
    if (has_models) {
        timing_describe(reporter->timing, record);
    }
}

/* A block has run to its end. */
static inline void reporter_block(struct reporter *reporter, const struct block *block,
                                  uint64_t next_pc, bool is_untaken, bool has_models)
{
    struct reporter_plan *plan = block->records;
    is_untaken = plan->fallthrough != 0 ? next_pc == plan->fallthrough : is_untaken;
    struct pmusim_instruction *last = is_untaken ? &plan->lasts[1] : &plan->lasts[0];
    if (last->origin.address_space != reporter->origin.address_space) {
        reporter_set_origins(reporter, plan);
    }
    last->next_pc = next_pc;
    reporter_describe_state(reporter, last, has_models);
    plan->sequence.last = last;
    reporter->observer->sequence(reporter->observer->context, &plan->sequence);
}

/* Reports the first `count` instructions of a block that was abandoned after them. */
void reporter_block_start(struct reporter *reporter, const struct block *block, uint32_t count);

/* The next instruction is the delay slot of the branch at `pc`, or, if `is_pending` is false, no
 * slot at all. This takes the engine at its word, where the reporter has not seen the branch. */
void reporter_rejoin(struct reporter *reporter, bool is_pending, uint64_t pc, bool is_taken);

/* The one instruction of this block is about to be stepped. */
void reporter_begin(struct reporter *reporter, const struct block *block);

void reporter_access(struct reporter *reporter, bool is_store, uint64_t physical, uint32_t size,
                     uint64_t value);
void reporter_end_iteration(struct reporter *reporter);
void reporter_retire(struct reporter *reporter, uint64_t next_pc);

/* The instruction does not retire, and only its complete iterations count, with `events`. */
void reporter_cut_short(struct reporter *reporter, pmusim_event_set events);

#endif
