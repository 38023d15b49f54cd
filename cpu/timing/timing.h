/* The timing models of one core: caches, TLBs and a branch predictor. docs/reference/timing.md
 * defines them.
 *
 * A core queues an instruction's accesses as they happen. If the instruction completes, it reports
 * the fetch, then the queue, then the branch, and calls timing_commit. It does so only for the
 * models that are running. */
#ifndef CPU_TIMING_TIMING_H
#define CPU_TIMING_TIMING_H

#include "cpu/core/counting.h"
#include "cpu/timing/cache.h"
#include "pmusim/bus.h"
#include "pmusim/observer.h"

enum { TIMING_PAGE_BYTES = 4096 };

/* How the core's page attributes treat an access, as a bit set. */
enum {
    TIMING_STORE = 1U << 0,
    TIMING_UNCACHED = 1U << 1,
    TIMING_WRITE_THROUGH = 1U << 2, /* a store leaves the line clean */
    TIMING_NO_ALLOCATE = 1U << 3,   /* a store that misses does not fill a line */
    TIMING_BANK_B = 1U << 4,
    TIMING_LOCAL = 1U << 5,    /* on-chip memory, which is as fast as a hit and is not cached */
    TIMING_UNMAPPED = 1U << 6, /* it does not go through the TLB */
};

/* The kind of a branch, as a bit set. */
enum {
    BRANCH_CONDITIONAL = 1U << 0,
    BRANCH_HINTED_TAKEN = 1U << 1, /* the static prediction of a conditional one */
    BRANCH_INDIRECT = 1U << 2,
    BRANCH_CALL = 1U << 3,
    BRANCH_RETURN = 1U << 4,
    BRANCH_UNPREDICTED = 1U << 5, /* traps and their returns, which the predictor never sees */
};

struct predictor_entry {
    uint64_t pc; /* plus 1, so that 0 is empty */
    uint64_t target;
    uint64_t counters; /* two bits for each history */
    uint64_t history;
};

struct prefetch_stream {
    uint64_t last_line; /* the line last requested, plus 1 so that 0 means none */
};

/* The start of the models' state, which has no pointers. Their tables follow it. */
struct timing_state {
    bool predicts;             /* the predictor is running */
    bool models_memory;        /* the caches and TLBs are running */
    pmusim_event_set selected; /* the events of the models that the guest has started */
    uint64_t last_fetch;       /* the address of the group last fetched, plus 1; or 0 */
    struct prefetch_stream streams[TIMING_MAX_STREAMS];
    uint64_t return_top;
    uint64_t returns[TIMING_MAX_RETURNS];
};

enum { TIMING_QUEUE_LENGTH = 80 }; /* x86's `enter` has up to 62 accesses that do not merge */

struct queued_access {
    uint64_t address;
    uint32_t size;
    uint32_t attributes;
};

struct timing {
    struct timing_config config;
    bool detailed;
    struct timing_state *state;
    size_t state_size;
    struct predictor_entry *branches;
    struct cache instruction_cache;
    struct cache data_cache;
    struct cache second_level;
    struct cache third_level;
    struct cache instruction_tlb;
    struct cache data_tlb;
    struct timing *peer; /* the next in a ring of all the CPUs' models; NULL if there is one CPU */
    struct cache second_level_tlb;

    /* The current instruction's modelled events. Of the basic events, only the members of the set
     * have a count. */
    pmusim_event_set found;
    struct pmusim_subevents found_subevents; /* the counts of the others are 0 */
    uint64_t counts[PMUSIM_EVENT_END];
    uint64_t penalty;
    bool awaits_load_miss; /* the next is one of PMUSIM_MISSED_LOADS; set for each instruction that
                              loads */
    struct pmusim_reference met; /* the worst misses and stalls since a core last cleared it */
    uint32_t queue_length;
    struct queued_access queue[TIMING_QUEUE_LENGTH];
};

/* Returns false when out of memory. Under detailed timing all the models run from the start. */
bool timing_open(struct timing *timing, const struct timing_config *config, bool detailed);
void timing_close(struct timing *timing);

/* Makes these the models of another CPU of the same machine. The CPUs share the last level, their
 * data caches are kept coherent, and their cache models start together. */
void timing_join(struct timing *timing, struct timing *first);

void timing_start(struct timing *timing, pmusim_event_set selected, pmusim_event_set followed);

/* Starts the models that these events come from: `selected` by the guest's counters, or `followed`
 * by a profile. A model starts empty and never stops. One that has run only for a profile is
 * emptied when the guest selects it, so that profiling does not change the guest's counts. */
static inline void timing_want(struct timing *timing, pmusim_event_set selected,
                               pmusim_event_set followed)
{
    if ((selected | followed) & PMUSIM_MODELLED_EVENTS & ~timing->state->selected) {
        timing_start(timing, selected, followed);
    }
}

/* A model that notes a subevent notes its parent as well. */
static inline void timing_note(struct timing *timing, enum pmusim_event event, uint64_t count)
{
    if (event >= PMUSIM_FIRST_SUBEVENT) {
        timing->counts[event] += count;
        pmusim_subevents_add(&timing->found_subevents, event);
        return;
    }
    bool has_count = (timing->found & PMUSIM_EVENT_BIT(event)) != 0;
    timing->counts[event] = (has_count ? timing->counts[event] : 0) + count;
    timing->found |= PMUSIM_EVENT_BIT(event);
}

/* Notes cycles as the event `kind`, and adds them to the penalty under detailed timing. */
static inline void timing_stall(struct timing *timing, enum pmusim_event kind, uint64_t cycles)
{
    if (cycles != 0) {
        timing_note(timing, kind, cycles);
        timing->penalty += timing->detailed ? cycles : 0;
    }
}

/* Addresses are physical. A range lies within one page, and does not end at 2^64. */

void timing_fetch_groups(struct timing *timing, uint64_t address, uint32_t size,
                         uint32_t attributes);

static inline void timing_fetch(struct timing *timing, uint64_t address, uint32_t size,
                                uint32_t attributes)
{
    uint64_t offset = address + 1 - timing->state->last_fetch;
    if (timing->state->last_fetch == 0 || offset >= timing->config.fetch_bytes ||
        offset + size > timing->config.fetch_bytes) {
        timing_fetch_groups(timing, address, size, attributes);
    }
}

void timing_access(struct timing *timing, uint64_t address, uint32_t size, uint32_t attributes);

static inline void timing_queue(struct timing *timing, uint64_t address, uint32_t size,
                                uint32_t attributes)
{
    struct queued_access *next = &timing->queue[timing->queue_length];
    if (next != timing->queue && next[-1].address + next[-1].size == address &&
        next[-1].attributes == attributes && address % TIMING_PAGE_BYTES != 0) {
        next[-1].size += size;
    } else if (timing->queue_length < TIMING_QUEUE_LENGTH) {
        *next = (struct queued_access){address, size, attributes};
        timing->queue_length++;
    }
}

static inline void timing_apply_queue(struct timing *timing)
{
    timing->awaits_load_miss = true;
    for (uint32_t i = 0; i < timing->queue_length; i++) {
        const struct queued_access *access = &timing->queue[i];
        timing_access(timing, access->address, access->size, access->attributes);
    }
    timing->queue_length = 0;
}

/* The instruction will not complete, so its queued accesses are dropped. The misses of a string
 * instruction's earlier iterations still count, but add no cycles. */
static inline void timing_abandon(struct timing *timing)
{
    timing->queue_length = 0;
    timing->penalty = 0;
}

/* `next` is where a call comes back to. Returns true if the branch was mispredicted. */
bool timing_branch(struct timing *timing, uint32_t kind, uint64_t pc, uint64_t next, bool taken,
                   uint64_t target);

/* What the guest's own maintenance instructions do. `caches` is a set of these. */
enum {
    TIMING_INSTRUCTION_CACHE = 1U << 0,
    TIMING_DATA_CACHE = 1U << 1,
    TIMING_SECOND_LEVEL = 1U << 2, /* and the third */
    TIMING_ALL_CACHES = (1U << 3) - 1,
};

void timing_drop_line(struct timing *timing, uint32_t caches, uint64_t address);
void timing_empty_caches(struct timing *timing, uint32_t caches);
void timing_empty_tlbs(struct timing *timing);

/* Copies the current instruction's modelled events to an observer's record. */
static inline void timing_describe(const struct timing *timing, struct pmusim_instruction *record)
{
    record->modelled = timing->found;
    record->modelled_counts = timing->counts;
    record->penalty_cycles = timing->penalty;
}

void timing_count_found(struct timing *timing, struct counting *counting, enum pmusim_level level);

/* Ends the current instruction, and adds its modelled events to the totals. */
static inline void timing_commit(struct timing *timing, struct counting *counting,
                                 enum pmusim_level level)
{
    if ((timing->found | timing->penalty) != 0) {
        timing_count_found(timing, counting, level);
    }
}

/* A core's snapshot includes these `state_size` bytes. */
void timing_save(const struct timing *timing, void *state);
void timing_restore(struct timing *timing, const void *state);

#endif
