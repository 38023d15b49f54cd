/* Finds lost and duplicate samples: each overflow or timer tick must give exactly one.
 *
 * An interrupt's handler owes a sample to every source that the interrupt stands for. The debt is
 * kept in the note of its shadow frame, so it follows nested handlers and task switches. */
#ifndef TOOLS_ANALYSIS_VERIFY_SAMPLING_H
#define TOOLS_ANALYSIS_VERIFY_SAMPLING_H

#include "tools/analysis/verify/findings.h"
#include "tools/analysis/verify/shadow_stack.h"

/* A source of samples is a counter, by its number, or the timer. */
enum { SAMPLING_TIMER = PMUSIM_MAX_COUNTERS, SAMPLING_SOURCES };

struct sample_source {
    enum pmusim_expect expect;
    uint64_t faults; /* lost or duplicate samples since sampling began */

    uint64_t unsampled; /* overflows that no handler owes yet */
    uint64_t in_flight; /* requests that are still in the skid */
    struct moment first_unsampled;
    bool stranded; /* no interrupt is coming for the latest overflow */
};

struct sampling {
    struct findings *findings;
    uint64_t active;     /* a bit for each source that is being checked */
    uint64_t overflowed; /* a bit for each counter that has ever overflowed */
    uint32_t timer_vector;
    struct sample_source sources[SAMPLING_SOURCES];
};

/* What the guest says. `source` is below SAMPLING_SOURCES. */
void sampling_begin(struct sampling *sampling, uint32_t source, uint32_t vector,
                    struct subject subject);
void sampling_end(struct sampling *sampling, uint32_t source, struct moment at);
void sampling_take(struct sampling *sampling, uint32_t source, struct shadow_frame *handler);

/* What the machine does. */
void sampling_overflow(struct sampling *sampling, uint32_t counter, struct moment at);
void sampling_request_arrived(struct sampling *sampling, uint32_t counter, bool dropped);
void sampling_flag_cleared(struct sampling *sampling, uint32_t counter);
void sampling_enter_handler(struct sampling *sampling, struct shadow_frame *handler);
void sampling_leave_handler(void *sampling, const struct shadow_frame *handler);

/* The instruction that a trap came before. */
static inline struct moment interrupted_moment(const struct shadow_frame *handler)
{
    return (struct moment){handler->retired + 1, handler->return_pc};
}

#endif
