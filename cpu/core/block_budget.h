/* The block budget: how many events whole blocks may count before the totals have to be updated.
 *
 * It is eight 16-bit lanes in two words, one lane for each kind of event. A block's cost has the
 * same form, so one subtraction counts all of the block's events. If that borrows into the top bit
 * of any lane, the block does not fit. For example, with 3 instructions left before an overflow, a
 * block of 5 does not fit, and the engine has to stop inside it.
 *
 * Subevents have no lanes. Their totals are derived from the lanes by assuming that each
 * instruction has the attributes that are usual for it, and an engine steps the instructions that
 * do not. So counting conditional branches steps the unconditional jumps, and not the loops. */
#ifndef CPU_CORE_BLOCK_BUDGET_H
#define CPU_CORE_BLOCK_BUDGET_H

#include "cpu/core/counting.h"

enum lane {
    /* A block has instructions in just one of these, and only one is ever filled. A change of
     * privilege level therefore finds no budget, and needs no check of its own. */
    LANE_USER_INSTRUCTIONS,
    LANE_OTHER_INSTRUCTIONS,
    LANE_BRANCHES,
    LANE_LOADS,
    LANE_STORES,
    LANE_CALLS,
    LANE_RETURNS,
    /* Branches that were not taken. A block's cost assumes that its branch is taken, so the path
     * that falls through subtracts 1 here. */
    LANE_UNTAKEN,
    LANE_COUNT,
};

enum { LANE_FULL = 0x7fff };

#define LANE_BORROWS 0x8000800080008000U

/* The cost of a block that never fits. */
#define LANES_NEVER_FIT ((struct lanes){{0x8000, 0}})

struct lanes {
    uint64_t words[2];
};

struct block_budget {
    struct lanes left;
    struct lanes filled; /* `filled` minus `left` has yet to be added to the totals. */
    enum pmusim_level level;
};

static inline enum lane instruction_lane(enum pmusim_level level)
{
    return level == PMUSIM_USER ? LANE_USER_INSTRUCTIONS : LANE_OTHER_INSTRUCTIONS;
}

static inline uint64_t lanes_get(const struct lanes *lanes, enum lane lane)
{
    return (lanes->words[lane / 4] >> (16 * (lane % 4))) & 0xffff;
}

static inline uint64_t lanes_instructions(const struct lanes *lanes)
{
    return lanes_get(lanes, LANE_USER_INSTRUCTIONS) + lanes_get(lanes, LANE_OTHER_INSTRUCTIONS);
}

/* The addition wraps, so an `amount` of UINT64_MAX subtracts 1. The lane must not go below 0. */
static inline void lanes_add(struct lanes *lanes, enum lane lane, uint64_t amount)
{
    lanes->words[lane / 4] += amount << (16 * (lane % 4));
}

static inline void lanes_add_instruction(struct lanes *cost, enum pmusim_level level,
                                         pmusim_event_set events, uint64_t loads, uint64_t stores)
{
    lanes_add(cost, instruction_lane(level), 1);
    lanes_add(cost, LANE_BRANCHES, (events >> PMUSIM_BRANCHES) & 1);
    lanes_add(cost, LANE_CALLS, (events >> PMUSIM_CALLS) & 1);
    lanes_add(cost, LANE_RETURNS, (events >> PMUSIM_RETURNS) & 1);
    lanes_add(cost, LANE_LOADS, loads);
    lanes_add(cost, LANE_STORES, stores);
}

/* Returns, and instructions that are not branches, usually have no attributes. An instruction
 * usually has at most one load and one store. */
enum {
    USUAL_JUMP_ATTRIBUTES = PMUSIM_IS_CONDITIONAL | PMUSIM_IS_DIRECT,
    USUAL_CALL_ATTRIBUTES = PMUSIM_IS_DIRECT,
};

/* The attributes in which an instruction is not what the lanes assume. It has to be stepped while a
 * wanted subevent depends on one of them. */
static inline pmusim_attributes lanes_unusual_attributes(pmusim_event_set events,
                                                         pmusim_attributes attributes,
                                                         uint32_t loads, uint32_t stores)
{
    uint32_t usual = (events & PMUSIM_EVENT_BIT(PMUSIM_CALLS))      ? USUAL_CALL_ATTRIBUTES
                     : (events & PMUSIM_EVENT_BIT(PMUSIM_RETURNS))  ? 0
                     : (events & PMUSIM_EVENT_BIT(PMUSIM_BRANCHES)) ? USUAL_JUMP_ATTRIBUTES
                                                                    : 0;
    /* A call or a return whose condition fails is counted in the lanes as a jump. */
    uint32_t if_skipped = (attributes & PMUSIM_IS_CONDITIONAL) ? USUAL_JUMP_ATTRIBUTES : usual;
    return (pmusim_attributes)((attributes ^ usual) | (attributes ^ if_skipped) |
                               (loads > 1 || stores > 1 ? HAS_SEVERAL_ACCESSES : 0));
}

static inline struct lanes lanes_sum(struct lanes first, struct lanes second)
{
    return (struct lanes){{first.words[0] + second.words[0], first.words[1] + second.words[1]}};
}

static inline bool lanes_fit(const struct lanes *left, const struct lanes *cost)
{
    return (((left->words[0] - cost->words[0]) | (left->words[1] - cost->words[1])) &
            LANE_BORROWS) == 0;
}

/* Takes `cost` out of the block budget, unless it does not fit. */
static inline bool block_budget_charge(struct block_budget *block_budget, const struct lanes *cost)
{
    if (__builtin_expect(!lanes_fit(&block_budget->left, cost), 0)) {
        return false;
    }
    block_budget->left.words[0] -= cost->words[0];
    block_budget->left.words[1] -= cost->words[1];
    return true;
}

/* Fills the block budget with as much as cannot use up any limit. It must have been settled, and
 * no limit may be used up yet. */
void block_budget_fill(struct block_budget *block_budget, struct counting *counting,
                       enum pmusim_level level, uint64_t most_instructions);

/* Adds to the totals what the blocks have counted since the last fill or the last call of this. */
void block_budget_settle(struct block_budget *block_budget, struct counting *counting);

#endif
