#include "cpu/fuel.h"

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

void fuel_fill(struct fuel_tank *tank, const struct meter *meter, enum pmusim_level level,
               bool allow_mask_changes)
{
    uint64_t instructions = FUEL_LANE_FULL;
    uint64_t amounts[EVENT_LANE_COUNT];
    pmusim_event_set in_lanes = 0;
    for (size_t i = 0; i < EVENT_LANE_COUNT; i++) {
        amounts[i] = FUEL_LANE_FULL;
        in_lanes |= event_lanes[i].events;
    }

    for (uint32_t i = 0; i < meter->budget.limit_count; i++) {
        const struct pmusim_limit *limit = &meter->budget.limits[i];
        uint64_t weight = meter_weight(limit, level, in_lanes | instruction_events(meter));
        if (weight == 0 || limit->remaining > weight * FUEL_LANE_FULL) {
            continue;
        }
        /* The events of a sum share it equally, and one is kept back: the instruction that uses
         * a limit up must not be in the middle of a block. */
        uint64_t share = weight == 1 ? limit->remaining - 1 : (limit->remaining - 1) / weight;
        if (limit->events & instruction_events(meter)) {
            lower(&instructions, share);
        }
        for (size_t j = 0; (limit->events & in_lanes) != 0 && j < EVENT_LANE_COUNT; j++) {
            if (limit->events & event_lanes[j].events) {
                lower(&amounts[j], share);
            }
        }
    }

    struct fuel fuel = {{0, 0}};
    fuel_add(&fuel, fuel_instruction_lane(level), instructions);
    fuel_add(&fuel, FUEL_MASK_CHANGES, allow_mask_changes ? FUEL_LANE_FULL : 0);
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
    if (instructions == 0) {
        return;
    }
    meter_add(meter, tank->level, instruction_events(meter), instructions);

    uint64_t branches = fuel_lane(&burnt, FUEL_BRANCHES);
    meter_add(meter, tank->level, PMUSIM_EVENT_BIT(PMUSIM_BRANCHES), branches);
    meter_add(meter, tank->level, PMUSIM_EVENT_BIT(PMUSIM_TAKEN_BRANCHES),
              branches - tank->untaken_branches);
    for (size_t i = 0; i < EVENT_LANE_COUNT; i++) {
        if (event_lanes[i].lane != FUEL_BRANCHES) {
            meter_add(meter, tank->level, event_lanes[i].events,
                      fuel_lane(&burnt, event_lanes[i].lane));
        }
    }
    tank->filled = tank->left;
    tank->untaken_branches = 0;
}
