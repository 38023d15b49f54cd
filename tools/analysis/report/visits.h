/* How often each block has run in each chain of calls, for a profile that keeps instructions apart.
 * A large program has millions of such pairs. Then those that ran least are left out, and their
 * counts stay with their function. */
#ifndef TOOLS_ANALYSIS_REPORT_VISITS_H
#define TOOLS_ANALYSIS_REPORT_VISITS_H

#include "tools/analysis/report/profile.h"

enum { MOST_VISITS = 60000 };

struct runs {
    uint64_t all;
    uint64_t untaken;
};

struct visit {
    const struct block *block;
    struct leaf *leaf;
    struct runs runs;
};

/* It starts as {0}. */
struct visits {
    struct visit *all;
    size_t count;
    uint64_t least_runs;
    struct map by_key;
};

/* With `keeps_all`, which has to be the same each time, none is left out. */
void visits_add(struct visits *visits, struct visit visit, bool keeps_all);
void visits_free(struct visits *visits);

#endif
