#include "tools/analysis/report/visits.h"

#include <stdlib.h>

static void merge(struct visits *visits, struct visit visit)
{
    void **place = must(map_place(&visits->by_key, (uintptr_t)visit.block, (uintptr_t)visit.leaf));
    if (*place == NULL) {
        visits->all = grown(visits->all, visits->count, sizeof visit);
        visits->all[visits->count++] = visit;
        *place = (void *)visits->count; /* NOLINT(performance-no-int-to-ptr) */
    } else {
        struct visit *known = &visits->all[(uintptr_t)*place - 1];
        known->runs.all += visit.runs.all;
        known->runs.untaken += visit.runs.untaken;
    }
}

static void thin_out(struct visits *visits)
{
    struct visits kept = {.least_runs = visits->least_runs * 2 + 2};
    for (size_t i = 0; i < visits->count; i++) {
        if (visits->all[i].runs.all >= kept.least_runs) {
            merge(&kept, visits->all[i]);
        }
    }
    visits_free(visits);
    *visits = kept;
}

void visits_add(struct visits *visits, struct visit visit, bool keeps_all)
{
    if (visit.runs.all >= visits->least_runs) {
        merge(visits, visit);
    }
    while (!keeps_all && visits->count >= MOST_VISITS) {
        thin_out(visits);
    }
}

void visits_free(struct visits *visits)
{
    free(visits->all);
    map_free(&visits->by_key);
}
