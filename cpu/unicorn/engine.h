/* The engine that runs a guest on Unicorn's translations, and counts it exactly.
 *
 * Most code runs in whole blocks, which subtract their cost from the budget themselves. Where the
 * budget ends inside a block, a prefix of it runs, so that an overflow lands on the exact
 * instruction. Whatever needs the engine's attention is stepped: one instruction runs alone, and C
 * code counts it. The step engine does only that. setup.h, run.h, retire.h and access.h have the
 * functions that a core calls. */
#ifndef CPU_UNICORN_ENGINE_H
#define CPU_UNICORN_ENGINE_H

#include "cpu/core/core.h"
#include "cpu/unicorn/reporter.h"

/* Why the engine has stopped. In every case the totals and the guest's state are exact. All but the
 * first two and the last are about `instruction`, which has not retired. */
enum engine_stop {
    STOP_NONE,       /* it goes on; engine_run does not return this */
    STOP_PAUSED,     /* between two instructions */
    STOP_HOST,       /* it has TRAIT_HOST, or cannot be fetched */
    STOP_FAULT,      /* the instruction set's `walk` has just refused one of its accesses */
    STOP_MISALIGNED, /* so is its access to `misaligned_address` */
    STOP_EXCEPTION,  /* Unicorn has raised `exception`; if that is a trap, it has retired */
    STOP_BROKEN,     /* the engine cannot go on; see the core's `crash` */
};

#define MASKED_EVENTS \
    (PMUSIM_EVENT_BIT(PMUSIM_MASKED_CYCLES) | PMUSIM_EVENT_BIT(PMUSIM_MASKED_PENDING_CYCLES))

/* The operation of an instruction with TRAIT_HOST that cannot be fetched, in every core. */
enum { OPERATION_UNFETCHABLE = UINT8_MAX };

enum { RECENT_PAGES = 64 };

/* An instruction in a block may be given up and run again, and would then see the accessed and
 * dirty bits of its first try. So only a step's accesses may set them. */
enum marking {
    MARKING_ALLOWED,
    MARKING_BARRED,
    MARKING_NEEDED, /* it was barred, and `walk` has failed for that reason alone */
};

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
    const struct isa *isa;
    struct target *target;
    struct core_wiring wiring;
    void *state; /* the core's own, without pointers */
    size_t state_size;
    bool has_crashed;

    /* The instruction that is being stepped, or that a block has been left at. */
    const struct block *block;
    const struct instruction *instruction;
    bool is_skipped;     /* its condition fails */
    bool has_fetched;    /* the cache model has seen its fetch */
    bool has_used_bus;   /* it has reached a device */
    bool took_branch;    /* it has retired as a taken branch */
    uint64_t iterations; /* that it had left, when those done were last counted */
    struct delayed_branch delayed;

    enum engine_stop stop;
    struct target_exception exception;
    uint64_t misaligned_address;

    /* Set by the core before engine_run. */
    bool pause_after_one;
    bool pause_on_mask_change;

    /* What follows from the budget and the observers. */
    bool steps_all;
    bool sees_accesses;                   /* every access of a step has to take the slow path */
    uint8_t mode;                         /* enum block_mode */
    pmusim_event_set stepped_events;      /* those without a lane that blocks are split for */
    pmusim_attributes stepped_attributes; /* and likewise those that subevents depend on */
    uint64_t needless_steps;              /* taken while some of those were no longer wanted */

    bool is_in_blocks;
    enum marking marking;
    bool is_unwound;    /* `block` and `instruction` say where the generated code was */
    uint32_t steps_due; /* before whole blocks are tried again */
    enum pmusim_level level;
    const struct tlb_entry *bound_tlb; /* the privileged one that generated code looks in */

    /* For models.c: what each set of the data TLB and cache has in the table of recent lines. */
    struct recent_page {
        uint64_t first_line;
        uint64_t lines[2];
    } recent_pages[RECENT_PAGES];
    uint16_t recent_of_sets[RECENT_LINES];
    uint64_t allowed_mistakes;

    struct counting counting;
    struct block_budget
        block_budget; /* while blocks run, what is left of it is in the target's state */
    struct code_cache cache;
    struct memory memory;
    struct reporter reporter;
    struct timing timing;

    struct block unfetchable;
    struct instruction unfetchable_instruction;
};

static inline uint64_t engine_instruction_pc(const struct engine *engine)
{
    return block_pc_of(engine->block, engine->instruction);
}

/* Whether those steps have cost more than translating all the code again would. */
static inline bool engine_has_stepped_in_vain(const struct engine *engine)
{
    enum { STEPS_FOR_A_TRANSLATION = 64 };
    return engine->needless_steps > (uint64_t)STEPS_FOR_A_TRANSLATION * engine->cache.count;
}

static inline void engine_update_origin(struct engine *engine)
{
    if (engine->reporter.active) {
        engine->reporter.origin = core_origin(&engine->core);
    }
}

static inline bool engine_is_followed(const struct engine *engine)
{
    return engine->core.following.follower != NULL;
}

#endif
