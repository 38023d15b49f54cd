/* Runs a guest on Unicorn and counts it exactly, for any instruction set.
 *
 * Each piece of code has two translations. The whole one has a hook at its start, which burns the
 * block's cost (whole.c). The stepped one has a hook on every instruction (step.c). The fast engine
 * steps where a block does not fit its fuel; the step engine always does. Hooks only count and
 * stop: all that changes the guest's state is done by the core, between two calls of engine_run. */
#ifndef CPU_UNICORN_ENGINE_H
#define CPU_UNICORN_ENGINE_H

#include "cpu/core.h"
#include "cpu/timing/timing.h"
#include "cpu/unicorn/internals.h"
#include "cpu/unicorn/isa.h"
#include "cpu/unicorn/memory.h"
#include "cpu/unicorn/watch.h"
#include "cpu/unicorn/witness.h"

/* Why Unicorn stopped. In every case the totals and the guest's state are exact. */
enum engine_stop {
    STOP_NONE,
    STOP_SWITCH,    /* to the other kind of translation; engine_run does not return this */
    STOP_PAUSED,    /* between two instructions */
    STOP_HOST,      /* before `instruction`, which has TRAIT_HOST or is to be skipped */
    STOP_REFUSED,   /* before `instruction`, whose access faults or is not to RAM */
    STOP_EXCEPTION, /* Unicorn raised `exception` */
    STOP_BROKEN,    /* the engine cannot go on; see the core's `crash` */
};

/* Unicorn reports this one through a hook of its own, without a number. */
#define EXCEPTION_INVALID_INSTRUCTION UINT32_MAX

/* A branch that has retired, and takes effect when its delay slot has. */
struct delayed_branch {
    uint64_t pc;
    uint64_t target;
    bool is_pending;
    bool is_taken;
    uint8_t kind; /* the predictor's BRANCH_* */
};

/* The first member of a Unicorn core's own struct. */
struct engine {
    struct core core;

    /* What the block hook touches. */
    struct fuel_tank tank;
    struct block *running; /* whose whole cost has been burnt; else `no_block` */

    /* The stepped instruction that has begun and not retired, or the one that a stop is about. */
    struct block *block;
    const struct instruction *instruction;
    bool in_flight;
    bool is_skipped; /* its condition fails */
    bool restarted;
    bool has_fetched;    /* the cache model has seen its fetch */
    uint32_t step_lease; /* instructions to step before whole blocks are tried again */
    uint64_t reentries;  /* of one that repeats, each in a translation of its own */
    const struct block *repeating_in;
    struct delayed_branch delayed;

    /* Set by the core before engine_run. */
    bool pause_after_one;
    bool pause_on_mask_change;

    enum engine_stop stop;
    uint32_t exception;
    const struct instruction *last_stepped; /* in this engine_run, or NULL */
    bool took_branch;                       /* it was a taken branch */

    bool stepping;
    bool step_next; /* begin the next engine_run by stepping */
    struct meter meter;
    struct memory memory;
    struct witness witness;
    struct watch watch;
    struct timing timing;
    bool follows_branches;         /* whole translations have the hook that does */
    bool only_predicts;            /* for nobody but a predictor that is plain */
    bool follows_nothing;          /* as after the guest has turned its branch records off */
    const struct block *rehooking; /* is to be translated again, with the hooks that it lacks */
    uc_hook access_hook;           /* while translations report their loads and stores; else 0 */

    const struct isa *isa;
    struct core_wiring wiring;
    uc_engine *uc;
    struct hook_record *block_hook;
    struct hook_record *code_hook;
    struct block *blank; /* the summary that the next translation gets */
    struct block_list blocks;
    pmusim_event_set priced_for;
    struct block no_block;
    struct block taken_block; /* the running one, once its predicated branch is known to be taken */
};

/* `engine` is zeroed, and needs engine_close even if this fails. */
bool engine_open(struct engine *engine, const struct isa *isa, int32_t unicorn_model,
                 const struct core_wiring *wiring, struct pmusim_error *error);
void engine_close(struct engine *engine);

/* Begins a call of the core's `run`. */
void engine_set_budget(struct engine *engine, const struct pmusim_budget *budget,
                       pmusim_event_set cycle_events);

enum engine_stop engine_run(struct engine *engine);

/* Forgets all translations, of code and of addresses. */
void engine_flush(struct engine *engine);

void engine_observe(struct core *core, const struct pmusim_observer *observer);

/* After STOP_HOST or STOP_REFUSED, a core that executes the instruction itself tells the witness of
 * each access, counts the iterations if it repeats, and then retires it or cuts it short. */
void engine_count_iterations(struct engine *engine, uint64_t iterations);
void engine_retire(struct engine *engine, uint64_t next_pc);
void engine_cut_short(struct engine *engine);

/* The core has entered a handler. Adds to the trap's events, counts them and reports it. */
void engine_count_trap(struct engine *engine, struct pmusim_trap *trap);
void engine_report_trap(struct engine *engine, const struct pmusim_trap *trap);

/* A repeating instruction takes no interrupt until it ends. One that seems endless is broken off
 * all the same if the machine is asked to stop. */
bool engine_should_break_off(const struct engine *engine, uint64_t iterations);

static inline uint64_t engine_instruction_pc(const struct engine *engine)
{
    return engine->block->pc + engine->instruction->offset;
}

/* For the hooks. */

/* Whether whole blocks are ruled out until the budget changes. */
static inline bool engine_must_step(const struct engine *engine)
{
    return engine->wiring.step_engine || engine->timing.detailed ||
           engine->meter.budget.steps_by_branches ||
           engine->core.probes.set.watchpoint_count != 0 ||
           passages_need_steps(&engine->core.passages);
}

static inline bool engine_is_followed(const struct engine *engine)
{
    return engine->core.passages.follower != NULL;
}

/* Whether whole translations have the code hook on every instruction. */
static inline bool engine_hooks_all(const struct engine *engine)
{
    return engine->witness.active || engine->timing.state->models_memory;
}

void engine_stop(struct engine *engine, enum engine_stop stop);

/* The same from a code hook, as its last act: it may not return. */
void engine_stop_at_instruction(struct engine *engine, enum engine_stop stop);

/* Whether the core should get control back, though the budget is not spent. */
bool engine_is_needed(const struct engine *engine);

/* Called where Unicorn has just rewound to the start of the current instruction. */
void engine_after_rewind(struct engine *engine, bool continuing);

#endif
