#include "cpu/meter.h"

void meter_start(struct meter *meter, const struct pmusim_budget *budget,
                 pmusim_event_set cycle_events)
{
    meter->budget.wanted = budget->wanted;
    meter->budget.reports_branches = budget->reports_branches;
    meter->budget.steps_by_branches = budget->steps_by_branches;
    meter->budget.limit_count = budget->limit_count;
    for (uint32_t i = 0; i < budget->limit_count; i++) {
        meter->budget.limits[i] = budget->limits[i];
    }
    meter->cycle_events = cycle_events;
    meter->spent = false;
}

void meter_add(struct meter *meter, enum pmusim_level level, pmusim_event_set events,
               uint64_t amount)
{
    for (pmusim_event_set rest = events; rest != 0; rest &= rest - 1) {
        meter->totals->count[__builtin_ctzll(rest)][level] += amount;
    }
    for (uint32_t i = 0; i < meter->budget.limit_count; i++) {
        struct pmusim_limit *limit = &meter->budget.limits[i];
        if (limit->events & events) {
            meter_use(meter, limit, meter_weight(limit, level, events) * amount);
        }
    }
}
