/* Follows each request for a PMU interrupt: through the skid, to the interrupt controller, and into
 * the core. */
#ifndef TOOLS_ANALYSIS_VERIFY_REQUESTS_H
#define TOOLS_ANALYSIS_VERIFY_REQUESTS_H

#include "tools/analysis/verify/findings.h"

enum { REQUESTS_MAX_IN_FLIGHT = 64, REQUESTS_NO_COUNTER = -1 };

/* Whether the core must take an interrupt at the present boundary. */
enum interrupt_due { DUE_UNKNOWN, DUE_NO, DUE_YES };

struct request {
    struct moment at;
    uint64_t retired; /* instructions, when it was made */
    uint32_t counter; /* REQUESTS_NO_COUNTER for a buffer that has reached its threshold */
};

struct requests {
    struct findings *findings;

    /* A ring, oldest first. */
    struct request in_flight[REQUESTS_MAX_IN_FLIGHT];
    uint32_t first;
    uint32_t count;

    uint32_t surplus; /* requests made while the ring was full, which must be merged at once */
    struct request last_surplus;
    uint32_t untimed;    /* requests whose time of arrival cannot be checked */
    uint32_t waiting;    /* requests that are in the interrupt controller */
    bool may_be_waiting; /* since before the verifier was attached */
    bool is_level;       /* taking the interrupt does not end the request */
    bool halted;
    enum interrupt_due due;
};

void requests_init(struct requests *requests, struct findings *findings, bool fresh);

/* Whether the two checks around an instruction have anything to do. */
static inline bool requests_are_open(const struct requests *requests)
{
    return requests->count + requests->surplus + requests->waiting != 0 || requests->halted;
}

void requests_add(struct requests *requests, struct request request);

/* Checks a RAISED, MERGED or DROPPED record. Returns whose request it was, if that is known. */
int32_t requests_check_arrival(struct requests *requests, enum pmusim_pmu_action action,
                               uint64_t retired, struct moment at);

/* The line is lowered. Returns the counter of a request that was in flight, until there is none. */
bool requests_withdraw(struct requests *requests, uint32_t *counter);

/* Fails if something had to happen before the instruction at `next` could run. */
void requests_check_boundary(struct requests *requests, struct moment next);

/* Asks the machine whether an interrupt is due, if a request is waiting. */
void requests_poll(struct requests *requests);

void requests_check_trap(struct requests *requests, const struct pmusim_trap *trap,
                         struct moment next);

#endif
