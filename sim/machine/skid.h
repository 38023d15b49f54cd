/* Delays the PMU's interrupt requests by a fixed or a seeded random number of instructions. */
#ifndef SIM_MACHINE_SKID_H
#define SIM_MACHINE_SKID_H

#include <stdbool.h>
#include <stdint.h>

enum { SKID_MAX_IN_FLIGHT = 64 };

struct skid {
    uint32_t least;
    uint32_t most;
    uint64_t random;
    uint32_t first;
    uint32_t count;
    uint64_t due[SKID_MAX_IN_FLIGHT]; /* a ring of instruction totals, in ascending order */
    bool is_extended[SKID_MAX_IN_FLIGHT];
};

/* Queues a request that is made after `retired` instructions. False if the queue is full. */
bool skid_add(struct skid *skid, uint64_t retired, bool is_extended);

/* Removes the oldest request, if it is due. */
bool skid_take(struct skid *skid, uint64_t retired, bool *is_extended);

static inline uint64_t skid_next_due(const struct skid *skid)
{
    return skid->due[skid->first];
}

#endif
