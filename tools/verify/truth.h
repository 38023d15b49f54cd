/* The true totals of the events that every core always counts. */
#ifndef TOOLS_VERIFY_TRUTH_H
#define TOOLS_VERIFY_TRUTH_H

#include "pmusim/observer.h"

/* What an instruction, a trap or a penalty cycle adds to the counts. */
struct step {
    pmusim_event_set events;
    uint64_t loads;
    uint64_t stores;
    enum pmusim_level level;
    bool is_penalty; /* one cycle in which nothing else happens */
};

enum { TRUTH_SHAPES = 1 << PMUSIM_LOADS };

struct true_totals {
    uint64_t count[PMUSIM_FIRST_ON_DEMAND_EVENT][PMUSIM_LEVEL_COUNT];
};

/* A step's shape is its set of the events before PMUSIM_LOADS, so one increment counts them all. */
struct truth {
    uint64_t shapes[PMUSIM_LEVEL_COUNT][TRUTH_SHAPES];
    struct true_totals others;
};

static inline void truth_add(struct truth *truth, const struct step *step)
{
    const pmusim_event_set traps =
        PMUSIM_EVENT_BIT(PMUSIM_EXCEPTIONS) | PMUSIM_EVENT_BIT(PMUSIM_INTERRUPTS);
    truth->shapes[step->level][step->events % TRUTH_SHAPES]++;
    truth->others.count[PMUSIM_LOADS][step->level] += step->loads;
    truth->others.count[PMUSIM_STORES][step->level] += step->stores;
    for (pmusim_event_set rest = step->events & traps; rest != 0; rest &= rest - 1) {
        truth->others.count[__builtin_ctzll(rest)][step->level]++;
    }
}

static inline struct true_totals truth_totals(const struct truth *truth)
{
    struct true_totals totals = truth->others;
    for (uint32_t level = 0; level < PMUSIM_LEVEL_COUNT; level++) {
        for (uint32_t shape = 0; shape < TRUTH_SHAPES; shape++) {
            uint64_t steps = truth->shapes[level][shape];
            for (uint32_t rest = steps != 0 ? shape : 0; rest != 0; rest &= rest - 1) {
                totals.count[__builtin_ctz(rest)][level] += steps;
            }
        }
    }
    return totals;
}

#endif
