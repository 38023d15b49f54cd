/* The latest taken branches, traps and trap returns, and the check of branch records. */
#ifndef TOOLS_ANALYSIS_VERIFY_BRANCHES_H
#define TOOLS_ANALYSIS_VERIFY_BRANCHES_H

#include "tools/analysis/verify/message.h"

enum { BRANCHES_KEPT = 1 << 16 };

struct branch {
    uint64_t from;
    uint64_t to;
};

/* Both arrays are ring buffers, indexed by a branch's number in the run. */
struct branches {
    uint64_t count;
    struct branch kept[BRANCHES_KEPT];

    /* The level of each, or BRANCH_TRAP. These are not bytes, because the compiler must assume that
     * a store of a byte changes any other variable, which slows the caller down. */
    uint16_t levels[BRANCHES_KEPT];
};

/* A trap or a return from one. Chips differ in whether, and under which filter, they record it. */
enum { BRANCH_TRAP = PMUSIM_LEVEL_COUNT };

static inline void branches_add(struct branches *branches, struct branch branch, uint32_t level)
{
    uint64_t slot = branches->count++ % BRANCHES_KEPT;
    branches->kept[slot] = branch;
    branches->levels[slot] = (uint16_t)level;
}

struct phrase phrase_branch(const struct findings *findings, const struct branch *branch);

/* `records` are pairs of words, from and to, and there is at least one pair. They must be a run of
 * the branches at `levels` from number `since` on. */
void branches_check(const struct branches *branches, struct findings *findings,
                    struct subject subject, uint64_t since, pmusim_level_set levels,
                    const struct guest_words *records);

#endif
