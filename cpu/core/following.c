#include "cpu/core/following.h"

static uint64_t total_of(const struct following *following, int event)
{
    uint64_t total = 0;
    for (uint32_t level = 0; level < PMUSIM_LEVEL_COUNT; level++) {
        total += following->totals->count[event][level];
    }
    return total;
}

void following_add_events(struct following *following, pmusim_event_set events)
{
    for (pmusim_event_set rest = events & ~following->events; rest != 0; rest &= rest - 1) {
        following->reported[__builtin_ctzll(rest)] = total_of(following, __builtin_ctzll(rest));
    }
    following->events |= events;
    following->time = following->bus->now(following->bus->context);
}

void following_add_subevents(struct following *following, const struct pmusim_subevents *subevents)
{
    PMUSIM_FOR_SUBEVENTS (event, subevents) {
        if (!pmusim_subevents_has(&following->subevents, event)) {
            following->reported[event] = total_of(following, (int)event);
        }
    }
    pmusim_subevents_merge(&following->subevents, subevents);
    following_add_events(following, pmusim_subevents_parents(subevents));
}

void following_settle(struct following *following, struct block_budget *block_budget,
                      struct counting *counting)
{
    if (following->follower == NULL) {
        block_budget_settle(block_budget, counting);
        return;
    }
    for (int event = 0; event < PMUSIM_FIRST_ON_DEMAND_EVENT; event++) {
        following->reported[event] -= following->totals->count[event][block_budget->level];
    }
    block_budget_settle(block_budget, counting);
    for (int event = 0; event < PMUSIM_FIRST_ON_DEMAND_EVENT; event++) {
        following->reported[event] += following->totals->count[event][block_budget->level];
    }
    following->time = following->bus->now(following->bus->context);
    struct pmusim_follower *follower = following->follower;
    if (follower->row != NULL &&
        (following->time >= follower->tick_time || follower->top > follower->tick_top)) {
        follower->tick(follower, following->time);
    }
}

void following_tell_gain(struct following *following, uint64_t pc, enum pmusim_level level)
{
    uint64_t counts[PMUSIM_EVENT_COUNT];
    pmusim_event_set gained = 0;
    for (pmusim_event_set rest = following->events; rest != 0; rest &= rest - 1) {
        int event = __builtin_ctzll(rest);
        counts[event] = total_of(following, event) - following->reported[event];
        following->reported[event] += counts[event];
        gained |= (pmusim_event_set)(counts[event] != 0) << event;
    }
    following->time = following->bus->now(following->bus->context);
    if (gained != 0) {
        following->follower->count(following->follower, pc, level, gained, counts);
    }
    PMUSIM_FOR_SUBEVENTS (event, &following->subevents) {
        uint64_t gain = total_of(following, (int)event) - following->reported[event];
        following->reported[event] += gain;
        if (gain != 0) {
            following->follower->count_subevent(following->follower, pc, level, event, gain);
        }
    }
}

void following_tell_site(struct following *following, const struct pmusim_site *site,
                         enum pmusim_level level, int64_t times)
{
    uint64_t counts[PMUSIM_FIRST_ON_DEMAND_EVENT];
    for (int event = 0; event < PMUSIM_FIRST_ON_DEMAND_EVENT; event++) {
        counts[event] = (site->events >> event & 1) * (uint64_t)times;
    }
    counts[PMUSIM_LOADS] = site->loads * (uint64_t)times;
    counts[PMUSIM_STORES] = site->stores * (uint64_t)times;
    following->follower->count(following->follower, site->pc, level, FOLLOWED_EVENTS, counts);
}

/* Returns false if the tally's condition does not hold. */
static bool tally_transfer(struct pmusim_follower *follower, struct pmusim_tally *tally,
                           const struct followed_block *followed, uint64_t target,
                           uint64_t stack_pointer)
{
    const struct pmusim_frame *top = follower->top;
    if (followed->flow == PMUSIM_FLOW_RETURN) {
        if (top->return_pc != target || stack_pointer - top->stack_pointer > PMUSIM_RETURN_SLACK) {
            return false;
        }
        follower->row = top->row;
        follower->top--;
    } else if (followed->flow == PMUSIM_FLOW_TRAP_RETURN ||
               top->stack_pointer - stack_pointer != tally->frame_size) {
        return false;
    } else if (followed->flow == PMUSIM_FLOW_CALL) {
        *++follower->top =
            (struct pmusim_frame){followed->return_pc, stack_pointer, target, follower->row};
        follower->row += tally->callee_row / (int32_t)sizeof *tally;
    }
    tally->runs++;
    return true;
}

void following_leave(const struct following *following, const struct followed_block *followed,
                     const struct block_budget *block_budget, bool untaken, uint64_t target,
                     uint64_t stack_pointer)
{
    struct pmusim_follower *follower = following->follower;
    bool is_tallied = follower->row != NULL && followed->counts != NULL;
    struct pmusim_tally *tally = is_tallied ? following_tally(following, followed, untaken) : NULL;
    if ((tally != NULL && tally_transfer(follower, tally, followed, target, stack_pointer)) ||
        (follower->row == NULL && followed->flow == PMUSIM_FLOW_NONE)) {
        return;
    }
    const struct lanes used = {{block_budget->filled.words[0] - block_budget->left.words[0], 0}};
    const struct pmusim_transfer transfer = {
        .flow = untaken ? PMUSIM_FLOW_NONE : (enum pmusim_flow)followed->flow,
        .has_pushed = followed->has_pushed,
        .target = target,
        .return_pc = followed->return_pc,
        .stack_pointer = stack_pointer,
        .time = following->time + lanes_instructions(&used),
        .stretch = followed->counts,
        .is_untaken = untaken,
    };
    (is_tallied ? follower->miss : follower->transfer)(follower, &transfer);
}
