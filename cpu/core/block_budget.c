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

#define JUMP_EVENTS (PMUSIM_EVENT_BIT(PMUSIM_INSTRUCTIONS) | PMUSIM_EVENT_BIT(PMUSIM_BRANCHES))
#define CALL_EVENTS (JUMP_EVENTS | PMUSIM_EVENT_BIT(PMUSIM_CALLS))

/* The basic events that a limit's sum can grow with while whole blocks run. */
static pmusim_event_set growing_events(const struct pmusim_limit *limit)
{
    pmusim_event_set events = limit->events;
    PMUSIM_FOR_SUBEVENTS (event, &limit->subevents) {
        const struct pmusim_subevent *subevent = pmusim_subevent(event);
        if (pmusim_subevent_matches(subevent, JUMP_EVENTS | ACCESS_EVENTS, USUAL_JUMP_ATTRIBUTES) ||
            pmusim_subevent_matches(subevent, CALL_EVENTS, USUAL_CALL_ATTRIBUTES)) {
            events |= PMUSIM_EVENT_BIT(subevent->parent);
        }
    }
    return events;
}

static pmusim_event_set instruction_events(const struct counting *counting)
{
    return PMUSIM_EVENT_BIT(PMUSIM_INSTRUCTIONS) | counting->cycle_events;
}

static void lower(uint64_t *value, uint64_t bound)
{
    *value = bound < *value ? bound : *value;
}

/* Lowers `instructions`, and the `amounts` for the rows of event_lanes, so that whole blocks cannot
 * use up this limit. */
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
    pmusim_event_set events = growing_events(limit);
    if (events & instruction_events(counting)) {
        lower(instructions, share);
    }
    for (size_t i = 0; (events & in_lanes) != 0 && i < EVENT_LANE_COUNT; i++) {
        if (events & event_lanes[i].events) {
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
    /* With more slack than a lane can hold, even full lanes cannot use up a limit. */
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
    uint64_t calls = lanes_get(&used, LANE_CALLS);
    uint64_t returns = lanes_get(&used, LANE_RETURNS);
    uint64_t loads = lanes_get(&used, LANE_LOADS);
    uint64_t stores = lanes_get(&used, LANE_STORES);
    count[PMUSIM_BRANCHES][level] += branches;
    count[PMUSIM_TAKEN_BRANCHES][level] += branches - lanes_get(&used, LANE_UNTAKEN);
    count[PMUSIM_CALLS][level] += calls;
    count[PMUSIM_RETURNS][level] += returns;
    count[PMUSIM_LOADS][level] += loads;
    count[PMUSIM_STORES][level] += stores;
    if (counting->wanted_attributes != 0) {
        counting_add_subevents(counting, level, JUMP_EVENTS, USUAL_JUMP_ATTRIBUTES,
                               branches - calls - returns);
        counting_add_subevents(counting, level, CALL_EVENTS, USUAL_CALL_ATTRIBUTES, calls);
        counting_add_subevents(counting, level, PMUSIM_EVENT_BIT(PMUSIM_LOADS), 0, loads);
        counting_add_subevents(counting, level, PMUSIM_EVENT_BIT(PMUSIM_STORES), 0, stores);
    }
    counting_add(counting, level, instruction_events(counting), instructions);
    /* counting_use needs the greatest growth of any total. counting_add has told it of
     * `instructions`, and only loads and stores can have grown by more. */
    uint64_t accesses = loads > stores ? loads : stores;
    counting_use(counting, accesses > instructions ? accesses - instructions : 0);
    block_budget->filled = block_budget->left;
}
