/* A follower learns at which address each event happens. The machine reports whole blocks of
 * instructions where it can, which makes this fast enough for a profile of a long run.
 *
 * Every count in a machine's totals reaches its follower once: as a run of a block, or through
 * `count`. How the two share them depends on the engine, and the sums for an address do not. */
#ifndef PMUSIM_FOLLOWER_H
#define PMUSIM_FOLLOWER_H

#include "pmusim/pmusim.h"

#ifdef __cplusplus
extern "C" {
#endif

/* What an instruction counts as each time that its block runs. */
struct pmusim_site {
    uint64_t pc;
    pmusim_event_set events; /* none from PMUSIM_FIRST_ON_DEMAND_EVENT on */
    uint32_t loads;
    uint32_t stores;
};

/* A block: instructions that run one after another. It is the first member of the follower's own
 * struct. */
struct pmusim_stretch {
    const void *path; /* the follower's `path` when it was last entered */

    /* How often it has run, and in how many of those runs its branch was not taken. The machine
     * only adds to these, and the follower may reset them once it has taken them into account. */
    uint64_t runs;
    uint64_t untaken;

    /* For tallies: the number of its edge, which is not 0. If its branch is not taken, it leaves by
     * the edge after that. */
    uint32_t edge;
};

struct pmusim_stretch_shape {
    const struct pmusim_site *sites;
    uint32_t count;
    enum pmusim_level level;

    /* What the last instruction also counts as in each run that is not `untaken`. */
    pmusim_event_set if_taken;
};

/* A call, a return, an indirect jump or a return from a trap has been taken. */
struct pmusim_transfer {
    enum pmusim_flow flow;
    bool has_pushed; /* a call has stored its return address */
    uint64_t target;
    uint64_t return_pc;
    uint64_t stack_pointer;
    uint64_t time;

    /* The block that it ends. This is NULL for a stepped instruction, which has just been reported
     * through `count`. */
    struct pmusim_stretch *stretch;
    bool is_untaken; /* for `miss` */
};

/* Tallies let the machine count runs and follow calls by itself, in its generated code, which is
 * several times faster than `enter` and `transfer`.
 *
 * The follower gives each chain of calls a row of tallies. Rows may overlap in one large array,
 * since a chain reaches few edges. When a block has run, the machine looks at the current row's
 * tally `edge % PMUSIM_ROW_LENGTH`. If that names the edge, and the condition below holds, it adds
 * the run there. Otherwise it changes nothing, and calls `miss`.
 *
 *   A call            needs the stack pointer `frame_size` below that of the top frame. It pushes a
 *                     frame, and goes to the row that is `callee_row` bytes from the current one.
 *   An indirect jump  needs the same.
 *   A return          needs the top frame's `return_pc`, and a stack pointer that is at most
 *                     PMUSIM_RETURN_SLACK above the frame's. It pops the frame and goes to its row.
 *   A trap return     always misses. */
struct pmusim_tally {
    uint32_t edge;
    uint32_t runs;
    uint32_t frame_size;
    int32_t callee_row;
};

struct pmusim_frame {
    uint64_t return_pc;
    uint64_t stack_pointer; /* after the call */
    uint64_t target;
    struct pmusim_tally *row; /* of the caller */
};

enum {
    PMUSIM_ROW_LENGTH = 1 << 19,
    PMUSIM_RETURN_SLACK = 64,
    PMUSIM_TICK_LAG = 1 << 16, /* the most instructions by which a `tick` can be late */
};

/* A follower is not told of traps. An observer is, after the trap's events have come to `count`. */
struct pmusim_follower {
    const void *path; /* the follower's own token for the chain of calls; not NULL */

    /* Called for a block that may be about to run, while its code can be disassembled. Returns the
     * follower's own record of it, which is never NULL and lasts as long as the machine runs. */
    struct pmusim_stretch *(*make)(struct pmusim_follower *follower,
                                   const struct pmusim_stretch_shape *shape);

    /* Called before a run is added to a block whose `path` is not the follower's. Unless it makes
     * the two equal, it is called for the next run too. */
    void (*enter)(struct pmusim_follower *follower, struct pmusim_stretch *stretch);

    /* `counts` is indexed by event, and set for the members of `events`. They wrap, since a fault
     * can take back what was counted ahead. */
    void (*count)(struct pmusim_follower *follower, uint64_t pc, enum pmusim_level level,
                  pmusim_event_set events, const uint64_t *counts);

    void (*transfer)(struct pmusim_follower *follower, const struct pmusim_transfer *transfer);

    /* While the follower keeps this set, the machine need not tell it of indirect jumps. */
    bool ignores_jumps;

    /* As `count`, for one of the subevents that pmusim_follow_subevents has asked for. */
    void (*count_subevent)(struct pmusim_follower *follower, uint64_t pc, enum pmusim_level level,
                           enum pmusim_event event, uint64_t count);

    /* A follower that uses tallies sets all of these before pmusim_follow, and needs no `path` and
     * no `enter`. `transfer` is then called only for stepped instructions, but for their taken
     * direct jumps too, with PMUSIM_FLOW_NONE. */
    struct pmusim_tally *row;
    struct pmusim_frame *top;
    void (*miss)(struct pmusim_follower *follower, const struct pmusim_transfer *run);

    /* Called between blocks, once the time has reached `tick_time` or `top` has passed `tick_top`.
     */
    void (*tick)(struct pmusim_follower *follower, uint64_t time);
    uint64_t tick_time;
    const struct pmusim_frame *tick_top;
};

/* Sets the machine's one follower, between runs. */
void pmusim_follow(struct pmusim *machine, struct pmusim_follower *follower);

/* Adds to the events that it is told of, which at first are those of a stats file. With any other,
 * every instruction is stepped. An observer's `pmu` callback may call this.
 *
 * A timing model that starts for this is made cold again when the guest first selects it, so the
 * guest counts what it would have. */
void pmusim_follow_events(struct pmusim *machine, pmusim_event_set events);

/* The same for subevents. The follower is then told of their parents as well. */
void pmusim_follow_subevents(struct pmusim *machine, const struct pmusim_subevents *subevents);

#ifdef __cplusplus
}
#endif

#endif
