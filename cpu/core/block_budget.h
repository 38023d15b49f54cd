/* Fuel: the part of a budget that whole blocks may burn without looking at the meter.
 *
 * It is eight 16-bit lanes in two words. A block's cost has the same form, so two subtractions
 * count all of its events, and a borrow into the top bit of any lane says that it does not fit. */
#ifndef CPU_CORE_BLOCK_BUDGET_H
#define CPU_CORE_BLOCK_BUDGET_H

#include "cpu/core/counting.h"

enum fuel_lane {
    /* A block has instructions in just one of these, and only one is ever filled. A change of
     * privilege level therefore runs out of fuel, and needs no check of its own. */
    FUEL_USER_INSTRUCTIONS,
    FUEL_OTHER_INSTRUCTIONS,
    FUEL_BRANCHES,
    FUEL_LOADS,
    FUEL_STORES,
    FUEL_CALLS,
    FUEL_RETURNS,
    FUEL_UNTAKEN, /* branches; a block's cost assumes that its branch is taken */
    FUEL_LANE_COUNT,
};

enum { FUEL_LANE_FULL = 0x7fff };

#define FUEL_BORROWS 0x8000800080008000U

/* The cost of a block that never fits. */
#define FUEL_NEVER ((struct fuel){{0x8000, 0}})

struct fuel {
    uint64_t words[2];
};

struct fuel_tank {
    struct fuel left;
    struct fuel filled;
    enum pmusim_level level;
};

static inline enum fuel_lane fuel_instruction_lane(enum pmusim_level level)
{
    return level == PMUSIM_USER ? FUEL_USER_INSTRUCTIONS : FUEL_OTHER_INSTRUCTIONS;
}

static inline uint64_t fuel_lane(const struct fuel *fuel, enum fuel_lane lane)
{
    return (fuel->words[lane / 4] >> (16 * (lane % 4))) & 0xffff;
}

static inline uint64_t fuel_instructions(const struct fuel *fuel)
{
    return fuel_lane(fuel, FUEL_USER_INSTRUCTIONS) + fuel_lane(fuel, FUEL_OTHER_INSTRUCTIONS);
}

static inline void fuel_add(struct fuel *fuel, enum fuel_lane lane, uint64_t amount)
{
    fuel->words[lane / 4] += amount << (16 * (lane % 4));
}

static inline void fuel_add_instruction(struct fuel *cost, enum pmusim_level level,
                                        pmusim_event_set events, uint64_t loads, uint64_t stores)
{
    fuel_add(cost, fuel_instruction_lane(level), 1);
    fuel_add(cost, FUEL_BRANCHES, (events >> PMUSIM_BRANCHES) & 1);
    fuel_add(cost, FUEL_CALLS, (events >> PMUSIM_CALLS) & 1);
    fuel_add(cost, FUEL_RETURNS, (events >> PMUSIM_RETURNS) & 1);
    fuel_add(cost, FUEL_LOADS, loads);
    fuel_add(cost, FUEL_STORES, stores);
}

static inline struct fuel fuel_sum(struct fuel first, struct fuel second)
{
    return (struct fuel){{first.words[0] + second.words[0], first.words[1] + second.words[1]}};
}

static inline bool fuel_fits(const struct fuel *left, const struct fuel *cost)
{
    return (((left->words[0] - cost->words[0]) | (left->words[1] - cost->words[1])) &
            FUEL_BORROWS) == 0;
}

/* Takes `cost` out of the tank, unless it does not fit. */
static inline bool fuel_burn(struct fuel_tank *tank, const struct fuel *cost)
{
    if (__builtin_expect(!fuel_fits(&tank->left, cost), 0)) {
        return false;
    }
    tank->left.words[0] -= cost->words[0];
    tank->left.words[1] -= cost->words[1];
    return true;
}

/* Fills a settled tank with as much as cannot use up any limit of an unspent meter. */
void fuel_fill(struct fuel_tank *tank, struct meter *meter, enum pmusim_level level,
               uint64_t most_instructions);

/* Moves what has been burnt to the meter. */
void fuel_settle(struct fuel_tank *tank, struct meter *meter);

#endif
