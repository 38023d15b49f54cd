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
