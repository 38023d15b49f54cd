/* The branch predictor: a direct-mapped table in which each branch has its last target, its own
 * history and a two-bit counter for every value of that history; and a ring of return addresses. */
#ifndef CPU_TIMING_PREDICTOR_H
#define CPU_TIMING_PREDICTOR_H

#include "cpu/timing/timing.h"

#define ALL_WEAKLY_TAKEN UINT64_C(0xaaaaaaaaaaaaaaaa)
#define ALL_WEAKLY_NOT_TAKEN UINT64_C(0x5555555555555555)

enum { STRONGLY_TAKEN = 3, WEAKLY_TAKEN = 2 };

/* Returns the predicted direction, and learns the true one. */
static inline bool predictor_train(struct predictor_entry *entry, uint32_t history_bits, bool taken)
{
    uint64_t shift = 2 * entry->history;
    uint64_t counter = (entry->counters >> shift) & STRONGLY_TAKEN;
    if (counter != STRONGLY_TAKEN * (uint64_t)taken) {
        entry->counters += (2 * (uint64_t)taken - 1) << shift;
    }
    entry->history = (entry->history << 1 | taken) & ((1U << history_bits) - 1);
    return counter >= WEAKLY_TAKEN;
}

/* NULL if there is no table. Branches are at least two bytes long. */
static inline struct predictor_entry *predictor_place(const struct timing *timing, uint64_t pc)
{
    uint32_t entries = timing->config.predictor.entries;
    return entries != 0 ? &timing->branches[(pc / 2) & (entries - 1)] : NULL;
}

static inline bool predictor_holds(const struct predictor_entry *entry, uint64_t pc)
{
    return entry->pc == pc + 1;
}

static inline bool predictor_table_is_wrong(struct timing *timing, uint32_t kind, uint64_t pc,
                                            bool taken, uint64_t target)
{
    const struct predictor_config *config = &timing->config.predictor;
    bool is_conditional = (kind & BRANCH_CONDITIONAL) != 0;
    bool hint_is_wrong = is_conditional && taken != ((kind & BRANCH_HINTED_TAKEN) != 0);
    bool needs_entry = (kind & (BRANCH_CONDITIONAL | BRANCH_INDIRECT)) != 0 || config->counts_hits;
    if (config->entries == 0 || !needs_entry) {
        return hint_is_wrong;
    }
    struct predictor_entry *entry = predictor_place(timing, pc);
    bool needs_target = taken && (kind & BRANCH_INDIRECT) != 0;
    if (!predictor_holds(entry, pc)) {
        *entry = (struct predictor_entry){pc + 1, target,
                                          taken ? ALL_WEAKLY_TAKEN : ALL_WEAKLY_NOT_TAKEN,
                                          taken && config->history_bits != 0};
        return hint_is_wrong || needs_target;
    }
    if (config->counts_hits) {
        timing_note(timing, PMUSIM_TARGET_BUFFER_HITS, 1);
    }
    bool wrong = is_conditional && predictor_train(entry, config->history_bits, taken) != taken;
    if (needs_target) {
        wrong |= entry->target != target;
        entry->target = target;
    }
    return wrong;
}

/* Predicts a branch that is not BRANCH_UNPREDICTED, and learns from it. */
static inline bool predictor_is_wrong(struct timing *timing, uint32_t kind, uint64_t pc,
                                      uint64_t next, bool taken, uint64_t target)
{
    struct timing_state *state = timing->state;
    uint32_t depth = timing->config.predictor.return_entries;
    if (depth != 0 && taken && (kind & BRANCH_RETURN)) {
        return state->returns[state->return_top-- & (depth - 1)] != target;
    }
    if (depth != 0 && taken && (kind & BRANCH_CALL)) {
        state->returns[++state->return_top & (depth - 1)] = next;
    }
    return predictor_table_is_wrong(timing, kind, pc, taken, target);
}

/* Whether only mispredicted branches cause events, and no branch adds cycles. Generated code can
 * then run the predictor by itself. */
static inline bool predictor_is_plain(const struct timing *timing)
{
    return !timing->detailed && timing->config.cycles.taken_branch == 0 &&
           !timing->config.predictor.counts_hits;
}

#endif
