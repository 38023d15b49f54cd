#include "cpu/core/counting.h"

static void narrow_slack(struct counting *counting, const struct pmusim_limit *limit)
{
    uint64_t share = limit->remaining - 1;
    for (pmusim_event_set rest = limit->events; (rest &= rest - 1) != 0;) {
        share /= 2; /* which is no more than an equal share, and needs no division */
    }
    counting->slack = share < counting->slack ? share : counting->slack;
}

static void add_limit(struct counting *counting, struct pmusim_limit limit)
{
    uint32_t index = counting->budget.limit_count++;
    counting->budget.limits[index] = limit;
    counting->marks[index] = pmusim_total(counting->totals, limit.events, limit.levels);
    narrow_slack(counting, &limit);
}

void counting_start(struct counting *counting, const struct pmusim_budget *budget,
                    pmusim_event_set cycle_events)
{
    counting->budget.wanted = budget->wanted;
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
    add_limit(counting, (struct pmusim_limit){events, PMUSIM_ALL_LEVELS, remaining});
}

void counting_check_limits(struct counting *counting)
{
    counting->slack = UINT64_MAX;
    for (uint32_t i = 0; i < counting->budget.limit_count; i++) {
        struct pmusim_limit *limit = &counting->budget.limits[i];
        uint64_t total = pmusim_total(counting->totals, limit->events, limit->levels);
        uint64_t used = total - counting->marks[i];
        counting->marks[i] = total;
        limit->remaining -= used < limit->remaining ? used : limit->remaining;
        counting->spent |= limit->remaining == 0;
        narrow_slack(counting, limit);
    }
}
