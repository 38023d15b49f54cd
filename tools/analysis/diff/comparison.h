/* Two runs side by side: how much of one event each spent in each function, line and process. */
#ifndef TOOLS_ANALYSIS_DIFF_COMPARISON_H
#define TOOLS_ANALYSIS_DIFF_COMPARISON_H

#include "common/map.h"
#include "tools/support/text.h"

enum side { OLD, NEW, SIDES };

enum levels { BOTH_LEVELS, USER_LEVEL, KERNEL_LEVEL };

/* The tables, in the order in which they are shown. */
enum item_kind { FUNCTION_ITEM, PROCESS_ITEM, REGION_ITEM, LEVEL_ITEM, EVENT_ITEM, ITEM_KINDS };

/* A source line. In a file that has changed, it may have another number on each side. */
struct line {
    const char *file;
    const char *inlined;     /* the inlined function that it lies in; or NULL */
    uint32_t numbers[SIDES]; /* 0 on a side that lacks it */
    int64_t counts[SIDES];
};

/* A row of a table. */
struct item {
    enum item_kind kind;
    const char *name;
    const char *object; /* of a function; or "" */
    int64_t counts[SIDES];
    bool is_in[SIDES];
    struct line *lines; /* once finished, by their change, with the largest growth first */
    size_t line_count;
};

/* A chain of calls, for the flame graph. */
struct chain {
    const char *name;
    struct chain *parent; /* NULL for the root */
    double counts[SIDES]; /* once finished, with those of its callees */
};

/* The owner sets the first part of a zeroed one. Equal texts are one pointer. */
struct comparison {
    const char *event; /* or NULL for the old file's first */
    enum levels levels;
    bool has_limit;
    bool is_percentage;
    long double limit;
    bool keeps_chains;

    const char *paths[SIDES];
    bool is_stats[SIDES];
    const char *endings[SIDES]; /* of stats: how the run ended */
    bool has_estimated_chains;
    int64_t totals[SIDES];

    struct item **items; /* once finished, by kind, and then as the lines are */
    size_t item_count;
    struct chain **chains; /* each after its parent; the first is the root */
    size_t chain_count;

    struct map texts;
    struct map items_by_name;
    struct map chains_by_name;
};

/* Reads a stats file, or a callgrind or pprof profile. The old side comes first. */
bool comparison_read(struct comparison *comparison, enum side side, const char *path,
                     struct pmusim_error *error);

/* Matches the two sides, and sorts what it finds. */
void comparison_finish(struct comparison *comparison);

/* The part of that which one side alone needs. */
void comparison_match_lines(struct comparison *comparison);

void comparison_free(struct comparison *comparison);

static inline int64_t change_of(const int64_t counts[SIDES])
{
    return counts[NEW] - counts[OLD];
}

/* A run that ended in another way has not done the same work, whatever it counted. */
static inline bool comparison_ends_differ(const struct comparison *comparison)
{
    return comparison->endings[OLD] != comparison->endings[NEW];
}

bool comparison_exceeds_limit(const struct comparison *comparison);

static inline bool comparison_fails(const struct comparison *comparison)
{
    return comparison->has_limit &&
           (comparison_exceeds_limit(comparison) || comparison_ends_differ(comparison));
}

#endif
