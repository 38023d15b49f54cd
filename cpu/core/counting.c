#include "cpu/core/counting.h"

static inline uint64_t total_of(const struct counting *counting, const struct pmusim_limit *limit)
{
    return pmusim_total(counting->totals, limit->events, limit->levels) +
           pmusim_subevents_total(counting->totals, &limit->subevents, limit->levels);
}

static inline void narrow_slack(struct counting *counting, const struct pmusim_limit *limit)
{
    /* Halving for each further term gives no more than an equal share, and needs no division. */
    uint64_t share = limit->remaining - 1;
    pmusim_event_set rest = limit->events;
    for (rest &= rest - 1; rest != 0; rest &= rest - 1) {
        share /= 2;
    }
    PMUSIM_FOR_SUBEVENTS (event, &limit->subevents) {
        share /= 2;
    }
    counting->slack = share < counting->slack ? share : counting->slack;
}

static void add_limit(struct counting *counting, struct pmusim_limit limit)
{
    uint32_t index = counting->budget.limit_count++;
    counting->budget.limits[index] = limit;
    counting->marks[index] = total_of(counting, &limit);
    narrow_slack(counting, &limit);
}

void counting_start(struct counting *counting, const struct pmusim_budget *budget,
                    pmusim_event_set cycle_events)
{
    counting->budget.wanted = budget->wanted;
    counting->budget.wanted_subevents = budget->wanted_subevents;
    counting->wanted_attributes = 0;
    PMUSIM_FOR_SUBEVENTS (event, &budget->wanted_subevents) {
        counting->wanted_attributes |= pmusim_subevent(event)->mask;
    }
    counting->budget.reports_branches = budget->reports_branches;
    counting->budget.steps_by_branches = budget->steps_by_branches;
    counting->budget.limit_count = 0;
    counting->cycle_events = cycle_events;
    counting->spent = false;
    counting->slack = UINT64_MAX;
    for (uint32_t i = 0; i < budget->limit_count; i++) {
        add_limit(counting, budget->limits[i]);
    }
}

void counting_limit(struct counting *counting, pmusim_event_set events, uint64_t remaining)
{
    add_limit(counting, (struct pmusim_limit){
                            .events = events, .levels = PMUSIM_ALL_LEVELS, .remaining = remaining});
}

void counting_add_subevents(struct counting *counting, enum pmusim_level level,
                            pmusim_event_set events, pmusim_attributes attributes, uint64_t amount)
{
    PMUSIM_FOR_SUBEVENTS (event, &counting->budget.wanted_subevents) {
        if (pmusim_subevent_matches(pmusim_subevent(event), events, attributes)) {
            counting->totals->count[event][level] += amount;
        }
    }
}

void counting_check_limits(struct counting *counting)
{
    counting->slack = UINT64_MAX;
    for (uint32_t i = 0; i < counting->budget.limit_count; i++) {
        struct pmusim_limit *limit = &counting->budget.limits[i];
        uint64_t total = total_of(counting, limit);
        uint64_t used = total - counting->marks[i];
        counting->marks[i] = total;
        limit->remaining -= used < limit->remaining ? used : limit->remaining;
        counting->spent |= limit->remaining == 0;
        narrow_slack(counting, limit);
    }
}
