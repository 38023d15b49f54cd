/* Tells an observer of every instruction, as ground truth.
 *
 * It goes by the addresses and accesses that Unicorn reports and by the disassembler. It reads
 * neither the decoder's results nor the totals, so it can be used to check both. */
#ifndef CPU_UNICORN_WITNESS_H
#define CPU_UNICORN_WITNESS_H

#include "cpu/unicorn/isa.h"

struct witness {
    bool active; /* the observer wants instructions */
    const struct pmusim_observer *observer;

    bool has_record;
    struct pmusim_instruction record;
    struct sighting *sighting; /* of the record's instruction, or else the one before */
    uint32_t loads;            /* of the current iteration */
    uint32_t stores;
    bool is_skipped; /* the instruction's condition fails */

    /* In a delay slot, whose record gets the branch's flow. */
    bool is_in_slot;
    struct sighting delayed;
    bool branch_is_skipped;
    bool must_rejoin; /* the machine was changed from outside, and may be in another slot or none */
};

/* Call before running. It takes the machine at its word only after `must_rejoin`. */
void witness_rejoin(struct engine *engine);

/* The instruction at `pc` is about to run. Retires the one before it, if that is still open. */
void witness_advance(struct engine *engine, const struct block *block, uint64_t pc);

/* Opens the record again after witness_cut_short, for an instruction that the core takes over. */
void witness_resume(struct witness *witness);

void witness_load(struct witness *witness);
void witness_store(struct witness *witness, uint64_t physical, uint32_t size, uint64_t value);
void witness_end_iteration(struct witness *witness);

void witness_retire(struct engine *engine, uint64_t next_pc);

/* The instruction does not retire, and only its complete iterations count. */
void witness_cut_short(struct engine *engine);

#endif
