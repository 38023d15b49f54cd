#include "cpu/core/block_budget.h"

#include <stddef.h>

/* The lanes, other than the instructions', that stand for events. */
static const struct {
    enum fuel_lane lane;
    pmusim_event_set events;
} event_lanes[] = {
    {FUEL_BRANCHES, PMUSIM_EVENT_BIT(PMUSIM_BRANCHES) | PMUSIM_EVENT_BIT(PMUSIM_TAKEN_BRANCHES)},
    {FUEL_LOADS, PMUSIM_EVENT_BIT(PMUSIM_LOADS)},
    {FUEL_STORES, PMUSIM_EVENT_BIT(PMUSIM_STORES)},
    {FUEL_CALLS, PMUSIM_EVENT_BIT(PMUSIM_CALLS)},
    {FUEL_RETURNS, PMUSIM_EVENT_BIT(PMUSIM_RETURNS)},
};

enum { EVENT_LANE_COUNT = sizeof event_lanes / sizeof event_lanes[0] };

static pmusim_event_set instruction_events(const struct meter *meter)
{
    return PMUSIM_EVENT_BIT(PMUSIM_INSTRUCTIONS) | meter->cycle_events;
}

static void lower(uint64_t *value, uint64_t bound)
{
    *value = bound < *value ? bound : *value;
}

/* Lowers the amounts to what one limit allows. */
static void obey(const struct pmusim_limit *limit, const struct meter *meter,
                 enum pmusim_level level, uint64_t *instructions, uint64_t *amounts)
{
    pmusim_event_set in_lanes = 0;
    for (size_t i = 0; i < EVENT_LANE_COUNT; i++) {
        in_lanes |= event_lanes[i].events;
    }
    uint64_t weight = meter_weight(limit, level, in_lanes | instruction_events(meter));
    if (weight == 0 || limit->remaining > weight * FUEL_LANE_FULL) {
        return;
    }
    /* The events of a sum share it equally, and one is kept back: the instruction that uses a
     * limit up must not be in the middle of a block. */
    uint64_t share = weight == 1 ? limit->remaining - 1 : (limit->remaining - 1) / weight;
    if (limit->events & instruction_events(meter)) {
        lower(instructions, share);
    }
    for (size_t i = 0; (limit->events & in_lanes) != 0 && i < EVENT_LANE_COUNT; i++) {
        if (limit->events & event_lanes[i].events) {
            lower(&amounts[i], share);
        }
    }
}

void fuel_fill(struct fuel_tank *tank, struct meter *meter, enum pmusim_level level,
               uint64_t most_instructions)
{
    uint64_t instructions = most_instructions;
    uint64_t amounts[EVENT_LANE_COUNT];
    for (size_t i = 0; i < EVENT_LANE_COUNT; i++) {
        amounts[i] = FUEL_LANE_FULL;
    }
    if (meter->slack < FUEL_LANE_FULL) {
        meter_reckon(meter);
        for (uint32_t i = 0; i < meter->budget.limit_count; i++) {
            obey(&meter->budget.limits[i], meter, level, &instructions, amounts);
        }
    }

    struct fuel fuel = {{0, 0}};
    fuel_add(&fuel, fuel_instruction_lane(level), instructions);
    fuel_add(&fuel, FUEL_UNTAKEN, FUEL_LANE_FULL);
#pragma GCC unroll 8 /* which keeps the lanes out of memory */
    for (size_t i = 0; i < EVENT_LANE_COUNT; i++) {
        fuel_add(&fuel, event_lanes[i].lane, amounts[i]);
    }
    *tank = (struct fuel_tank){.left = fuel, .filled = fuel, .level = level};
}

void fuel_settle(struct fuel_tank *tank, struct meter *meter)
{
    struct fuel burnt = {
        {tank->filled.words[0] - tank->left.words[0], tank->filled.words[1] - tank->left.words[1]}};
    uint64_t instructions = fuel_lane(&burnt, fuel_instruction_lane(tank->level));
    if ((burnt.words[0] | burnt.words[1]) == 0) {
        return;
    }
    uint64_t(*count)[PMUSIM_LEVEL_COUNT] = meter->totals->count;
    enum pmusim_level level = tank->level;
    uint64_t branches = fuel_lane(&burnt, FUEL_BRANCHES);
    uint64_t loads = fuel_lane(&burnt, FUEL_LOADS);
    uint64_t stores = fuel_lane(&burnt, FUEL_STORES);
    count[PMUSIM_BRANCHES][level] += branches;
    count[PMUSIM_TAKEN_BRANCHES][level] += branches - fuel_lane(&burnt, FUEL_UNTAKEN);
    count[PMUSIM_CALLS][level] += fuel_lane(&burnt, FUEL_CALLS);
    count[PMUSIM_RETURNS][level] += fuel_lane(&burnt, FUEL_RETURNS);
    count[PMUSIM_LOADS][level] += loads;
    count[PMUSIM_STORES][level] += stores;
    meter_add(meter, level, instruction_events(meter), instructions);
    uint64_t accesses = loads > stores ? loads : stores;
    meter_use(meter, accesses > instructions ? accesses - instructions : 0);
    tank->filled = tank->left;
}
