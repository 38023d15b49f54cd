/* What collector.c and blocks.c share. */
#ifndef TOOLS_ANALYSIS_REPORT_COLLECTING_H
#define TOOLS_ANALYSIS_REPORT_COLLECTING_H

#include "pmusim/follower.h"
#include "tools/analysis/report/chart_recorder.h"
#include "tools/analysis/report/collector.h"
#include "tools/analysis/report/samples.h"
#include "tools/analysis/verify/shadow_stack.h"

enum { PLAIN_EVENTS = PMUSIM_FIRST_ON_DEMAND_EVENT, NO_COLUMN = -1 };

struct runs {
    uint64_t all;
    uint64_t untaken;
};

struct block {
    struct pmusim_stretch
        shared; /* its `path` is the caller's, or its own if tail calls are counted */
    struct path *caller;
    struct path *path;         /* of its last instruction */
    struct function *function; /* likewise; NULL until it has run */
    bool is_mixed;             /* it lies in several */
    bool is_recent;
    struct runs recent; /* since the counters last changed */
    uint64_t target;    /* of its latest call */
    struct function *callee;
    uint32_t costs[PLAIN_EVENTS]; /* of a run that is taken */
    pmusim_event_set if_taken;
    enum pmusim_level level;
    uint32_t count;
    struct block *next_recent;
    struct block *older;
    struct step {
        struct pmusim_site shape;
        struct site *site;
    } steps[];
};

/* The runs of a block under one caller, which become leaves when the run ends. */
struct visit {
    const struct block *block;
    struct path *caller;
    struct runs runs;
    struct visit *older;
};

struct collector {
    struct pmusim_follower follower;
    struct pmusim *machine;
    struct collector_options options;
    int32_t column_of[PMUSIM_EVENT_END];
    struct profile profile;
    struct samples samples;
    struct chart_recorder recorder;

    struct path *caller;  /* of the code that is running */
    struct path *running; /* as of the latest count or transfer */
    /* For tail calls: the function that ran last. It is NULL after a trap has returned. */
    const struct function *previous;
    struct path *expected; /* that function's path, which is then the follower's token; or NULL */
    uint64_t start_pc;
    struct map sites;
    struct map blocks;
    struct map visits;
    struct visit *recent_visits[1 << RECENT_BITS]; /* a direct-mapped cache of that */
    struct visit *newest_visit;
    struct block *newest;
    struct block *recent;
    struct pmusim_instruction call;
    struct shadow_stack stack; /* a frame's note is its caller */
};

static inline void path_count_call(struct path *path, uint64_t return_pc)
{
    path->calls++;
    if (path->return_pc == 0 || return_pc < path->return_pc) {
        path->return_pc = return_pc;
    }
}

/* blocks.c */

struct site *collector_site_at(struct collector *self, uint64_t pc);
struct function *collector_function_of(struct collector *self, struct site *site, uint64_t entry);
struct function *collector_running_function(struct collector *self, struct site *site);
void collector_take_runs(struct collector *self);
void collector_take_visits(struct collector *self);

/* For struct pmusim_follower. */
struct pmusim_stretch *collector_make(struct pmusim_follower *follower,
                                      const struct pmusim_stretch_shape *shape);
void collector_enter(struct pmusim_follower *follower, struct pmusim_stretch *shared);
void collector_count(struct pmusim_follower *follower, uint64_t pc, enum pmusim_level level,
                     pmusim_event_set events, const uint64_t *counts);
void collector_count_subevent(struct pmusim_follower *follower, uint64_t pc,
                              enum pmusim_level level, enum pmusim_event event, uint64_t count);

#endif
