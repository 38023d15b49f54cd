/* Finds lost and duplicate samples: each overflow or timer tick must give exactly one.
 *
 * A handler must take one sample for each source that caused its interrupt. The set of sources that
 * it has yet to sample is kept in the `note` of its frame on the shadow stack, so the set stays
 * with the handler through nested interrupts and task switches. */
#ifndef TOOLS_ANALYSIS_VERIFY_SAMPLING_H
#define TOOLS_ANALYSIS_VERIFY_SAMPLING_H

#include "tools/analysis/verify/findings.h"
#include "tools/analysis/verify/shadow_stack.h"

/* A source of samples is a counter, by its number, or the timer. */
enum { SAMPLING_TIMER = PMUSIM_MAX_COUNTERS, SAMPLING_SOURCES };

struct sample_source {
    enum pmusim_expect expect;
    uint64_t faults; /* lost or duplicate samples since sampling began */

    uint64_t unsampled; /* overflows that have not been assigned to a handler yet */
    uint64_t in_flight; /* requests that are still in the skid */
    struct moment first_unsampled;
    bool has_no_request; /* no interrupt is coming for the latest overflow */
};

struct sampling {
    struct findings *findings;
    uint64_t active;     /* a bit for each source that is being checked */
    uint64_t overflowed; /* a bit for each counter that has ever overflowed */
    uint32_t timer_vector;
    struct sample_source sources[SAMPLING_SOURCES];
};

/* These take the guest's claims. `source` is below SAMPLING_SOURCES. */
void sampling_begin(struct sampling *sampling, uint32_t source, uint32_t vector,
                    struct subject subject);
void sampling_end(struct sampling *sampling, uint32_t source, struct moment at);
void sampling_take(struct sampling *sampling, uint32_t source, struct shadow_frame *handler);

/* These take what the machine reports. */
void sampling_overflow(struct sampling *sampling, uint32_t counter, struct moment at);
void sampling_request_arrived(struct sampling *sampling, uint32_t counter, bool dropped);
void sampling_flag_cleared(struct sampling *sampling, uint32_t counter);
void sampling_enter_handler(struct sampling *sampling, struct shadow_frame *handler);
void sampling_leave_handler(void *sampling, const struct shadow_frame *handler);

/* The instruction that a trap came before. */
static inline struct moment interrupted_moment(const struct shadow_frame *handler)
{
    return (struct moment){handler->retired + 1, handler->return_pc, handler->origin};
}

#endif
