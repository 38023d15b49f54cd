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

/* Why engine_run has returned. The totals and the guest's state are exact in every case. Where a
 * reason names an instruction, that is `engine->instruction`, and it has not retired. */
enum engine_stop {
    STOP_NONE,       /* The engine goes on. This is never returned. */
    STOP_PAUSED,     /* It is between two instructions, and the machine may have work to do. */
    STOP_HOST,       /* The core has to execute the instruction itself, or it cannot be fetched. */
    STOP_FAULT,      /* The page walk has refused one of the instruction's accesses. */
    STOP_MISALIGNED, /* The instruction's access to `misaligned_address` is not aligned. */
    STOP_EXCEPTION, /* Unicorn has raised `exception`. After a trap, the instruction has retired. */
    STOP_BROKEN,    /* The engine cannot go on, and the core's `crash` says why. */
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

    /* The current instruction: the one being stepped, or the one at which a block was left. */
    const struct block *block;
    const struct instruction *instruction;
    bool is_skipped;           /* Its condition is false, so it does nothing. */
    bool has_fetched;          /* The cache model has already seen its fetch. */
    bool has_used_bus;         /* It has accessed a device. */
    bool took_branch;          /* It has retired as a taken branch. */
    uint64_t iterations;       /* How many repetitions it had left when they were last counted. */
    pmusim_event_set iterated; /* The access_events of those that have been counted. */
    uint64_t queued_addresses[TIMING_QUEUE_LENGTH + 1]; /* The virtual ones of the models' queue. */
    struct delayed_branch delayed;

    enum engine_stop stop;
    struct target_exception exception;
    uint64_t misaligned_address;
    uint32_t access_size; /* For `walk`: of the part of an access that it is asked about. */

    /* The core sets these before engine_run, when an interrupt is waiting to be let in. */
    bool pause_after_one;      /* Return after the next instruction. */
    bool pause_on_mask_change; /* Return after one that may mask or unmask interrupts. */

    /* The core sets this for as long as it translates in a way that depends on more than a block's
     * key. Other CPUs then do not run its translations, nor it theirs. */
    bool translates_alone;

    /* engine_set_budget derives these from the counted events and the observers. */
    bool steps_all;     /* No whole block may run. */
    bool sees_accesses; /* A step's accesses must take the slow path, where C code sees them. */
    uint8_t mode;       /* The set of enum block_mode that blocks are translated with. */

    /* The block budget has no lane for these, so an instruction that has one is stepped. They stay
     * set for a while after the guest stops counting them, since a change drops all translations.
     */
    pmusim_event_set stepped_events;
    uint64_t needless_steps; /* How many steps have been taken during that while. */

    /* Likewise, an instruction is stepped if lanes_unusual_attributes gives one of these. */
    pmusim_attributes stepped_attributes;

    bool is_in_blocks;      /* Whole blocks are running, so the totals are behind. */
    bool is_unwound;        /* The current instruction has been found from the host's PC. */
    uint32_t access_traits; /* TRAIT_CHECKED and TRAIT_MODIFIES of a step; 0 in blocks */
    enum marking marking;
    uint32_t steps_due; /* So many instructions are stepped before whole blocks are tried again. */
    enum pmusim_level level;
    const struct tlb_entry *bound_tlb; /* The privileged TLB that generated code now looks in. */

    /* For models.c: what each set of the data TLB and cache has in the table of recent lines. */
    struct recent_page {
        uint64_t first_line;
        uint64_t lines[2];
    } recent_pages[RECENT_PAGES];
    uint16_t recent_of_sets[RECENT_LINES];
    uint64_t allowed_mistakes;

    struct counting counting;
    struct block_budget block_budget; /* While blocks run, the target's state has its `left`. */
    struct code_cache *cache;         /* CPU 0's `own_cache` */
    struct code_cache own_cache;
    struct memory memory;
    struct reporter reporter;
    struct timing timing;

    /* These stand in for the block at a PC from which no instruction can be fetched. */
    struct block unfetchable;
    struct instruction unfetchable_instruction;
};

static inline uint64_t engine_instruction_pc(const struct engine *engine)
{
    return block_pc_of(engine->block, engine->instruction);
}

/* Whether the needless steps have cost more than translating all the code again would. */
static inline bool engine_has_stepped_in_vain(const struct engine *engine)
{
    enum { STEPS_FOR_A_TRANSLATION = 64 };
    return engine->needless_steps > (uint64_t)STEPS_FOR_A_TRANSLATION * engine->cache->count;
}

static inline bool engine_has_peers(const struct engine *engine)
{
    return engine->wiring.cpu_count > 1;
}

/* Whether the current instruction, which depends on the order of time, has to wait for another CPU.
 */
static inline bool engine_is_early(struct engine *engine)
{
    const struct pmusim_bus *bus = engine->wiring.bus;
    engine->core.is_early =
        engine_has_peers(engine) && bus->now(bus->context) > engine->core.horizon;
    return engine->core.is_early;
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
