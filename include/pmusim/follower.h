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
