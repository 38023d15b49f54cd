/* Runs a guest's profiler once for each skid and seed, and tabulates how wrong its profile is. */
#ifndef TOOLS_ANALYSIS_SWEEP_SWEEP_H
#define TOOLS_ANALYSIS_SWEEP_SWEEP_H

#include "tools/analysis/report/collector.h"

/* Each run has its seed in place of this text in the guest's command line. */
#define SWEEP_SEED_MARK "{seed}"

enum { SWEEP_MOST_SKIDS = 64, SWEEP_MOST_SEEDS = 1000, SWEEP_MOST_JOBS = 256 };

struct sweep_range {
    uint32_t least;
    uint32_t most;
};

struct sweep_plan {
    struct pmusim_options machine; /* each run replaces its skid, seed and log */
    struct collector_options collector;
    uint64_t limit; /* in steps, for each run */
    struct sweep_range skids[SWEEP_MOST_SKIDS];
    size_t skid_count;
    struct sweep_range seeds;
    uint64_t jobs; /* how many runs there are at once, each on a thread */
};

/* Prints a row for each skid on stdout, and returns the exit status. */
int sweep_run(const struct sweep_plan *plan);

#endif
