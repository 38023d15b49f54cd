/* The array in which the machine counts runs, as pmusim/follower.h describes it.
 *
 * Each row starts at a place of its own in the array's first half, so a tally's place and its edge
 * tell which row it belongs to. A tally that another row needs is emptied first. */
#ifndef TOOLS_ANALYSIS_REPORT_TALLIES_H
#define TOOLS_ANALYSIS_REPORT_TALLIES_H

#include "pmusim/follower.h"
#include "tools/analysis/report/profile.h"

struct row_owner {
    struct path *caller;
    const struct context *context;
};

/* What a tally held when it was emptied. */
struct tallied {
    struct leaf *leaf;
    uint32_t edge;
    uint32_t runs;
};

/* It is given many at once, so that it can fetch from memory for all of them together. */
typedef void tally_taker(void *context, const struct tallied *tallied, size_t count);

enum { TALLY_BATCH = 128 };

struct tallies {
    struct pmusim_tally *array;
    struct leaf **leaves; /* for each tally */
    uint32_t *used;       /* the places of those that have an edge */
    size_t used_count;
    struct row_owner *owners; /* by the number of the row */
    uint32_t row_count;
    struct map rows; /* apart from each caller's first */
    struct arena arena;

    tally_taker *take;
    void *context;
    size_t batch_count;
    struct tallied batch[TALLY_BATCH];
};

/* Row N starts at N * ROW_STRIDE, which by the golden ratio keeps any few rows far apart. */
enum { ROW_STRIDE = 324027, ROW_STRIDE_INVERSE = 469875 };

/* `is_large` says that thousands of rows are to be expected. */
void tallies_open(struct tallies *tallies, bool is_large, tally_taker *take, void *context);
void tallies_free(struct tallies *tallies); /* it may be called twice */

struct pmusim_tally *tallies_row(struct tallies *tallies, struct row_owner owner);

static inline struct row_owner tallies_owner(const struct tallies *tallies,
                                             const struct pmusim_tally *row)
{
    return tallies->owners[(size_t)(row - tallies->array) * ROW_STRIDE_INVERSE % PMUSIM_ROW_LENGTH];
}

/* The row's tally for the edge. No call or jump meets the condition of a new one. Its runs are
 * for `leaf`, or are dropped if that is NULL. */
struct pmusim_tally *tallies_claim(struct tallies *tallies, struct pmusim_tally *row, uint32_t edge,
                                   struct leaf *leaf);

/* Hands every run over. A tally holds 2^32 runs, so this has to be called before that many. */
void tallies_empty(struct tallies *tallies);

/* Whether only a few rows are left; and emptying the tallies and taking all rows back. */
bool tallies_lack_rows(const struct tallies *tallies);
void tallies_start_over(struct tallies *tallies);

#endif
