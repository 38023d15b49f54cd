/* True call arcs, counted only while the guest asks for them. */
#ifndef TOOLS_ANALYSIS_VERIFY_ARCS_H
#define TOOLS_ANALYSIS_VERIFY_ARCS_H

#include "common/map.h"
#include "tools/analysis/verify/findings.h"
#include "tools/analysis/verify/shadow_stack.h"

enum { ARCS_MAX = 1 << 19 };

struct arc {
    uint64_t from; /* 0 if the function was not entered by a call */
    uint64_t to;
    uint64_t count;
    bool claimed;
};

struct arcs {
    bool counting;
    bool begun;
    bool incomplete; /* some arc found no room */
    uint64_t hook;
    struct map by_ends; /* a struct arc for each pair of `from` and `to` */
};

void arcs_begin(struct arcs *arcs, uint64_t hook);
void arcs_free(struct arcs *arcs);

/* Counts the call that made the task's top frame. */
void arcs_count(struct arcs *arcs, const struct shadow_task *task);

void arcs_check(struct arcs *arcs, struct findings *findings, struct subject subject,
                struct arc claimed);
void arcs_check_all_claimed(const struct arcs *arcs, struct findings *findings,
                            struct subject subject);

#endif
