/* A core's side of pmusim/follower.h: reports every count to the follower exactly once.
 *
 * A block that runs whole is reported as one more run of that block. After a stepped instruction or
 * a trap, whatever the totals have gained since the last report is attributed to its address. */
#ifndef CPU_CORE_FOLLOWING_H
#define CPU_CORE_FOLLOWING_H

#include "cpu/core/block_budget.h"
#include "pmusim/bus.h"
#include "pmusim/follower.h"

/* The events that a run of a block can stand for. Following any other means stepping. */
#define FOLLOWED_EVENTS (PMUSIM_EVENT_BIT(PMUSIM_FIRST_ON_DEMAND_EVENT) - 1)

struct following {
    struct pmusim_follower *follower; /* or NULL */
    pmusim_event_set events;
    struct pmusim_subevents subevents;
    const struct pmusim_totals *totals;
    const struct pmusim_bus *bus;
    uint64_t time;                       /* when the block budget was last settled */
    uint64_t reported[PMUSIM_EVENT_END]; /* how much of each total the follower knows of */
};

/* What a block's summary keeps for the follower. */
struct followed_block {
    struct pmusim_stretch *counts; /* NULL if there is no follower, or nothing to tell */
    uint64_t return_pc;
    uint8_t flow; /* PMUSIM_FLOW_NONE unless a taken run ends in a transfer */
    bool has_pushed;
};

static inline bool following_need_steps(const struct following *following)
{
    return (following->events & ~FOLLOWED_EVENTS) != 0 ||
           pmusim_subevents_any(&following->subevents);
}

void following_add_events(struct following *following, pmusim_event_set events);
void following_add_subevents(struct following *following, const struct pmusim_subevents *subevents);

/* As block_budget_settle. The follower already knows these events, as runs of blocks. */
void following_settle(struct following *following, struct block_budget *block_budget,
                      struct counting *counting);

/* Reports what the totals have gained since the last report, as the work of the instruction at
 * `pc`. */
void following_tell_gain(struct following *following, uint64_t pc, enum pmusim_level level);

/* Tells of an instruction that the block budget has counted, though its block has not run whole. */
void following_tell_site(struct following *following, const struct pmusim_site *site,
                         enum pmusim_level level, int64_t times);

static inline struct pmusim_tally *following_tally(const struct following *following,
                                                   const struct followed_block *followed,
                                                   bool untaken)
{
    uint32_t edge = followed->counts->edge + untaken;
    struct pmusim_tally *tally = &following->follower->row[edge % PMUSIM_ROW_LENGTH];
    return tally->edge == edge ? tally : NULL;
}

/* Reports one run of a block. Returns true if the caller then has to call following_leave. */
static inline bool following_run(const struct following *following,
                                 const struct followed_block *followed, bool untaken)
{
    bool transfers = followed->flow != PMUSIM_FLOW_NONE && !untaken;
    if (following->follower->row != NULL) {
        struct pmusim_tally *tally = following_tally(following, followed, untaken);
        if (tally == NULL || transfers) {
            return true;
        }
        tally->runs++;
        return false;
    }
    struct pmusim_stretch *counts = followed->counts;
    if (counts->path != following->follower->path) {
        following->follower->enter(following->follower, counts);
    }
    counts->runs++;
    counts->untaken += untaken;
    return transfers;
}

/* Reports where a block has led, or a stepped instruction, whose `followed` has no `counts`. */
void following_leave(const struct following *following, const struct followed_block *followed,
                     const struct block_budget *block_budget, bool untaken, uint64_t target,
                     uint64_t stack_pointer);

#endif
