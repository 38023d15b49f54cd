/* What each benchmark workload gives the harness. */
#ifndef WORKLOADS_WORKLOAD_H
#define WORKLOADS_WORKLOAD_H

#include <stdbool.h>
#include <stdint.h>

struct workload {
    const char *name;
    uint32_t rounds; /* at scale 1, for 1.5 to 2 billion x86 instructions */

    /* Does one round of work in user mode, and says whether the result was right. */
    bool (*run)(uint32_t round);
};

extern const struct workload workload;

#endif
