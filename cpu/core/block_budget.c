#include "cpu/core/block_budget.h"

#include <stddef.h>

/* The lanes, other than the instructions', that stand for events. */
static const struct {
    enum lane lane;
    pmusim_event_set events;
} event_lanes[] = {
    {LANE_BRANCHES, PMUSIM_EVENT_BIT(PMUSIM_BRANCHES) | PMUSIM_EVENT_BIT(PMUSIM_TAKEN_BRANCHES)},
    {LANE_LOADS, PMUSIM_EVENT_BIT(PMUSIM_LOADS)},
    {LANE_STORES, PMUSIM_EVENT_BIT(PMUSIM_STORES)},
    {LANE_CALLS, PMUSIM_EVENT_BIT(PMUSIM_CALLS)},
    {LANE_RETURNS, PMUSIM_EVENT_BIT(PMUSIM_RETURNS)},
};

enum { EVENT_LANE_COUNT = sizeof event_lanes / sizeof event_lanes[0] };

static pmusim_event_set instruction_events(const struct counting *counting)
{
    return PMUSIM_EVENT_BIT(PMUSIM_INSTRUCTIONS) | counting->cycle_events;
}

static void lower(uint64_t *value, uint64_t bound)
{
    *value = bound < *value ? bound : *value;
}

/* Lowers the amounts to what one limit allows. */
static void obey(const struct pmusim_limit *limit, const struct counting *counting,
                 enum pmusim_level level, uint64_t *instructions, uint64_t *amounts)
{
    pmusim_event_set in_lanes = 0;
    for (size_t i = 0; i < EVENT_LANE_COUNT; i++) {
        in_lanes |= event_lanes[i].events;
    }
    uint64_t weight = counting_weight(limit, level, in_lanes | instruction_events(counting));
    if (weight == 0 || limit->remaining > weight * LANE_FULL) {
        return;
    }
    /* The events of a sum share it equally, and one is kept back: the instruction that uses a
     * limit up must not be in the middle of a block. */
    uint64_t share = weight == 1 ? limit->remaining - 1 : (limit->remaining - 1) / weight;
    if (limit->events & instruction_events(counting)) {
        lower(instructions, share);
    }
    for (size_t i = 0; (limit->events & in_lanes) != 0 && i < EVENT_LANE_COUNT; i++) {
        if (limit->events & event_lanes[i].events) {
            lower(&amounts[i], share);
        }
    }
}

void block_budget_fill(struct block_budget *block_budget, struct counting *counting,
                       enum pmusim_level level, uint64_t most_instructions)
{
    uint64_t instructions = most_instructions;
    uint64_t amounts[EVENT_LANE_COUNT];
    for (size_t i = 0; i < EVENT_LANE_COUNT; i++) {
        amounts[i] = LANE_FULL;
    }
    if (counting->slack < LANE_FULL) {
        counting_check_limits(counting);
        for (uint32_t i = 0; i < counting->budget.limit_count; i++) {
            obey(&counting->budget.limits[i], counting, level, &instructions, amounts);
        }
    }

    struct lanes lanes = {{0, 0}};
    lanes_add(&lanes, instruction_lane(level), instructions);
    lanes_add(&lanes, LANE_UNTAKEN, LANE_FULL);
#pragma GCC unroll 8 /* which keeps the lanes out of memory */
    for (size_t i = 0; i < EVENT_LANE_COUNT; i++) {
        lanes_add(&lanes, event_lanes[i].lane, amounts[i]);
    }
    *block_budget = (struct block_budget){.left = lanes, .filled = lanes, .level = level};
}

void block_budget_settle(struct block_budget *block_budget, struct counting *counting)
{
    struct lanes used = {{block_budget->filled.words[0] - block_budget->left.words[0],
                          block_budget->filled.words[1] - block_budget->left.words[1]}};
    uint64_t instructions = lanes_get(&used, instruction_lane(block_budget->level));
    if ((used.words[0] | used.words[1]) == 0) {
        return;
    }
    uint64_t(*count)[PMUSIM_LEVEL_COUNT] = counting->totals->count;
    enum pmusim_level level = block_budget->level;
    uint64_t branches = lanes_get(&used, LANE_BRANCHES);
    uint64_t loads = lanes_get(&used, LANE_LOADS);
    uint64_t stores = lanes_get(&used, LANE_STORES);
    count[PMUSIM_BRANCHES][level] += branches;
    count[PMUSIM_TAKEN_BRANCHES][level] += branches - lanes_get(&used, LANE_UNTAKEN);
    count[PMUSIM_CALLS][level] += lanes_get(&used, LANE_CALLS);
    count[PMUSIM_RETURNS][level] += lanes_get(&used, LANE_RETURNS);
    count[PMUSIM_LOADS][level] += loads;
    count[PMUSIM_STORES][level] += stores;
    counting_add(counting, level, instruction_events(counting), instructions);
    uint64_t accesses = loads > stores ? loads : stores;
    counting_use(counting, accesses > instructions ? accesses - instructions : 0);
    block_budget->filled = block_budget->left;
}
