/* A core's side of pmusim/follower.h. */
#ifndef CPU_CORE_FOLLOWING_H
#define CPU_CORE_FOLLOWING_H

#include "cpu/core/block_budget.h"
#include "pmusim/bus.h"
#include "pmusim/follower.h"

#define STRETCH_EVENTS (PMUSIM_EVENT_BIT(PMUSIM_FIRST_ON_DEMAND_EVENT) - 1)

struct passages {
    struct pmusim_follower *follower; /* or NULL */
    pmusim_event_set events;
    const struct pmusim_totals *totals;
    const struct pmusim_bus *bus;
    uint64_t time;                     /* when the fuel was last settled */
    uint64_t told[PMUSIM_EVENT_COUNT]; /* how much of each total the follower has had */
};

/* What a block's summary keeps for the follower. */
struct passage {
    struct pmusim_stretch *stretch; /* NULL if there is no follower, or nothing to tell */
    uint64_t return_pc;
    uint8_t flow; /* PMUSIM_FLOW_NONE unless a taken run ends in a transfer */
    bool has_pushed;
};

static inline bool passages_need_steps(const struct passages *passages)
{
    return (passages->events & ~STRETCH_EVENTS) != 0;
}

void passages_add_events(struct passages *passages, pmusim_event_set events);

/* As fuel_settle. What was burnt has been told as runs of stretches. */
void passages_settle(struct passages *passages, struct fuel_tank *tank, struct meter *meter);

/* Tells all that the totals have gained since, as the work of the instruction at `pc`. */
void passages_tell_gain(struct passages *passages, uint64_t pc, enum pmusim_level level);

/* Tells of an instruction that fuel has paid for, outside a whole run. */
void passages_tell_site(struct passages *passages, const struct pmusim_site *site,
                        enum pmusim_level level, int64_t times);

/* `ahead` is the number of instructions that have been burnt and have not run. */
static inline void passages_transfer(const struct passages *passages, const struct passage *passage,
                                     const struct fuel_tank *tank, uint64_t ahead, uint64_t target,
                                     uint64_t stack_pointer)
{
    const struct fuel burnt = {{tank->filled.words[0] - tank->left.words[0], 0}};
    const struct pmusim_transfer transfer = {
        .flow = (enum pmusim_flow)passage->flow,
        .has_pushed = passage->has_pushed,
        .target = target,
        .return_pc = passage->return_pc,
        .stack_pointer = stack_pointer,
        .time = passages->time + fuel_instructions(&burnt) - ahead,
        .stretch = passage->stretch,
    };
    passages->follower->transfer(passages->follower, &transfer);
}

/* Adds a run. Returns true if passages_transfer has to follow. */
static inline bool passages_run(const struct passages *passages, const struct passage *passage,
                                bool untaken)
{
    struct pmusim_stretch *stretch = passage->stretch;
    if (stretch->path != passages->follower->path) {
        passages->follower->enter(passages->follower, stretch);
    }
    stretch->runs++;
    stretch->untaken += untaken;
    return passage->flow != PMUSIM_FLOW_NONE && !untaken;
}

#endif
