/* What the Unicorn engine asks of an instruction set. */
#ifndef CPU_UNICORN_ISA_H
#define CPU_UNICORN_ISA_H

#include "cpu/unicorn/block.h"
#include "pmusim/observer.h"

#include <unicorn/unicorn.h>

enum { PAGE_BYTES = 4096 };

enum access_type {
    ACCESS_READ,
    ACCESS_WRITE,
    ACCESS_FETCH,
};

struct mapping {
    uint64_t physical;
    bool writable; /* with no further look at the page tables */
    bool executable;
};

/* How the accesses that Unicorn makes for an instruction relate to the architecture's. */
enum access_rule {
    ACCESSES_MERGED,   /* at most one load and one store, which Unicorn may split */
    ACCESSES_SEPARATE, /* each one counts */
    ACCESSES_STATED,   /* mixed with descriptor accesses: take the disassembler's word */
};

/* The disassembler's opinion of an instruction. */
struct sighting {
    pmusim_event_set events;
    uint8_t size; /* 0 until it has been seen */
    uint8_t flow; /* enum pmusim_flow */
    uint8_t rule; /* enum access_rule */
    uint8_t stated_loads;
    uint8_t stated_stores;
    bool conditional; /* a branch that is judged by where it went */
    bool targets_next;
    uint8_t condition; /* for `is_skipped`, in the core's own terms */
    bool is_delayed;
};

/* Addresses are linear. Except where noted, these may be called from inside Unicorn's hooks. One
 * that serves a trait or a fault of Unicorn's that the instruction set lacks is NULL. */
struct isa {
    uc_arch arch;
    uc_mode mode;
    uint8_t halt_byte; /* repeated, it is an instruction that stops Unicorn */
    bool is_narrow;    /* Unicorn has only 32 bits for its addresses */

    /* Called around uc_emu_start; `enter` returns the address to give it. Unicorn must keep the
     * translations made while `stepping` apart from the others. */
    uint64_t (*enter)(struct engine *engine, bool stepping);
    void (*leave)(struct engine *engine);

    uint64_t (*pc)(struct engine *engine);
    uint64_t (*stack_pointer)(struct engine *engine);
    enum pmusim_level (*level)(struct engine *engine);

    /* Returns false if the access would fault. */
    bool (*translate)(struct engine *engine, uint64_t address, enum access_type type,
                      struct mapping *mapping);

    /* Fills in the block's instructions, of which there are at most `count`, and sets `count`. */
    void (*decode)(struct engine *engine, struct block *block);

    /* Classifies the instruction with the disassembler, sharing nothing with `decode`. */
    void (*classify)(struct engine *engine, uint64_t pc, struct sighting *sighting);

    /* Before a stepped instruction with TRAIT_PREPARE. Returns false if Unicorn has to be stopped
     * and started again before it. */
    bool (*prepare)(struct engine *engine, const struct instruction *instruction);

    /* How many iterations of the prepared, repeating instruction are complete. */
    uint64_t (*iterations)(struct engine *engine);

    /* Does up to `most` iterations of an instruction with TRAIT_BULK that is about to run or to go
     * on, and returns how many. `*is_done` says whether Unicorn will find none left. */
    uint64_t (*repeat)(struct engine *engine, const struct instruction *instruction, uint64_t most,
                       bool *is_done);

    /* Whether the conditional branch at `pc`, which has just run, was taken. */
    bool (*branch_was_taken)(struct engine *engine, uint64_t pc);

    /* Whether the condition of an instruction with TRAIT_PREDICATED, about to run, holds. */
    bool (*condition_holds)(struct engine *engine, const struct instruction *instruction);

    /* The witness's own question: whether the condition of the one at `pc`, about to run, fails. */
    bool (*is_skipped)(struct engine *engine, uint64_t pc, const struct sighting *sighting);

    /* A whole block has been left before `engine->instruction`. Works out what the instructions
     * before it have left open, such as a delayed branch. */
    void (*after_cut)(struct engine *engine);

    /* Whether it is in such a state, so that Unicorn is to run only one instruction. */
    bool (*is_unsettled)(struct engine *engine);

    /* Unicorn has looked up the state at an access, and goes on. Clears what that leaves behind. */
    void (*after_access)(struct engine *engine);

    /* Tells the cache model what the instruction with TRAIT_MAINTAINS at `pc` has just done. */
    void (*maintain)(struct engine *engine, uint64_t pc);

    /* Whether a call, about to run, pushes onto the code of `block`. */
    bool (*call_overwrites)(struct engine *engine, const struct block *block);

    /* Whether Unicorn has raised `engine->exception` after its instruction has completed. */
    bool (*is_trap)(struct engine *engine);

    /* Unicorn has rewound its state to the start of an instruction that has a code hook: to give
     * it up, or, if `continuing`, only to fill the TLB. Mends what that leaves wrong. */
    void (*after_rewind)(struct engine *engine, const struct instruction *instruction,
                         bool continuing);
};

#endif
