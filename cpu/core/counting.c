#include "cpu/core/counting.h"

/* The sum that a limit bounds, and how many terms it has. */
struct sum {
    uint64_t total;
    uint32_t terms;
};

static inline struct sum sum_of(const struct pmusim_totals *totals,
                                const struct pmusim_limit *limit)
{
    struct sum sum = {0, 0};
    for (pmusim_event_set rest = limit->events; rest != 0; rest &= rest - 1, sum.terms++) {
        sum.total +=
            pmusim_event_total(totals, (enum pmusim_event)__builtin_ctzll(rest), limit->levels);
    }
    PMUSIM_FOR_SUBEVENTS (event, &limit->subevents) {
        sum.total += pmusim_event_total(totals, event, limit->levels);
        sum.terms++;
    }
    return sum;
}

static inline void narrow_slack(struct counting *counting, uint64_t remaining, uint32_t terms)
{
    /* Halving for each further term gives no more than an equal share, and needs no division. */
    uint64_t share = terms - 1 < 64 ? (remaining - 1) >> (terms - 1) : 0;
    counting->slack = share < counting->slack ? share : counting->slack;
}

static inline void add_limit(struct counting *counting, const struct pmusim_limit *limit)
{
    uint32_t index = counting->budget.limit_count++;
    struct sum sum = sum_of(counting->totals, limit);
    counting->budget.limits[index] = *limit;
    counting->marks[index] = sum.total;
    narrow_slack(counting, limit->remaining, sum.terms);
}

/* An instruction without any of these counts as the subevent only if a usual one of its kind does.
 * The fewer they are, the fewer instructions have to run alone. */
static pmusim_attributes telling_attributes(const struct pmusim_subevent *subevent)
{
    if (PMUSIM_EVENT_BIT(subevent->parent) & ACCESS_EVENTS) {
        return HAS_SEVERAL_ACCESSES;
    }
    return (subevent->value & PMUSIM_IS_ARITHMETIC) ? PMUSIM_IS_ARITHMETIC : subevent->mask;
}

void counting_start(struct counting *counting, const struct pmusim_budget *budget,
                    pmusim_event_set cycle_events)
{
    counting->budget.wanted = budget->wanted;
    counting->budget.wanted_subevents = budget->wanted_subevents;
    counting->wanted_attributes = 0;
    counting->slow_events = budget->wanted & UNLISTED_EVENTS;
    PMUSIM_FOR_SUBEVENTS (event, &budget->wanted_subevents) {
        const struct pmusim_subevent *subevent = pmusim_subevent(event);
        pmusim_event_set parent = PMUSIM_EVENT_BIT(subevent->parent);
        counting->slow_events |= PMUSIM_EVENT_BIT(PMUSIM_CYCLES); /* every instruction has one */
        counting->budget.wanted |= parent & PMUSIM_ON_DEMAND_EVENTS;
        counting->wanted_attributes |= telling_attributes(subevent);
    }
    counting->budget.describes_last = budget->describes_last;
    counting->budget.reports_branches = budget->reports_branches;
    counting->budget.steps_by_branches = budget->steps_by_branches;
    counting->budget.limit_count = 0;
    counting->cycle_events = cycle_events;
    counting->spent = false;
    counting->slack = UINT64_MAX;
    for (uint32_t i = 0; i < budget->limit_count; i++) {
        add_limit(counting, &budget->limits[i]);
    }
}

void counting_limit(struct counting *counting, pmusim_event_set events, uint64_t remaining)
{
    add_limit(counting, &(struct pmusim_limit){
                            .events = events, .levels = PMUSIM_ALL_LEVELS, .remaining = remaining});
}

uint64_t counting_spare_cycles(struct counting *counting, enum pmusim_level level)
{
    uint64_t spare = UINT64_MAX;
    counting_check_limits(counting);
    for (uint32_t i = 0; i < counting->budget.limit_count && !counting->spent; i++) {
        const struct pmusim_limit *limit = &counting->budget.limits[i];
        uint64_t weight = counting_weight(limit, level, counting->cycle_events);
        uint64_t share = weight != 0 ? (limit->remaining - 1) / weight : UINT64_MAX;
        spare = share < spare ? share : spare;
    }
    return counting->spent ? 0 : spare;
}

void counting_add_subevents(struct counting *counting, enum pmusim_level level,
                            pmusim_event_set events, pmusim_attributes attributes, uint64_t amount)
{
    PMUSIM_FOR_SUBEVENTS (event, &counting->budget.wanted_subevents) {
        const struct pmusim_subevent *subevent = pmusim_subevent(event);
        if (pmusim_subevent_matches(subevent, events, attributes)) {
            uint32_t weight = pmusim_subevent_weight(subevent, attributes);
            counting->totals->count[event][level] += amount * weight;
            counting->slack = weight > 1 ? 0 : counting->slack;
        }
    }
}

void counting_check_limits(struct counting *counting)
{
    counting->slack = UINT64_MAX;
    for (uint32_t i = 0; i < counting->budget.limit_count; i++) {
        struct pmusim_limit *limit = &counting->budget.limits[i];
        struct sum sum = sum_of(counting->totals, limit);
        uint64_t used = sum.total - counting->marks[i];
        counting->marks[i] = sum.total;
        limit->remaining -= used < limit->remaining ? used : limit->remaining;
        counting->spent |= limit->remaining == 0;
        narrow_slack(counting, limit->remaining, sum.terms);
    }
}
