/* What the Unicorn engine asks of an instruction set. */
#ifndef CPU_UNICORN_ISA_H
#define CPU_UNICORN_ISA_H

#include "cpu/unicorn/memory.h"

/* How the accesses that Unicorn makes for an instruction relate to the architecture's. */
enum access_rule {
    ACCESSES_MERGED,   /* at most one load and one store, which Unicorn may split */
    ACCESSES_SEPARATE, /* each one counts */
    ACCESSES_STATED,   /* mixed with descriptor accesses: take the disassembler's word */
};

/* The disassembler's opinion of an instruction. */
struct classification {
    pmusim_event_set events;
    pmusim_attributes attributes;
    uint8_t size; /* 0 until it has been seen */
    uint8_t flow; /* enum pmusim_flow */
    uint8_t rule; /* enum access_rule */
    uint8_t stated_loads;
    uint8_t stated_stores;
    bool conditional; /* a branch that is judged by where it went */
    bool targets_next;
    uint8_t condition; /* for `is_skipped`, in the core's own terms */
    bool is_delayed;
    uint8_t predicates; /* how many of the next instructions are under a condition, as after `it` */
};

/* Addresses are linear. A function that serves a trait which the instruction set lacks is NULL. */
struct isa {
    uint64_t (*pc)(struct engine *engine);
    uint64_t (*stack_pointer)(struct engine *engine);
    enum pmusim_level (*level)(struct engine *engine);

    /* A number that stands for all the registers that `walk` depends on. The core calls
     * memory_unmap when it changes one that the number leaves out. */
    uint64_t (*address_space)(struct engine *engine);

    /* Returns false, and keeps the reason, if the access would fault. */
    bool (*walk)(struct engine *engine, uint64_t address, enum access_type type,
                 enum accessor accessor, struct mapping *mapping);

    /* Decodes the instruction at the PC, or the one after `previous` if that is not NULL. Returns
     * false if it has more than `available` bytes. */
    bool (*decode)(struct engine *engine, const uint8_t *bytes, size_t available,
                   const struct instruction *previous, struct instruction *instruction);

    /* Classifies the instruction with the disassembler, sharing nothing with `decode`.
     * `previous` is the one before it in its block, or NULL if it is the next to run. */
    void (*classify)(struct engine *engine, uint64_t pc, const struct classification *previous,
                     struct classification *classification);

    /* How many iterations an instruction with TRAIT_REPEATS has left at most. */
    uint64_t (*iterations_left)(struct engine *engine, const struct instruction *instruction);

    /* Does up to `most` iterations of an instruction with TRAIT_BULK, and returns how many. */
    uint64_t (*repeat)(struct engine *engine, const struct instruction *instruction, uint64_t most);

    /* Whether the conditional branch at `pc`, which has just run, was taken. */
    bool (*branch_was_taken)(struct engine *engine, uint64_t pc);

    /* Whether the condition of an instruction with TRAIT_PREDICATED, about to run, holds. */
    bool (*condition_holds)(struct engine *engine, const struct instruction *instruction);

    /* The reporter's own question: whether the condition of the one at `pc`, about to run, fails.
     */
    bool (*is_skipped)(struct engine *engine, uint64_t pc,
                       const struct classification *classification);

    /* A block has been left in the delay slot of the branch at `pc`. Sets `engine->delayed`. */
    void (*resolve_delayed)(struct engine *engine, uint64_t pc);

    /* Tells the cache model what the instruction with TRAIT_MAINTAINS at `pc` has just done. */
    void (*maintain)(struct engine *engine, uint64_t pc);

    /* Whether Unicorn raises this exception after its instruction has completed. */
    bool (*is_trap)(uint32_t exception);

    /* Whether the instruction with TRAIT_YIELDS that is retiring may let time pass although there
     * is no other CPU to wait for. NULL if none ever may. */
    bool (*yields_alone)(struct engine *engine);

    /* The rest are for checks that Unicorn does not make, and may be NULL. Like `walk`, each keeps
     * the reason for a fault. */

    /* Whether the instruction with TRAIT_CHECKED that is about to be stepped may begin. */
    bool (*check_instruction)(struct engine *engine);

    /* Whether an access that has missed the TLB, or one of such an instruction, may go on. In a
     * block, false means only that the instruction has to be stepped. */
    bool (*check_access)(struct engine *engine, const struct access *access, bool is_store);

    /* If the current instruction, a branch that has just run, may not go where it has gone, this
     * undoes it and returns true. */
    bool (*refuses_target)(struct engine *engine);

    /* An instruction with TRAIT_STEPPED has retired, or one that repeats has been broken off. */
    void (*end_step)(struct engine *engine, bool has_retired);

    /* What the target's part of tcg/ needs of the core, if anything. registers/ has its type. */
    const void *frontend;
};

#endif
