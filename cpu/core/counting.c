#include "cpu/core/counting.h"

static void narrow_slack(struct meter *meter, const struct pmusim_limit *limit)
{
    uint64_t share = limit->remaining - 1;
    for (pmusim_event_set rest = limit->events; (rest &= rest - 1) != 0;) {
        share /= 2; /* which is no more than an equal share, and needs no division */
    }
    meter->slack = share < meter->slack ? share : meter->slack;
}

static void add_limit(struct meter *meter, struct pmusim_limit limit)
{
    uint32_t index = meter->budget.limit_count++;
    meter->budget.limits[index] = limit;
    meter->marks[index] = pmusim_total(meter->totals, limit.events, limit.levels);
    narrow_slack(meter, &limit);
}

void meter_start(struct meter *meter, const struct pmusim_budget *budget,
                 pmusim_event_set cycle_events)
{
    meter->budget.wanted = budget->wanted;
    meter->budget.reports_branches = budget->reports_branches;
    meter->budget.steps_by_branches = budget->steps_by_branches;
    meter->budget.limit_count = 0;
    meter->cycle_events = cycle_events;
    meter->spent = false;
    meter->slack = UINT64_MAX;
    for (uint32_t i = 0; i < budget->limit_count; i++) {
        add_limit(meter, budget->limits[i]);
    }
}

void meter_limit(struct meter *meter, pmusim_event_set events, uint64_t remaining)
{
    add_limit(meter, (struct pmusim_limit){events, PMUSIM_ALL_LEVELS, remaining});
}

void meter_reckon(struct meter *meter)
{
    meter->slack = UINT64_MAX;
    for (uint32_t i = 0; i < meter->budget.limit_count; i++) {
        struct pmusim_limit *limit = &meter->budget.limits[i];
        uint64_t total = pmusim_total(meter->totals, limit->events, limit->levels);
        uint64_t used = total - meter->marks[i];
        meter->marks[i] = total;
        limit->remaining -= used < limit->remaining ? used : limit->remaining;
        meter->spent |= limit->remaining == 0;
        narrow_slack(meter, limit);
    }
}
