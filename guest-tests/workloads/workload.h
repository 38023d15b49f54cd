/* What each benchmark workload gives the harness.
 *
 * The harness runs it in user mode, counts its instructions and its branches, and checks both. It
 * takes these on its command line:
 *
 *   scale=S          multiplies the number of rounds, as in scale=0.01
 *   period=N         also samples the PC every N instructions
 *   mispredicts=1    counts mispredicted branches in place of all branches
 *   misses=1         counts cache misses in place of branches
 *   bts=1            x86: also traces taken branches into a ring, with the Branch Trace Store
 *   paging=1         x86: runs on pages of 4 KiB */
#ifndef WORKLOADS_WORKLOAD_H
#define WORKLOADS_WORKLOAD_H

#include <stdbool.h>
#include <stdint.h>

struct workload {
    const char *name;
    uint32_t rounds; /* at scale 1, for a second or more */

    /* Does one round of work in user mode, and says whether the result was right. */
    bool (*run)(uint32_t round);
};

extern const struct workload workload;

/* For bts=1, from an architecture that can trace. The second checks the trace. */
void tracing_start(void);
void tracing_finish(void);

#endif
