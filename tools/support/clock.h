/* The host's clock, for time limits and measurements. No guest ever sees it. */
#ifndef TOOLS_SUPPORT_CLOCK_H
#define TOOLS_SUPPORT_CLOCK_H

#include <time.h>

/* Only the difference between two readings has a meaning. */
static inline double monotonic_seconds(void)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + (double)time.tv_nsec / 1e9;
}

#endif
