/* Tells an observer of every instruction, as ground truth.
 *
 * It goes by the addresses and accesses that Unicorn's translator and the slow path report, and by
 * the disassembler. It reads neither the decoder's results nor the totals, so it can check both. */
#ifndef CPU_UNICORN_REPORTER_H
#define CPU_UNICORN_REPORTER_H

#include "cpu/unicorn/isa.h"

struct witness {
    bool active; /* the observer wants instructions */
    const struct pmusim_observer *observer;
    struct engine *engine;
    const struct isa *isa;
    const struct timing *timing;

    bool has_record;
    struct pmusim_instruction record;
    struct sighting sighting; /* of the record's instruction */
    uint32_t loads;           /* of the current iteration */
    uint32_t stores;
    bool is_skipped; /* the instruction's condition fails */

    /* In a delay slot, whose record gets the branch's flow. */
    bool is_in_slot;
    struct sighting delayed;
    bool branch_is_skipped;
};

/* The records of a block, as far as they are the same each time that it runs. */
struct witness_plan {
    struct pmusim_sequence sequence;
    uint64_t notes[PMUSIM_SEQUENCE_NOTES];
    struct sighting last;
    uint64_t fallthrough;                /* if its branch is judged by where it went; else 0 */
    struct pmusim_instruction lasts[2];  /* for a branch that is taken, and for one that is not */
    struct pmusim_instruction records[]; /* of the others */
};

static inline size_t witness_plan_size(const struct block *block)
{
    return sizeof(struct witness_plan) + (block->count - 1) * sizeof(struct pmusim_instruction);
}

/* Fills in `block->witnessed`, which is zeroed and has that size, after the translation. */
void witness_plan(struct witness *witness, const struct block *block);

/* Adds what differs from one run of the instruction to the next. */
static inline void witness_describe_state(const struct witness *witness,
                                          struct pmusim_instruction *record, bool has_models)
{
    if (record->flow > PMUSIM_FLOW_JUMP) {
        record->stack_pointer = witness->isa->stack_pointer(witness->engine);
    }
    if (has_models) {
        timing_describe(witness->timing, record);
    }
}

/* A block has run to its end. */
static inline void witness_block(struct witness *witness, const struct block *block,
                                 uint64_t next_pc, bool is_untaken, bool has_models)
{
    struct witness_plan *plan = block->witnessed;
    struct pmusim_instruction *last =
        &plan->lasts[plan->fallthrough != 0 ? next_pc == plan->fallthrough : is_untaken];
    last->next_pc = next_pc;
    witness_describe_state(witness, last, has_models);
    plan->sequence.last = last;
    witness->observer->sequence(witness->observer->context, &plan->sequence);
}

/* It has run through its first `count` instructions. */
void witness_block_start(struct witness *witness, const struct block *block, uint32_t count);

/* The next instruction is the delay slot of the branch at `pc`, or, if `is_pending` is false, no
 * slot at all. This takes the engine at its word, where the witness has not seen the branch. */
void witness_rejoin(struct witness *witness, bool is_pending, uint64_t pc, bool is_taken);

/* The one instruction of this block is about to be stepped. */
void witness_begin(struct witness *witness, const struct block *block);

void witness_access(struct witness *witness, bool is_store, uint64_t physical, uint32_t size,
                    uint64_t value);
void witness_end_iteration(struct witness *witness);
void witness_retire(struct witness *witness, uint64_t next_pc);

/* The instruction does not retire, and only its complete iterations count. */
void witness_cut_short(struct witness *witness);

#endif
