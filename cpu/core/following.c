#include "cpu/core/following.h"

static uint64_t total_of(const struct passages *passages, int event)
{
    uint64_t total = 0;
    for (uint32_t level = 0; level < PMUSIM_LEVEL_COUNT; level++) {
        total += passages->totals->count[event][level];
    }
    return total;
}

void passages_add_events(struct passages *passages, pmusim_event_set events)
{
    for (pmusim_event_set rest = events & ~passages->events; rest != 0; rest &= rest - 1) {
        passages->told[__builtin_ctzll(rest)] = total_of(passages, __builtin_ctzll(rest));
    }
    passages->events |= events;
    passages->time = passages->bus->now(passages->bus->context);
}

void passages_settle(struct passages *passages, struct fuel_tank *tank, struct meter *meter)
{
    if (passages->follower == NULL) {
        fuel_settle(tank, meter);
        return;
    }
    for (int event = 0; event < PMUSIM_FIRST_ON_DEMAND_EVENT; event++) {
        passages->told[event] -= passages->totals->count[event][tank->level];
    }
    fuel_settle(tank, meter);
    for (int event = 0; event < PMUSIM_FIRST_ON_DEMAND_EVENT; event++) {
        passages->told[event] += passages->totals->count[event][tank->level];
    }
    passages->time = passages->bus->now(passages->bus->context);
}

void passages_tell_gain(struct passages *passages, uint64_t pc, enum pmusim_level level)
{
    uint64_t counts[PMUSIM_EVENT_COUNT];
    pmusim_event_set gained = 0;
    for (pmusim_event_set rest = passages->events; rest != 0; rest &= rest - 1) {
        int event = __builtin_ctzll(rest);
        counts[event] = total_of(passages, event) - passages->told[event];
        passages->told[event] += counts[event];
        gained |= (pmusim_event_set)(counts[event] != 0) << event;
    }
    passages->time = passages->bus->now(passages->bus->context);
    if (gained != 0) {
        passages->follower->count(passages->follower, pc, level, gained, counts);
    }
}

void passages_tell_site(struct passages *passages, const struct pmusim_site *site,
                        enum pmusim_level level, int64_t times)
{
    uint64_t counts[PMUSIM_FIRST_ON_DEMAND_EVENT];
    for (int event = 0; event < PMUSIM_FIRST_ON_DEMAND_EVENT; event++) {
        counts[event] = (site->events >> event & 1) * (uint64_t)times;
    }
    counts[PMUSIM_LOADS] = site->loads * (uint64_t)times;
    counts[PMUSIM_STORES] = site->stores * (uint64_t)times;
    passages->follower->count(passages->follower, site->pc, level, STRETCH_EVENTS, counts);
}
