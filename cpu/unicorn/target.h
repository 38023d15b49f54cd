/* Unicorn's translator for one instruction set. tcg/ implements this, and is compiled once for
 * each.
 *
 * The patches leave Unicorn the guest's registers, the translation of instructions into host code,
 * and the helpers that such code calls. The engine keeps the translations and runs them. */
#ifndef CPU_UNICORN_TARGET_H
#define CPU_UNICORN_TARGET_H

#include "cpu/timing/timing.h"
#include "cpu/unicorn/tlb.h"

#include <setjmp.h>

/* Generated code returns one of these, added to a pointer where one is named. */
enum block_exit {
    EXIT_INDIRECT, /* an indirect jump has not found its block */
    EXIT_DONE,     /* the PC is set, and the mode may have changed */
    EXIT_LINK,     /* a struct link that leads nowhere yet */
    EXIT_BUDGET,   /* a block that does not fit */
    EXIT_UNMAPPED, /* a block whose page is not in the TLB */
    /* The instruction at `state->position` has to be stepped after all. One reason is that it would
     * store the observer's `signal` value, with which a guest announces a claim to the verifier. */
    EXIT_STEP,
    EXIT_MASK = 7,
};

/* An access that generated code cannot make inline, or that a helper makes. */
struct access {
    uint64_t address;
    uint32_t size;
    uint32_t alignment; /* that it must have */
    bool is_user;
    bool is_big_endian;
    bool is_implicit;  /* the processor's own, such as to a descriptor table */
    uintptr_t host_pc; /* in the generated code, or 0 */
};

typedef void follow_function(const struct block *block, uint64_t next_pc, uint64_t is_untaken);

/* What generated code and helpers call. The first three get `context`, and need not return. */
struct target_client {
    void *context;
    uint64_t (*load)(void *context, const struct access *access);
    void (*store)(void *context, const struct access *access, uint64_t value);
    void (*unwind)(void *context, uintptr_t host_pc);

    /* What to call when a block has run, and its mode needs more than the generated code does by
     * itself. Of the general registers, only the stack pointer is up to date, and only for a
     * follower or the reporter. */
    follow_function *(*follower_for)(uint32_t mode);

    /* In MODE_MODELS_MEMORY: as models_run. */
    void (*model)(const struct block *block, uint64_t count, uint64_t has_fetched);

    /* In MODE_FOLLOWED: the condition of an instruction with TRAIT_PREDICATED holds. */
    void (*follow_condition)(const struct block *block, const struct instruction *instruction);

    /* What the modes work on. */
    const struct timing *timing;
    const struct following *following;
    const struct pmusim_trace_window *trace;
    const struct pmusim_observer *const *observer;

    const void *frontend; /* as in struct isa */
};

/* What generated code shares with the engine. */
struct target_state {
    struct lanes budget;
    uint64_t stack_page; /* a copy of a TLB entry's `write`, and of its addend */
    uintptr_t stack_addend;
    uint32_t last_block; /* the number of the last that has completed an instruction */
    uint32_t position;   /* the block's number times MAX_BLOCK_INSTRUCTIONS, plus the index, of the
                            last instruction that has called a helper */
};

enum { MAX_BLOCK_SITES = 1024, RECENT_LINES = 512 };

/* `mistakes` has counts of 12 bits side by side: of four kinds of branch, and then of all. */
#define MISTAKE_TAKEN UINT64_C(1)
#define MISTAKE_RETURN (UINT64_C(1) << 12)
#define MISTAKE_INDIRECT (UINT64_C(1) << 24)
#define MISTAKE_INDIRECT_CALL (UINT64_C(1) << 36)
#define MISTAKE (UINT64_C(1) << 48)
#define MOST_MISTAKES UINT64_C(0xfff)
#define MISTAKES_USED_UP (UINT64_C(1) << 63) /* from here on, the client has to predict */

static inline uint64_t mistake_of(uint32_t branch_kind, bool is_taken)
{
    uint64_t mistake = MISTAKE + (is_taken ? MISTAKE_TAKEN : 0);
    if (branch_kind & BRANCH_RETURN) {
        return mistake + MISTAKE_RETURN;
    }
    return mistake + ((branch_kind & BRANCH_INDIRECT) == 0 ? 0
                      : (branch_kind & BRANCH_CALL) ? MISTAKE_INDIRECT + MISTAKE_INDIRECT_CALL
                                                    : MISTAKE_INDIRECT);
}

/* What generated code shares with models.c and host_float.h. */
struct target_tables {
    uint64_t mistakes;
    uint64_t fetches;
    uint64_t site_words[MAX_BLOCK_SITES]; /* of the block that is running */

    /* The virtual lines to which a load, or a store, would change nothing in the cache model. */
    uint64_t recent_lines[2][RECENT_LINES];

    struct float_loan {
        uint32_t *guests; /* where the guest's MXCSR belongs while the host has it; else NULL */
        uint32_t hosts;
    } float_loan;
};

struct target {
    const struct target_ops *ops;
    struct uc_struct *uc;
    void *registers; /* all of Unicorn's state, which has no pointers */
    size_t registers_size;
    const void *view; /* the parts of it that the core uses; see registers/NAME.h */
    struct target_state *state;
    struct target_tables *tables;
    sigjmp_buf *unwinding; /* where an exception leaves the generated code for */
    uintptr_t (*enter)(void *registers, const void *code);
};

struct target_exception {
    uint32_t number; /* Unicorn's own */
    uint32_t error_code;
};

struct target_ops {
    /* NULL if the host is out of memory. Unless `first` is NULL, the new target has only registers
     * of its own, and shares the translator and the code of that one, which has to outlive it. */
    struct target *(*open)(int32_t model, const struct target_client *client, struct target *first);
    void (*close)(struct target *target);

    /* Of the targets that share code, this one translates and runs from now on. */
    void (*take_turn)(struct target *target);

    /* Unicorn may hold registers in another form between these two, and runs code only then. */
    void (*begin)(struct target *target);
    void (*end)(struct target *target);

    /* Sets the fields of the key that Unicorn knows. */
    void (*read_key)(struct target *target, struct block_key *key);
    void (*use_tlbs)(struct target *target, struct tlb_entry *privileged, struct tlb_entry *user);

    /* Translates the block from a copy of its bytes, and returns how many instructions Unicorn made
     * of it. Unless that is the block's count, the caller has to try again with so many. The
     * block's `sites` has room for MAX_BLOCK_SITES. */
    uint32_t (*translate)(struct target *target, struct block *block, const uint8_t *bytes,
                          bool is_far);

    /* Whether there is room for another block; and making room, which ends all translations. */
    bool (*has_room)(struct target *target);
    void (*forget_code)(struct target *target);

    void (*link)(const struct link *link, const void *code);
    void (*clear_jump_slot)(struct target *target, const void **slot);

    /* For the registers that are not in `view`, by Unicorn's numbers for them. */
    void (*read_register)(struct target *target, int32_t number, void *value);
    void (*write_register)(struct target *target, int32_t number, const void *value);

    void (*set_pc)(struct target *target, uint64_t pc);

    /* Sets the state back to the start of an instruction that has been given up. */
    void (*restore)(struct target *target, const struct block *block,
                    const struct instruction *instruction);
    struct target_exception (*take_exception)(struct target *target);
};

extern const struct target_ops target_x86_64, target_arm, target_aarch64, target_mips,
    target_mipsel, target_riscv64;

#endif
